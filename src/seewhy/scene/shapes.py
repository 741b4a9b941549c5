"""Finds flat-coloured shapes, and the panels that hold them, in a drawn image."""

from typing import Any

import numpy as np
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.boxes import iou, share_inside
from seewhy.language.shapes import FOUR_SIDED, POLYGONS

_LONGEST_SIDE = 1024
_LEAST_FLAT_SHARE, _MOST_COLORS, _MOST_PARTS, _LEAST_AREA = 0.8, 24, 400, 24


def _palette(pixels: Array) -> Array | None:
    """The drawing's colours, commonest first, or None for a photograph."""
    values = pixels.astype(np.int16)
    steps = np.maximum(np.abs(values[1:, 1:] - values[:-1, 1:]), np.abs(values[1:, 1:] - values[1:, :-1])).max(axis=2)
    if steps.size == 0 or (steps <= 1).mean() < _LEAST_FLAT_SHARE:
        return None
    flat = values[1:, 1:][steps <= 3]
    _, first, counts = np.unique((flat >> 3) @ np.array([1024, 32, 1]), return_index=True, return_counts=True)
    colors: list[Array] = []
    for index in np.argsort(-counts)[: np.count_nonzero(counts >= max(12, steps.size // 8000))]:
        if all(np.abs(flat[first[index]] - color).sum() > 60 for color in colors):
            colors.append(flat[first[index]])
    return np.array(colors) if 2 <= len(colors) <= _MOST_COLORS else None


def _kind(mask: Array) -> str:
    import cv2

    contour = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    filled = int(cv2.drawContours(np.zeros_like(mask), [contour], -1, 1, cv2.FILLED).sum())
    hull = cv2.convexHull(contour)
    _, (width, height), _ = cv2.minAreaRect(contour)
    fill, is_even = filled / ((width + 1) * (height + 1)), 0.85 < (width + 1) / (height + 1) < 1.18
    outline = cv2.approxPolyDP(hull, 0.015 * cv2.arcLength(hull, True), True)
    corners = len(outline)
    if cv2.contourArea(contour) < 0.8 * cv2.contourArea(hull):
        return "star" if corners in (5, 6) and fill < 0.5 and is_even else "other"
    if fill > 0.92:
        return "diamond" if filled < 0.6 * mask.size and is_even else "square" if is_even else "rectangle"
    if cv2.contourArea(hull) > 0.74 * cv2.minEnclosingTriangle(hull.astype(np.float32))[0]:
        return "triangle"
    # A circle's outline also simplifies to a few corners, but loses more area in doing so.
    if min(width, height) > 32 and corners in POLYGONS and cv2.contourArea(outline) > 0.95 * cv2.contourArea(hull):
        return POLYGONS[corners]
    return ("circle" if is_even else "ellipse") if fill > 0.68 else "other"


def _parts(pixels: Array, palette: Array) -> list[dict[str, Any]]:
    import cv2

    distances = np.stack(
        [cv2.absdiff(pixels, np.full_like(pixels, color)).sum(axis=2, dtype=np.int16) for color in palette]
    )
    nearest = distances.argmin(axis=0)
    parts = []
    for index, color in enumerate(palette):
        count, labels, statistics, _ = cv2.connectedComponentsWithStats(
            (nearest == index).astype(np.uint8), connectivity=4
        )
        for label in np.flatnonzero(statistics[1:count, 4] >= _LEAST_AREA)[:_MOST_PARTS] + 1:
            x, y, width, height = map(int, statistics[label, :4])
            mask = labels[y : y + height, x : x + width] == label
            # Blended edges between two colours can pass for a third, but only roughly and as thin strips.
            is_exact = np.median(distances[index, y : y + height, x : x + width][mask]) < 30
            is_solid = (mask[1:, 1:] & mask[:-1, :-1] & mask[1:, :-1] & mask[:-1, 1:]).sum() > 0.7 * mask.sum()
            if min(width, height) >= 4 and (is_exact or is_solid):
                box = [x, y, x + width, y + height]
                parts.append(
                    {
                        "box": box,
                        "kind": _kind(mask.astype(np.uint8)),
                        "color": color.tolist(),
                        "is_ground": index == 0,
                    }
                )
    return parts


def find_shapes(image: Image.Image) -> list[dict[str, Any]]:
    """Each shape's `kind`, `color` and `box` (shares of the image). Empty unless the image is a drawing of shapes."""
    if max(image.size) > _LONGEST_SIDE:
        image = image.reduce(2)
    pixels = np.asarray(image)
    palette = _palette(pixels)
    parts = [] if palette is None else _parts(pixels, palette)
    if len(parts) > _MOST_PARTS:
        return []
    spanning = [
        part
        for part in parts
        if part["box"][2] - part["box"][0] == image.width or part["box"][3] - part["box"][1] == image.height
    ]
    shapes = [part for part in parts if part not in spanning and not part["is_ground"]]
    # An outline and its filling are one shape, whose colour is the filling's.
    shapes = [
        a
        for a in shapes
        if not any(
            b is not a and iou(a["box"], b["box"]) > 0.7 and share_inside(b["box"], a["box"]) == 1 for b in shapes
        )
    ]
    if sum(shape["kind"] == "other" for shape in shapes) > 0.3 * len(shapes):
        return []
    holders = [part for part in spanning + shapes if part in spanning or part["kind"] in FOUR_SIDED]
    panels = [
        part | {"kind": "panel"}
        for part in holders
        if part["box"] != [0, 0, *image.size]
        and any(shape is not part and share_inside(shape["box"], part["box"]) == 1 for shape in shapes)
    ]
    return [part | {"box": (np.array(part["box"]) / (image.size * 2)).tolist()} for part in shapes + panels]
