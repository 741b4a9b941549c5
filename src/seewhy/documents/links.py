"""Which piece of a page labels which, and which goes on from which. `training/documents/links.py` fits the network."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.odds import sigmoids
from seewhy.documents import marks
from seewhy.documents.layout import Layout
from seewhy.documents.pieces import Piece
from seewhy.language import labels

Side = Literal["left", "above", "below"]
_SIDES: tuple[Side, ...] = ("left", "above", "below")
_MOST_BESIDE, _MOST_ABOVE, _ROWS_SKIPPED = 3, 60, 4


class Pair(NamedTuple):
    """A piece that may label another, on a side of it and with these between."""

    first: Piece
    second: Piece
    side: Side
    between: tuple[Piece, ...]


def _squashed(distance: float) -> float:
    return math.copysign(math.log1p(min(abs(distance), 30)), distance)


class Grid:
    """A page's pieces with their neighbours and looks."""

    def __init__(self, layout: Layout, rows: list[list[Piece]], label_odds: Mapping[str, float]) -> None:
        self.rows, self.pieces = rows, [piece for row in rows for piece in row]
        self._layout, self._label_odds = layout, label_odds
        self._places = {piece: (down, across) for down, row in enumerate(rows) for across, piece in enumerate(row)}
        self.above = {piece: self._nearest(piece, -1) for piece in self.pieces}
        self.below = {piece: self._nearest(piece, 1) for piece in self.pieces}

    def row_of(self, piece: Piece) -> list[Piece]:
        return self.rows[self._places[piece][0]]

    def beside(self, piece: Piece, step: int) -> Piece | None:
        row, across = self.row_of(piece), self._places[piece][1] + step
        return row[across] if 0 <= across < len(row) else None

    def _nearest(self, piece: Piece, step: int) -> Piece | None:
        down, cell = self._places[piece][0], piece.cell
        for number in range(down + step, down + step * (_ROWS_SKIPPED + 1), step):
            row = self.rows[number] if 0 <= number < len(self.rows) else []
            if reaching := [other for other in row if other.cell.overlap(cell) > -0.3 * cell.height]:
                return max(reaching, key=lambda other: other.cell.overlap(cell) - abs(other.cell.box[0] - cell.box[0]))
        return None

    @cached_property
    def _inks(self) -> dict[Piece, tuple[Array, float]]:
        return {piece: marks.ink_of(self._layout, piece.cell) for piece in self.pieces}

    @cached_property
    def _usual(self) -> Array:
        return np.median([(piece.cell.height, self._inks[piece][1]) for piece in self.pieces], axis=0).clip(0.1)

    def prominence(self, piece: Piece) -> tuple[float, float]:
        """Gives how much taller and bolder than usual a piece is written, as logarithms."""
        height, stroke = np.log(np.maximum((piece.cell.height, self._inks[piece][1]), 0.1) / self._usual).clip(-1, 1)
        return float(height), float(stroke)

    @cached_property
    def _traits(self) -> dict[Piece | None, list[float]]:
        """What each piece looks like by itself. The first four are also told of its neighbours."""
        traits: dict[Piece | None, list[float]] = {}
        for piece in self.pieces:
            text, row = piece.text, self.row_of(piece)
            traits[piece] = [
                1.0,
                math.tanh(self._label_odds[text] / 4),
                piece.has_colon,
                sum(map(str.isdecimal, text)) / len(text),
                *self.prominence(piece),
                labels.is_label(text),
                math.log(len(piece.cell.words)),
                text.isupper(),
                text[0].islower(),
                text.endswith("?"),
                bool(re.search(r"\w{3}[.!]$", text)),
                piece.is_ticked is not None,
                math.log(len(row)),
            ]
        return traits | {None: [0.0] * 4}

    def pairs(self) -> Iterator[Pair]:
        for piece in self.pieces:
            row, across = self.row_of(piece), self._places[piece][1]
            reach = across if piece.is_ticked is not None else _MOST_BESIDE
            for place in range(max(across - reach, 0), across):
                yield Pair(row[place], piece, "left", tuple(row[place + 1 : across]))
            # Options stand in a row under their label, which is over only the first.
            current, between = row[0] if piece.is_ticked is not None else piece, list[Piece]()
            has_its_label = piece.is_ticked is not None and current.is_ticked is None
            while not has_its_label and (above := self.above[current]) and len(between) < _MOST_ABOVE:
                if len(between) < 2 or (len(row) > 1 and self._heads(above, between[-1])):
                    yield Pair(above, piece, "above", tuple(between))
                between.append(current := above)
            if below := self.below[piece]:
                yield Pair(below, piece, "below", ())

    def _heads(self, piece: Piece, under: Piece) -> bool:
        return len(self.row_of(piece)) > 1 and self._label_odds[piece.text] > min(self._label_odds[under.text], 0) - 2

    def _contrast(self, first: Piece | None, second: Piece | None) -> list[float]:
        """Tells how two pieces differ in colour, size and weight."""
        if not (first and second):
            return [0.0] * 3
        sizes = (abs(a - b) for a, b in zip(self._traits[first][4:6], self._traits[second][4:6], strict=True))
        return [min(float(np.abs(self._inks[first][0] - self._inks[second][0]).max()) / 80, 1), *sizes]

    def _gap(self, first: Piece | None, second: Piece | None) -> float:
        return _squashed(first.cell.gap_to(second.cell) if first and second else 6)

    def _wordiness(self, pieces: list[Piece] | tuple[Piece, ...]) -> list[float]:
        odds = [self._traits[piece][1] for piece in pieces] or [-1.0]
        return [sum(odds) / len(odds), min(odds), max(odds)]

    def features(self, pair: Pair) -> list[float]:
        first, second, side, between = pair
        a, b, height = first.cell, second.cell, self._usual[0]
        path = [second, *between, first] if side == "above" else [second, first]
        offsets = [abs(a.box[0] - b.box[0]), abs(a.box[2] - b.box[2]), abs(a.x - b.x)]
        features = [
            *(side == one for one in _SIDES),
            *self._traits[first][1:],
            *self._traits[second][1:],
            *self._contrast(first, second),
            *(_squashed(distance / height) for distance in (*offsets, min(offsets), a.overlap(b))),
            min(len(between), 2),
            *self._wordiness(between),
            self._gap(path[-1], path[-2]),
            max(self._gap(*step) for step in pairwise(path)),
            all(len(self.row_of(piece)) == len(self.row_of(first)) for piece in path),
            min(math.log(len(self.row_of(piece))) for piece in path),
        ]
        for piece in (first, second):
            features += self._wordiness(self.row_of(piece))
            features += [self._gap(piece, self.above[piece]), self._gap(piece, self.below[piece])]
            for other in (self.beside(piece, -1), self.beside(piece, 1), self.above[piece], self.below[piece]):
                features += [*self._traits[other][:4], sum(self._contrast(piece, other))]
        return features


def chances(features: Array, network: Mapping[str, Any]) -> Array:
    """Gives for each pair the chances that its first piece labels the second, and that the second goes on from it."""
    hidden = np.maximum(features @ np.array(network["hidden"]) + network["hidden_bias"], 0)
    return sigmoids(hidden @ np.array(network["output"]) + network["output_bias"])
