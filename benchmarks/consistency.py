"""Count the photo-and-noun pairs on which seewhy contradicts itself: python -m benchmarks.consistency DATA."""

import argparse
import random
from pathlib import Path

from seewhy import Engine, Request
from seewhy.language.nouns import singular
from seewhy.language.phrasing import plural, with_article
from training.presence import pairs_from_boxes, pairs_from_suites


def contradictions(engine: Engine, photo: Path, noun: str, rng: random.Random) -> list[str]:
    """Asks about one noun in many ways, in a random order, and lists the answers that do not fit its count."""
    many, one = plural(noun), with_article(noun)

    def value_of(task: str, words: str) -> object:
        result = engine.perform(Request(words, [str(photo)], task, record=False))
        return bool(result.boxes) if task == "locate" else result.value

    count = value_of("ask", f"How many {many} are there?")
    if not isinstance(count, int):
        return [f"no count, but {count!r}"]
    wanted = {
        ("ask", f"Is there {one}?"): count > 0,
        ("ask", f"There are no {many}."): count == 0,
        ("filter", f"no {many}"): count == 0,
        ("filter", one): count > 0,
        ("locate", f"the {noun}"): count > 0,
    }
    for number in {max(count, 2), max(count + 1, 2)}:
        wanted["ask", f"Are there exactly {number} {many}?"] = count == number
        wanted["ask", f"Are there more than {number} {many}?"] = count > number
        wanted["ask", f"There are fewer than {number} {many}."] = count < number
    asked = rng.sample(list(wanted), len(wanted))
    return [f"{words!r} with {count}" for task, words in asked if value_of(task, words) != wanted[task, words]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=200)
    arguments, rng = parser.parse_args(), random.Random(0)
    other_nouns = [pair for pair in pairs_from_suites(arguments.data, "test") if pair.source == "nouns"]
    pairs = rng.sample(other_nouns, arguments.pairs // 8)
    pairs += rng.sample(pairs_from_boxes(arguments.data, "test"), arguments.pairs - len(pairs))
    failed = 0
    with Engine() as engine:
        for pair in sorted(pairs, key=lambda pair: pair.photo):
            if found := contradictions(engine, pair.photo, singular(pair.noun), rng):
                failed += 1
                print(pair.photo.name, *found, sep="\n  ", flush=True)
    print(f"{failed} of {len(pairs)} pairs have a contradiction")


if __name__ == "__main__":
    main()
