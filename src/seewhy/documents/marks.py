"""What is drawn on a page besides its words: ink, buttons, switches and tick boxes."""

import re
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, share_inside
from seewhy.documents.layout import Cell, Layout
from seewhy.language.documents import TICKED, UNTICKED

_STANDS_OUT = 28
"""In levels of 255."""
_GLANCE_SIDE, _LEAST_LETTERS, _LEAST_PLAIN, _LEAST_FLAT = 1024, 24, 0.6, 0.85


def commonest_color(pixels: Array) -> Array:
    flat = pixels.reshape(-1, 3)[:: max(pixels.size // 60_000, 1) | 1]
    bins = (flat >> 4).astype(int) @ [256, 16, 1]
    return np.median(flat[bins == np.bincount(bins).argmax()], axis=0)


def distances(pixels: Array, color: Array) -> Array:
    """Gives how far each pixel is from a colour, in its most different channel."""
    red, green, blue = (np.abs(pixels[..., at].astype(np.int16) - int(color[at])) for at in range(3))
    return np.maximum(np.maximum(red, green), blue)


def ink_of(layout: Layout, cell: Cell) -> tuple[Array, float]:
    """Gives the colour of a cell's letters, and the width of their strokes."""
    pixels = layout.crop(cell.shown)
    if not pixels.size:
        return np.zeros(3), 0.0
    contrast = distances(pixels, commonest_color(pixels))
    is_ink = contrast >= contrast.max() / 2
    strokes = max(int((is_ink[:, 1:] & ~is_ink[:, :-1]).sum()), 1)
    color = pixels[contrast >= np.quantile(contrast, 0.97)].mean(axis=0)
    return color, float(contrast.sum() / max(contrast.max(), 1) / strokes)


def differ_in_style(layout: Layout, first: Cell, second: Cell) -> bool:
    (color, stroke), (other_color, other_stroke) = ink_of(layout, first), ink_of(layout, second)
    is_bolder = max(stroke, other_stroke) > 1.35 * min(stroke, other_stroke)
    is_larger = max(first.height, second.height) > 1.35 * min(first.height, second.height)
    return bool(is_bolder or is_larger or distances(color, other_color) > 55)


def surround(layout: Layout, cell: Cell) -> Box:
    """Gives the box of the button or field that words are written on, or else their own."""
    x0, y0, x1, y1 = box = cell.shown
    reach = (max(x0 - 30 * cell.height, 0), max(y0 - 2 * cell.height, 0), x1 + 30 * cell.height, y1 + 2 * cell.height)
    pixels, written = layout.crop(reach), layout.crop(box)
    if not written.size:
        return box
    is_face = (distances(pixels, commonest_color(written)) < 8).astype(np.uint8)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(is_face, connectivity=4)
    left, top = (round((at - origin) * layout.scale) for at, origin in zip(box[:2], reach[:2], strict=True))
    under = parts[max(top, 0) : top + written.shape[0], max(left, 0) : left + written.shape[1]]
    if not under.any():
        return box
    x, y, width, height, _ = stats[np.bincount(under[under > 0]).argmax()].tolist()
    if y == 0 or y + height == pixels.shape[0] or width < written.shape[1]:
        return box
    x, y, width, height = (side / layout.scale for side in (x, y, width, height))
    return reach[0] + x, reach[1] + y, reach[0] + x + width, reach[1] + y + height


def is_switched_on(layout: Layout, cell: Cell, label: Cell) -> bool | None:
    """Reads the tick box or switch before a label, or after its cell. None if there is none."""
    before = cell.text[: max(cell.text.find(label.text), 0)][-4:]
    if TICKED.search(before) or UNTICKED.search(before):
        return bool(TICKED.search(before))
    first = next((word for word in cell.words if len(word.text) > 1 and word.text.isalpha()), label.words[0])
    start = label.shown[0] if cell.text.find(label.text) > 24 else min(first.shown[0], label.shown[0])
    following = [other.shown[0] for other in layout.right_of(cell) if len(other.text) > 2]
    height, y = label.height, (label.shown[1] + label.shown[3]) / 2
    right_side = (cell.shown[2], y - 1.6 * height, min(following, default=layout.box[2]), y + 2 * height)
    if (state := _control_before(layout, start, y, height)) is not None:
        return state
    # A box just before the next label belongs to that one.
    return _control_in(layout, right_side, height, False, bool(following))


def _control_before(layout: Layout, x: float, y: float, height: float) -> bool | None:
    side = (x - 4 * height, y - 1.4 * height, x + 0.1 * height, y + 1.4 * height)
    return _control_in(layout, side, height, True, False)


def ticked_among(layout: Layout, cells: list[Cell]) -> Cell | None:
    """Gives the one option that is ticked, if the words are several options with a box before each."""
    words = [word for cell in cells for word in cell.words]
    height, y = cells[0].height, (cells[0].shown[1] + cells[0].shown[3]) / 2
    marked: dict[int, bool] = {}
    for place, word in enumerate(words[:16] if len(words) > 1 else ()):
        glyphs = (words[place - 1].text[-1:] if place and len(words[place - 1].text) < 2 else "") + word.text[0]
        if not re.search(r"\w", word.text):
            continue
        has_room = not place or word.shown[0] - words[place - 1].shown[2] > 0.5 * height
        if TICKED.search(glyphs) or UNTICKED.search(glyphs):
            marked[place] = bool(TICKED.search(glyphs))
        elif has_room and (state := _control_before(layout, word.shown[0], y, height)) is not None:
            marked[place] = state
        if not marked:
            return None
    ticked = [(start, end) for start, end in pairwise([*marked, len(words)]) if marked[start]]
    if len(marked) < 2 or len(ticked) != 1:
        return None
    option = Cell(tuple(words[slice(*ticked[0])]), cells[0].score)
    name = re.search(r"\w(?:.*[\w).])?", option.text)
    return option.part(*name.span()) if name else None


def _control_in(layout: Layout, side: Box, text_height: float, is_before: bool, is_followed: bool) -> bool | None:
    pixels, text_height = layout.crop(side), text_height * layout.scale
    words = [word.shown for cell in layout.cells for word in cell.words if len(word.text) > 3]
    if min(pixels.shape[:2]) < 6:
        return None
    paper = commonest_color(pixels)
    outlines, _ = cv2.findContours(
        (distances(pixels, paper) > 14).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True):
        x, y, width, height = cv2.boundingRect(outline)
        is_solid = cv2.contourArea(outline) > 0.62 * width * height
        is_level = abs(y + height / 2 - pixels.shape[0] / 2) < 0.9 * text_height
        room = (pixels.shape[1] - x - width) / text_height
        is_its_own = room < 1.6 if is_before else not (is_followed and room < 1.6)
        if not (is_solid and is_level and is_its_own and 0.45 < height / text_height < 2.8):
            continue
        shown = np.array([x, y, x + width, y + height]) / layout.scale + np.maximum(side[:2] * 2, 0)
        if any(share_inside(shown.tolist(), word) > 0.7 for word in words):
            continue  # It is a round letter.
        control = pixels[y : y + height, x : x + width]
        if 0.8 < width / height < 1.25:
            middle = control[height // 4 : -(height // 4), width // 4 : -(width // 4)]
            return bool((distances(middle, paper) > 2 * _STANDS_OUT).mean() > 0.12)
        if 1.45 < width / height < 2.7:
            track = np.median(control[[height // 6, -1 - height // 6], width // 2 - 1 : width // 2 + 1], axis=(0, 1))
            ends = distances(control[height // 2, [height // 2, -1 - height // 2]], track)
            if abs(int(ends[0]) - int(ends[1])) > 12:
                return bool(ends[1] > ends[0])
    return None


def looks_like_a_page(image: Image.Image) -> bool:
    """Tells in a few milliseconds, without reading, whether a picture is mostly plain with rows of letters on it."""
    width, height = image.size
    top = image.crop((0, 0, min(width, 3 * height), min(height, 3 * width))).convert("L")
    top.thumbnail((_GLANCE_SIDE, _GLANCE_SIDE))
    gray = np.asarray(top)
    if min(gray.shape) < 32:
        return False
    paper = cv2.medianBlur(gray, 21)
    contrast = cv2.absdiff(gray, paper)
    if (contrast < 6).mean() < _LEAST_PLAIN:
        return False
    is_ink = contrast > np.clip(np.quantile(contrast[::3, ::3], 0.995) / 2.5, 12, 60)
    stats = cv2.connectedComponentsWithStats(is_ink.astype(np.uint8))[2][1:]
    x, y, across, down, inked = stats[(stats[:, 3] >= 5) & (stats[:, 3] <= 60)][:3000].T
    is_letter = (across < 6 * down) & (inked > 0.2 * across * down)
    x, across, down, bottom = x[is_letter], across[is_letter], down[is_letter], (y + down)[is_letter]
    gaps = x[None] - (x + across)[:, None]
    follows = (gaps >= -1) & (gaps < 0.7 * down[:, None]) & (np.abs(bottom[None] - bottom[:, None]) <= 1)
    follows &= (down[None] < 1.6 * down[:, None]) & (down[:, None] < 1.6 * down[None])
    in_words = int((follows.any(axis=0) & follows.any(axis=1)).sum())
    is_drawn = (contrast == 0).mean() > _LEAST_FLAT
    is_on_paper = np.convolve(np.bincount(paper.ravel()), np.ones(40)).max() > 0.5 * paper.size
    least = _LEAST_LETTERS * (0.2 if is_drawn else 1 if is_on_paper else 3)
    return in_words >= max(least, 0.15 * len(x))
