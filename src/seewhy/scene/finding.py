"""The ways in which the finder looks at a picture. Each gives raw boxes, best first, as shares of the picture."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image, ImageOps

from seewhy.core.arrays import Array
from seewhy.core.boxes import in_pixels
from seewhy.core.detections import Detections
from seewhy.media.images import Picture
from seewhy.models.roles import View
from seewhy.scene.perception import Perception

_TILE_OVERLAP = 0.03
_SQUARE = (1024, 1024)


def first_look(perception: Perception, picture: Picture, noun: str) -> Detections:
    return perception.open_detections(View((picture.digest,), lambda: picture.pixels), noun)


def second_look(perception: Perception, picture: Picture, noun: str) -> Detections:
    """Looks at the picture mirrored and padded to a square, since a finder may squeeze it into one."""

    def render() -> Image.Image:
        return ImageOps.mirror(ImageOps.pad(picture.pixels, _SQUARE, color="gray"))

    found = perception.open_detections(View((picture.digest, "padded"), render), noun)
    reach = max(picture.width, picture.height) / np.array([picture.width, picture.height]) / 2
    mirrored = found.shares_xyxy[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [1, 0, 1, 0]
    placed = _placed(replace(found, shares_xyxy=mirrored), np.concatenate([0.5 - reach, 0.5 + reach]))
    return placed[placed.areas > 0]


def in_tiles(perception: Perception, picture: Picture, noun: str, tiles_a_side: int) -> Detections:
    """Looks at overlapping tiles, and takes each box from the tile that holds its centre."""
    parts = []
    for column, row in itertools.product(range(tiles_a_side), repeat=2):
        own = np.array([column, row, column + 1, row + 1]) / tiles_a_side
        seen = (own + _TILE_OVERLAP * np.array([-1, -1, 1, 1])).clip(0, 1)
        box = in_pixels(seen, picture.box)
        found = _placed(
            perception.open_detections(View((picture.digest, *box), partial(picture.crop, box)), noun), seen
        )
        centres = (found.shares_xyxy[:, :2] + found.shares_xyxy[:, 2:]) / 2
        parts.append(found[((own[:2] <= centres) & (centres < own[2:])).all(axis=1)])
    return Detections.joined(parts).best_first()


def _placed(found: Detections, seen: Array) -> Detections:
    """Turns shares of what was seen into shares of the picture."""
    boxes = found.shares_xyxy * np.tile(seen[2:] - seen[:2], 2) + np.tile(seen[:2], 2)
    return replace(found, shares_xyxy=boxes.clip(0, 1))
