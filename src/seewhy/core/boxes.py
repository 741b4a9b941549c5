"""Arithmetic on boxes, given as x0, y0, x1, y1 from the top left."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.steps import RegionJson

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Region:
    """A box in one of the scene's images, with what it was found as and the chance that it is that."""

    image: int
    box: Box
    name: str = ""
    score: float = 1.0
    page: int = 0
    """In a file of several pages, the one that it is on; 0 is all of them."""
    quantity: int = 1
    """How many things it stands for, which on a document is the number written with it."""

    def as_json(self) -> RegionJson:
        plain = RegionJson(image=self.image, box=list(self.box), name=self.name, score=round(self.score, 3))
        if self.page:
            plain["page"] = self.page
        if self.quantity != 1:
            plain["quantity"] = self.quantity
        return plain


def areas(xyxy: Array) -> Array:
    return (xyxy[..., 2] - xyxy[..., 0]) * (xyxy[..., 3] - xyxy[..., 1])


def intersections(a: Array, b: Array) -> Array:
    across = np.minimum(a[:, 2, None], b[:, 2]) - np.maximum(a[:, 0, None], b[:, 0])
    down = np.minimum(a[:, 3, None], b[:, 3]) - np.maximum(a[:, 1, None], b[:, 1])
    return np.maximum(across, 0) * np.maximum(down, 0)


def ious(a: Array, b: Array) -> Array:
    shared = intersections(a, b)
    return shared / (areas(a)[:, None] + areas(b)[None] - shared + 1e-12)


def iou(a: Sequence[float], b: Sequence[float]) -> float:
    return float(ious(np.array([a]), np.array([b]))[0, 0])


def area(box: Sequence[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def share_inside(box: Sequence[float], container: Sequence[float]) -> float:
    across = min(box[2], container[2]) - max(box[0], container[0])
    down = min(box[3], container[3]) - max(box[1], container[1])
    return max(across, 0) * max(down, 0) / max(area(box), 1e-12)


def around(boxes: Iterable[Sequence[float]]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def centre(box: Sequence[float]) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def in_pixels(shares: Sequence[float] | Array, image_box: Box) -> Box:
    x0, y0, x1, y1 = (round(float(at) * side) for at, side in zip(shares[:4], image_box[2:] * 2, strict=True))
    return x0, y0, x1, y1


def corners_from_centres(cxcywh: Array) -> Array:
    return np.concatenate([cxcywh[:, :2] - cxcywh[:, 2:] / 2, cxcywh[:, :2] + cxcywh[:, 2:] / 2], axis=1)
