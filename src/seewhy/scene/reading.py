"""The text written in a picture: from a PDF's own layer, or read from the pixels at a legible size."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, product

import numpy as np
from PIL.Image import Image

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, area, centre, in_pixels, intersections, share_inside
from seewhy.core.errors import InputError
from seewhy.core.request import Progress
from seewhy.core.text import TextLine
from seewhy.documents import marks, phrases
from seewhy.documents.layout import Layout
from seewhy.documents.letter_boxes import with_letter_boxes
from seewhy.media.images import WORKING_SIDE, Picture
from seewhy.media.pages import Page, pages_of
from seewhy.models.roles import TEXT, TextReader
from seewhy.scene.graphics import is_graphic
from seewhy.scene.perception import Perception

_SURE, _LINES_OF_A_PAGE = 0.8, 10
_PAGE_COVER, _LINES_APART, _MAIN_BLOCK = 0.1, 3, 0.85
_LONG, _STRIP_WIDTH, _LONGEST_SIDE = 2.5, 1600, 100_000
"""A picture this many times as long as it is wide is always read in strips, at most that wide."""
_LEAST_HEIGHT, _SHRUNK, _FINEST_SIDE = 16, 1.3, 5000
_TILE_WH, _OVERLAP_WH = (5000, 1600), (800, 200)


def lines_in(perception: Perception, picture: Picture, box: Box, closer: bool = False) -> list[TextLine]:
    """Gives the legible lines in a part of a picture, or of its first page."""
    lines = _lines_on(perception, pages_of(picture)[0], closer)
    return [line for line in lines if line["text"] and share_inside(line["box"], box) >= 0.5]


def layouts(perception: Perception, picture: Picture, box: Box, closer: bool = False) -> Iterator[Layout]:
    """Yields the layout of each page in turn, reading it only then."""
    pages = pages_of(picture)
    for done, page in enumerate(pages):
        if len(pages) > 1:
            perception.listener(Progress("Reading pages", done=done, total=len(pages)))
        yield layout_of(perception, page, box, closer)


def layout_of(perception: Perception, page: Page, box: Box, closer: bool = False) -> Layout:
    lines = [line for line in _lines_on(perception, page, closer) if share_inside(line["box"], box) >= 0.5]
    number = page.number if page.whole.page_count > 1 else 0
    return Layout(lines, page.box, lambda: np.asarray(page.pixels(_strip_length(page) or WORKING_SIDE)), number)


def is_a_document(perception: Perception, picture: Picture) -> bool:
    """Tells a page, screen or chart from a photo by its looks, without reading it."""
    page = pages_of(picture)[0]
    return bool(page.whole.source and page.whole.source.is_a_document) or perception.cache.get(
        ("page", picture.digest), lambda: marks.looks_like_a_page(page.pixels(_strip_length(page) or WORKING_SIDE))
    )


def reads_as_a_document(perception: Perception, picture: Picture) -> bool:
    """Also tells a photo that is full of writing, such as a receipt on a table, which takes reading it."""
    if is_a_document(perception, picture):
        return True
    lines = lines_in(perception, picture, picture.box)
    return len(lines) >= _LINES_OF_A_PAGE and share_covered(lines, picture) >= _PAGE_COVER / 2


def _lines_on(perception: Perception, page: Page, closer: bool) -> list[TextLine]:
    lines, is_whole = list[TextLine](), False
    if page.whole.source and page.whole.source.is_a_document:
        lines, is_whole = perception.cache.get(("text layer", page.digest), page.text_layer)
    if not is_whole:
        read = _read(perception, page, closer)
        lines = lines + [new for new in read if all(share_inside(old["box"], new["box"]) < 0.3 for old in lines)]
    return [_moved(line, lambda shares: in_pixels(shares, page.box)) for line in lines]


def _moved(line: TextLine, move: Callable[[Box], Box]) -> TextLine:
    moved = TextLine(text=line["text"], score=line["score"], box=move(line["box"]))
    if "words" in line:
        moved["words"] = [move(box) for box in line["words"]]
    return moved


def _strip_length(page: Page) -> int:
    """Gives the length at which a long picture is read, or 0 for any other."""
    short, long = sorted(page.full_size)
    return round(long * min(_STRIP_WIDTH / short, 1)) if long > max(_LONG * short, WORKING_SIDE) else 0


def _read(perception: Perception, page: Page, closer: bool) -> list[TextLine]:
    def in_strips(side: int) -> list[TextLine]:
        key = (page.digest, "strips", side)
        return perception.once(TEXT, key, lambda reader: _read_in_strips(perception, reader, page.pixels(side)))

    if length := _strip_length(page):
        if length > _LONGEST_SIDE:
            raise InputError(f"text is read only in images of up to {_LONGEST_SIDE:,} pixels in length")
        return in_strips(length)
    lines = perception.once(TEXT, (page.digest, closer), lambda reader: _read_once(reader, page.pixels(), closer))
    if page.whole.source and max(page.full_size) > _SHRUNK * max(size := page.working_size):
        small = sum((line["box"][3] - line["box"][1]) * size[1] < _LEAST_HEIGHT for line in lines)
        # On a large, plain sheet, print may have shrunk to nothing.
        if small > 2 + len(lines) / 4 or ((closer or not lines) and is_graphic(perception, page.whole)):
            return in_strips(_FINEST_SIDE)
    return lines


def _read_once(reader: TextReader, image: Image, closer: bool = False) -> list[TextLine]:
    return with_letter_boxes(reader.read, image, reader.read(image, closer))


def _read_in_strips(perception: Perception, reader: TextReader, image: Image) -> list[TextLine]:
    """Reads overlapping strips, and takes each line from the one that holds it well inside."""
    strips = list(product(*map(_stretches, image.size, _TILE_WH, _OVERLAP_WH)))
    lines = []
    for done, ((left, right, own_x), (top, bottom, own_y)) in enumerate(strips):
        perception.listener(Progress("Reading in strips", done=done, total=len(strips)))
        origin, size = np.array([left, top] * 2), np.array([right - left, bottom - top] * 2)
        for line in _read_once(reader, image.crop((left, top, right, bottom))):
            x, y = centre(origin + size * line["box"])
            if own_x[0] <= x < own_x[1] and own_y[0] <= y < own_y[1]:
                lines.append(_moved(line, partial(_in_whole, origin, size, image.size)))
    return lines


def _in_whole(origin: Array, size: Array, whole_wh: tuple[int, int], shares: Box) -> Box:
    return tuple(((origin + size * shares) / (whole_wh * 2)).tolist())


def _stretches(length: int, most: int, overlap: int) -> list[tuple[int, int, tuple[int, int]]]:
    """Cuts a length into overlapping stretches, each with the part that is its own."""
    count = 1 if length <= most else math.ceil(length / (most - overlap))
    own = pairwise(round(length * place / count) for place in range(count + 1))
    return [(max(start - overlap // 2, 0), min(end + overlap // 2, length), (start, end)) for start, end in own]


def letters_surely_read(lines: Sequence[TextLine]) -> int:
    """Counts the letters of sure lines, less those of doubtful ones, which are mostly patterns taken for writing."""
    return sum(len(line["text"].replace(" ", "")) * (1 if line["score"] >= _SURE else -1) for line in lines)


def sureness(lines: Sequence[TextLine]) -> float:
    """Estimates the share of the text that is read rightly. A line's score is its letters' mean, so it hides slips."""
    return float(np.average([line["score"] ** 8 for line in lines], weights=[len(line["text"]) + 1 for line in lines]))


def share_covered(lines: Sequence[TextLine], picture: Picture) -> float:
    return sum(area(line["box"]) for line in lines) / area(picture.box)


def fill_a_page(lines: Sequence[TextLine], picture: Picture) -> bool:
    return len(lines) > 2 and share_covered(lines, picture) >= _PAGE_COVER


def is_scattered(lines: Sequence[TextLine]) -> bool:
    """Whether the lines lie in several places, rather than mostly in one block."""
    boxes = np.array([line["box"] for line in lines], float)
    reach = np.minimum(*(boxes[:, 2:] - boxes[:, :2]).T)[:, None] * _LINES_APART / 2
    grown = boxes + reach * [-1, -1, 1, 1]
    joined = np.linalg.matrix_power(intersections(grown, grown) > 0, len(lines))
    letters = np.array([len(line["text"]) for line in lines])
    return bool((joined @ letters).max() < _MAIN_BLOCK * letters.sum())


def chance_written(lines: Sequence[TextLine], text: str) -> float:
    return phrases.chance_written([line["text"] for line in lines], [line["score"] for line in lines], text)
