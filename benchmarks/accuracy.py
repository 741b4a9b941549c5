"""The measures that `seewhy eval` does not cover: python -m benchmarks.accuracy DATA [MEASURE...] [--part tune]."""

import argparse
import itertools
import json
import statistics
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from seewhy import Engine, Request
from seewhy.batch.questions import Row, read_questions
from seewhy.batch.scoring import is_right
from seewhy.core.boxes import area, centre, iou
from seewhy.language.wording import ORDINALS
from seewhy.media.images import open_picture
from seewhy.media.labels import LabelledBox
from seewhy.scene.layout import order_keys
from training.common import coco_photos, labelled_rows

_CLEAR_RATIO = 1.2


def _share(marks: list[bool]) -> str:
    return f"{sum(marks)}/{len(marks)} = {np.mean(marks):.1%}"


def _beside_the_vlm(engine: Engine, rows: list[Row]) -> str:
    marks = {
        mode: [is_right(row, engine.perform(row.request(mode, record=False))) for row in rows]
        for mode in ("auto", "vlm")
    }
    return ", ".join(f"{mode} {_share(rights)}" for mode, rights in marks.items())


def shapes(engine: Engine, data: Path, part: str) -> str:
    rows = read_questions(data / "shapes/nlvr.jsonl")
    return _beside_the_vlm(engine, rows[150:] if part == "test" else rows[:150])


def labelled(name: str, engine: Engine, data: Path, part: str) -> str:
    return _beside_the_vlm(engine, labelled_rows(data, name if part == "test" else f"{name}_tune"))


def depth(engine: Engine, data: Path, _: str) -> str:
    """Also on pairs whose centres are level, where height in the frame says little."""
    every, level, perception = [], [], engine.perception()
    for scene in map(json.loads, (data / "depth/kitti.jsonl").read_text("utf-8").splitlines()):
        picture = open_picture(data / "depth" / scene["image"])
        for near, far in itertools.permutations(scene["objects"], 2):
            if far["depth_m"] >= _CLEAR_RATIO * near["depth_m"]:
                every.append(perception.depth(picture, near["box"]) < perception.depth(picture, far["box"]))
                level += every[-1:] * (abs(centre(near["box"])[1] - centre(far["box"])[1]) < 0.02 * picture.height)
    return f"all pairs {_share(every)}, side by side {_share(level)}"


def _is_true_and_unique(phrase: str, target: LabelledBox, truths: list[LabelledBox]) -> bool | None:
    """By COCO's boxes. None for a colour, which they cannot tell."""
    kin = [truth for truth in truths if truth.name == target.name]
    words = phrase.removeprefix("the ").split(target.name)
    if len(words) < 2:
        return False
    before, after = words[0].strip(), words[1].strip()
    if after.startswith(("left of", "right of", "above", "below")):
        relation, _, name = after.partition(" the ")
        axis, sign = {"left of": (0, 1), "right of": (0, -1), "above": (1, 1), "below": (1, -1)}[relation]
        landmarks = [truth for truth in truths if truth.name == name]
        return [
            one for one in kin if any(sign * (centre(mark.box)[axis] - centre(one.box)[axis]) > 0 for mark in landmarks)
        ] == [target]
    order, rank = (f"{after.split()[-1]}most", ORDINALS.index(before)) if before in ORDINALS else (before, 0)
    if not order.endswith(("most", "est")):
        return None if order else len(kin) == 1
    keys = order_keys(order, [one.box for one in kin], lambda _: 0.0)
    return [kin[place] for place in np.argsort(keys)][rank : rank + 1] == [target]


def round_trip(engine: Engine, data: Path, part: str) -> str:
    """One object a photo, from a kind that has two or more; each at least 0.4% of the photo."""
    returned, literal, truthful, lengths = [], [], [], []
    for number, (path, truths) in enumerate(coco_photos(data, part).items()):
        picture = open_picture(path)
        truths = [truth for truth in truths if not truth.is_crowd]
        visible = [truth for truth in truths if area(truth.box) >= 0.004 * area(picture.box)]
        counts = Counter(truth.name for truth in visible)
        if targets := [truth for truth in visible if counts[truth.name] >= 2]:
            target = targets[number % len(targets)]
            [said] = engine.perform(
                Request("", [str(path)], "describe", options={"box": target.box}, record=False)
            ).details["descriptions"]
            for marks, phrase in ((returned, said["phrase"]), (literal, said["literal_phrase"])):
                boxes = engine.perform(Request(phrase, [str(path)], "locate", record=False)).boxes
                marks.append(bool(boxes) and iou(boxes[0], target.box) >= 0.5)
            truthful.append(_is_true_and_unique(said["phrase"], target, truths))
            lengths.append(len(said["phrase"].split()))
    judged = [mark for mark in truthful if mark is not None]
    return (
        f"returns {_share(returned)} in {statistics.mean(lengths):.1f} words, true and unique "
        f"{_share(judged)}, literal speaker {_share(literal)}"
    )


MEASURES = {
    "shapes": shapes,
    "colors": partial(labelled, "colors"),
    "words": partial(labelled, "words"),
    "depth": depth,
    "round_trip": round_trip,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", default=list(MEASURES))
    parser.add_argument("--part", default="test")
    arguments = parser.parse_args()
    with Engine() as shared:
        for measure in arguments.measures:
            print(f"{measure}: {MEASURES[measure](shared, arguments.data, arguments.part)}", flush=True)
