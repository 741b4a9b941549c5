"""Values that can be told by their looks, where the page gives them no label."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seewhy.documents import essentials, fields, states
from seewhy.documents.layout import Found, Layout, joined
from seewhy.language import documents, labels, values
from seewhy.language.values import Kind

_PARTS_OF_A_NAME = ("first name", "surname")
_SELF_EVIDENT: tuple[Kind, ...] = ("date", "time", "email", "phone", "link", "amount")
_PLAIN = ("date", "issue date", "order date", "time", "email", "phone", "website", "price", "total", "fare")
"""The labels that any value of their kind may answer."""


def all_of(layout: Layout, kind: Kind) -> list[Found]:
    return [Found(value, cell, 0.9) for cell in layout.cells for value in cell.values(kind)]


def candidates(layout: Layout, label: str) -> Iterator[Found]:
    concept, kind, last = labels.concept_of(label), labels.kind_of(label), labels.stems_of(label)[-1:]
    if kind == "address" and concept in ("address", ""):
        streets = (cell for cell in layout.cells if documents.STREET.search(cell.text))
        yield from (Found(fields.address_from(layout, cell, cell), None, 0.6) for cell in streets)
    if concept == "payment method":
        methods = (
            cell.part(*one.span()) for cell in layout.cells[::-1] for one in documents.PAID_WITH.finditer(cell.text)
        )
        yield from (Found(method, None, 0.7) for method in methods if method)
    if concept == "currency":
        signs = (cell.part(*span) for cell in layout.cells if (span := values.currency_in(cell.text)))
        yield from (Found(sign, None, 0.7 if sign.text.isalpha() else 0.6) for sign in signs if sign)
    if concept in ("origin", "sender", "destination") and documents.JOURNEY & set(labels.stems_of(layout.text)):
        yield from _matching(layout, documents.ROUTE, 2 if concept == "destination" else 1)
    if concept in ("billed to", "recipient", "passenger", "guest", "patient", "name"):
        yield from _matching(layout, documents.PERSON)
    if concept == "temperature":
        yield from _matching(layout, documents.TEMPERATURE)
    if concept in ("subject", "event") and (title := essentials.title(layout)):
        yield replace(title, chance=0.7 * title.chance)
    if last == labels.stems_of("name"):
        parts = [one for part in _PARTS_OF_A_NAME for one in fields.candidates(layout, part)[:1]]
        if (meant := labels.concept_of(" ".join(label.split()[-2:]))) in _PARTS_OF_A_NAME:
            yield from (replace(one, chance=0.9 * one.chance) for one in fields.candidates(layout, meant)[:1])
        elif len(parts) == 2 and (chance := min(one.chance for one in parts)) > 0.6:
            yield Found(joined([one.value for one in parts]), parts[0].label, 0.9 * chance)
    if last == labels.stems_of("status"):
        yield from (found for _, found in states.stamps(layout)[:1])
    if kind in _SELF_EVIDENT and (concept in _PLAIN or not (concept or kind in ("amount", "time"))):
        yield from _of_its_kind(layout, label, kind, is_plain=concept in _PLAIN)


def _matching(layout: Layout, pattern: re.Pattern[str], group: int = 0) -> Iterator[Found]:
    """Yields a part of the cells that are wholly of a pattern, largest first."""
    for cell in sorted(layout.cells, key=lambda cell: -cell.height):
        if (found := pattern.fullmatch(cell.text)) and (part := cell.part(*found.span(group))):
            yield Found(part, None, 0.65)


def _of_its_kind(layout: Layout, label: str, kind: Kind, *, is_plain: bool) -> Iterator[Found]:
    """Yields the only such value, one written with the label's other words, or for a plain label the commonest."""
    written = all_of(layout, kind)
    texts = [one.value.text for one in written]
    telling = {stem for word in label.split() if labels.kind_of(word) == "text" for stem in labels.stems_of(word)}
    for one in written:
        if not is_plain and one.label and telling & set(labels.stems_of(one.label.text)):
            yield replace(one, chance=0.8)
        elif len(set(texts)) == 1:
            yield replace(one, chance=0.85 if is_plain and kind != "amount" else 0.55)
        elif is_plain and kind != "amount":
            is_in_full = bool(re.search(r"\d{4}|\d[/.-]\d+[/.-]", one.value.text))
            yield replace(one, chance=0.5 + 0.1 * is_in_full + 0.04 * min(texts.count(one.value.text), 2))
