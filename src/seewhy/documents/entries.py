"""A page as a list of statements: fields, rows of tables, blocks of lines and sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.documents import pairing
from seewhy.documents.layout import Cell, Layout, joined
from seewhy.documents.links import Grid
from seewhy.documents.pairing import Link
from seewhy.documents.pieces import Piece, rows_of_pieces

Embed = Callable[[Sequence[str]], Array]
_WORDS_OF_PROSE, _WORDS_OF_A_HEADING = 5, 6
_LINES_OF_A_CARD = 3
_SENTENCE_END = re.compile(r"(?:(?<=[a-z]{4}[.!?])|(?<=\d[.!?])|(?<=\d[a-z]{2}\.)) (?=[A-Z])")


@dataclass(eq=False)
class Entry:
    """Something written on a page, with all that tells what it is."""

    cell: Cell
    label: Cell | None = None
    link: float = 0.0
    """The chance that the label is its own."""
    is_ticked: bool | None = None
    mates: list["Entry"] = field(default_factory=list)
    """The others of its table's row, or of its block of lines."""
    place: int = 0
    """Among them."""
    is_tabled: bool = False
    heading: Cell | None = None
    left: Cell | None = None
    above: Cell | None = None
    stack: tuple[Cell, ...] = ()
    """The lines close over and under it, as on a card."""
    is_a_label: bool = False
    """Then its mates are its values."""
    size: float = 0.0
    """The logarithm of its height over the usual one."""

    @property
    def described(self) -> str:
        """Its words after those of its row's name and its label."""
        name = self.mates[0].cell if self.mates and self.place and self.is_tabled else None
        return " ".join(cell.text for cell in (name, self.label, self.cell) if cell)


Statement = list[Entry]


def grid_of(layout: Layout, embed: Embed) -> Grid:
    rows = rows_of_pieces(layout)
    texts = sorted({piece.text for row in rows for piece in row})
    probe = fitted.load_json("links")["label_words"]
    odds = embed(texts) @ np.array(probe["weights"]) + probe["bias"] if texts else []
    return Grid(layout, rows, dict(zip(texts, odds, strict=True)))


def statements_of(grid: Grid) -> list[Statement]:
    """Gathers the pieces, in reading order. A label is a statement only if it has no value."""
    labelled, following = pairing.links_in(grid)
    entries = {piece: _entry(grid, piece, labelled.get(piece)) for piece in grid.pieces}
    groups = _groups(grid, labelled, following)
    _give_headings(grid, entries, [group[0] for group in groups if len(group) == 1])
    return [statement for group in groups for statement in _statements([entries[piece] for piece in group])]


def _entry(grid: Grid, piece: Piece, link: Link | None) -> Entry:
    left, above = (other.cell if other else None for other in (grid.beside(piece, -1), grid.above[piece]))
    entry = Entry(piece.cell, is_ticked=piece.is_ticked, left=left, above=above, size=grid.prominence(piece)[0])
    entry.stack = (*_stacked(piece, grid.above), *_stacked(piece, grid.below))
    return replace(entry, label=link.first.cell, link=link.chance, is_tabled=link.is_tabled) if link else entry


def _stacked(piece: Piece, nearest: dict[Piece, Piece | None]) -> Iterator[Cell]:
    for _ in range(_LINES_OF_A_CARD):
        if not (other := nearest[piece]) or piece.cell.gap_to(other.cell) > 0.7:
            return
        yield (piece := other).cell


def _groups(grid: Grid, labelled: dict[Piece, Link], following: dict[Piece, Link]) -> list[list[Piece]]:
    """Puts each piece with the others of its table's row, its options or its block."""
    groups: dict[object, list[Piece]] = {}
    keys: dict[Piece, object] = {}
    labels = {link.first for link in labelled.values()}
    for piece in (piece for piece in grid.pieces if piece not in labels):
        if not (link := labelled.get(piece)):
            keys[piece] = keys.get(following[piece].first, piece) if piece in following else piece
        elif link.is_tabled:
            keys[piece] = id(grid.row_of(piece)), id(grid.row_of(link.first))
        else:
            keys[piece] = link.first
        groups.setdefault(keys[piece], []).append(piece)
    return list(groups.values())


def _give_headings(grid: Grid, entries: dict[Piece, Entry], alone: list[Piece]) -> None:
    """Gives each entry the last short line before it that stands out and does not start to its right."""
    headings = {
        piece
        for piece in alone
        if not entries[piece].label
        and len(piece.cell.words) <= _WORDS_OF_A_HEADING
        and sum(grid.prominence(piece)) > 0.2
    }
    seen: list[Cell] = []
    for row in grid.rows:
        for piece in row:
            entries[piece].heading = next((cell for cell in seen if cell.box[0] < piece.cell.box[2]), None)
        seen = [piece.cell for piece in row[::-1] if piece in headings] + seen[:8]


def _statements(group: list[Entry]) -> Iterator[Statement]:
    first = group[0]
    is_wrapped = len(group) > 1 and group[1].cell.text[0].islower()
    if not first.is_tabled and len(re.findall(r"\b[a-z]+\b", first.cell.text)) + 3 * is_wrapped >= _WORDS_OF_PROSE:
        yield from ([entry] for entry in _sentences(group))
        return
    for place, entry in enumerate(group):
        entry.place, entry.mates = place, [other for other in group if other is not entry]
        entry.label, entry.link = (entry.label, entry.link) if entry.label else (first.label, first.link)
    yield group


def _sentences(lines: list[Entry]) -> Iterator[Entry]:
    text, first = joined([line.cell for line in lines]), lines[0]
    for start, end in pairwise([0, *(found.end() for found in _SENTENCE_END.finditer(text.text)), len(text.text)]):
        if sentence := text.part(start, end):
            yield Entry(sentence, first.label, first.link, heading=first.heading, size=first.size)


def labels_in(statement: Statement) -> Iterator[Entry]:
    """Yields a statement's labels as entries, since one may be the answer: the dish with a price, or a plan's name."""
    for label, entries in groupby(statement, key=lambda entry: entry.label):
        if label and (first := next(entries)).place >= first.is_tabled:
            mates = [first, statement[0]] if first.is_tabled else [first]
            yield Entry(label, mates=mates, heading=first.heading, is_a_label=True)


def as_text(statements: Sequence[Statement], after_a_label: str = " is ") -> tuple[str, dict[Cell, int]]:
    """Writes statements as running text, without the options that are not ticked. Also gives where each cell starts."""
    text, starts = "", dict[Cell, int]()
    for statement in statements:
        shown = [entry for entry in statement if entry.is_ticked is not False or not (entry.label and entry.mates)]
        for label, entries in groupby(shown, key=lambda entry: entry.label):
            starts |= {label: len(text)} if label else {}
            text += label.text + after_a_label if label else ""
            for entry in entries:
                starts[entry.cell] = len(text)
                text += f"{entry.cell.text}, "
        text = text.removesuffix(", ").rstrip(". ") + ". " if shown else text
    return text.strip(), starts
