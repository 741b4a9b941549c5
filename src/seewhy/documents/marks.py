"""What is drawn on a page besides its words: ink and buttons."""

import cv2
import numpy as np
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.documents.layout import Cell, Layout

_GLANCE_SIDE, _LEAST_LETTERS, _LEAST_PLAIN, _LEAST_GRAINY, _LEAST_FLAT = 1024, 24, 0.6, 0.72, 0.85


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


def _is_on_paper(paper: Array) -> bool:
    return bool(np.convolve(np.bincount(paper.ravel()), np.ones(40)).max() > 0.5 * paper.size)


def _is_plain(gray: Array, paper: Array, least: float) -> bool:
    """Tells whether most of a picture is even. On paper of one tone, it may have a scanner's grain."""
    contrast = cv2.absdiff(gray, paper)
    return bool((contrast < 6).mean() >= least or ((contrast < 14).mean() >= _LEAST_GRAINY and _is_on_paper(paper)))


def _may_be_plain(image: Image.Image, box: tuple[int, int, int, int]) -> bool:
    """Rules out most photos from a sixteenth of their pixels."""
    size = [round(side / 4 / max(max(box) / _GLANCE_SIDE, 1)) for side in box[2:]]
    gray = np.asarray(image.resize((size[0], size[1]), Image.Resampling.NEAREST, box).convert("L"))
    return _is_plain(gray, cv2.medianBlur(gray, 5), _LEAST_PLAIN + 0.08)


def looks_like_a_page(image: Image.Image) -> bool:
    """Tells in a few milliseconds, without reading, whether a picture is mostly plain with rows of letters on it."""
    width, height = image.size
    box = (0, 0, min(width, 3 * height), min(height, 3 * width))
    if min(box[2:]) < 32 or not _may_be_plain(image, box):
        return False
    top = image.crop(box).convert("L")
    top.thumbnail((_GLANCE_SIDE, _GLANCE_SIDE))
    gray = np.asarray(top)
    paper = cv2.medianBlur(gray, 21)
    if not _is_plain(gray, paper, _LEAST_PLAIN):
        return False
    contrast = cv2.absdiff(gray, paper)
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
    least = _LEAST_LETTERS * (0.2 if is_drawn else 1 if _is_on_paper(paper) else 3)
    # Bar codes add many marks that are no letters.
    return in_words >= max(least, min(0.15 * len(x), 3 * least))
