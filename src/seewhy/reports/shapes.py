"""The outlines, skeletons and arrows that go with a step's boxes, as paths that pictures and pages both draw."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from seewhy.core.steps import Mark

Path = tuple[tuple[float, float], ...]
_LIMBS = (("nose", "eye", "ear"), ("shoulder", "elbow", "wrist"), ("shoulder", "hip", "knee", "ankle"))
_BONES = [
    *((f"left_{part}", f"right_{part}") for part in ("shoulder", "hip")),
    *(
        (a if a == "nose" else f"{side}_{a}", f"{side}_{b}")
        for side in ("left", "right")
        for limb in _LIMBS
        for a, b in pairwise(limb)
    ),
]
_FLATTENING = 0.5
"""Of the circle on the ground in which an arrow lies."""


class Shapes(NamedTuple):
    rings: tuple[Path, ...] = ()
    """The edges of an area, and of its holes."""
    lines: tuple[Path, ...] = ()


def rings_of(polygons: Sequence[Sequence[float]]) -> tuple[Path, ...]:
    return tuple(tuple(zip(polygon[::2], polygon[1::2], strict=True)) for polygon in polygons)


def _skeleton(points: dict[str, list[int]]) -> Iterator[Path]:
    for a, b in _BONES:
        if a in points and b in points:
            yield (points[a][0], points[a][1]), (points[b][0], points[b][1])


def _compass(box: Sequence[float], degrees: float) -> Iterator[Path]:
    """Gives an arrow in a circle that lies flat, so that up is away from the camera."""
    width, height = box[2] - box[0], box[3] - box[1]
    radius, turn = 0.4 * min(math.sqrt(width * height), 1.5 * min(width, height)), cmath.rect(1, math.radians(degrees))
    circle = [cmath.rect(1, math.radians(step)) for step in range(0, 361, 15)]
    for path in (circle, [0, turn], [turn * (0.6 + 0.25j), turn, turn * (0.6 - 0.25j)]):
        yield tuple(
            (box[0] + width / 2 + radius * at.imag, box[1] + 0.6 * height - _FLATTENING * radius * at.real)
            for at in path
        )


def shapes_of(mark: Mark) -> Shapes:
    arrow = _compass(mark["box"], mark["facing_degrees"]) if "facing_degrees" in mark else ()
    return Shapes(rings_of(mark.get("outline", ())), (*_skeleton(mark.get("keypoints", {})), *arrow))


def svg_path(paths: Sequence[Path], *, is_closed: bool) -> str:
    return "".join(f"M{' '.join(f'{x:.0f} {y:.0f}' for x, y in path)}{'Z' * is_closed}" for path in paths)
