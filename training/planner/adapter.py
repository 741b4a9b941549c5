"""Fits a LoRA adapter to rows of tokens, on a CPU or a GPU. It needs only torch, transformers and peft."""

import random
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file

_SCALE, _WARM_UP, _STEPS_BETWEEN_SAVES = 2, 40, 200

Row = tuple[list[int], int]
"""Tokens, and how many of them are the prompt."""


@dataclass(frozen=True)
class Run:
    output: Path
    checkpoint: Path
    start_from: Path | None = None
    rank: int = 24
    rate: float = 1e-3
    batch_tokens: int = 4096


def batches(rows: list[Row], batch_tokens: int, rng: random.Random) -> list[list[Row]]:
    """Cuts each batch from rows of like length, so that little of it is padding."""
    result: list[list[Row]] = [[]]
    for row in sorted(rows, key=lambda row: (len(row[0]), rng.random())):
        if (len(result[-1]) + 1) * len(row[0]) > batch_tokens:
            result.append([])
        result[-1].append(row)
    rng.shuffle(result)
    return result


def _loss(model: torch.nn.Module, batch: list[Row], plan_tokens: torch.Tensor) -> torch.Tensor:
    width = max(len(row) for row, _ in batch)
    tokens = torch.tensor([row + [0] * (width - len(row)) for row, _ in batch])
    starts, ends = torch.tensor([(start, len(row)) for row, start in batch]).T[..., None]
    places = torch.arange(1, width)
    scored = ((places >= starts) & (places < ends)).flatten().nonzero()[:, 0]
    # The decoder, too, chooses only among the tokens of known plans and those of its prompt.
    candidates = torch.cat([plan_tokens, tokens.flatten()]).unique()
    targets = torch.searchsorted(candidates, tokens[:, 1:].flatten()[scored])
    tokens, scored, candidates, targets = (part.to(model.device) for part in (tokens, scored, candidates, targets))
    hidden = model(tokens[:, :-1], use_cache=False).last_hidden_state.flatten(0, 1)[scored]
    logits = hidden.float() @ model.get_input_embeddings().weight[candidates].float().T
    return torch.nn.functional.cross_entropy(logits, targets, reduction="sum")


def _saved_name(name: str) -> str:
    return name.removesuffix(".default.weight")


def _saved_scale(name: str) -> int:
    """The scale is folded into the saved weights, so that a layer's change is simply B @ A."""
    return _SCALE if "lora_B" in name else 1


def fit(model: torch.nn.Module, epochs: list[list[Row]], plan_tokens: list[int], run: Run) -> None:
    """Trains an adapter in the model, which has no head, and writes it to the run's output."""
    rng, known = random.Random(0), torch.tensor(plan_tokens)
    torch.manual_seed(0)
    schedule = [batch for rows in epochs for batch in batches(rows, run.batch_tokens, rng)]
    earlier = load_file(run.start_from) if run.start_from else {}
    targets = sorted({name.rpartition(".")[0] for name in earlier}) or r".*_proj"
    config = LoraConfig(r=run.rank, lora_alpha=run.rank * _SCALE, target_modules=targets)
    get_peft_model(model, config, autocast_adapter_dtype=False)
    tuned = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    # bfloat16 would round small updates away, so the optimiser works on float32 copies.
    masters = {name: weight.detach().float().clone() for name, weight in tuned.items()}
    for master in masters.values():
        master.grad = torch.zeros_like(master)
    optimiser = torch.optim.AdamW(masters.values(), run.rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    done = 0
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint)
        done = saved["done"]
        optimiser.load_state_dict(saved["optimiser"])
        for name, master in masters.items():
            master.copy_(saved["masters"][name])
    elif earlier:
        for name, master in masters.items():
            master.copy_(earlier[_saved_name(name)] / _saved_scale(name))

    started, recent = time.time(), []
    for step in range(done, len(schedule)):
        torch._foreach_copy_([weight.data for weight in tuned.values()], list(masters.values()))
        for weight in tuned.values():
            weight.grad = None
        loss = _loss(model, schedule[step], known) / (run.batch_tokens / 2)
        loss.backward()
        torch._foreach_copy_([master.grad for master in masters.values()], [weight.grad for weight in tuned.values()])
        torch.nn.utils.clip_grad_norm_(masters.values(), 0.5)
        optimiser.param_groups[0]["lr"] = run.rate * min((step + 1) / _WARM_UP, 1.3 * (1 - step / len(schedule)), 1)
        optimiser.step()
        recent.append(loss.detach())
        if (step + 1) % _STEPS_BETWEEN_SAVES == 0 or step + 1 == len(schedule):
            print(f"{step + 1}/{len(schedule)} loss {sum(recent) / len(recent):.4f} {time.time() - started:.0f} s")
            recent.clear()
            torch.save({"done": step + 1, "masters": masters, "optimiser": optimiser.state_dict()}, run.checkpoint)
    save_file({_saved_name(name): (master * _saved_scale(name)).half() for name, master in masters.items()}, run.output)
    run.output.chmod(0o644)
