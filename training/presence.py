"""Fit how the answerer's opinion settles whether a doubtful noun is there: python -m training.presence DATA."""

import random
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from seewhy import Engine, fitted
from seewhy.media.images import open_picture
from seewhy.scene import candidates, presence
from seewhy.scene.objects import objects_of
from training.common import coco_photos, fit_logistic, json_lines, save

_WEIGHED = ("detector", "wider", "finder")
_MOST_LABELLED = 12
"""Beyond about this many, COCO boxes a crowd as one."""
_PLAIN_COUNT = re.compile(
    r"how many (\w+(?: \w+)?) (?:are there|are visible|can you see|can be seen|are shown|do you see|are pictured|are)"
    r"(?: in (?:the|this) (?:picture|photo|image|scene))?\?"
)


@dataclass(frozen=True)
class Pair:
    source: str
    photo: Path
    noun: str
    count: int
    """1 for any number, where the source says only whether there is one."""


def pairs_from_boxes(data: Path, part: str) -> list[Pair]:
    """Takes from each photo the kinds that it has, and up to four that it lacks.

    People ask about what could be there, so the absent ones are taken from photos of like things.
    """
    photos, rng, pairs = coco_photos(data, part), random.Random(0), []
    scenes = [{thing.name for thing in things} for things in photos.values()]
    for path, things in photos.items():
        counts = Counter(thing.name for thing in things)
        crowded = {thing.name for thing in things if thing.is_crowd or counts[thing.name] > _MOST_LABELLED}
        kinds = sorted(counts.keys() - crowded)
        alike = [scene for scene in scenes if scene & counts.keys() - {"person"} and scene - counts.keys()] or scenes
        absent = sorted(set(rng.choices([name for scene in alike for name in sorted(scene - counts.keys())], k=4)))
        pairs += [Pair("coco", path, name, counts[name]) for name in (*kinds, *absent)]
    return pairs


def pairs_from_suites(data: Path, part: str) -> list[Pair]:
    pairs = []
    for suite in ("count", "nouns", "coins", "exists"):
        for row in json_lines(data / part / f"{suite}.jsonl"):
            photo, question = data / part / row["image"], row["question"].lower()
            if suite == "exists" and (asked := re.fullmatch(r"is there an? (.+?)(?: in the image)?\?", question)):
                pairs.append(Pair(suite, photo, asked[1], row["answer"] == "yes"))
            elif (asked := _PLAIN_COUNT.fullmatch(question)) and row["answer"].isdecimal():
                pairs.append(Pair(suite, photo, asked[1], int(row["answer"])))
    return pairs


def fit(engine: Engine, pairs: list[Pair]) -> None:
    perception, doubted = engine.perception(), defaultdict(list)
    # People ask about what is absent about as often as about what is there.
    absent_weight = sum(pair.count > 0 for pair in pairs) / sum(pair.count == 0 for pair in pairs)
    for number, pair in enumerate(sorted(pairs, key=lambda pair: pair.photo.name)):
        picture = open_picture(pair.photo)
        found = objects_of(perception, picture, pair.noun)
        searches = [(found.method, found.best_chance)] * (found.method in _WEIGHED and bool(found.boxes))
        if pair.source == "coco" and number % 3 == 0:  # These stand in for the finder's own nouns, which are few.
            searches.append(("finder", candidates.chance_by_name(perception, picture, found.noun)))
        for method, chance in searches:
            if presence.is_doubted(method, chance):
                evidence = presence.features(chance, presence.opinion_of_answerer(perception, picture, found.noun))
                weight = 1 if pair.count else absent_weight
                doubted[presence.witnesses(perception, method)].append((evidence, pair.count > 0, weight))
    columns = {models: tuple(zip(*rows, strict=True)) for models, rows in doubted.items()}
    fits = {models: fit_logistic(rows, there, weights=weights) for models, (rows, there, weights) in columns.items()}
    save("presence", fitted.load_json("presence") | fits)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with Engine() as shared:
        fit(shared, pairs_from_boxes(folder, "tune") + pairs_from_suites(folder, "tune"))
