"""The tick boxes, radio buttons and switches that are drawn on a page, and the words that they belong to."""

import math
import re
import statistics
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, centre, share_inside
from seewhy.documents.layout import Cell, Layout, joined
from seewhy.documents.marks import commonest_color, distances
from seewhy.language.documents import TICKED, UNTICKED

_FAINTEST_EDGE, _CLEAR_MARK = 14, 56
"""In levels of 255."""
_FARTHEST_BOX = 1.8
"""From its words, in heights of the text."""
_GLYPHS = "✕✗×●■区口"
"""What else a box or its mark is read as."""


class Control(NamedTuple):
    shown: Box
    is_on: bool


class Option(NamedTuple):
    cell: Cell
    is_ticked: bool | None
    """None if no box stands before it."""


@lru_cache(maxsize=2)
def controls_on(layout: Layout) -> list[Control]:
    found: list[Control] = []
    for outline in _outlines(layout) if layout.cells else ():
        x, y, width, height = cv2.boundingRect(outline)
        shown = _as_shown(layout, x, y, width, height)
        if any(share_inside(shown, other.shown) > 0.7 for other in found) or _is_writing(layout, shown):
            continue
        area = cv2.contourArea(outline)
        fill = area / max(math.prod(cv2.minAreaRect(outline)[1]), 1)
        is_round = area > 0.86 * math.pi * cv2.minEnclosingCircle(outline)[1] ** 2
        if _is_square(width, height) and (fill > 0.92 or is_round):
            found.append(Control(shown, _is_marked(_around(layout, x, y, width, height))))
        elif box := _box_under_a_tick(layout, outline):
            found.append(Control(box, True))
        elif width > 1.4 * height and fill > 0.74:
            is_on = _is_knob_on_the_right(layout.pixels[y + 1 : y + height - 1, x + 1 : x + width - 1])
            found += [] if is_on is None else [Control(shown, is_on)]
    return found


def _outlines(layout: Layout) -> Iterator[Array]:
    """Yields those of shapes that stand apart and are about as high as the text, at two strengths of edge."""
    text_height = statistics.median(cell.height for cell in layout.cells) * layout.scale
    gray = cv2.cvtColor(layout.pixels, cv2.COLOR_RGB2GRAY)
    edges = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    rule = np.ones((1, round(8 * text_height) | 1), np.uint8)
    edges = cv2.subtract(edges, cv2.morphologyEx(edges, cv2.MORPH_OPEN, rule))
    for least in (_FAINTEST_EDGE + 2 * np.median(edges[::5, ::5]), _CLEAR_MARK):
        outlines, nesting = cv2.findContours((edges > least).astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for outline in sorted((one for at, one in enumerate(outlines) if nesting[0, at, 3] < 0), key=cv2.contourArea)[
            ::-1
        ]:
            *_, width, height = cv2.boundingRect(outline)
            if 0.55 < height / text_height < 2.8 and 0.6 < width / height < 2.7:
                yield outline


def _is_square(width: int, height: int) -> bool:
    return 0.88 * height < width < 1.14 * height


def _box_under_a_tick(layout: Layout, outline: Array) -> Box | None:
    """Gives the marked square that is left of a shape without the pen strokes that overshoot it."""
    x, y, width, height = cv2.boundingRect(outline)
    shape = cv2.drawContours(np.zeros((height + 2, width + 2), np.uint8), [outline], 0, 1, -1, offset=(1 - x, 1 - y))
    core = cv2.morphologyEx(shape, cv2.MORPH_OPEN, np.ones((round(0.55 * min(width, height)) | 1,) * 2, np.uint8))
    left, top, across, down = cv2.boundingRect(core)
    if not (_is_square(across, down) and core.sum() > max(0.92 * across * down, 0.65 * shape.sum())):
        return None
    x, y = x + left - 1, y + top - 1
    pixels = _around(layout, x, y, across, down)
    gap, paper = round(0.28 * across), _paper_around(pixels)
    beside = [layout.pixels[y : y + down, max(start, 0) : start + gap] for start in (x - 1 - gap, x + across + 1)]
    is_in_a_word = any((distances(side, paper) > _CLEAR_MARK).any(axis=1).mean() > 0.6 for side in beside)
    is_ticked = not is_in_a_word and _is_a_frame(pixels) and _is_marked(pixels)
    return _as_shown(layout, x, y, across, down) if is_ticked else None


def _is_a_frame(pixels: Array) -> bool:
    """Tells a box from a bold letter: each of its sides is one straight line, and most of it is paper."""
    contrast, inset = distances(pixels, _paper_around(pixels)), round(0.27 * len(pixels))
    sides = [np.rot90(contrast > _CLEAR_MARK, turns)[2:7, 5:-5].any(axis=0) for turns in range(4)]
    inked = contrast[inset:-inset, inset:-inset] > contrast.max() / 2
    return all(side.size and side.all() for side in sides) and inked.mean() < 0.5


def _paper_around(pixels: Array) -> Array:
    return commonest_color(np.concatenate([pixels[0], pixels[-1]]))


def _around(layout: Layout, x: int, y: int, width: int, height: int) -> Array:
    return layout.pixels[max(y - 3, 0) : y + height + 3, max(x - 3, 0) : x + width + 3]


def _as_shown(layout: Layout, x: int, y: int, width: int, height: int) -> Box:
    return x / layout.scale, y / layout.scale, (x + width) / layout.scale, (y + height) / layout.scale


def _is_writing(layout: Layout, shape: Box) -> bool:
    """Tells a letter or a button from a control, which the reader may also have taken into a word's box."""
    width, height = shape[2] - shape[0], shape[3] - shape[1]
    for cell in (cell for cell in layout.cells if share_inside(shape, cell.shown) > 0):
        for word in (word for word in cell.words if re.search(r"[A-Za-z\d]", word.text)):
            is_small = cell.score == 1 or height < 0.66 * cell.height or width > 1.4 * height
            if share_inside(shape, word.shown) > 0.6 and is_small:
                return True
            if len(word.text) > 3 and share_inside(word.shown, shape) > 0.6:
                return True
    return False


def _is_marked(pixels: Array) -> bool:
    paper, margin = _paper_around(pixels), round(0.34 * len(pixels))
    return bool((distances(pixels[margin:-margin, margin:-margin], paper) > _CLEAR_MARK).mean() > 0.12)


def _is_knob_on_the_right(pixels: Array) -> bool | None:
    height, width = pixels.shape[:2]
    track = np.median(pixels[[height // 6, -1 - height // 6], width // 2 - 1 : width // 2 + 1], axis=(0, 1))
    left, right = distances(pixels[height // 2, [height // 2, -1 - height // 2]], track).tolist()
    return right > left if abs(right - left) > 12 else None


def _level_with(layout: Layout, cell: Cell, reach: float) -> list[Control]:
    y = centre(cell.shown)[1]
    return sorted(one for one in controls_on(layout) if abs(centre(one.shown)[1] - y) < reach * cell.height)


def switch_after(layout: Layout, cell: Cell) -> bool | None:
    """Reads the switch or box at the end of the last words of a row."""
    return next((one.is_on for one in _level_with(layout, cell, 0.9) if one.shown[0] > cell.shown[2]), None)


def options_in(layout: Layout, row: list[Cell]) -> Iterator[Option]:
    """Yields a row's cells, cut wherever a box stands between words, each with the state of the box before it."""
    carried: bool | None = None
    taken = set[Control]()
    for cell in row:
        cuts = {0: carried}
        for control in _level_with(layout, cell, 0.6):
            left, right = control.shown[0], control.shown[2]
            is_near = cell.shown[0] - _FARTHEST_BOX * cell.height < right < cell.shown[2] - 0.5 * cell.height
            if is_near and control not in taken:
                cuts[0 if left < cell.shown[0] + 0.3 * cell.height else _place_in(cell, right)] = control.is_on
                taken.add(control)
        for pattern in (TICKED, UNTICKED):
            for glyph in pattern.finditer(cell.text):
                if all(abs(place - glyph.start()) > 2 or state is None for place, state in cuts.items()):
                    cuts[glyph.start()] = pattern is TICKED
        places = sorted(cuts)
        for start, end in zip(places, [*places[1:], len(cell.text)], strict=True):
            part = _without_glyphs(cell, start, end) if len(cuts) > 1 or cuts[0] is not None else cell
            carried = None if part else cuts[start]
            yield from [Option(part, cuts[start])] if part else []


def _place_in(cell: Cell, x: float) -> int:
    """Gives the start of the word that is nearest to a position. The reader runs words together around a box."""
    starts = [found.start() for found in re.finditer(r"(?<=\W)\w|(?<=[a-z])[A-Z\d]", cell.text)]
    parts = {start: part for start in starts if (part := cell.part(start, start + 1))}
    return min(parts, key=lambda start: abs(parts[start].shown[0] - x), default=0)


def _without_glyphs(cell: Cell, start: int, end: int) -> Cell | None:
    text = UNTICKED.sub(lambda found: " " * len(found[0]), TICKED.sub(lambda found: " " * len(found[0]), cell.text))
    kept = re.search(rf"(?![XxOo0] )[^\s{_GLYPHS}](?:.*[^\s{_GLYPHS}])?", text[start:end])
    return kept and cell.part(start + kept.start(), start + kept.end())


def is_switched_on(layout: Layout, cell: Cell, label: Cell) -> bool | None:
    """Reads the box or switch before a label, or at the end of its row. None if there is none."""
    options = list(options_in(layout, layout.row_of(cell)))
    own = max(options, key=lambda option: option.cell.overlap(label), default=None)
    if own and own.is_ticked is not None:
        return own.is_ticked
    return switch_after(layout, cell) if all(option.is_ticked is None for option in options) else None


def ticked_among(layout: Layout, cell: Cell, first: Cell) -> Cell | None:
    """Gives the ticked ones of the options that a row has from some words on, if it has several."""
    options = [one for one in options_in(layout, layout.row_of(cell)) if one.cell.box[2] > first.box[0]]
    ticked = [one.cell for one in options if one.is_ticked]
    return joined(ticked) if ticked and len(options) > 1 and options[0].is_ticked is not None else None
