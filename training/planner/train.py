"""Retrain the bundled planner: python -m training.planner.train DATA [--start-from ADAPTER]."""

import argparse
import math
import random
import time
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from seewhy import fitted
from seewhy.backends.planner import ADAPTER, BASE
from seewhy.planning.bundled import notation
from training.common import save
from training.planner import pairs
from training.planner.habits import habits_of

RANK, SCALE, FIRST_TUNED_LAYER, BATCH_TOKENS, LONGEST = 24, 2, 6, 512, 110
_STEPS_BETWEEN_SAVES = 50

Row = tuple[list[int], int]  # tokens, and how many of them are the prompt


def texts_of(data: Path) -> list[tuple[str, str]]:
    """Gives each prompt with what the model should write after it."""
    plans = [
        (notation.prompt_for(one.question, one.task, one.image_count), notation.to_model_text(one.label))
        for one in (*pairs.written_examples(), *pairs.real_examples(data))
    ]
    return plans + [
        (
            notation.follow_up_prompt(turn.message, turn.earlier_question, turn.earlier_answer),
            notation.follow_up_text(turn.standing_alone),
        )
        for turn in pairs.follow_ups()
    ]


def batches(rows: list[Row], rng: random.Random) -> list[list[Row]]:
    """Groups rows of like length, so that little of a batch is padding."""
    rng.shuffle(rows)
    result: list[list[Row]] = [[]]
    for row in sorted(rows, key=lambda row: len(row[0])):
        if (len(result[-1]) + 1) * len(row[0]) > BATCH_TOKENS:
            result.append([])
        result[-1].append(row)
    rng.shuffle(result)
    return result


def batch_loss(model: torch.nn.Module, batch: list[Row], plan_tokens: torch.Tensor) -> torch.Tensor:
    tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row, _ in batch], batch_first=True)
    places = torch.arange(1, tokens.shape[1])
    scored = torch.stack([(places >= start) & (places < len(row)) for row, start in batch])
    hidden = model(tokens[:, :-1], use_cache=False).last_hidden_state[scored]
    # The decoder, too, chooses only among the tokens of known plans and those of its prompt.
    candidates = torch.cat([plan_tokens, tokens.flatten()]).unique()
    logits = hidden.float() @ model.get_input_embeddings().weight[candidates].float().T
    targets = torch.searchsorted(candidates, tokens[:, 1:][scored])
    return torch.nn.functional.cross_entropy(logits, targets, reduction="sum") / (BATCH_TOKENS / 2)


def _saved_name(name: str) -> str:
    return name.removesuffix(".default.weight")


def _saved_scale(name: str) -> int:
    """The scale is folded into the saved weights, so that a layer's change is simply B @ A."""
    return SCALE if "lora_B" in name else 1


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--epochs", type=float, default=3)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--checkpoint", type=Path, default=Path("planner-checkpoint.pt"), help="resumed if it exists")
    parser.add_argument("--start-from", type=Path, help="an adapter to train further")
    parser.add_argument("--output", type=Path, default=ADAPTER)
    return parser.parse_args()


def main() -> None:
    arguments, rng = _arguments(), random.Random(0)
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(arguments.base)
    encoded = [
        (tokenizer.encode(a), [*tokenizer.encode(b), tokenizer.eos_token_id]) for a, b in texts_of(arguments.data)
    ]
    rows = [(prompt + text, len(prompt)) for prompt, text in encoded if len(prompt + text) <= LONGEST]
    habits = habits_of([text for _, text in encoded], tokenizer.encode("0123456789"))
    save("planner", fitted.load_json("planner") | habits, None)
    plan_tokens = torch.tensor(habits["tokens"])
    epochs = [batches(rows, rng) for _ in range(math.ceil(arguments.epochs))]
    schedule = [batch for epoch in epochs for batch in epoch][: round(arguments.epochs * len(epochs[0]))]

    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    base = AutoModelForCausalLM.from_pretrained(arguments.base, dtype=dtype, attn_implementation="eager").model
    layers = "|".join(map(str, range(FIRST_TUNED_LAYER, base.config.num_hidden_layers)))
    config = LoraConfig(
        r=RANK, lora_alpha=RANK * SCALE, target_modules=rf"layers\.({layers})\..*\.(q|k|v|o|up|down)_proj"
    )
    get_peft_model(base, config, autocast_adapter_dtype=False)
    tuned = {name: weight for name, weight in base.named_parameters() if weight.requires_grad}
    # bfloat16 would round small updates away, so the optimiser works on float32 copies.
    masters = {name: weight.detach().float().clone() for name, weight in tuned.items()}
    if arguments.start_from:
        earlier = load_file(arguments.start_from)
        for name, master in masters.items():
            master.copy_(earlier[_saved_name(name)] / _saved_scale(name))
    optimiser = torch.optim.AdamW(masters.values(), arguments.rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    done = 0
    if arguments.checkpoint.exists():
        saved = torch.load(arguments.checkpoint)
        done = saved["done"]
        optimiser.load_state_dict(saved["optimiser"])
        for name, master in masters.items():
            master.copy_(saved["masters"][name])

    started, recent = time.time(), []
    for step in range(done, len(schedule)):
        for name, weight in tuned.items():
            weight.data.copy_(masters[name])
            weight.grad = None
        loss = batch_loss(base, schedule[step], plan_tokens)
        loss.backward()
        for name, weight in tuned.items():
            masters[name].grad = weight.grad.float()
        torch.nn.utils.clip_grad_norm_(masters.values(), 0.5)
        optimiser.param_groups[0]["lr"] = arguments.rate * min((step + 1) / 40, 1.3 * (1 - step / len(schedule)), 1)
        optimiser.step()
        recent.append(loss.item())
        if (step + 1) % _STEPS_BETWEEN_SAVES == 0 or step + 1 == len(schedule):
            print(
                f"{step + 1}/{len(schedule)} loss {sum(recent) / len(recent):.4f} {time.time() - started:.0f} s",
                flush=True,
            )
            recent.clear()
            torch.save(
                {"done": step + 1, "masters": masters, "optimiser": optimiser.state_dict()}, arguments.checkpoint
            )
            weights = {_saved_name(name): (master * _saved_scale(name)).half() for name, master in masters.items()}
            save_file(weights, arguments.output)
            arguments.output.chmod(0o644)


if __name__ == "__main__":
    main()
