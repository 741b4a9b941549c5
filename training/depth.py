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
from seewhy.images import open_picture
from seewhy.perception.adapters.depth import Dinov2Depth
from seewhy.perception.protocols import DEPTH
from seewhy.perception.senses import samples_in
from training.common import coco_photos, save

BACKBONE = "facebook/dinov2-small"
_RIDGE = 1e5
_OF_ONE_SIZE = (
    "person",
    "car",
    "bus",
    "truck",
    "motorcycle",
    "bicycle",
    "cow",
    "sheep",
    "horse",
    "zebra",
    "giraffe",
    "elephant",
    "chair",
    "bench",
    "boat",
    "umbrella",
)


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


def size_pairs(estimator: Dinov2Depth, data: Path) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The dense maps are all indoors. In COCO's photos, of two like objects, the one half as tall is twice as far."""
    differences, ratios, photos = [], [], []
    for number, (path, things) in enumerate(coco_photos(data, "tune").items()):
        picture = open_picture(path)
        whole = [
            thing for thing in things if not thing.is_crowd and thing.box[1] > 2 and thing.box[3] < picture.height - 2
        ]
        upright = [
            thing
            for thing in whole
            if thing.name != "person" or thing.box[3] - thing.box[1] > 1.8 * (thing.box[2] - thing.box[0])
        ]
        pairs = [(a, b) for a, b in itertools.combinations(upright, 2) if a.name == b.name and a.name in _OF_ONE_SIZE]
        grid = estimator.features(picture.pixels) if pairs else None
        for a, b in random.Random(number).sample(pairs, min(len(pairs), 25)):
            differences.append(
                samples_in(grid, picture, a.box).mean(axis=(0, 1)) - samples_in(grid, picture, b.box).mean(axis=(0, 1))
            )
            ratios.append(np.log((b.box[3] - b.box[1]) / (a.box[3] - a.box[1])))
            photos.append(number)
    return np.array(differences), np.array(ratios), photos


def main(data: Path) -> None:
    features, targets = [], []
    with Engine(depth=BACKBONE) as engine:
        estimator = engine.toolbox.load(DEPTH)
        for image, log_depth in views(data):
            grid = estimator.features(image)
            target = np.asarray(
                Image.fromarray(np.ascontiguousarray(log_depth)).resize(grid.shape[1::-1], Image.Resampling.NEAREST)
            )
            known = ~np.isnan(target) & (np.add.outer(*map(np.arange, target.shape)) % 4 == 0)
            # Scenes differ in scale and range, and only the order within one matters.
            features.append(grid[known])
            targets.append((target[known] - target[known].mean()) / (target[known].std() + 0.1) * 0.5)
        pair_x, pair_y, photos = size_pairs(estimator, data)
    x, y = np.concatenate(features), np.concatenate(targets)
    gram, moment = x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y

    def solved(weight: float, pairs: np.ndarray) -> np.ndarray:
        return np.linalg.solve(
            gram + weight * pair_x[pairs].T @ pair_x[pairs], moment + weight * pair_x[pairs].T @ pair_y[pairs]
        )

    def ordered(weight: float) -> float:
        folds = GroupKFold(4).split(pair_x, groups=photos)
        marks = [
            ((pair_x[test] @ solved(weight, train)) * pair_y[test] > 0)[np.abs(pair_y[test]) > 0.3]
            for train, test in folds
        ]
        return float(np.concatenate(marks).mean())

    scores = {weight: ordered(weight) for weight in (0, 10, 30, 100)}
    print(f"{len(pair_y)} pairs; share ordered rightly in held-out photos, by their weight: {scores}")
    save(
        "depth_head",
        [float(f"{value:.4g}") for value in solved(max(scores, key=scores.__getitem__), np.arange(len(pair_y)))],
        None,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
