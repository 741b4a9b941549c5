"""The marks of a chart, found by their flat colours: bars, lines, slices and a legend's swatches."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, area, share_inside
from seewhy.documents.layout import Cell, Layout
from seewhy.documents.marks import commonest_color, distances

SAME_COLOR = 30
_FLAT, _OFF_THE_PAPER = 14, 26
_LEAST_DISC = 0.2
"""Of the picture's shorter side."""


@dataclass(frozen=True, eq=False)
class Block:
    box: Box
    color: Array


@dataclass(frozen=True, eq=False)
class Slice:
    color: Array
    angle: float
    share: float


@dataclass(frozen=True)
class Pie:
    centre: tuple[float, float]
    radius: float
    slices: list[Slice]


def _is_drawn(layout: Layout, pixels: Array) -> Array:
    """Marks the pixels that are neither the paper nor the plot's background."""
    edge = np.concatenate([layout.pixels[[0, -1]].reshape(-1, 3), layout.pixels[:, [0, -1]].reshape(-1, 3)])
    papers = [commonest_color(edge), commonest_color(layout.pixels)]
    is_background = distances(papers[0], papers[1]) < 45 or papers[1].min() > 200
    return np.all([distances(pixels, paper) > _OFF_THE_PAPER for paper in papers[: 1 + bool(is_background)]], axis=0)


def has_solid_shapes(layout: Layout) -> bool:
    """Tells quickly whether anything is drawn that is thicker than writing."""
    step = max(min(layout.pixels.shape[:2]) // 200, 1)
    is_solid = cv2.erode(_is_drawn(layout, layout.pixels[::step, ::step]).astype(np.uint8), np.ones((3, 3), np.uint8))
    stats = cv2.connectedComponentsWithStats(is_solid)[2][1:]
    return bool((stats[:, 2:4] > 15).any())


def blocks(layout: Layout) -> list[Block]:
    """Finds the rectangles of one colour."""
    pixels, kernel = layout.pixels, np.ones((3, 3), np.uint8)
    is_flat = distances(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, kernel), np.zeros(3)) < _FLAT
    _, parts, stats, _ = cv2.connectedComponentsWithStats(
        (is_flat & _is_drawn(layout, pixels)).astype(np.uint8), connectivity=4
    )
    found = []
    for part, (x, y, width, height, filled) in enumerate(stats.tolist()):
        is_inside = x > 0 and y > 0 and x + width < pixels.shape[1] and y + height < pixels.shape[0]
        if part and is_inside and filled >= 12 and max(width, height) >= 6 and filled > 0.55 * width * height:
            is_part = parts[y : y + height, x : x + width] == part
            if is_part[[0, -1]].mean() > 0.7 or is_part[:, [0, -1]].mean() > 0.7:
                x0, y0, x1, y1 = (edge / layout.scale for edge in (x - 1, y - 1, x + width + 1, y + height + 1))
                found.append(Block((x0, y0, x1, y1), commonest_color(pixels[y : y + height, x : x + width][is_part])))
    letters = [cell.shown for cell in layout.cells]
    return [
        one
        for one in found
        if not any(share_inside(one.box, box) > 0.8 and area(one.box) < 0.3 * area(box) for box in letters)
    ]


def swatch_before(layout: Layout, cell: Cell) -> Block | None:
    """Finds the patch, dot or dash of colour by which a legend's entry begins."""
    first = next((word for word in cell.words if any(map(str.isalnum, word.text))), cell.words[0])
    x, y, height = first.shown[0], (first.shown[1] + first.shown[3]) / 2, cell.height
    box = (x - 3.6 * height, y - 0.8 * height, x - 0.1 * height, y + 0.8 * height)
    pixels = layout.crop(box)
    if min(pixels.shape[:2]) < 4:
        return None
    _, parts, stats, _ = cv2.connectedComponentsWithStats(_is_drawn(layout, pixels).astype(np.uint8))
    size = height * layout.scale
    for part, (left, top, across, down, filled) in sorted(enumerate(stats.tolist()), key=lambda one: -one[1][0]):
        is_whole = (
            left > 0 and top > 0 and top + down < pixels.shape[0] and pixels.shape[1] - left - across < 1.2 * size
        )
        is_solid = filled > (0.7 if across < 1.5 * down else 0.3) * across * down and across >= 0.85 * down
        if part and is_whole and is_solid and across > 0.4 * size:
            x0, y0 = max(box[0], 0) + left / layout.scale, max(box[1], 0) + top / layout.scale
            shown = (x0, y0, x0 + across / layout.scale, y0 + down / layout.scale)
            return Block(shown, commonest_color(pixels[parts == part]))
    return None


def line_colors(layout: Layout, plot: Box) -> list[Array]:
    """Gives the strong colours that run across much of a plot."""
    pixels = layout.crop(plot)
    is_left = np.ptp(pixels, axis=2) > 50 if pixels.size else np.zeros(0, bool)
    colors: list[Array] = []
    while is_left.sum() > pixels.shape[1] / 2 and len(colors) < 8:
        strongest = pixels[is_left]
        color = commonest_color(strongest)
        if (distances(pixels, color) < SAME_COLOR).any(axis=0).mean() < 0.3:
            break
        colors.append(color)
        # Its blends with the paper have the same hue.
        tint = color - color.mean()
        tints = pixels - pixels.mean(axis=2, keepdims=True)
        is_left &= tints @ tint < 0.95 * np.linalg.norm(tints, axis=2) * np.linalg.norm(tint)
    return colors


def rules(layout: Layout, plot: Box, color: Array) -> list[Box]:
    """Finds the level lines of a colour that run across a whole plot."""
    rows = np.flatnonzero((distances(layout.crop(plot), color) < 1.5 * SAME_COLOR).mean(axis=1) > 0.8)
    return [(plot[0], y, plot[2], y + 1) for y in plot[1] + rows / layout.scale]


def line_height(layout: Layout, plot: Box, color: Array, x: float, ignored: list[Box]) -> float | None:
    """Gives where a line of that colour passes at an x, outside some boxes."""
    for reach in (1.5, 5):
        rows = np.nonzero(distances(layout.crop((x - reach, plot[1], x + reach, plot[3])), color) < 1.5 * SAME_COLOR)[0]
        heights = plot[1] + (rows + 0.5) / layout.scale
        for left, top, right, bottom in ignored:
            heights = heights[(heights < top - 2) | (heights > bottom + 2) | (not left - 7 < x < right + 7)]
        if len(heights):
            return float(np.median(heights))
    return None


def pie(layout: Layout) -> Pie | None:
    """Finds a disc or ring of several colours."""
    is_drawn = cv2.morphologyEx(
        _is_drawn(layout, layout.pixels).astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)
    )
    is_drawn = cv2.morphologyEx(is_drawn, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    outlines, _ = cv2.findContours(is_drawn, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    outline = max(outlines, key=cv2.contourArea)
    (x, y), radius = cv2.minEnclosingCircle(outline)
    if 2 * radius < _LEAST_DISC * min(is_drawn.shape) or cv2.contourArea(outline) < 0.82 * math.pi * radius**2:
        return None
    angles = np.linspace(-math.pi, math.pi, 720, endpoint=False)
    rim = layout.pixels[
        (y + 0.92 * radius * np.sin(angles)).astype(int).clip(0, is_drawn.shape[0] - 1),
        (x + 0.92 * radius * np.cos(angles)).astype(int).clip(0, is_drawn.shape[1] - 1),
    ]
    slices, is_left = [], _is_drawn(layout, rim)
    while is_left.sum() > 3:
        color = commonest_color(rim[is_left])
        is_slice = is_left & (distances(rim, color) < 17)
        if is_slice.sum() > 3:
            middle = math.atan2(np.sin(angles[is_slice]).sum(), np.cos(angles[is_slice]).sum())
            slices.append(Slice(color, middle, float(is_slice.mean())))
        is_left &= ~is_slice
    return Pie((x / layout.scale, y / layout.scale), radius / layout.scale, slices) if len(slices) > 1 else None
