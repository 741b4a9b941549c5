"""Fit the linear head from DINOv2's features to log depth: python -m training.depth DATA."""

import itertools
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from sklearn.model_selection import GroupKFold

from seewhy import Engine
from seewhy.backends.dinov2 import Dinov2Depth
from seewhy.core.request import ignore_progress
from seewhy.media.images import Picture, open_picture
from seewhy.media.labels import LabelledBox
from seewhy.models.roles import DEPTH
from seewhy.scene.perception import samples_in
from training.common import coco_photos, save

BACKBONE = "facebook/dinov2-small"
_RIDGE = 1e5
_PAIR_WEIGHTS = (1, 3, 10)
_PAIRS_A_VIEW = 20
_USUAL_METRES = {
    "person": 1.7, "car": 1.5, "bus": 3.2, "truck": 2.4, "train": 4.0, "motorcycle": 1.15, "bicycle": 1.05, "cow": 1.4,
    "sheep": 0.9, "horse": 1.9, "zebra": 1.5, "giraffe": 4.8, "elephant": 2.8, "dog": 0.55, "chair": 0.9,
    "bench": 0.85, "couch": 0.85, "suitcase": 0.6, "fire hydrant": 0.8,
}  # fmt: skip


def views(data: Path) -> Iterator[tuple[Image.Image, np.ndarray]]:
    """Each scene whole, mirrored, and in two strips, with its log depth (NaN where unknown)."""
    for line in (data / "depth/dense.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        image = Image.open(data / "depth" / row["image"]).convert("RGB")
        values = np.asarray(Image.open(data / "depth" / row["depth"]).convert("F"))
        log_depth = np.log(np.where(values > 0, values, np.nan)) * (-1 if "disparity" in row["encoding"] else 1)
        yield image, log_depth
        yield ImageOps.mirror(image), log_depth[:, ::-1]
        half_down, half_across = image.height // 2, image.width // 2
        yield (
            image.crop((0, half_down // 2, image.width, half_down // 2 + half_down)),
            log_depth[half_down // 2 :][:half_down],
        )
        yield (
            image.crop((half_across // 2, 0, half_across // 2 + half_across, image.height)),
            log_depth[:, half_across // 2 :][:, :half_across],
        )


def _shows_its_height(thing: LabelledBox, picture: Picture) -> bool:
    left, top, right, bottom = thing.box
    is_whole = not thing.is_crowd and top > 2 and top + 12 < bottom < picture.height - 2
    return is_whole and thing.name in _USUAL_METRES and (thing.name != "person" or bottom - top > 1.8 * (right - left))


def _bands(picture: Picture, things: list[LabelledBox], rng: random.Random) -> Iterator[tuple[int, int]]:
    """The top and bottom of the whole photo, then of wide strips that hold two of the things."""
    yield 0, picture.height
    for _ in range(3):
        a, b = rng.sample(things, 2)
        first, last = min(a.box[1], b.box[1]), max(a.box[3], b.box[3])
        height = min(picture.height, max(picture.width / rng.uniform(2, 3.4), 1.15 * (last - first)))
        top = (first + last - height) / 2 + rng.uniform(-0.3, 0.3) * (height - last + first)
        top = min(max(top, 0), picture.height - height)
        yield round(top), round(top + height)


def _log_distance(thing: LabelledBox) -> float:
    return float(np.log(_USUAL_METRES[thing.name] / (thing.box[3] - thing.box[1])))


def size_pairs(estimator: Dinov2Depth, data: Path) -> Iterator[tuple[np.ndarray, float, float, int]]:
    """Each pair's difference in features and in log depth, its weight, and its photo.

    The dense maps are all indoors. In COCO's photos, an object's height against the usual one for its kind gives its
    distance. A pair counts only if the nearer also stands lower.
    """
    rng = random.Random(0)
    for number, (path, objects) in enumerate(coco_photos(data, "tune").items()):
        picture = open_picture(path)
        things = [thing for thing in objects if _shows_its_height(thing, picture)]
        for top, bottom in _bands(picture, things, rng) if len(things) > 1 else ():
            strip = picture.pixels.crop((0, top, picture.width, bottom))
            shown = [thing for thing in things if thing.box[1] >= top and thing.box[3] <= bottom]
            pairs = list(itertools.combinations(shown, 2))
            weight = min(_PAIRS_A_VIEW / max(len(pairs), 1), 1) / 2
            for grid in (estimator.features(strip), estimator.features(ImageOps.mirror(strip))[:, ::-1]):
                seen = {
                    thing: samples_in(grid, strip.size, np.subtract(thing.box, (0, top, 0, top))).mean(axis=(0, 1))
                    for thing in shown
                }
                for a, b in pairs:
                    farther = _log_distance(a) - _log_distance(b)
                    if farther * (b.box[3] - a.box[3]) > 0:
                        yield seen[a] - seen[b], farther, weight, number


def main(data: Path) -> None:
    features, targets = [], []
    with Engine(depth=BACKBONE) as engine:
        estimator = engine.models.load(DEPTH, ignore_progress)
        for image, log_depth in views(data):
            grid = estimator.features(image)
            target = np.asarray(
                Image.fromarray(np.ascontiguousarray(log_depth)).resize(grid.shape[1::-1], Image.Resampling.NEAREST)
            )
            known = ~np.isnan(target) & (np.add.outer(*map(np.arange, target.shape)) % 4 == 0)
            # Scenes differ in scale and range, and only the order within one matters.
            features.append(grid[known])
            targets.append((target[known] - target[known].mean()) / (target[known].std() + 0.1) * 0.5)
        pair_x, pair_y, shares, photos = map(np.array, zip(*size_pairs(estimator, data), strict=True))
    x, y = np.concatenate(features), np.concatenate(targets)
    gram, moment = x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y

    def solved(weight: float, pairs: np.ndarray) -> np.ndarray:
        weighted = weight * shares[pairs] * pair_x[pairs].T
        return np.linalg.solve(gram + weighted @ pair_x[pairs], moment + weighted @ pair_y[pairs])

    def ordered(weight: float) -> float:
        is_right = np.zeros(len(pair_y))
        for train, test in GroupKFold(4).split(pair_x, groups=photos):
            is_right[test] = (pair_x[test] @ solved(weight, train)) * pair_y[test] > 0
        return float(np.average(is_right, weights=shares * (np.abs(pair_y) > 0.3)))

    scores = {weight: ordered(weight) for weight in _PAIR_WEIGHTS}
    print(f"{len(pair_y)} pairs; share ordered rightly in held-out photos, by their weight: {scores}")
    save(
        "depth_head",
        [float(f"{value:.4g}") for value in solved(max(scores, key=scores.__getitem__), np.arange(len(pair_y)))],
        None,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
