"""Trains the translator's network, then fits the chance that a translation keeps its meaning."""

import argparse
import gzip
import json
import time
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file

from seewhy.backends.translator import MINILM
from seewhy.backends.translator.network import Pointer
from seewhy.backends.translator.recipe import SentenceEncoder
from seewhy.backends.translator.tables import OTHER, TABLES, WEIGHTS, Tables, load_tables
from training.translator import english
from training.translator.data import Examples

REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_WARM_UP = 100


def minilm_folder() -> Path:
    return Path(
        snapshot_download(
            MINILM, revision=REVISION, allow_patterns=["config.json", "model.safetensors", "tokenizer.json"]
        )
    )


def _loss(pointer: Pointer, batch: list[torch.Tensor]) -> torch.Tensor:
    features, vectors, present, choices, likeness, written, givers, right = batch
    # Hiding a word's own name, ending or meaning makes the network lean on what it shares with others.
    hidden = torch.rand(features.shape) < torch.tensor([0.15, 0.1, 0.1, 0.3] + [0] * (features.shape[-1] - 4))
    memory = pointer.read(features * ~hidden, vectors * (torch.rand(*present.shape, 1) > 0.3), present)
    scores = pointer.write(torch.dropout(memory, 0.05, True), present, choices, likeness, written, givers)
    return -scores.masked_fill(~right, -1e4).logsumexp(-1)[right.any(-1)].mean()


def _shipped_weights(tables: Tables) -> dict[str, torch.Tensor]:
    """With rows for the new tables. A new feature or free word starts as an unlisted one."""
    old, weights = load_tables(), load_file(WEIGHTS)
    places = {name: place for place, name in enumerate(old.stored["features"], 1)}
    features = [0, *(places.get(name, 0) for name in tables.stored["features"])]
    weights["features.weight"] = weights["features.weight"][features]
    for name in ("last_word.weight", "free.weight", "free.bias"):
        weights[name] = weights[name][[old.free.get(word, OTHER) for word in tables.free_words]]
    is_new = [word not in old.free for word in tables.free_words]
    weights["free.weight"][is_new] = weights["free.bias"][is_new] = 0
    return weights


def train(options: argparse.Namespace) -> bool:
    """Whether all the steps are done. The weights so far are written either way."""
    deadline = time.monotonic() + 60 * options.minutes
    saved = torch.load(options.checkpoint) if options.checkpoint.exists() else {}
    step, source = saved.get("step", 0), minilm_folder()
    torch.manual_seed(step)
    texts = english.corpus(options.data, options.questions)
    examples = Examples(texts, SentenceEncoder(source).meanings(source), step, saved)
    stored = examples.tables.stored
    pointer = Pointer(len(stored["features"]), len(stored["free_words"]))
    optimizer = torch.optim.AdamW(pointer.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    if saved:
        pointer.load_state_dict(saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
    elif options.from_shipped:
        pointer.load_state_dict(_shipped_weights(examples.tables))

    def save() -> None:
        state = {"step": step, "weights": pointer.state_dict(), "optimizer": optimizer.state_dict()}
        partial = options.checkpoint.with_suffix(".partial")
        torch.save(state | examples.state(), partial)
        partial.replace(options.checkpoint)

    losses = []
    while step < options.steps and time.monotonic() < deadline:
        left = 1 - step / options.steps
        for batch in examples.batches(imitated=0.2 + 0.2 * left):
            step += 1
            optimizer.param_groups[0]["lr"] = options.rate * min(step / _WARM_UP, 1, 2 * left)
            loss = _loss(pointer, batch)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(pointer.parameters(), 1.0)
            optimizer.step()
            losses.append(loss.item())
        if len(losses) >= 240:
            print(f"{time.strftime('%X')} step {step}: loss {sum(losses) / len(losses):.3f}", flush=True)
            losses.clear()
            save()
    save()
    save_file({name: weights.half() for name, weights in pointer.state_dict().items()}, WEIGHTS)
    TABLES.write_bytes(gzip.compress(json.dumps(stored, ensure_ascii=False).encode(), mtime=0))
    load_tables.cache_clear()
    return step >= options.steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=Path, nargs="*", default=[], help="TSV files with English in column 2")
    parser.add_argument("--checkpoint", type=Path, default=Path("translator.checkpoint"), help="resumed if it exists")
    parser.add_argument("--from-shipped", action="store_true", help="continue from the shipped weights")
    parser.add_argument("--steps", type=int, default=7800)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop early; run again to go on")
    options = parser.parse_args()
    if train(options):
        from training.translator.evaluate import calibrate

        calibrate(options.data, minilm_folder())


if __name__ == "__main__":
    main()
