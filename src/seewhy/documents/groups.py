"""The rows of a table that share a value, such as a category, a status or a person."""

import re
from collections import defaultdict
from typing import Literal

from seewhy.documents import tables
from seewhy.documents.layout import Cell, Found, Layout, joined
from seewhy.language import labels
from seewhy.language.asked import Asked

_LEAST_CELLS, _MOST_WORDS, _SURE = 3, 3, 0.85


def _table_cells(layout: Layout) -> list[Cell]:
    return [cell for row in layout.rows if len(row) >= _LEAST_CELLS and tables.is_an_item(row) for cell in row]


def repeated_values(layout: Layout) -> list[str]:
    """Lists the short names that stand more than once in one column."""
    alike = defaultdict[labels.Stems, list[Cell]](list)
    for cell in _table_cells(layout):
        if len(cell.words) <= _MOST_WORDS and re.fullmatch(r"\D{3,}", cell.text):
            alike[labels.stems_of(cell.text)].append(cell)
    return [first.text for first, *others in alike.values() if any(first.overlap(other) > 0 for other in others)]


def tally_for(layout: Layout, asked: Asked, tally: Literal["count", "sum"]) -> str | None:
    """Writes the expression that counts or adds up the rows with the repeated values that a question names."""
    said = labels.stem_set(" ".join(asked.words))
    named = [value for value in repeated_values(layout) if said.intersection(labels.stems_of(value)[:1])]
    if len(named) > 1:  # A first word alone, as a person or a firm is often called, must leave no doubt.
        named = [value for value in named if said >= labels.stem_set(value)]
    if tally == "sum":
        return f"round(sum(scene.read_numbers({named[0]!r})), 2)" if len(named) == 1 else None
    is_an_article = any(labels.stem_set(asked.head) & labels.stem_set(value) for value in named)
    if len(named) not in (1, 2) or (is_an_article and tables.column(layout, "quantity")):
        return None
    return f"len(scene.read_rows({', '.join(map(repr, named))}))"


def rows_having(layout: Layout, *values: str) -> list[Found]:
    """Gives each row in which every one of the values is a whole cell."""
    rows: dict[int, dict[labels.Stems, Cell]] = defaultdict(dict)
    for cell in _table_cells(layout):
        rows[layout.row_number(cell)][labels.stems_of(cell.text)] = cell
    wanted = list(map(labels.stems_of, values))
    return [
        Found(joined(layout.rows[number]), cells[wanted[0]], _SURE)
        for number, cells in rows.items()
        if all(stems in cells for stems in wanted)
    ]


def amounts_of(layout: Layout, rows: list[Found]) -> list[Found]:
    """Gives the amounts of the rows from `rows_having`, if each has one."""
    headed = [one.value for one in tables.column(layout, "amount") if layout.number(one.value) is not None]
    amounts = []
    for label in (row.label for row in rows if row.label):
        written = [amount for cell in layout.row_of(label) for amount in cell.values("amount")]
        # Of several with no heading, the last may be a running balance.
        own = [cell for cell in headed if abs(cell.y - label.y) < label.height / 2] or written
        if len(own) != 1:
            return []
        amounts.append(Found(own[0], label, _SURE))
    return amounts
