"""Cuts a page's cells into pieces that each say one thing: a label, a value, an option or a line of prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from seewhy.documents import controls
from seewhy.documents.layout import Cell, Layout, Word
from seewhy.language import labels

_SEPARATOR = re.compile(r"(?<![·•]) ?[·•|] (?![·•])| [·•|](?![·•]) ?|(?<=[a-z])·(?=\w)")
_COLON = re.compile(r"(?<!\d)[:：](?!//)|[:：](?!\d|//)|\.{4,}")
_WORDS_OF_A_LABEL = 6


@dataclass(frozen=True, eq=False)
class Piece:
    cell: Cell
    has_colon: bool = False
    is_ticked: bool | None = None
    """None if it has no tick box."""

    @property
    def text(self) -> str:
        return self.cell.text


def rows_of_pieces(layout: Layout) -> list[list[Piece]]:
    rows = [
        [piece for option in controls.options_in(layout, row) for piece in _pieces_of(*option)] for row in layout.rows
    ]
    return [_with_switch(layout, row) for row in rows if row]


def _pieces_of(cell: Cell, is_ticked: bool | None) -> Iterator[Piece]:
    edges = [0, *(edge for found in _SEPARATOR.finditer(cell.text) for edge in found.span()), len(cell.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if part := cell.part(start, end):
            yield from (replace(piece, is_ticked=is_ticked) for piece in _at_colons(part))


def _at_colons(cell: Cell) -> Iterator[Piece]:
    text, cuts, colons = cell.text, [0], set[int]()
    for colon in _COLON.finditer(text):
        words = list(re.finditer(r"\S+", text[cuts[-1] : colon.start()]))
        if colons and len(words) > 1:  # They are the last label's value, and then the next label.
            is_of_two = len(words) > 2 and labels.is_label(words[-2][0])
            cuts.append(cuts[-1] + words[-2 if is_of_two else -1].start())
        elif len(words) > _WORDS_OF_A_LABEL:
            continue
        cuts.append(colon.end())
        colons.add(colon.end())
    for start, end in pairwise([*cuts, len(text)]):
        part = cell.part(start, end)
        if part and (kept := part.trimmed()) and re.search(r"\w", kept.text):
            yield Piece(kept, end in colons)


def _with_switch(layout: Layout, row: list[Piece]) -> list[Piece]:
    """Puts a switch at the end of a row into words, so that it is a value like any other."""
    last = row[-1].cell
    if len(row) > 2 or len(last.words) > _WORDS_OF_A_LABEL or row[-1].is_ticked is not None:
        return row
    if (is_on := controls.switch_after(layout, last)) is None:
        return row
    box = (last.box[2] + last.height, last.box[1], last.box[2] + 2 * last.height, last.box[3])
    state = Cell((Word("on" if is_on else "off", box, last.shown),), 1.0)
    return [*row[:-1], replace(row[-1], has_colon=True), Piece(state)]
