"""Counts dozens or hundreds of like things, taking the finder's surest boxes as examples for the rest.

In a crowd a finder's scores say little, and its best boxes are groups, but its embeddings still tell what looks alike.
"""

import itertools
from dataclasses import replace

import numpy as np

from seewhy.core.boxes import Box, Region, in_pixels, intersections, ious
from seewhy.core.detections import Detections
from seewhy.core.odds import sigmoids
from seewhy.language.phrasing import plural
from seewhy.media.images import Picture
from seewhy.scene import asking
from seewhy.scene.perception import Perception

FEWEST = 25
_EXAMPLES, _NEAREST_EXAMPLES = 20, 5
_LARGEST_SHARE = 0.02
_SIZE_SPREAD = 1.3
"""The most by which the log of a member's area differs from the examples'."""
_SAME_IOU, _SAME_INSIDE = 0.35, 0.7
_ALIKE, _ALIKE_ACROSS_TILES = 0.91, 0.85
_TOO_SMALL_FOR_ONE_LOOK, _TOO_MANY_FOR_ONE_LOOK = 0.002, 100
_TILES_A_SIDE, _TILE_OVERLAP = 2, 0.03
_SURE_FROM_NEAR = 0.9
"""A few blurred members could be many things, so the bar is higher than for the whole."""
_COUNT_SPREAD = 0.09
"""The scale of the logistic error in the log of a count."""


def crowd_of(perception: Perception, picture: Picture, noun: str) -> list[Region]:
    """Gives a crowd's boxes, the nth scored by the chance that there are at least n. Empty if there is no crowd."""
    found, count = _like_things(perception.open_detections(picture, noun), _LARGEST_SHARE, _ALIKE)
    if count < FEWEST or not _is_made_of(
        perception, picture, in_pixels(found.shares_xyxy[count // 2], picture.box), noun
    ):
        return []
    if count >= _TOO_MANY_FOR_ONE_LOOK and np.median(found.areas[:count]) < _TOO_SMALL_FOR_ONE_LOOK:
        closer = _like_things(
            _in_tiles(perception, picture, noun), _LARGEST_SHARE / _TILES_A_SIDE**2, _ALIKE_ACROSS_TILES
        )
        found, count = max((found, count), closer, key=lambda counted: counted[1])
    at_least = sigmoids(np.log((count + 0.5) / np.arange(1, len(found) + 1)) / _COUNT_SPREAD)
    return [
        Region(0, in_pixels(box, picture.box), noun, float(chance))
        for box, chance in zip(found.shares_xyxy, at_least, strict=True)
    ]


def _like_things(found: Detections, largest_share: float, alike: float) -> tuple[Detections, int]:
    """Sorts the small, distinct boxes by their likeness to the best of them, and counts those that are alike."""
    found = found[found.areas < largest_share]
    if len(found) >= FEWEST:
        sizes = np.log(found.areas + 1e-9)
        found = _apart(found[abs(sizes - np.median(sizes[:_EXAMPLES])) < _SIZE_SPREAD])
    if len(found) < FEWEST or found.embeddings is None:
        return found, 0
    # The very nearest example may be the box itself.
    likeness = np.sort(found.embeddings @ found.embeddings[:_EXAMPLES].T)[:, -_NEAREST_EXAMPLES - 1 : -1].mean(axis=1)
    return found[np.argsort(-likeness, kind="stable")], int((likeness > alike).sum())


def _apart(found: Detections) -> Detections:
    boxes, areas = found.shares_xyxy, found.areas
    is_inside = intersections(boxes, boxes) > _SAME_INSIDE * np.minimum(areas[:, None], areas)
    return found.first_of_each(is_inside | (ious(boxes, boxes) > _SAME_IOU))


def _is_made_of(perception: Perception, picture: Picture, member: Box, noun: str) -> bool:
    """Asks whether a crowd is of this noun, from afar and from near, since a finder offers any crowd for any noun."""
    x0, y0, x1, y1 = member
    near = (max(2 * x0 - x1, 0), max(2 * y0 - y1, 0), min(2 * x1 - x0, picture.width), min(2 * y1 - y0, picture.height))
    question = f"Are these {plural(noun)}?"
    looks = ((picture.box, 0.5), (near, _SURE_FROM_NEAR))
    return any(asking.chance_of_yes(perception, picture, box, question) > bar for box, bar in looks)


def _in_tiles(perception: Perception, picture: Picture, noun: str) -> Detections:
    """Looks at overlapping tiles, and takes each box from the tile that holds its centre."""
    parts = []
    for column, row in itertools.product(range(_TILES_A_SIDE), repeat=2):
        own = np.array([column, row, column + 1, row + 1]) / _TILES_A_SIDE
        seen = (own + _TILE_OVERLAP * np.array([-1, -1, 1, 1])).clip(0, 1)
        found = perception.open_detections(picture, noun, in_pixels(seen, picture.box))
        boxes = (found.shares_xyxy * np.tile(seen[2:] - seen[:2], 2) + np.tile(seen[:2], 2)).clip(0, 1)
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        parts.append(replace(found, shares_xyxy=boxes)[((own[:2] <= centres) & (centres < own[2:])).all(axis=1)])
    return Detections.joined(parts).best_first()
