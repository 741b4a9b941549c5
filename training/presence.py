"""Fit how the VLM's opinion settles whether a doubtful noun is there: python -m training.presence DATA."""

import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from seewhy import Engine, fitted
from seewhy.media.images import open_picture
from seewhy.models.roles import VLM
from seewhy.scene import presence
from seewhy.scene.objects import objects_of
from training.common import coco_photos, fit_logistic, json_lines, save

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
    """Takes from each photo up to two kinds that it has several of, one that it has one of, and one that it lacks."""
    photos, rng, pairs = coco_photos(data, part), random.Random(0), []
    every_box = [thing.name for things in photos.values() for thing in things]
    for path, things in photos.items():
        counts = Counter(thing.name for thing in things)
        crowded = {thing.name for thing in things if thing.is_crowd or counts[thing.name] > _MOST_LABELLED}
        kinds = sorted(counts.keys() - crowded)
        several, single = [name for name in kinds if counts[name] > 1], [name for name in kinds if counts[name] == 1]
        absent = rng.choice([name for name in every_box if name not in counts])
        pairs += [Pair("coco", path, name, counts[name]) for name in (*several[:2], *single[:1], absent)]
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
    perception, doubted, there = engine.perception(), [], []
    for pair in sorted(pairs, key=lambda pair: pair.photo.name):
        picture = open_picture(pair.photo)
        found = objects_of(perception, picture, pair.noun)
        if found.method != "drawing" and found.boxes and presence.is_doubted(found.method, found.boxes[0].score):
            doubted.append(presence.features(perception, picture, found.noun, found.method, found.boxes[0].score))
            there.append(pair.count > 0)
    save("presence", fitted.load_json("presence") | {perception.model(VLM).name: fit_logistic(doubted, there)})


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with Engine() as shared:
        fit(shared, pairs_from_boxes(folder, "tune") + pairs_from_suites(folder, "tune"))
