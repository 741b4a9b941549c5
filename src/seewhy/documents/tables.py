"""Rows and columns: of a table with headings, or of a plain list of items and prices."""

import re
from collections.abc import Iterator

from seewhy.documents.fields import count_before
from seewhy.documents.labelling import Mention, item_mentions
from seewhy.documents.layout import Cell, Found, Layout, joined
from seewhy.language import documents, labels, values

_WIDEST_GAP = 3.5
"""Between a table's rows, in heights of the text."""
_MOST_MENTIONS = 12


def _is_numeric(cell: Cell) -> bool:
    numbers = cell.values("number")
    return bool(numbers) and len(re.findall(r"[^\W\d]", cell.text)) <= 3


def _is_heading_row(row: list[Cell]) -> bool:
    """Tells whether a row has several names, or years, and no other figures."""
    figures = [
        cell for cell in row if _is_numeric(cell) and not re.fullmatch(r"(?:19|20)\d\d|\D+\d{1,4}\w?", cell.text)
    ]
    has_several = len(row) > 1 or (len(row[0].words) > 2 and labels.is_label(row[0].text))
    has_values = any(cell.values("amount") or re.search(r": ?\S|^\d{1,3} [^\W\d]{4}", cell.text) for cell in row)
    return has_several and not (figures or has_values)


def _headings(layout: Layout, column: str) -> list[Mention]:
    found = item_mentions(layout, column)[:_MOST_MENTIONS]
    return [one for one in found if len(one.cell.words) <= 6 and _is_heading_row(layout.row_of(one.cell))]


def _in_column(layout: Layout, heading: Mention, row: list[Cell]) -> Cell | None:
    """Gives what a row has under a heading: the cell that lies nearer to it than to any other."""
    others = [cell for cell in layout.row_of(heading.cell) if cell is not heading.cell]
    is_shared = len(heading.cell.words) - len(heading.words.words) > 1 or bool(heading.before + heading.after)
    own = heading.words if is_shared and not others else heading.cell
    pieces = [piece for cell in row for piece in _figures_apart(cell)]
    under = [cell for cell in pieces if all(cell.overlap(own) > cell.overlap(other) for other in others)]
    under = [cell for cell in under if cell.overlap(own) > -4 * own.height and not values.is_only_currency(cell.text)]
    return max(under, key=lambda cell: (cell.overlap(heading.words), cell.overlap(own)), default=None)


def _figures_apart(cell: Cell) -> list[Cell]:
    amounts = cell.values("amount")
    return cell.values("number") if len(amounts) > 1 and _is_numeric(cell) else [cell]


def _body(layout: Layout, heading: Cell) -> Iterator[list[Cell]]:
    previous = heading
    for row in layout.rows[layout.row_number(heading) + 1 :]:
        if previous.gap_to(row[0]) > _WIDEST_GAP:
            return
        previous = row[0]
        yield row


def cell_at(layout: Layout, row_label: str, column: str) -> Found | None:
    """Gives what stands where the row with one label meets the column with the other."""
    found = []
    for heading in _headings(layout, column):
        body = list(_body(layout, heading.cell))
        for mention in item_mentions(layout, row_label)[:_MOST_MENTIONS]:
            row = layout.row_of(mention.cell)
            if row in body:
                value = _in_column(layout, heading, _with_its_figures(layout, mention.cell))
                if value := count_before(mention) if value is mention.cell else value:
                    distance = body.index(row) / 200
                    chance = (0.5 + 0.5 * mention.fit) * mention.weight * (0.4 + 0.6 * heading.fit) - distance
                    found.append(Found(value, mention.cell, min(chance, 0.97)))
    return max(found, key=lambda one: one.chance, default=None)


def _with_its_figures(layout: Layout, name: Cell) -> list[Cell]:
    """Gives an item's row. If that is only its name, its figures are on the nearest row that has no name."""
    row, number = layout.row_of(name), layout.row_number(name)
    if len(row) > 1 and any(len(cell.text) > 2 or _is_numeric(cell) for cell in row if cell is not name):
        return row
    near = [other for other in layout.rows[max(number - 1, 0) : number + 2] if name.gap_to(other[-1]) < 1]
    priced = [other for other in near if other is not row and any(map(_is_numeric, other))]
    return min(priced, key=lambda other: (_name_in(other) is not None, name.gap_to(other[-1])), default=row)


def in_row(layout: Layout, row_label: str, column: str) -> Found | None:
    """Gives the price, quantity, date or the like in an item's row, where no heading names it."""
    kind, is_quantity = labels.kind_of(column), labels.concept_of(column) == "quantity"
    for mention in item_mentions(layout, row_label)[:_MOST_MENTIONS]:
        row = _with_its_figures(layout, mention.cell)
        rest = [mention.cell.part(mention.end), *(cell for cell in row if cell is not mention.cell)]
        typed = [value for cell in rest if cell for value in cell.values(kind)]
        if is_quantity:
            typed = list(_quantities([mention.cell, *row]))[:1]
        elif kind == "amount":
            typed = typed[-1:] or [cell for cell in row[1:][-1:] if _is_numeric(cell)]
        if typed:
            return Found(typed[0], mention.cell, (0.5 + 0.42 * mention.fit) * mention.weight)
    return None


def _quantities(row: list[Cell]) -> Iterator[Cell]:
    for cell in row:
        found = documents.QUANTITY.search(cell.text)
        if found and (part := cell.part(*found.span(found.lastindex or 0))):
            yield part
    if any(cell.values("amount") for cell in row):
        yield from (cell for cell in row if re.fullmatch(r"\d{1,3}", cell.text))


def quantity_of(layout: Layout, name: Cell) -> int:
    """Gives how many of an item its row lists; 1 if it does not say."""
    row = _with_its_figures(layout, name)
    headed = [_in_column(layout, one, row) for one in _headings(layout, "quantity") if row in _body(layout, one.cell)]
    written = next(filter(None, headed), None) or next(_quantities([name, *row]), None)
    number = layout.number(written) if written else None
    return int(number) if number and number > 0 and number.is_integer() else 1


def _name_in(row: list[Cell]) -> Cell | None:
    """Gives the first cell of a row that is a name, without a quantity before it."""
    for cell in row:
        letters = len(re.findall(r"[^\W\d]", cell.text))
        is_other = values.is_only_currency(cell.text) or any(date.text == cell.text for date in cell.values("date"))
        if letters >= 3 and letters > len(cell.text) / 3 and not is_other:
            quantity, amounts = documents.QUANTITY.match(cell.text), cell.values("amount")
            end = cell.text.rfind(amounts[-1].text) if amounts and cell.text.endswith(amounts[-1].text) else None
            part = cell.part(quantity.end() if quantity else 0, end)
            return part and part.trimmed()
    return None


def is_an_item(row: list[Cell]) -> bool:
    return not any(documents.is_summary(cell.text) for cell in row[:2])


def column(layout: Layout, heading: str) -> list[Found]:
    """Gives a column's cells down to any sum, each with its row's name."""
    for mention in _headings(layout, heading):
        found: list[Found] = []
        for row in _body(layout, mention.cell):
            are_fields = sum(bool(re.match(r"\D+: \S", cell.text)) for cell in row) > 1
            if found and (are_fields or not is_an_item(row)):
                break
            if len(row) > 1 and is_an_item(row) and (value := _in_column(layout, mention, row)):
                if found and _is_heading_row(row) and re.match(r"[-$€£]?\d", found[0].value.text):
                    break
                name = _name_in([cell for cell in row if cell is not value]) or row[0]
                found.append(Found(value, name, 0.5 + 0.42 * mention.fit))
        if found:
            return found
    return []


def row(layout: Layout, label: str) -> list[Found]:
    for mention in item_mentions(layout, label):
        if others := [cell for cell in layout.row_of(mention.cell) if cell is not mention.cell]:
            return [Found(cell, mention.cell, 0.9 * mention.fit) for cell in others]
    return []


def name_beside(layout: Layout, words: str) -> Found | None:
    """Gives the name of the row that has these words in a further cell."""
    for mention in item_mentions(layout, words):
        row = layout.row_of(mention.cell)
        if before := row[: row.index(mention.cell)]:
            is_numbered = re.fullmatch(r"#\w+|[A-Z]+-?\d+", before[0].text)
            return Found(before[0] if is_numbered else _name_in(before) or before[0], mention.cell, 0.75 * mention.fit)
    return None


def _rows_without_a_side_panel(layout: Layout) -> list[list[Cell]]:
    """Leaves out a summary that stands beside the list, as in a web shop, rather than under it."""
    prices = [cell for cell in layout.cells if _is_numeric(cell) and cell.values("amount")]
    for label in (cell for cell in layout.cells if documents.is_summary(cell.text)):
        edge = label.box[0] - label.height
        panel = [cell for cell in layout.cells if abs(cell.box[0] - label.box[0]) < label.height]
        in_panel = [price for price in prices if price.box[0] > edge]
        beside = [price for price in prices if price.box[2] < edge]
        is_a_panel = len(beside) > 1 and len(in_panel) > 1
        # A table's last figures have only the rows' names, far to the left; a panel's have labels of their own.
        labelled = (any(cell in panel and _name_in([cell]) for cell in layout.row_of(price)) for price in in_panel)
        if is_a_panel and all(labelled):
            top, bottom = in_panel[0].box[1], in_panel[-1].box[3]
            if top - 3 * label.height < beside[0].box[1] < bottom:
                return [kept for cells in layout.rows if (kept := [cell for cell in cells if cell.box[2] < edge])]
    return layout.rows


def items(layout: Layout) -> list[Found]:
    """Gives the longest list of names that each have a figure at the end of their row."""
    runs: list[list[Found]] = [[]]
    skipped, is_summed = 0, False
    for cells in _rows_without_a_side_panel(layout):
        figures = [cell for cell in cells[1:] if _is_numeric(cell)] or joined(cells).values("amount")[-1:]
        name = _name_in(cells) or (cells[0] if len(cells) > 1 and not _is_numeric(cells[0]) else None)
        is_summed = is_summed or bool(runs[-1] and figures and not is_an_item(cells))
        is_field = (
            name and (labels.concept_of(name.text) or ":" in cells[0].text) and labels.kind_of(name.text) != "amount"
        )
        if figures and name and not (is_summed or is_field or _is_heading_row(cells)):
            runs[-1].append(Found((figures[-1].values("amount") or figures)[-1], name, 0.8))
            skipped = 0
        elif (skipped := skipped + 1) > 2 or (len(cells) > 2 and _is_heading_row(cells)):
            runs.append([])
    longest = max(runs, key=len)
    if len(priced := [one for one in longest if one.value.values("amount")]) > len(longest) / 2:
        longest = [one for one in longest if any(one.value.overlap(price.value) > 0 for price in priced)]
    return longest if len(longest) > 1 or is_summed else []


def rows_with(layout: Layout, number: float) -> list[Found]:
    return [
        Found(value, _name_in(cells), 0.8)
        for cells in layout.rows
        for value in joined(cells).values("number")
        if layout.number(value) == number and _name_in(cells)
    ]
