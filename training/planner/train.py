"""Retrain the bundled planner: python -m training.planner.train DATA [--examples N]."""

import argparse
import itertools
import random
import time
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from seewhy.planning.bundled.notation import prompt_for, to_model_text
from training.planner.generator import Example, add_pleasantries, generate
from training.planner.real import real_examples
from training.planner.vocabulary import is_held_out, mine_nouns

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
ADAPTER = Path(__file__).parents[2] / "src/seewhy/fitted/planner.safetensors"
RANK, SCALE, FIRST_TUNED_LAYER, BATCH_TOKENS, LONGEST = 24, 2, 6, 640, 110

Row = tuple[list[int], int]  # tokens, and how many of them are the prompt


def mixture(data: Path, size: int, seed: int) -> list[Example]:
    rng = random.Random(seed)
    labelled, converted = real_examples(data, rng)
    real = [*labelled * 4, *converted, *(example for example in converted if len(example.plan) > 60)]
    real = rng.sample(real, min(len(real), size * 2 // 5))
    real = [
        Example(add_pleasantries(e.question.lower(), rng), e.plan, e.task, e.image_count) if e.task == "ask" else e
        for e in real
    ]
    nouns = [noun for noun in mine_nouns(data) if not is_held_out(noun.singular)]
    return real + list(itertools.islice(generate(nouns, seed), size - len(real)))


def batches(rows: list[Row], rng: random.Random) -> list[list[Row]]:
    """Rows of like length share a batch, so that little of it is padding."""
    rng.shuffle(rows)
    result: list[list[Row]] = [[]]
    for row in sorted(rows, key=lambda row: len(row[0]) // 3):
        if sum(len(tokens) for tokens, _ in result[-1]) > BATCH_TOKENS:
            result.append([])
        result[-1].append(row)
    rng.shuffle(result)
    return result


def batch_loss(model: torch.nn.Module, batch: list[Row], plan_tokens: torch.Tensor) -> torch.Tensor:
    tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row, _ in batch], batch_first=True)
    places = torch.arange(1, tokens.shape[1])
    scored = torch.stack([(places >= start) & (places < len(row)) for row, start in batch])
    hidden = model(tokens[:, :-1], use_cache=False).last_hidden_state[scored]
    # The grammar allows only the API's tokens and the question's, so the softmax can skip the rest.
    candidates = torch.cat([plan_tokens, tokens.flatten()]).unique()
    logits = hidden.float() @ model.get_input_embeddings().weight[candidates].float().T
    targets = torch.searchsorted(candidates, tokens[:, 1:][scored])
    return torch.nn.functional.cross_entropy(logits, targets, reduction="sum") / (BATCH_TOKENS / 2)


def _saved_name(name: str) -> str:
    return name.removesuffix(".default.weight")


def _saved_scale(name: str) -> int:
    """The scale is folded into the saved weights, so that a layer's change is simply B @ A."""
    return SCALE if "lora_B" in name else 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--examples", type=int, default=54_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=1e-3)
    parser.add_argument("--checkpoint", type=Path, default=Path("planner-checkpoint.pt"), help="resumed if it exists")
    parser.add_argument("--start-from", type=Path, help="an adapter to train further")
    parser.add_argument("--output", type=Path, default=ADAPTER)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)

    tokenizer = AutoTokenizer.from_pretrained(BASE)
    rows: list[Row] = []
    for example in mixture(arguments.data, arguments.examples, arguments.seed):
        prompt = tokenizer.encode(prompt_for(example.question, example.task, example.image_count))
        tokens = [*prompt, *tokenizer.encode(to_model_text(example.plan)), tokenizer.eos_token_id]
        if len(tokens) <= LONGEST:
            rows.append((tokens, len(prompt)))
    plan_tokens = (
        torch.bincount(torch.tensor([token for row, start in rows for token in row[start:]])).topk(400).indices
    )
    schedule = batches(rows, random.Random(arguments.seed))

    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    base = AutoModelForCausalLM.from_pretrained(BASE, dtype=dtype, attn_implementation="eager").model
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
        if (step + 1) % 50 == 0 or step + 1 == len(schedule):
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
