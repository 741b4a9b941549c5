"""Calibrate the matcher and the answerer on descriptions, people and colours: python -m training.matcher DATA."""

import itertools
import json
import random
import re
import sys
from pathlib import Path

import numpy as np

from seewhy import Engine, fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, area, share_inside
from seewhy.core.odds import softmax
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.descriptions import PEOPLE, question_about
from seewhy.media.images import open_picture
from seewhy.media.labels import Labelled
from seewhy.scene import attributes, objects
from seewhy.scene.perception import Perception
from training.common import LABELS, coco_photos, fit_logistic, labelled_rows, save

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


def fit_descriptions(perception: Perception, photos: Labelled, rng: random.Random) -> dict[str, float]:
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

    return dict(zip(("matcher", "pixels"), best_mix(examples), strict=True))


def best_mix(examples: list[tuple[Array, Array, int]]) -> tuple[float, float]:
    """Gives the weights at which two sources of log-odds best predict the true option."""

    def loss(weights: tuple[float, float]) -> float:
        return -sum(np.log(softmax(weights[0] * a + weights[1] * b)[truth] + 0.02) for a, b, truth in examples)

    return min(itertools.product(np.arange(0, 2, 0.1).round(1).tolist(), repeat=2), key=loss)


def fit_people(perception: Perception, data: Path) -> dict[str, dict[str, float]]:
    """Fits on model-labelled people: what each would be called, and descriptions that are true or false of them."""
    coco = json.loads((data / "photos/coco.json").read_text("utf-8"))
    annotations = {str(annotation["id"]): annotation for annotation in coco["annotations"]}
    files = {image["id"]: image["file_name"] for image in coco["images"]}
    kinds, opinions, truths = [], [], []
    for line in (LABELS / "people_tune.tsv").read_text("utf-8").splitlines():
        annotation, kind, *described = line.split("\t")
        x, y, width, height = annotations[annotation]["bbox"]
        person = Region(0, tuple(map(round, (x, y, x + width, y + height))), "person")
        seen = (perception, open_picture(data / "photos" / files[annotations[annotation]["image_id"]]), person)
        if kind in PEOPLE:
            kinds.append((*attributes.people_evidence(*seen), PEOPLE.index(kind)))
        for truth, cell in zip((True, False), described, strict=True):
            for description in filter(None, cell.split("|")):
                matched = attributes.matched_chance(*seen, description)
                opinions.append(attributes.opinions(*seen, question_about("person", description), matched))
                truths.append(truth)
    mix = dict(zip(("matcher", "answerer"), best_mix(kinds), strict=True))
    return {"people": mix, "second_opinion": fit_logistic(opinions, truths)}


def main(data: Path) -> None:
    def keep(**weights: object) -> None:
        save("matcher", fitted.load_json("matcher") | weights)

    with Engine() as engine:
        keep(description=fit_descriptions(engine.perception(), coco_photos(data, "tune"), random.Random(0)))
        keep(**fit_people(engine.perception(), data))
        keep(color=fit_colors(engine.perception(), data))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
