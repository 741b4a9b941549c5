"""Calibrate the matcher's scores for descriptions and colours: python -m training.matcher DATA."""

import itertools
import json
import random
import re
import sys
from pathlib import Path

import numpy as np

from seewhy import Engine
from seewhy.core.boxes import Region, area, share_inside
from seewhy.core.odds import softmax
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.media.images import open_picture
from seewhy.scene import attributes, objects
from seewhy.scene.perception import Perception
from training.common import CocoObject, coco_photos, fit_logistic, labelled_rows, save

Photos = dict[Path, list[CocoObject]]
_CARRIED = (
    "tie",
    "umbrella",
    "backpack",
    "handbag",
    "cell phone",
    "tennis racket",
    "baseball glove",
    "skateboard",
    "surfboard",
    "frisbee",
    "kite",
    "skis",
)


def fit_descriptions(perception: Perception, photos: Photos, rng: random.Random) -> dict[str, float]:
    """ "A person with a kite" is true where a kite's box lies in the person's, and false in a photo without one."""
    evidence, labels = [], []
    for path, truths in photos.items():
        picture = open_picture(path)
        for person in [
            truth for truth in truths if truth.name == "person" and area(truth.box) > 0.02 * area(picture.box)
        ][:3]:
            carried = {
                truth.name for truth in truths if truth.name in _CARRIED and share_inside(truth.box, person.box) > 0.6
            }
            absent = rng.choice([name for name in _CARRIED if all(truth.name != name for truth in truths)])
            for name in (*sorted(carried), absent):
                evidence.append(
                    attributes.description_evidence(
                        perception, picture, Region(0, person.box, "person"), f"with a {name}"
                    )
                )
                labels.append(name in carried)
    return fit_logistic(
        evidence, labels, weights=[(1 - np.mean(labels)) / np.mean(labels) if label else 1 for label in labels]
    )


def fit_colors(perception: Perception, data: Path) -> dict[str, float]:
    lines = [line for name in ("gqa", "open") for line in (data / f"tune/{name}.jsonl").read_text("utf-8").splitlines()]
    examples = []

    def add(path: Path, noun: str, color: str) -> None:
        picture = open_picture(path)
        for region in objects.objects_of(perception, picture, noun).members[:1]:
            examples.append((*attributes.color_evidence(perception, picture, region), EVERYDAY_WORDS.index(color)))

    for row in map(json.loads, lines):
        asked = re.fullmatch(
            r"(?:what|which) (?:colou?r (?:is|are)|is the colou?r of) the (?:\w+ )?(\w+)\?", row["question"].lower()
        )
        if asked and row["answer"] in EVERYDAY_WORDS:
            add(data / "tune" / row["image"], asked[1], row["answer"])
    for row in labelled_rows(data, "colors_tune"):
        claim = re.search(rf"the (?:\S+ )*?(\w+)(?: is| are)? ({'|'.join(EVERYDAY_WORDS)})[.?]", row.question.lower())
        if claim and row.answers == ["yes"]:
            add(Path(row.folder, row.images[0]), claim[1], claim[2])

    def loss(weights: tuple[float, float]) -> float:
        return -sum(
            np.log(softmax(weights[0] * matched + weights[1] * counted)[truth] + 0.02)
            for matched, counted, truth in examples
        )

    matcher, pixels = min(itertools.product(np.arange(0, 2, 0.1).round(1).tolist(), repeat=2), key=loss)
    print(f"colours: {len(examples)} questions")
    return {"matcher": matcher, "pixels": pixels}


def main(data: Path) -> None:
    photos, rng = coco_photos(data, "tune"), random.Random(0)
    with Engine() as engine:
        weights = {
            "description": fit_descriptions(engine.perception(), photos, rng),
        }
        save("matcher", weights)
        save("matcher", weights | {"color": fit_colors(engine.perception(), data)})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
