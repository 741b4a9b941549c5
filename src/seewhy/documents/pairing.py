"""Settles a page's links, likeliest first, so that no piece is both a label and a value and tables are whole."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seewhy import fitted
from seewhy.documents import links
from seewhy.documents.links import Grid, Pair, Side
from seewhy.documents.pieces import Piece

_LEAST_LABEL, _LEAST_FOLLOWING = 0.1, 0.25


class Link(NamedTuple):
    first: Piece
    """The label, or the line before."""
    side: Side
    chance: float
    is_tabled: bool = False


def links_in(grid: Grid) -> tuple[dict[Piece, Link], dict[Piece, Link]]:
    """Gives each piece's label, and the line that it goes on from, where it has one."""
    if not (pairs := list(grid.pairs())):
        return {}, {}
    chances = links.chances(np.array([grid.features(pair) for pair in pairs]), fitted.load_json("links")).tolist()
    following = {
        pair.second: Link(pair.first, pair.side, chance)
        for pair, (_, chance) in zip(pairs, chances, strict=True)
        if pair.side == "above" and not pair.between and chance > _LEAST_FOLLOWING
    }
    likely = [
        (pair, chance)
        for pair, (fitted_chance, _) in zip(pairs, chances, strict=True)
        for chance in [max(fitted_chance, _by_its_colon(grid, pair))]
        if chance > (following[pair.second].chance if pair.second in following else _LEAST_LABEL)
    ]
    labelled = _without_conflicts(sorted(likely, key=lambda one: -one[1]))
    return _with_whole_tables(grid, labelled), following


def _by_its_colon(grid: Grid, pair: Pair) -> float:
    """Gives the least chance of a label that ends with a colon, and has a value next to it or else only under it."""
    first, second, side, between = pair
    if not first.has_colon or second.has_colon or between:
        return 0.0
    if side == "left":
        return 0.999 if first.cell.overlap(second.cell) > -2 * first.cell.height else 0.5
    has_none_beside = not (beside := grid.beside(first, 1)) or beside.has_colon
    return 0.5 * (side == "above" and has_none_beside and first.cell.gap_to(second.cell) < 1)


def _without_conflicts(likely: list[tuple[Pair, float]]) -> dict[Piece, Link]:
    labelled: dict[Piece, Link] = {}
    sides: dict[Piece, Side] = {}
    for (first, second, side, _), chance in likely:
        has_room = first not in sides or second.is_ticked is not None or sides[first] == side == "above"
        if has_room and not (first in labelled or second in labelled or second in sides):
            labelled[second], sides[first] = Link(first, side, chance), side
    return labelled


def _with_whole_tables(grid: Grid, labelled: dict[Piece, Link]) -> dict[Piece, Link]:
    """Finds the rows of headings, and gives every cell of their rows its own. Any other label keeps one value."""
    under = {piece: link for piece, link in labelled.items() if link.side == "above" and piece.is_ticked is None}
    uses = Counter(link.first for link in under.values())
    settled = {piece: link for piece, link in labelled.items() if piece not in under}
    settled |= {piece: under[piece] for piece in {link.first: piece for piece, link in [*under.items()][::-1]}.values()}
    for number, heading_row in enumerate(grid.rows):
        if sum(uses[piece] > 1 for piece in heading_row) > 1:
            for cells in _body(grid.rows[number + 1 :], [piece for piece in heading_row if uses[piece]], under):
                settled = {piece: link for piece, link in settled.items() if link.first not in cells} | cells
    return settled


def _body(rows: list[list[Piece]], headings: list[Piece], under: dict[Piece, Link]) -> Iterator[dict[Piece, Link]]:
    """Yields the cells of each row that has most of the headings' columns, or that is like the row before it."""
    was_a_row = False
    for row in rows:
        cells = {piece: under[piece] for piece in row if piece in under and under[piece].first in headings}
        known = len(cells)
        for heading in [one for one in headings if one not in {link.first for link in cells.values()}]:
            free = [piece for piece in row if piece not in cells and piece.cell.overlap(heading.cell) > 0]
            cells |= {piece: Link(heading, "above", 0.5) for piece in free[:1]}
        is_like = was_a_row and len(cells) == len(row) > 2
        if was_a_row := known >= len(headings) / 2 or is_like:
            yield {piece: link._replace(is_tabled=True) for piece, link in cells.items()}
