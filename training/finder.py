"""Fit the chance that a finder's box is a real object, on the tune photos: python -m training.finder DATA."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from seewhy import Engine, fitted
from seewhy.core.boxes import in_pixels
from seewhy.media.images import open_picture
from seewhy.models.roles import FINDER
from seewhy.scene.calibration import Evidence, candidates
from training.common import CocoObject, coco_photos, fit_logistic, json_lines, save
from training.detector import outcomes

_BOXES_A_NOUN = 30
_LVIS_WEIGHT = 3
_DETECTORS_ONLY = ("bias", "other_label")


def searches(data: Path) -> Iterator[tuple[Path, str, list[CocoObject], int]]:
    """Yields a photo, a noun, its true boxes and a weight. COCO's classes stand in beside LVIS's few rarer nouns."""
    photos, rng = coco_photos(data, "tune"), random.Random(0)
    every_name = sorted({truth.name for truths in photos.values() for truth in truths})
    for path, truths in photos.items():
        present = sorted({truth.name for truth in truths} - {"person"})
        for name in {*rng.sample(present, min(len(present), 3)), rng.choice(every_name)}:
            yield path, name, truths, 1
    lvis = json_lines(data / "labels/lvis_masks_tune.jsonl")
    for image, noun in sorted(
        {(Path(row["image"]).name, row["noun"]) for row in json_lines(data / "tune/nouns.jsonl")}
    ):
        boxes = (row["bbox"] for row in lvis if (row["image"], row["name"]) == (image, noun))
        truths = [CocoObject(noun, (x, y, x + width, y + height), False) for x, y, width, height in boxes]
        yield data / "photos" / image, noun, truths, _LVIS_WEIGHT


def fit(engine: Engine, data: Path) -> None:
    perception, examples, truth, weights = engine.perception(), [], [], []

    def add(evidence: Evidence, marks: list[bool | None], weight: int) -> None:
        names = [name for name in evidence if name not in _DETECTORS_ONLY and "support" not in name]
        for place, mark in enumerate(marks):
            if mark is not None:
                examples.append({name: evidence[name][place] for name in names})
                truth.append(mark)
                weights.append(weight)

    for path, noun, truths, weight in searches(data):
        picture = open_picture(path)
        found, evidence = candidates([perception.open_detections(picture, noun)])
        boxes = [(noun, in_pixels(box, picture.box)) for box in found.shares_xyxy[:_BOXES_A_NOUN]]
        add(evidence, outcomes(boxes, truths), weight)
    # Coins have counts but no boxes, so that many of the best distinct boxes are taken to be the coins.
    for row in json_lines(data / "tune/coins.jsonl"):
        found, evidence = candidates(
            [perception.open_detections(open_picture(data / "tune" / row["image"]), row["noun"])]
        )
        is_distinct = (evidence["overlaps_relative"] < 0.2) & (evidence["holds_peers"] < 0.8)
        marks = is_distinct & (np.cumsum(is_distinct) <= int(row["answer"]))
        add(evidence, marks[: int(row["answer"]) + _BOXES_A_NOUN].tolist(), 1)
    fits = [fit_logistic(examples, truth, weights=weights)]
    save("detectors", fitted.load_json("detectors") | {perception.model(FINDER).name: fits})


if __name__ == "__main__":
    with Engine() as shared:
        fit(shared, Path(sys.argv[1]))
