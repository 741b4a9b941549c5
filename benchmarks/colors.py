"""Score the colour lexicon and the colour listener on the test files in DATA/colors."""

import argparse
import csv
import json
import time
from pathlib import Path

import numpy as np

from seewhy.pragmatics.color_listener import interpret
from seewhy.pragmatics.color_names import name_probabilities
from seewhy.pragmatics.color_space import Floats, as_palette
from seewhy.pragmatics.lexicon import full_lexicon

RESAMPLES = 2000


def score_names(path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    index_of = {name: index for index, name in enumerate(full_lexicon().names)}
    given = np.array([index_of[row["name"].replace("grey", "gray")] for row in rows])
    rgb = as_palette([row["hex"] for row in rows])
    parts = np.array_split(rgb, len(rgb) // 100 + 1)
    best = np.concatenate([np.argsort(-name_probabilities(part), axis=1)[:, :5].copy() for part in parts])
    hits = best == given[:, None]
    print(f"names, {len(rows)} rows: first choice {hits[:, 0].mean():.1%}, in the first five {hits.any(1).mean():.1%}")


def credit(belief: list[float], target: int) -> float:
    """A tie earns what a guess among the tied colours would."""
    return (belief[target] == max(belief)) / belief.count(max(belief))


def margin(scores: Floats, players: list[str]) -> float:
    """Half the 95% interval of the mean, resampling whole pairs of players."""
    _, pair = np.unique(players, return_inverse=True)
    totals, sizes = np.bincount(pair, scores), np.bincount(pair)
    draws = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    low, high = np.quantile(totals[draws].sum(axis=1) / sizes[draws].sum(axis=1), [0.025, 0.975])
    return float(high - low) / 2


def score_games(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    started = time.perf_counter()
    heard = [interpret(row["text"], row["colors"]) for row in rows]
    milliseconds = 1000 * (time.perf_counter() - started) / len(rows)
    unknown = np.mean([not guess.understood for guess in heard])
    print(f"games, {len(rows)} rounds: {milliseconds:.1f} ms each, no known word in {unknown:.1%}")

    pairs = list(zip(heard, rows, strict=True))
    # The control: whatever the colours alone give away shows as a score above a third.
    strangers = [rows[index]["text"] for index in np.random.default_rng(0).permutation(len(rows))]
    misled = [interpret(text, row["colors"]).literal for text, row in zip(strangers, rows, strict=True)]
    scores = {
        "literal": np.array([credit(guess.literal, row["target"]) for guess, row in pairs]),
        "pragmatic": np.array([credit(guess.pragmatic, row["target"]) for guess, row in pairs]),
        "people": np.array([float(row["click"] == row["target"]) for row in rows]),
        "shuffled": np.array([credit(belief, row["target"]) for belief, row in zip(misled, rows, strict=True)]),
    }
    players = [row["id"].split(".")[0] for row in rows]
    conditions = np.array([row["condition"] for row in rows])
    for name, score in scores.items():
        parts = ", ".join(f"{kind} {score[conditions == kind].mean():.1%}" for kind in ("far", "split", "close"))
        print(f"  {name:9} {score.mean():.1%} ±{100 * margin(score, players):.1f}  ({parts})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    folder = parser.parse_args().data / "colors"
    score_names(folder / "names_test.csv")
    score_games(folder / "game_test.jsonl")


if __name__ == "__main__":
    main()
