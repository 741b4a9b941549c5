"""The value that belongs to a label: after it, beside it, or under or over it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from seewhy.documents import controls, marks
from seewhy.documents.labelling import Mention, mentions
from seewhy.documents.layout import Cell, Found, Layout, joined
from seewhy.language import labels, values
from seewhy.language.documents import COUNT_BEFORE, LINKING, STREET
from seewhy.language.values import Kind

_FARTHEST = 2.6
"""Of a value from the label over it, in heights of the text."""
_MOST_MENTIONS, _ADDRESS_LINES, _WORDS_OF_A_LABEL = 30, 4, 5
_COLON = re.compile(r"[\s.)#]*(?:\([^)]*\) ?)?(?:[:：=]|\.{3})")
_ANOTHER_LABEL = re.compile(r"[^\d:]{2,30}:(?!\d\d|//)")
_NEXT_LABEL = re.compile(r"(?<=\S) ((?:[^\s\d:]+ )?)[^\s\d:]+ ?:(?!\d\d|//)")
_ENDS_A_VALUE = re.compile(r" [|·•] |(?<=[a-z\d]{4})[.!](?: |$)|(?<=\d)[.!]$")
_OF_A_FIELD: tuple[Kind, ...] = ("date", "time", "email", "phone", "amount")
_WORDS: tuple[Kind, ...] = ("text", "address")


def candidates(layout: Layout, label: str, kind: Kind | None = None) -> list[Found]:
    """Lists what may be the label's value, likeliest first."""
    kind = kind or labels.kind_of(label)
    found = [
        # "Guests" is not "Guest", where a page has both.
        replace(
            one, chance=one.chance * (1 if label.endswith("s") == mention.words.text.lower().endswith("s") else 0.9)
        )
        for mention in mentions(layout, label)[:_MOST_MENTIONS]
        for one in values_at(layout, mention, kind)
    ]
    return sorted(found, key=lambda one: -one.chance)


def values_at(layout: Layout, mention: Mention, kind: Kind) -> Iterator[Found]:
    """Yields the possible values of one mention of a label."""
    cell, label = mention.cell, mention.words
    colon = _COLON.match(cell.text, mention.stop)
    linking = LINKING.match(cell.text, mention.end)
    inline = _up_to_the_next_label(cell, colon.end() if colon else linking.end() if linking else mention.end)
    if inline and (value := _typed(inline, kind)):
        chance = mention.fit if colon else _chance_of_following(layout, mention, inline, value, kind)
        yield Found(
            _completed(layout, cell, value, kind), label, max(chance, 0.85 * mention.fit_so_far * bool(linking))
        )
    elif inline and colon and kind in ("id", "time", "date", "number"):
        yield Found(inline, label, 0.65 * mention.fit)
    elif linking and not inline and (below := layout.under(cell)) and (rest := _up_to_the_next_label(below, 0)):
        yield from (Found(value, label, 0.8 * mention.fit_so_far) for value in filter(None, [_typed(rest, kind)]))
    if colon and inline and not values.is_only_currency(inline.text):
        return
    is_priced = kind == "text" and any(other.values("amount") for other in layout.right_of(cell))
    if kind in ("text", "number") and not is_priced and (count := count_before(mention)):
        yield Found(count, label, 0.9 * mention.weight)
        return
    is_prose = len(mention.before + mention.after) > _WORDS_OF_A_LABEL or re.search(r" \S+ \S+ \w{3,}\.$", cell.text)
    has_its_number = inline and not mention.after and re.search(r"\d(?![\d.]* ?%)", inline.text) and kind != "amount"
    if not (is_prose or has_its_number or _ANOTHER_LABEL.search(cell.text, colon.end() if colon else mention.stop)):
        yield from _around(layout, mention, kind)


def count_before(mention: Mention) -> Cell | None:
    """Gives the figure of "3 nights", "200 GB storage" or "2nd class"."""
    found = COUNT_BEFORE.search(mention.cell.text[: mention.start])
    return mention.cell.part(*found.span(1)) if found else None


def _chance_of_following(layout: Layout, mention: Mention, inline: Cell, value: Cell, kind: Kind) -> float:
    """Scores words that follow a label with no colon between, and so may be more of the label."""
    if kind in _WORDS and not mention.after:
        return mention.fit_so_far * (0.5 if "(" in mention.cell.text else 0.8)
    if kind in _WORDS:
        is_set_apart = inline.box[0] - mention.words.box[2] > 0.5 * inline.height
        is_set_apart = is_set_apart or marks.differ_in_style(layout, mention.words, inline)
        return mention.fit_so_far * (0.4 if labels.is_label(mention.cell.text) else 0.9 if is_set_apart else 0.6)
    is_next = values.is_only_currency(inline.text[: inline.text.find(value.text)])
    is_a_rate = kind == "amount" and not inline.values("amount") and len(inline.words) > 1
    return (max(mention.fit, 0.8 * mention.fit_so_far) if is_next else 0.85 * mention.fit) * (0.6 if is_a_rate else 1)


def _up_to_the_next_label(cell: Cell, start: int) -> Cell | None:
    end = stop.start() if (stop := _ENDS_A_VALUE.search(cell.text, start + 1)) else len(cell.text)
    if next_label := _NEXT_LABEL.search(cell.text[start:end]):
        end = start + (next_label.start() if labels.is_label(next_label[1]) else next_label.end(1))
    part = cell.part(start, end)
    return part and part.trimmed()


def _typed(cell: Cell, kind: Kind) -> Cell | None:
    if kind in _WORDS:
        return cell.part(0, cell.text.index(" <")) if " <" in cell.text and "@" in cell.text else cell
    if kind == "id" and re.fullmatch(r"[A-Z][A-Z-]{3,11}", cell.text) and not labels.is_label(cell.text):
        return cell
    if kind == "id" and re.fullmatch(r"[A-Z]+\d[A-Z\d]* [A-Z]{2,3}", cell.text):  # As a number plate is written.
        return cell
    return next(iter(cell.values(kind, is_labelled=True)), None)


def _around(layout: Layout, mention: Mention, kind: Kind) -> Iterator[Found]:
    cell, label = mention.cell, mention.words
    beside = [other for other in layout.right_of(cell) if not values.is_only_currency(other.text)]
    beside = list(takewhile(lambda other: not _ANOTHER_LABEL.match(other.text), beside))
    if kind != "amount" and kind not in _WORDS:
        beside = list(takewhile(lambda other: not labels.is_label(other.text), beside))
    below, above = (
        other if (other := layout.under(cell, label, step)) and cell.gap_to(other) < _FARTHEST else None
        for step in (1, -1)
    )
    pairing = _pairing(layout, cell, below) if below else 1.0
    leads_on = beside and (cell.text.endswith((":", "..")) or beside[0].text.startswith(".."))
    is_a_caption = beside and not leads_on and pairing > 1 and layout.under(beside[0]) in layout.row_of(below or cell)
    places = [(other, 0.97 * 0.9**place * (0.7 if is_a_caption else 1)) for place, other in enumerate(beside[:4])]
    places = places[:1] if kind in _WORDS else places
    is_beside = leads_on or (kind == "amount" and any(other.values("amount") for other in beside))
    next_below = layout.under(below) if below and len(layout.row_of(cell)) > 2 else None
    heads_a_column = next_below and kind not in _WORDS and next_below.values(kind) and pairing <= 1
    for other, weight in (
        (below, 0.92 * pairing * (0.65 if heads_a_column else 1)),
        (above, 0.75 * bool(above and _is_a_figure(above, cell))),
    ):
        if other and weight:
            places.append((other, weight / (1 + 0.15 * max(cell.gap_to(other) - 0.5, 0)) * (0.5 if is_beside else 1)))
    for other, weight in places:
        if not (part := _in_line_with(other, label, cell).trimmed()):
            continue
        if value := _typed(part, kind):
            chance = mention.fit * min(weight, 1) * _chance_of_being_a_value(layout, label, other, value, kind)
            yield Found(_completed(layout, other, value, kind), label, chance)
        elif kind in ("id", "amount", "date", "time") and not labels.is_label(other.text) and len(part.words) < 4:
            yield Found(part, label, 0.45 * mention.fit * weight)


def _pairing(layout: Layout, label: Cell, below: Cell) -> float:
    """Weighs the cell under a label by the rhythm of their column: pairs sit closer than what lies between pairs."""
    before, after = layout.under(label, step=-1), layout.under(below)
    others = [abs(first.y - second.y) for first, second in ((before, label), (below, after)) if first and second]
    pitch = below.y - label.y
    return 1.08 if others and pitch < 0.82 * min(others) else 0.55 if others and pitch > 1.5 * min(others) else 1.0


def _is_a_figure(cell: Cell, label: Cell) -> bool:
    """Tells whether a cell is a large number with its caption under it, as on a dashboard."""
    return cell.height > 1.15 * label.height and len(cell.words) <= 2 and bool(re.search(r"\d", cell.text))


def _in_line_with(cell: Cell, label: Cell, labels_cell: Cell) -> Cell:
    """Leaves out the figures that stand before a label that shares its cell with others."""
    words = tuple(word for word in cell.words if word.box[2] > label.box[0])
    is_shared = label.box[0] - labels_cell.box[0] > label.height and len(cell.values("number")) > 1
    return Cell(words, cell.score) if words and is_shared else cell


def _chance_of_being_a_value(layout: Layout, label: Cell, cell: Cell, value: Cell, kind: Kind) -> float:
    if _ANOTHER_LABEL.match(cell.text) or _is_a_field(cell):
        return 0.3 if kind in _WORDS or ":" in cell.text else 0.55
    if kind not in _WORDS:
        is_bare = kind == "amount" and not cell.values("amount")
        return (0.8 if is_bare else 1.0) * (1.0 if len(cell.words) - len(value.words) < 3 else 0.75)
    is_set_apart = marks.differ_in_style(layout, label, cell)
    if labels.is_label(cell.text):
        return 0.65 if is_set_apart else 0.3
    return 1.0 if is_set_apart else 0.92 if re.search(r"\d", cell.text) else 0.8


def _is_a_field(cell: Cell) -> bool:
    """Tells whether a cell is a label followed by its own date, number or address."""
    starts = [span[0] for kind in _OF_A_FIELD for span in values.spans_of(kind, cell.text)]
    return bool(starts) and labels.is_label(cell.text[: min(starts)].strip())


def _completed(layout: Layout, cell: Cell, value: Cell, kind: Kind) -> Cell:
    """Adds the further lines of an address; of options with tick boxes, gives the one that is ticked."""
    if kind == "address":
        return address_from(layout, cell, value)
    return (kind == "text" and controls.ticked_among(layout, cell, value)) or value


def address_from(layout: Layout, cell: Cell, first_line: Cell) -> Cell:
    def is_part(line: Cell) -> bool:
        return not (labels.is_label(line.text) or any(line.values(kind) for kind in ("email", "phone", "date", "link")))

    lines = [first_line, *takewhile(is_part, islice(layout.block_from(cell), 1, _ADDRESS_LINES))]
    streets = (place for place, line in enumerate(lines[:3]) if STREET.search(line.text) or line.text[0].isdecimal())
    return joined(lines[next(streets, 0) :])
