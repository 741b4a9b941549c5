"""Masks as plain data: COCO's run lengths for results, and polygons for drawing."""

from typing import TypedDict

import numpy as np

from seewhy.core.arrays import Array

_ROUGHNESS = 1 / 800
"""How far a polygon may stray from the mask, as a share of the picture's longer side."""
_MOST_POLYGONS = 40


class RunLengths(TypedDict):
    """COCO's uncompressed RLE: runs down the columns, starting with one outside the mask."""

    size: list[int]
    """Height and width."""
    counts: list[int]


def run_lengths(mask: Array) -> RunLengths:
    flat = mask.ravel(order="F")
    changes = np.flatnonzero(flat[1:] != flat[:-1]) + 1
    counts = np.diff([0, *changes, flat.size]).tolist()
    return RunLengths(size=list(mask.shape), counts=[0] * bool(flat[0]) + counts)


def from_run_lengths(runs: RunLengths) -> Array:
    is_inside = np.arange(len(runs["counts"])) % 2 == 1
    return np.repeat(is_inside, runs["counts"]).reshape(runs["size"], order="F")


def polygons(mask: Array, size_wh: tuple[int, int] | None = None, *, holes: bool = True) -> list[list[int]]:
    """Traces a mask's edges, largest first, as `x0, y0, x1, y1, ...` in its own pixels or in a picture of that size.

    A point is in the mask if an odd number of them hold it.
    """
    import cv2

    edges, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_LIST if holes else cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    largest = sorted(edges, key=cv2.contourArea, reverse=True)[:_MOST_POLYGONS]
    corners = (cv2.approxPolyDP(edge, _ROUGHNESS * max(mask.shape), True)[:, 0] for edge in largest)
    scale = np.divide(size_wh or mask.shape[::-1], mask.shape[::-1])
    return [((points + 0.5) * scale).astype(int).ravel().tolist() for points in corners if len(points) >= 3]
