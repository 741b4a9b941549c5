"""A page's words, set upright and gathered into cells and rows."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, around, centre
from seewhy.core.text import TextLine
from seewhy.language import values
from seewhy.language.values import Kind

_GAP_BETWEEN_CELLS = 0.9
"""Like all distances here, in heights of the text."""
_LEAST_TILT = math.radians(0.4)


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    """As if the page were upright."""
    shown: Box
    """In the picture."""


@dataclass(frozen=True, eq=False)
class Cell:
    """Words that follow each other closely on one line."""

    words: tuple[Word, ...]
    score: float

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def box(self) -> Box:
        return around(word.box for word in self.words)

    @property
    def shown(self) -> Box:
        return around(word.shown for word in self.words)

    @cached_property
    def height(self) -> float:
        return max(sum(word.box[3] - word.box[1] for word in self.words) / len(self.words), 1)

    @property
    def x(self) -> float:
        return (self.box[0] + self.box[2]) / 2

    @cached_property
    def y(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    def part(self, start: int, end: int | None = None) -> Self | None:
        """Gives the cell of `text[start:end]`, if that has any words."""
        end = len(self.text) if end is None else end
        words, at = [], 0
        for word in self.words:
            first, last = max(start - at, 0), min(end - at, len(word.text))
            if first < last:
                shares = first / len(word.text), last / len(word.text)
                words.append(Word(word.text[first:last], _slice(word.box, *shares), _slice(word.shown, *shares)))
            at += len(word.text) + 1
        return type(self)(tuple(words), self.score) if words else None

    def trimmed(self) -> Self | None:
        """Gives the cell without the colons, bullets and leader dots around its words."""
        kept = re.match(r"(?:[\s:：;,=|·•*_>)]|\.(?!\d)|[-–—](?![\d$€£]))*(.*?)(?:[\s:;,|·•_(–—-]|\.{2,})*$", self.text)
        return self.part(*kept.span(1)) if kept else None

    def values(self, kind: Kind, *, is_labelled: bool = False) -> list[Self]:
        parts = (self.part(*span) for span in values.spans_of(kind, self.text, is_labelled=is_labelled))
        return [part for part in parts if part]

    def overlap(self, other: "Cell") -> float:
        """How far the two reach over each other from left to right. Negative for a gap."""
        return min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])

    def gap_to(self, other: "Cell") -> float:
        """The vertical space between the two."""
        return (abs(self.y - other.y) - (self.height + other.height) / 2) / min(self.height, other.height)


@dataclass(frozen=True)
class Found:
    """Something read from a page, with the label that it was found by."""

    value: Cell
    label: Cell | None
    chance: float
    agrees: bool = True
    """With the value that it was compared to, if any."""


def joined(cells: Sequence[Cell]) -> Cell:
    return Cell(tuple(word for cell in cells for word in cell.words), min(cell.score for cell in cells))


def _slice(box: Box, first: float, last: float) -> Box:
    return box[0] + first * (box[2] - box[0]), box[1], box[0] + last * (box[2] - box[0]), box[3]


@dataclass(frozen=True, eq=False)
class Layout:
    lines: Sequence[TextLine]
    """With boxes in the picture's pixels."""
    box: Box
    render: Callable[[], Array] = field(repr=False)
    """Gives the page's RGB pixels, at any scale."""
    page: int = 0

    @cached_property
    def pixels(self) -> Array:
        return self.render()

    @cached_property
    def cells(self) -> list[Cell]:
        """All of them, in reading order."""
        return [cell for row in self.rows for cell in row]

    @cached_property
    def rows(self) -> list[list[Cell]]:
        lines = [(line, _word_boxes(line)) for line in self.lines if line["text"].strip()]
        tilt = _tilt([boxes for line, boxes in lines if "words" in line])
        cells = [cell for line, boxes in lines for cell in _cells_of(line, boxes, tilt)]
        rows: list[list[Cell]] = []
        for cell in sorted(cells, key=lambda cell: cell.y):
            fitting = [row for row in rows[-3:] if _continues(row, cell)]
            if fitting:
                min(fitting, key=lambda row: abs(row[-1].y - cell.y)).append(cell)
            else:
                rows.append([cell])
        return [sorted(row, key=lambda cell: cell.x) for row in rows]

    @cached_property
    def text(self) -> str:
        return "\n".join(" ".join(cell.text for cell in row) for row in self.rows)

    @cached_property
    def _row_numbers(self) -> dict[Cell, int]:
        return {cell: number for number, row in enumerate(self.rows) for cell in row}

    def row_number(self, cell: Cell) -> int:
        return self._row_numbers[cell]

    def row_of(self, cell: Cell) -> list[Cell]:
        return self.rows[self.row_number(cell)]

    def right_of(self, cell: Cell) -> list[Cell]:
        row = self.row_of(cell)
        return row[row.index(cell) + 1 :]

    def under(self, cell: Cell, part: Cell | None = None, step: int = 1) -> Cell | None:
        """Gives the nearest cell under a cell, or under a part of it. With a `step` of -1, over it."""
        part, number = part or cell, self.row_number(cell)
        for row in (self.rows[number + 1 :] if step > 0 else self.rows[:number][::-1])[:6]:
            if reaching := [other for other in row if other.overlap(part) > -0.3 * part.height]:
                return max(reaching, key=part.overlap)
        return None

    def block_from(self, cell: Cell) -> Iterator[Cell]:
        """Yields a cell, and those that follow it closely downwards in the same size."""
        current: Cell | None = cell
        while current:
            yield current
            below = self.under(current)
            is_close = below and current.gap_to(below) < 0.6 and 0.75 < below.height / current.height < 1.33
            current = below if is_close else None

    def number(self, cell: Cell) -> float | None:
        return values.as_number(cell.text, self._has_decimal_commas)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return values.has_decimal_commas(self.text)

    @cached_property
    def scale(self) -> float:
        """Of `pixels` to the boxes."""
        return self.pixels.shape[1] / self.box[2]

    def crop(self, box: Box) -> Array:
        x0, y0, x1, y1 = (max(round(edge * self.scale), 0) for edge in box)
        return self.pixels[y0:y1, x0:x1]


def _word_boxes(line: TextLine) -> list[Box]:
    if "words" in line:
        return line["words"]
    length = len(line["text"])
    return [
        _slice(line["box"], word.start() / length, word.end() / length) for word in re.finditer(r"\S+", line["text"])
    ]


def _tilt(lines: list[list[Box]]) -> float:
    """Gives the direction in which most of the text runs, in radians."""
    runs = np.array([np.subtract(centre(boxes[-1]), centre(boxes[0])) for boxes in lines if len(boxes) > 1])
    if not len(runs):
        return 0.0
    angles, lengths = np.arctan2(runs[:, 1], runs[:, 0]), np.hypot(*runs.T)
    is_near = np.cos(angles[:, None] - angles[None, :200]) > 0.99
    typical = is_near[:, (lengths @ is_near).argmax()]
    # A chart's slanted labels do not turn the page, which has upright lines of one word too.
    if typical.sum() < len(lines) / 8:
        return 0.0
    tilt = math.atan2(*runs[typical].sum(axis=0)[::-1])
    return tilt if abs(tilt) >= _LEAST_TILT and abs(math.sin(2 * tilt)) < 0.77 else 0.0


def _upright(box: Box, tilt: float) -> Box:
    if not tilt:
        return box
    (x, y), cos, sin = centre(box), math.cos(tilt), math.sin(tilt)
    x, y = x * cos + y * sin, y * cos - x * sin
    across, down, cos, sin = box[2] - box[0], box[3] - box[1], abs(cos), abs(sin)
    # The box is the bound of a turned rectangle, whose sides follow from it.
    width, height = (max((a * cos - b * sin) / (cos**2 - sin**2), 1) for a, b in ((across, down), (down, across)))
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _cells_of(line: TextLine, boxes: list[Box], tilt: float) -> Iterator[Cell]:
    words = [Word(text, _upright(box, tilt), box) for text, box in zip(line["text"].split(), boxes, strict=True)]
    words, start = _with_whole_amounts(words), 0
    for place, (before, after) in enumerate(pairwise(words), 1):
        height = before.box[3] - before.box[1]
        is_level = abs(after.box[1] - before.box[1]) < height
        if after.box[0] - before.box[2] > _GAP_BETWEEN_CELLS * height or (
            not is_level and after.box[2] < before.box[0]
        ):
            yield Cell(tuple(words[start:place]), line["score"])
            start = place
    yield Cell(tuple(words[start:]), line["score"])


def _with_whole_amounts(words: list[Word]) -> list[Word]:
    """Mends "$18, 400", as the reader sees a typewriter's wide comma."""
    mended = words[:1]
    for word in words[1:]:
        if re.fullmatch(r"[$€£¥₹]\d{1,3}(?:,\d{3})*, \d{3}(?:\.\d\d|,)?", f"{mended[-1].text} {word.text}"):
            last = mended.pop()
            word = Word(last.text + word.text, around([last.box, word.box]), around([last.shown, word.shown]))
        mended.append(word)
    return mended


def _continues(row: list[Cell], cell: Cell) -> bool:
    nearest = max(row, key=cell.overlap)
    least, most = sorted((nearest.height, cell.height))
    is_level = abs(nearest.y - cell.y) < 0.45 * least + 0.15 * min(most, 2 * least)
    return is_level and cell.overlap(nearest) < 0.8 * least
