"""Retrain the bundled planner: python -m training.planner.train DATA [--start-from ADAPTER]."""

import argparse
import random
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from seewhy import fitted
from seewhy.backends.planner import ADAPTER, BASE
from seewhy.planning.bundled import notation
from training.common import save
from training.planner import adapter, pairs, variations
from training.planner.habits import habits_of

_LONGEST = 130


def _texts(examples: list[pairs.Example], turns: list[pairs.FollowUp]) -> list[tuple[str, str]]:
    """Gives each prompt with what the model should write after it."""
    plans = [
        (notation.prompt_for(one.question, one.task, one.image_count), notation.to_model_text(one.label))
        for one in examples
    ]
    return plans + [
        (
            notation.follow_up_prompt(turn.message, turn.earlier_question, turn.earlier_answer),
            notation.follow_up_text(turn.standing_alone),
        )
        for turn in turns
    ]


def _rows(texts: list[tuple[str, str]], tokenizer: Any) -> list[adapter.Row]:
    prompts, plans = (tokenizer(list(column))["input_ids"] for column in zip(*texts, strict=True))
    rows = (
        ([*prompt, *plan, tokenizer.eos_token_id], len(prompt)) for prompt, plan in zip(prompts, plans, strict=True)
    )
    return [row for row in rows if len(row[0]) <= _LONGEST]


def epochs_of(data: Path, tokenizer: Any, count: int) -> tuple[list[list[adapter.Row]], dict[str, Any]]:
    """Gives the rows of each epoch, and the habits of the plans in them."""
    examples, turns, rng = pairs.written_examples() + pairs.real_examples(data), pairs.follow_ups(), random.Random(0)
    nouns = variations.nouns_of(examples)
    epochs = [
        _rows(
            _texts([*variations.varied(examples, nouns, rng)], [*variations.varied_follow_ups(turns, nouns, rng)]),
            tokenizer,
        )
        for _ in range(count)
    ]
    plans = [tokens[start:] for tokens, start in _rows(_texts(examples, turns), tokenizer)]
    return epochs, habits_of(plans, tokenizer.encode("0123456789"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--rank", type=int, default=adapter.Run.rank)
    parser.add_argument("--rate", type=float, default=adapter.Run.rate)
    parser.add_argument("--batch-tokens", type=int, default=adapter.Run.batch_tokens)
    parser.add_argument("--checkpoint", type=Path, default=Path("planner-checkpoint.pt"), help="resumed if it exists")
    parser.add_argument("--start-from", type=Path, help="an adapter to train further")
    parser.add_argument("--output", type=Path, default=ADAPTER)
    options = vars(parser.parse_args())
    data, base, epoch_count = options.pop("data"), options.pop("base"), options.pop("epochs")
    epochs, habits = epochs_of(data, AutoTokenizer.from_pretrained(base), epoch_count)
    save("planner", fitted.load_json("planner") | habits, None)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    dtype = torch.bfloat16 if device == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float32
    model = AutoModelForCausalLM.from_pretrained(base, dtype=dtype, attn_implementation="eager").model
    adapter.fit(model.to(device), epochs, habits["tokens"], adapter.Run(**options))


if __name__ == "__main__":
    main()
