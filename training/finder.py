"""Fit the chance that a finder's box is a real object, on the tune photos: python -m training.finder DATA."""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from seewhy import Engine, fitted
from seewhy.core.boxes import in_pixels
from seewhy.media.images import open_picture
from seewhy.media.labels import LabelledBox
from seewhy.models.roles import FINDER
from seewhy.scene.evidence import Evidence, of_finds
from seewhy.scene.finding import first_look
from seewhy.scene.fitting import fit_logistic, outcomes
from training import trays
from training.common import coco_photos, json_lines, save

_BOXES_A_NOUN = 30
_LVIS_WEIGHT = 3
_TRAYS_OF_COINS, _OTHER_TRAYS = 60, 40
_SHIFT = 0.4
"""A box that sits badly on its object still counts it."""


def searches(data: Path) -> Iterator[tuple[Path, str, list[LabelledBox], int]]:
    """Yields a photo, a noun in it, its true boxes and a weight. COCO's classes stand in beside LVIS's few nouns."""
    photos, rng = coco_photos(data, "tune"), random.Random(0)
    for path, truths in photos.items():
        present = sorted({truth.name for truth in truths} - {"person"})
        for name in rng.sample(present, min(len(present), 3)):
            yield path, name, truths, 1
    lvis = json_lines(data / "labels/lvis_masks_tune.jsonl")
    for image, noun in sorted(
        {(Path(row["image"]).name, row["noun"]) for row in json_lines(data / "tune/nouns.jsonl")}
    ):
        boxes = (row["bbox"] for row in lvis if (row["image"], row["name"]) == (image, noun))
        frame = open_picture(data / "photos" / image).box[2:]
        truths = [LabelledBox(noun, (x, y, x + width, y + height), frame=frame) for x, y, width, height in boxes]
        if truths:
            yield data / "photos" / image, noun, truths, _LVIS_WEIGHT


def fit(engine: Engine, data: Path) -> None:
    perception, examples, truth, weights, coins = engine.perception(), [], [], [], []

    def add(evidence: Evidence, marks: list[bool | None], weight: int) -> None:
        for place, mark in enumerate(marks):
            if mark is not None:
                examples.append({name: values[place] for name, values in evidence.items()})
                truth.append(mark)
                weights.append(weight)

    for path, noun, truths, weight in searches(data):
        found, evidence = of_finds(first_look(perception, open_picture(path), noun))
        add(evidence, outcomes([(noun, box) for box in found.shares_xyxy[:_BOXES_A_NOUN]], truths), weight)
    # Coins have counts but no boxes, so that many of the best distinct boxes are taken to be the coins.
    for row in json_lines(data / "tune/coins.jsonl"):
        picture = open_picture(data / "tune" / row["image"])
        found, evidence = of_finds(first_look(perception, picture, row["noun"]))
        is_distinct = (evidence["overlaps_relative"] < 0.2) & (evidence["holds_peers"] < 0.8)
        marks = is_distinct & (np.cumsum(is_distinct) <= int(row["answer"]))
        add(evidence, marks[: int(row["answer"]) + _BOXES_A_NOUN].tolist(), 1)
        coins += [trays.as_disc(picture.crop(in_pixels(box, picture.box))) for box in found.shares_xyxy[marks][:2]]
    photos = sorted(coco_photos(data, "tune"))
    with tempfile.TemporaryDirectory() as folder:
        for cutouts, count in (({"coin": coins}, _TRAYS_OF_COINS), (trays.masked_objects(data), _OTHER_TRAYS)):
            for tray, noun, truths in trays.trays(cutouts, photos, count):
                tray.save(path := Path(folder, "tray.jpg"))
                found, evidence = of_finds(first_look(perception, open_picture(path), noun))
                judged = found.shares_xyxy[: len(truths) + _BOXES_A_NOUN]
                add(evidence, outcomes([(noun, box) for box in judged], truths), 1)
    fitted_weights = fit_logistic(examples, truth, weights=weights)
    fitted_weights["bias"] = round(fitted_weights["bias"] + _SHIFT, 4)
    save("detectors", fitted.load_json("detectors") | {perception.model(FINDER).name: [fitted_weights]})


if __name__ == "__main__":
    with Engine() as shared:
        fit(shared, Path(sys.argv[1]))
