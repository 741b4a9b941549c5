"""What a document states without a label to go by, or under several: its title, its issuer and its total."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from seewhy.documents import fields
from seewhy.documents.labelling import mentions
from seewhy.documents.layout import Cell, Found, Layout, joined
from seewhy.language import documents, labels

_HEAD_ROWS, _LEAST_ROWS = 12, 3


def of(layout: Layout) -> dict[str, str]:
    """Gives the texts of those that the page has."""
    found = {"title": title(layout), "issuer": issuer(layout), "total": total(layout, "total")}
    return {name: one.value.text for name, one in found.items() if one}


def _is_wordy(cell: Cell) -> bool:
    letters = len(re.findall(r"[^\W\d_]", cell.text))
    return cell.score >= 0.8 and letters >= 3 and letters > 0.55 * len(cell.text.replace(" ", ""))


def _head(layout: Layout) -> Iterator[tuple[Cell, Cell]]:
    """Yields the first rows' runs of close cells, each with its first cell."""
    for row in layout.rows[:_HEAD_ROWS] if len(layout.rows) >= _LEAST_ROWS else ():
        runs = [[row[0]]]
        for cell in row[1:]:
            if cell.overlap(runs[-1][-1]) > -1.5 * cell.height and _is_wordy(cell) | (len(cell.text) < 4):
                runs[-1].append(cell)
            else:
                runs.append([cell])
        yield from ((joined(run), run[0]) for run in runs)


def title(layout: Layout) -> Found | None:
    head = [
        (cell, first) for cell, first in _head(layout) if _is_wordy(cell) and cell.box[2] - cell.box[0] > cell.height
    ]
    if not head:
        return None
    largest = max(cell.height for cell, _ in head)
    cell, first = next((cell, first) for cell, first in head if cell.height > 0.85 * largest)
    stands_out = cell.height > 1.2 * statistics.median(other.height for other in layout.cells)
    more = [line for line in islice(layout.block_from(first), 1, 3) if stands_out and line.height > 0.88 * cell.height]
    return Found(joined([cell, *more]), None, 0.8 if stands_out else 0.55)


def issuer(layout: Layout) -> Found | None:
    """Takes the name at the head of a page, preferring one that has a firm's legal form or stands over an address."""
    addressed = [found for label in ("billed to", "shipped to") for found in fields.candidates(layout, label)[:1]]
    customers = [found.value for found in addressed if found.chance > 0.6]
    usual_height = statistics.median(cell.height for cell in layout.cells) if layout.cells else 1
    scored: list[tuple[float, Found]] = []
    for run, first in _head(layout):
        name = _name_in(run)
        if not name or not _is_wordy(name) or any(name.text in customer.text for customer in customers):
            continue
        has_form = documents.LEGAL_FORM.search(name.text)
        is_other = documents.NO_NAME.search(name.text) or documents.STREET.search(name.text) or name.values("date")
        has_form = None if documents.STREET.search(name.text) else has_form
        if not has_form and (is_other or labels.is_label(name.text) or len(name.words) > 7):
            continue
        over, below = layout.under(first, step=-1), layout.under(first)
        under = list(islice(layout.block_from(below), 2)) if below and first.gap_to(below) < 1.5 else []
        if has_form and over and len(name.text[: has_form.start()].split()) < 2 and _runs_on(over, name):
            name = joined([over, name])
        elif under and not has_form and re.search(r"(?:&|\band)$", name.text, re.IGNORECASE):
            name = joined([name, under[0]])
        has_address = any(documents.STREET.search(line.text) or line.values("id") for line in under)
        size = min(name.height / usual_height, 1.8)
        score = 1.2 * bool(has_form) + 0.5 * has_address + 0.4 * size + 3 * (name.score - 1) - 0.35 * len(scored)
        scored.append((score - 0.4 * (len(name.text) < 6), Found(name, None, 0.85 if has_form else 0.7)))
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def _runs_on(over: Cell, name: Cell) -> bool:
    is_close = over.gap_to(name) < 0.6 and 0.8 < over.height / name.height < 1.25 and _is_wordy(over)
    is_whole = documents.LEGAL_FORM.search(over.text) or documents.NO_NAME.search(over.text)
    return is_close and not is_whole and len(over.text) > len(name.text)


def _name_in(cell: Cell) -> Cell | None:
    """Leaves out a greeting before a firm's name, and a registration number after it."""
    start = before.end() if (before := documents.BEFORE_A_NAME.match(cell.text)) else 0
    number = re.search(r" ?[(（][^)]*\d{4}.*| \w{0,2}\d{5,}.*| [|·•–—-] .*", cell.text[start + 1 :])
    name = cell.part(start, start + 1 + number.start() if number else None)
    return name and name.trimmed()


def total(layout: Layout, label: str) -> Found | None:
    """Weighs all that is called a total. One that is final, or that the payment and the change confirm, wins."""
    scores: dict[float, float] = defaultdict(float)
    best: dict[float, Found] = {}
    for found in _called_total(layout, label):
        if (amount := layout.number(found.value)) is not None:
            scores[amount] = max(scores[amount], found.chance) + 0.1 * min(scores[amount], found.chance)
            best[amount] = max(best.get(amount, found), found, key=lambda one: one.chance)
    for paid in _paid(layout):
        if (amount := layout.number(paid.value)) and (amount in best or paid.chance > 0.5):
            scores[amount] += 0.6 * paid.chance
            best.setdefault(amount, paid)
    if not scores:
        return None
    if rounded := _rounded(layout, best[max(scores, key=scores.__getitem__)]):
        return rounded
    first, second, *_ = [*sorted(scores.values(), reverse=True), 0.0]
    return replace(best[max(scores, key=scores.__getitem__)], chance=min(first, 0.7 + (first - second), 0.97))


def _rounded(layout: Layout, total: Found) -> Found | None:
    """Finds a total rounded to five cents, which follows the exact one where smaller coins are not in use."""
    exact = round(100 * (layout.number(total.value) or 0))
    for cell in layout.cells if exact % 5 else ():
        for amount in cell.values("amount") if 0 < cell.y - total.value.y < 6 * cell.height else ():
            if round(100 * (layout.number(amount) or 0)) == 5 * round(exact / 5):
                return Found(amount, total.label, 0.8)
    return None


def _called_total(layout: Layout, label: str) -> Iterator[Found]:
    for mention in mentions(layout, label):
        others = set(mention.before + mention.after)
        if others & documents.NOT_THE_TOTAL or (others & documents.TAXES and not others & documents.WITH_TAX):
            continue
        stems = others | set(labels.stems_of(mention.words.text))
        # Further words beside "total" mostly leave it the total, which is not so of its lesser names.
        weight = mention.weight * (0.8 + 0.2 * mention.fit) / mention.fit if stems & documents.SUMMARY else 1.0
        weight += 0.12 * bool(stems & documents.FINAL)
        found = [one for one in fields.values_at(layout, mention, "amount") if re.search(r"\d", one.value.text)]
        for one in sorted(found, key=lambda one: -one.chance)[:1]:
            is_beside = abs(one.value.y - mention.cell.y) < 0.6 * mention.cell.height
            row = layout.row_of(mention.cell)
            # A row of several amounts sums up a table's columns, and a heading has a column under it.
            is_of_a_table = sum(len(cell.values("amount")) for cell in row) > 1 if is_beside else len(row) > 1
            is_vague = not is_beside and labels.stems_of(mention.words.text) == labels.stems_of("amount")
            weight *= 0.6 if is_vague or not layout.number(one.value) else 1
            lateness = layout.row_number(mention.cell) / len(layout.rows)
            yield replace(one, chance=one.chance * weight * (0.75 if is_of_a_table else 1) + 0.05 * lateness)


def _paid(layout: Layout) -> Iterator[Found]:
    """Yields the amounts that equal what was handed over, less any change."""
    changes = [layout.number(found.value) for found in fields.candidates(layout, "change")[:1] if found.chance > 0.5]
    amounts = [amount for cell in layout.cells for amount in cell.values("amount")]
    seen = set()
    for row in layout.rows:
        line = joined(row)
        is_payment = documents.PAID_WITH.search(line.text) or labels.concept_of(row[0].text) == "cash"
        if is_payment and (given := line.values("amount")):
            due = round((layout.number(given[-1]) or 0) - abs(changes[0] or 0 if changes else 0), 2)
            written = next((amount for amount in amounts[::-1] if layout.number(amount) == due), None)
            if written and due > 0 and due not in seen:
                seen.add(due)
                yield Found(written, row[0], 0.9 if changes else 0.75)
