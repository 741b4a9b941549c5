"""Fit the linear head from DINOv2's features to log depth: python -m training.depth DATA."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_score

from seewhy import Engine
from training.common import save

BACKBONE = "facebook/dinov2-small"


def views(data: Path) -> Iterator[tuple[int, Image.Image, np.ndarray]]:
    """Each scene whole, mirrored, and in two strips, with its log depth (NaN where unknown)."""
    for scene, line in enumerate((data / "depth/dense.jsonl").read_text("utf-8").splitlines()):
        row = json.loads(line)
        image = Image.open(data / "depth" / row["image"]).convert("RGB")
        values = np.asarray(Image.open(data / "depth" / row["depth"]).convert("F"))
        log_depth = np.log(np.where(values > 0, values, np.nan)) * (-1 if "disparity" in row["encoding"] else 1)
        yield scene, image, log_depth
        yield scene, ImageOps.mirror(image), log_depth[:, ::-1]
        half_down, half_across = image.height // 2, image.width // 2
        yield (
            scene,
            image.crop((0, half_down // 2, image.width, half_down // 2 + half_down)),
            log_depth[half_down // 2 :][:half_down],
        )
        yield (
            scene,
            image.crop((half_across // 2, 0, half_across // 2 + half_across, image.height)),
            log_depth[:, half_across // 2 :][:, :half_across],
        )


def main(data: Path) -> None:
    features, targets, scenes = [], [], []
    with Engine(depth=BACKBONE) as engine:
        estimator = engine.toolbox.load("depth")
        for scene, image, log_depth in views(data):
            grid = estimator.features(image)
            target = np.asarray(
                Image.fromarray(np.ascontiguousarray(log_depth)).resize(grid.shape[1::-1], Image.Resampling.NEAREST)
            )
            known = ~np.isnan(target) & (np.add.outer(*map(np.arange, target.shape)) % 2 == 0)
            # Scenes differ in scale and range, and only the order within one matters.
            features.append(grid[known])
            targets.append((target[known] - target[known].mean()) / (target[known].std() + 0.1) * 0.5)
            scenes += [scene] * int(known.sum())
    x, y = np.concatenate(features), np.concatenate(targets)
    scores = {
        strength: cross_val_score(Ridge(strength), x, y, groups=scenes, cv=GroupKFold(3)).mean()
        for strength in (1e4, 1e5, 1e6)
    }
    print("R² on held-out scenes, by ridge strength:", scores)
    save(
        "depth_head",
        [float(f"{weight:.4g}") for weight in Ridge(max(scores, key=scores.__getitem__)).fit(x, y).coef_],
        None,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
