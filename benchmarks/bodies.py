"""Masks, pose and viewpoints: python -m benchmarks.bodies DATA [MEASURE...] [--part tune] [--photos N]."""

import argparse
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from seewhy import Engine, Request
from seewhy.batch.questions import read_questions
from seewhy.batch.scoring import is_right
from seewhy.core.boxes import Region, area, corners_from_centres
from seewhy.core.masks import from_run_lengths
from seewhy.core.poses import KEYPOINT_NAMES, SEEN, eighths
from seewhy.language.bodies import FACINGS
from seewhy.media.images import Picture, open_picture
from seewhy.planning.formatting import as_program
from seewhy.scene import bodies, outlines
from training.common import LABELS, coco_photos, json_lines

_LEAST_SHARE, _QUESTIONS = 0.01, 80
_ASTRONAUT = [20, 15, 370, 511]
_PROMINENCE = 3
"""How many times larger than any other someone's box is, to be "the person"."""


class Bench:
    def __init__(self, engine: Engine, data: Path, part: str, most_photos: int | None) -> None:
        self.engine, self.data, self.part, self._most_photos = engine, data, part, most_photos

    def by_photo(self, labels: Path) -> Iterator[tuple[Path, Picture, list[dict]]]:
        rows = defaultdict(list)
        for row in json_lines(labels):
            rows[self.data / "photos" / row["image"]].append(row)
        for path in sorted(rows)[: self._most_photos]:
            yield path, open_picture(path), rows[path]

    def labelled(self, name: str) -> Iterator[tuple[Path, Picture, list[dict]]]:
        return self.by_photo(self.data / f"labels/{name}_{self.part}.jsonl")


def _share(marks: list[bool]) -> str:
    return f"{sum(marks)}/{len(marks)} = {np.mean(marks):.1%}"


def _true_mask(picture: Picture, row: dict) -> np.ndarray:
    mask = Image.new("1", picture.box[2:])
    for polygon in row["polygons"]:
        ImageDraw.Draw(mask).polygon(polygon, 1)
    return np.asarray(mask)


def masks(bench: Bench) -> str:
    """`locate` is asked for each object that is the only one of its kind; finding nothing scores 0."""
    from_boxes, located, everything = [], [], coco_photos(bench.data, bench.part)
    for path, picture, rows in bench.labelled("masks"):
        for row in rows:
            if (truth := _true_mask(picture, row)).mean() <= _LEAST_SHARE:
                continue
            x, y, width, height = row["bbox"]
            mask = outlines.mask_of(bench.engine.perception(), picture, (x, y, x + width, y + height), picture.box[2:])
            from_boxes.append((mask & truth).sum() / (mask | truth).sum())
            if sum(thing.name == row["name"] for thing in everything.get(path, ())) == 1:
                request = Request(f"the {row['name']}", [str(path)], "locate", options={"masks": True}, record=False)
                mask = next(map(from_run_lengths, bench.engine.perform(request).masks), np.zeros_like(truth))
                located.append((mask & truth).sum() / (mask | truth).sum())
    return ", ".join(
        f"mean IoU {way} {np.mean(ious):.3f} ({len(ious)})"
        for way, ious in (("from true boxes", from_boxes), ("through locate", located))
    )


def _person(picture: Picture, row: dict) -> tuple[Region, np.ndarray]:
    box = corners_from_centres(np.array([row["centre_box"]]))[0] * (picture.box[2:] * 2)
    return Region(0, tuple(box.tolist()), "person"), np.multiply(row["keypoints"], (*picture.box[2:], 1))


def keypoints(bench: Bench) -> str:
    """From true boxes. A visible point that is not given counts as wrong."""
    marks = []
    for _, picture, rows in bench.labelled("keypoints"):
        for person, truth in (_person(picture, row) for row in rows):
            ours = bodies.pose_of(bench.engine.perception(), picture, person).keypoints
            tolerance = max(np.subtract(person.box[2:], person.box[:2])) / 10
            is_near = np.linalg.norm(ours[:, :2] - truth[:, :2], axis=1) <= tolerance
            marks += (is_near & (ours[:, 2] >= SEEN))[truth[:, 2] == 2].tolist()
    return _share(marks)


def _facts(labels: np.ndarray) -> Iterator[tuple[str, bool]]:
    """Gives the questions that labelled keypoints plainly answer."""
    at = {name: complex(x, y) for name, (x, y, known) in zip(KEYPOINT_NAMES, labels, strict=True) if known}
    if not {f"{side}_{part}" for side in ("left", "right") for part in ("shoulder", "hip")} <= at.keys():
        return
    spine = (at["left_hip"] + at["right_hip"] - at["left_shoulder"] - at["right_shoulder"]) / 2

    def drops(upper: str, lower: str) -> dict[str, float]:
        sides = [side for side in ("left", "right") if f"{side}_{lower}" in at]
        return {side: (at[f"{side}_{lower}"] - at[f"{side}_{upper}"]).imag / abs(spine) for side in sides}

    thighs, arms = list(drops("hip", "knee").values()), drops("shoulder", "wrist")
    if len(thighs) == 2 and spine.imag > 0.7 * abs(spine) and (min(thighs) > 0.6 or max(thighs) < 0.35):
        yield "Is the person standing?", thighs[0] > 0.6
        yield "Is the person sitting?", thighs[0] < 0.35
    plain = {side: drop < 0 for side, drop in arms.items() if not -0.1 < drop < 0.25}
    yield from ((f"Is the person raising their {side} hand?", is_up) for side, is_up in plain.items())
    if len(plain) == 2:
        yield "Does the person have a hand raised above the shoulder?", any(plain.values())


def postures(bench: Bench) -> str:
    """Yes and no are balanced, for postures and for hands."""
    pools, everything = defaultdict(list), coco_photos(bench.data, bench.part)
    for path, picture, rows in bench.labelled("keypoints"):
        sizes = sorted(area(thing.box) for thing in everything.get(path, ()) if thing.name == "person")
        for person, labels in (_person(picture, row) for row in rows):
            if sizes and area(person.box) > max(_PROMINENCE * max(sizes[:-1], default=0), 0.9 * sizes[-1]):
                for question, truth in _facts(labels):
                    pools["hand" in question, truth].append((str(path), question, "yes" if truth else "no"))
    rng, cases = random.Random(0), []
    for of_hands in (True, False):
        count = min(
            (_QUESTIONS - len(cases)) // (4 if of_hands else 2), *(len(pools[of_hands, t]) for t in (True, False))
        )
        cases += [case for truth in (True, False) for case in rng.sample(pools[of_hands, truth], count)]
    marks = {
        mode: [
            bench.engine.perform(Request(question, [image], mode=mode, record=False)).answer == truth
            for image, question, truth in sorted(cases)
        ]
        for mode in ("auto", "vlm")
    }
    return ", ".join(f"{mode} {_share(rights)}" for mode, rights in marks.items())


def perspective(bench: Bench) -> str:
    marks = defaultdict(list)
    for row in read_questions(bench.data / bench.part / "perspective.jsonl"):
        is_correct = is_right(row, bench.engine.perform(row.request("auto", record=False)))
        for kind in ("all", row.kind):
            marks[kind].append(is_correct)
    return ", ".join(f"{kind} {_share(rights)}" for kind, rights in marks.items())


def facings(bench: Bench) -> str:
    """Of animals, vehicles and furniture, from true boxes. The pose network was trained on those of `tune`."""
    errors = Counter()
    for _, picture, rows in bench.by_photo(LABELS / f"facings_{bench.part}.jsonl"):
        for row in rows:
            bearing = bodies.bearing_of(bench.engine.perception(), picture, Region(0, tuple(row["box"]), row["name"]))
            errors[abs((eighths(bearing).argmax() - FACINGS.index(row["facing"]) + 4) % 8 - 4)] += 1
    return f"of {errors.total()}, {errors[0]} in the right eighth of a turn and {errors[1]} in the next"


def _median_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(4):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:])


def times(bench: Bench) -> str:
    """Each call's step with the models loaded and nothing cached, and the same models through plain transformers."""
    import torch
    from transformers import AutoImageProcessor, Dinov2Model, Sam2Model, Sam2Processor

    path = Path(__file__).parents[1] / "sample_images/astronaut.jpg"
    person, shuttle = 'the("person")', "scene.crop(350, 230, 460, 512)"
    calls = [f"{person}.{name}()" for name in ("keypoints", "posture", "raised_hands", "facing", "share")]
    calls += [f"{shuttle}.direction_from({person})", f"{person}.covered_by({shuttle})", 'share_of("wall")']
    lines = []
    for call in calls:
        request = Request(images=[str(path)], program=as_program(call, 1), cache=False, record=False)
        steps = [bench.engine.perform(request).raise_for_error().steps[-1] for _ in range(3)]
        lines.append(f"{steps[0]['operation']} {min(step['seconds'] for step in steps):.2f} s")
    image, sam, dino = Image.open(path), "facebook/sam2.1-hiera-tiny", "facebook/dinov2-small"
    plain = [
        (sam, Sam2Processor.from_pretrained(sam), Sam2Model.from_pretrained(sam), {"input_boxes": [[_ASTRONAUT]]}),
        (dino, AutoImageProcessor.from_pretrained(dino), Dinov2Model.from_pretrained(dino), {}),
    ]
    with torch.no_grad():
        for name, processor, model, prompt in plain:
            inputs = processor(images=image, return_tensors="pt", **prompt)
            lines.append(f"plain {name} {_median_seconds(lambda model=model, inputs=inputs: model(**inputs)):.2f} s")
    return ", ".join(lines)


MEASURES = {measure.__name__: measure for measure in (masks, keypoints, postures, perspective, facings, times)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", help=", ".join(MEASURES))
    parser.add_argument("--part", choices=("tune", "test"), default="test")
    parser.add_argument("--photos", type=int, help="use only the first so many labelled photos")
    options = parser.parse_args()
    with Engine() as engine:
        for name in options.measures or MEASURES:
            print(f"{name}: {MEASURES[name](Bench(engine, options.data, options.part, options.photos))}", flush=True)
