"""Counts dozens or hundreds of like things, taking the finder's surest boxes as examples for the rest.

In a crowd a finder's scores say little, and its best boxes are groups, but its embeddings still tell what looks alike.
"""

from contextlib import suppress

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, Region, in_pixels, intersections, ious
from seewhy.core.detections import Detections
from seewhy.core.errors import ModelError
from seewhy.core.odds import logit, predict, sigmoids
from seewhy.language.phrasing import plural
from seewhy.media.images import Picture
from seewhy.models.roles import FINDER
from seewhy.scene import asking, finding
from seewhy.scene.perception import Perception

FEWEST = 25
_EXAMPLES, _NEAREST_EXAMPLES = 20, 5
_LARGEST_SHARE = 0.02
_SIZE_SPREAD = 1.3
"""The most by which the log of a member's area differs from the examples'."""
_SAME_IOU, _SAME_INSIDE = 0.35, 0.7
_ALIKE, _MUCH_ALIKE = 0.86, 0.91
"""Members are alike. Parts of one thing can be too, so it takes a core that is much alike to make a crowd."""
_TOO_SMALL_FOR_ONE_LOOK, _TOO_MANY_FOR_ONE_LOOK = 0.004, 100
_MOST_TILES_A_SIDE = 3
_COUNT_SPREAD = 0.09
"""The scale of the logistic error in the log of a count."""
_IDENTITY = {"bias": 1.0, "answerer": 1.0, "matcher": 0.6}
"""Whoever asks about a noun in front of a crowd more likely means that crowd, so it counts unless it is denied."""
_EVEN_MATCH, _WIDEST_MATCH = -9.0, 5.0


def is_crowded(perception: Perception, picture: Picture) -> bool:
    """Tells whether the picture may hold a crowd of anything, which spares a look for each noun where it does not."""
    key = ("crowded", picture.digest)
    return perception.cache.get(key, lambda: _counted(perception, picture, "object", 1)[1] >= FEWEST / 2)


def crowd_of(perception: Perception, picture: Picture, noun: str, outnumbering: int) -> list[Region]:
    """Gives the boxes of a crowd of more than that many, the nth scored by the chance that there are at least n.

    Empty if there is no crowd. If it seems to be of something else, all its scores are low.
    """
    found, count = _counted(perception, picture, noun, 1)
    if count <= outnumbering or (found.scores > _MUCH_ALIKE).sum() < FEWEST:
        return []
    near = _surroundings(in_pixels(found.shares_xyxy[count // 2], picture.box), picture)
    # If some are known to be there, a view of the whole says nothing about the rest.
    identity = _chance_of_identity(perception, picture, [near] if outnumbering else [picture.box, near], noun)
    for tiles_a_side in range(2, _MOST_TILES_A_SIDE + 1):
        looks_so_far = (tiles_a_side - 1) ** 2
        are_small = np.median(found.areas[:count]) * looks_so_far < _TOO_SMALL_FOR_ONE_LOOK
        if identity >= 0.5 and are_small and count >= _TOO_MANY_FOR_ONE_LOOK * looks_so_far:
            closer = _counted(perception, picture, noun, tiles_a_side)
            found, count = max((found, count), closer, key=lambda counted: counted[1])
    at_least = sigmoids(np.log((count + 0.5) / np.arange(1, len(found) + 1)) / _COUNT_SPREAD).clip(max=identity)
    return [
        Region(0, in_pixels(box, picture.box), noun, float(chance))
        for box, chance in zip(found.shares_xyxy, at_least, strict=True)
    ]


def _counted(perception: Perception, picture: Picture, noun: str, tiles_a_side: int) -> tuple[Detections, int]:
    """Gives the boxes that may be members, the most alike first, and how many are alike."""

    def find(_: object) -> Array:
        if tiles_a_side == 1:
            return _by_likeness(finding.first_look(perception, picture, noun)).packed()
        return _by_likeness(finding.in_tiles(perception, picture, noun, tiles_a_side)).packed()

    found = Detections.unpacked(perception.once(FINDER, ("likeness", picture.digest, noun, tiles_a_side), find))
    return found, int((found.scores > _ALIKE).sum())


def _by_likeness(found: Detections) -> Detections:
    """Scores the small, distinct boxes by their likeness to the best of them. Empty if they are too few."""
    found = found[found.areas < _LARGEST_SHARE]
    if len(found) >= FEWEST:
        sizes = np.log(found.areas + 1e-9)
        found = _apart(found[abs(sizes - np.median(sizes[:_EXAMPLES])) < _SIZE_SPREAD])
    if len(found) < FEWEST or found.embeddings is None:
        return found[:0]
    # The very nearest example may be the box itself.
    likeness = np.sort(found.embeddings @ found.embeddings[:_EXAMPLES].T)[:, -_NEAREST_EXAMPLES - 1 : -1].mean(axis=1)
    found = found.rescored(likeness.clip(0, 1))
    # A box that straddles two members looks somewhat like them.
    covered = np.tril(intersections(found.shares_xyxy, found.shares_xyxy), -1).sum(axis=1) / found.areas
    return found[(found.scores > _MUCH_ALIKE) | (covered < _SAME_INSIDE)]


def _apart(found: Detections) -> Detections:
    boxes, areas = found.shares_xyxy, found.areas
    is_inside = intersections(boxes, boxes) > _SAME_INSIDE * np.minimum(areas[:, None], areas)
    return found.first_of_each(is_inside | (ious(boxes, boxes) > _SAME_IOU))


def _surroundings(member: Box, picture: Picture) -> Box:
    x0, y0, x1, y1 = member
    return max(2 * x0 - x1, 0), max(2 * y0 - y1, 0), min(2 * x1 - x0, picture.width), min(2 * y1 - y0, picture.height)


def _chance_of_identity(perception: Perception, picture: Picture, views: list[Box], noun: str) -> float:
    """Judges whether a crowd is of this noun, since a finder offers any crowd for any noun."""
    opinions = {}
    with suppress(ModelError):
        answers = [asking.chance_of_yes(perception, picture, box, f"Are these {plural(noun)}?") for box in views]
        opinions["answerer"] = float(np.mean([logit(chance, 0.002) for chance in answers]))
    with suppress(ModelError):
        matches = [perception.match(picture, box, [f"a photo of {plural(noun)}."]) for box in views]
        opinions["matcher"] = float(np.clip(np.mean(matches) - _EVEN_MATCH, -_WIDEST_MATCH, _WIDEST_MATCH))
    return predict(_IDENTITY, opinions)
