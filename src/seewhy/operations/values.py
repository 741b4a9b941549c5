"""The operations that take values from a page or a chart by their labels. Each raises if it finds no such text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from typing import NamedTuple

from seewhy.core.boxes import Region
from seewhy.core.errors import ModelError, NotFoundError
from seewhy.core.request import Progress
from seewhy.documents import groups
from seewhy.documents.layout import Found, Layout
from seewhy.documents.lookup import Lookup
from seewhy.execution.call import Call
from seewhy.execution.operation import operation
from seewhy.language import labels, values
from seewhy.language.answers import normalised
from seewhy.language.asked import is_nothing, question_for
from seewhy.language.documents import ESSENTIALS
from seewhy.models.roles import TEXT
from seewhy.operations.text import check_script, layouts_of, region_of, show
from seewhy.scene import page_answers
from seewhy.scene.page_answers import PageReader

_GOOD_ENOUGH = 0.8
"""No further page is read after a match this good."""
_LIKELY, _WORTH_GIVING = 0.5, 0.2


class _Read(NamedTuple):
    text: str
    number: float | None
    label: str
    chance: float
    regions: list[Region]
    day_first: bool
    agrees: bool


def _as_read(found: Found, layout: Layout, patch: Region) -> _Read:
    cells = [found.value, *filter(None, [found.label])]
    chance = min(found.chance, found.value.score**4, 0.97)
    label = found.label.text.rstrip("*") if found.label else ""
    regions = [region_of(cell, layout, patch) for cell in cells]
    day_first = values.puts_day_first(layout.text)
    return _Read(found.value.text, layout.number(found.value), label, chance, regions, day_first, found.agrees)


def _on_each_page(call: Call, patch: Region, look: Callable[[Lookup], list[Found]]) -> Iterator[list[_Read]]:
    for layout in layouts_of(call, patch):
        if not (found := look(Lookup(layout))) and layout.page < 2:
            check_script(call, layout)
        yield [_as_read(one, layout, patch) for one in found]


def _by_its_label(call: Call, patch: Region, look: Callable[[Lookup], Found | None], label: str) -> _Read | None:
    """Gives the first good match on any page, or else the best. A total is the last, since pages may carry one over."""
    best, is_a_total = None, labels.concept_of(label) in ("total", "amount due")
    for found in _on_each_page(call, patch, lambda lookup: list(filter(None, [look(lookup)]))):
        if found and (not best or found[0].chance + (0.1 if is_a_total else -0.1) > best.chance):
            best = found[0]
        if best and best.chance >= _GOOD_ENOUGH and not is_a_total:
            break
    return best


def _by_meaning(
    call: Call, patch: Region, question: str, ask: Callable[[PageReader, str], Found | None]
) -> _Read | None:
    reads = []
    for reader in page_answers.readers(call.perception, call.picture(patch), patch.box, question):
        check_script(call, reader.layout)
        if found := ask(reader, question):
            reads.append(_as_read(found, reader.layout, patch))
            if found.chance >= _GOOD_ENOUGH:
                break
    return max(reads, key=lambda read: read.chance, default=None)


def _is_an_amount(text: str) -> bool:
    return any(map(str.isdecimal, text)) or is_nothing(text)


def _with_a_second_opinion(call: Call, patch: Region, label: str, column: str | None) -> _Read | None:
    """Looks a value up by its label. On a document, a doubtful match or none is put to the models as a question."""
    labelled = _by_its_label(call, patch, lambda lookup: lookup.value(label, column), label)
    if labelled and labels.kind_of(column or label) == "amount" and not _is_an_amount(labelled.text):
        labelled = labelled._replace(chance=labelled.chance / 2)
    if labelled and (labelled.chance >= _GOOD_ENOUGH or (not column and labels.concept_of(label) in ESSENTIALS)):
        return labelled
    if not page_answers.is_worded(call.perception, call.picture(patch)):
        return labelled
    try:
        meant = _by_meaning(call, patch, question_for(label, column), PageReader.answer)
    except ModelError as error:
        call.perception.listener(Progress(f"Labels were matched only by their spelling: {error}", note=True))
        return labelled
    if labelled and meant and normalised(labelled.text) == normalised(meant.text):
        return max(labelled, meant, key=lambda read: read.chance)
    if meant and meant.chance >= _LIKELY:
        return meant
    return labelled and labelled._replace(chance=labelled.chance / 2)


def _shown(call: Call, key: tuple[object, ...], search: Callable[[], _Read | None], missing: str) -> _Read:
    call.rests_on("text")
    if not (best := call.once((call.step["operation"], *key), search, 0)):
        raise NotFoundError(missing)
    call.rests_on("text", best.chance)
    show(call, best.text, best.regions)
    return best


def _unread(*words: str | None) -> str:
    return f"nothing could be read for {' and '.join(repr(word) for word in words if word)}"


def _value(call: Call, patch: Region, label: str, column: str | None = None) -> _Read:
    search = partial(_with_a_second_opinion, call, patch, label, column)
    return _shown(call, (patch, label, column), search, _unread(label, column))


def _one(call: Call, patch: Region, look: Callable[[Lookup], Found | None], *words: str) -> _Read:
    return _shown(call, (patch, *words), partial(_by_its_label, call, patch, look, words[0]), _unread(*words))


def _all(call: Call, patch: Region, look: Callable[[Lookup], list[Found]], label: str | None) -> list[_Read]:
    key = (call.step["operation"], patch, label)
    found = call.once(key, lambda: [one for page in _on_each_page(call, patch, look) for one in page], 0)
    if not found:
        raise NotFoundError(f"no list of {label!r} could be read" if label else "no list or chart could be read")
    call.rests_on("text", sum(one.chance for one in found) / len(found))
    return found


def _entries(call: Call, patch: Region, column: str | None) -> list[_Read]:
    found = _all(call, patch, lambda lookup: lookup.entries(column), column)
    listed = ", ".join(f"{one.label} {one.text}" for one in found[:40])
    show(call, listed, [region for one in found for region in one.regions])
    return found


@operation("ImagePatch", role=TEXT, style="found")
def read_value(call: Call, patch: Region, label: str, column: str | None = None) -> str:
    """The text beside or under a label, or in its row and that column; "date", "issuer" and "title" need no label."""
    return _value(call, patch, label, column).text


@operation("ImagePatch", role=TEXT, style="found")
def read_number(call: Call, patch: Region, label: str, column: str | None = None) -> float:
    """The same value as a number. On a chart it is the label's printed value, or else is measured."""
    read = _value(call, patch, label, column)
    if read.number is None and not column:  # An item's row may have words before its figure.
        with suppress(NotFoundError):
            read = _value(call, patch, label, "price")
    if read.number is None:
        raise NotFoundError(f"the {label} is {read.text!r}, which is no number")
    return read.number


@operation("ImagePatch", role=TEXT, style="found")
def value_is(call: Call, patch: Region, label: str, value: str) -> bool:
    """Whether the label has this value: a word, number or date, or a state such as "paid" or a switch's "on"."""
    read = _one(call, patch, lambda lookup: lookup.verdict(label, value), label, value)
    show(call, f"{'yes' if read.agrees else 'no'}: {read.text}", read.regions)
    return read.agrees


@operation("ImagePatch", role=TEXT, style="found")
def read_answer(call: Call, patch: Region, question: str) -> str:
    """The words on the page that answer a question in plain English. It computes nothing, and raises if none fit."""

    def search() -> _Read | None:
        read = _by_meaning(call, patch, question, PageReader.answer)
        return read if read and read.chance >= _WORTH_GIVING else None

    return _shown(call, (patch, question), search, "no words on the page answer the question").text


@operation("ImagePatch", role=TEXT, style="found")
def confirms(call: Call, patch: Region, question: str) -> bool:
    """Whether the page's words, ticks and switches answer a yes/no question with yes."""
    search = partial(_by_meaning, call, patch, question, PageReader.verdict)
    read = _shown(call, (patch, question), search, "no text could be read")
    show(call, f"{'yes' if read.agrees else 'no'}: {f'{read.label} {read.text}'.strip()}", read.regions)
    return read.agrees


@operation("ImagePatch", role=TEXT, style="found")
def days_between(call: Call, patch: Region, first: str, second: str) -> int:
    """The days from one date to another. Each is a label, or a date written out."""
    read = {words: _value(call, patch, words) for words in (first, second) if not re.search(r"\d", words)}
    day_first = all(one.day_first for one in read.values())
    texts = [read[words].text if words in read else words for words in (first, second)]
    earlier, later = parts = [values.date_parts(text, day_first) for text in texts]
    for text, stated in zip(texts, parts, strict=True):
        if not {"day", "month"} <= stated.keys():
            raise NotFoundError(f"{text!r} is no date")
    year = {"year": earlier.get("year") or later.get("year") or 2000}
    days = (date(**year | later) - date(**year | earlier)).days
    show(call, f"{days}, from {texts[0]} to {texts[1]}", [region for one in read.values() for region in one.regions])
    return days


@operation("ImagePatch", role=TEXT, style="found")
def read_values(call: Call, patch: Region, label: str) -> list[str]:
    """A table's column or row; or every "date", "time", "amount", "email", "phone number", "link" or "id"."""
    found = _all(call, patch, lambda lookup: lookup.values(label), label)
    show(call, ", ".join(one.text for one in found[:40]), [one.regions[0] for one in found])
    return [one.text for one in found]


@operation("ImagePatch", role=TEXT, style="found")
def read_numbers(call: Call, patch: Region, column: str | None = None) -> list[float]:
    """The numbers of a list or chart, or of one column, series or category of rows, in order and without the total."""
    return [one.number or 0.0 for one in _entries(call, patch, column)]


@operation("ImagePatch", role=TEXT, style="found")
def read_rows(call: Call, patch: Region, value: str, second_value: str | None = None) -> list[str]:
    """The text of each of a table's rows in which a cell is this value, and another is any second value."""
    wanted = list(filter(None, (value, second_value)))
    found = _all(call, patch, lambda lookup: groups.rows_having(lookup.layout, *wanted), " and ".join(wanted))
    show(call, "; ".join(one.text for one in found[:40]), [one.regions[0] for one in found])
    return [one.text for one in found]


@operation("ImagePatch", role=TEXT, style="found")
def read_labels(call: Call, patch: Region) -> list[str]:
    """The names of a list's items or of a chart's categories, in order."""
    return list({(one.regions[-1], one.label): one.label for one in _entries(call, patch, None)}.values())


@operation("ImagePatch", role=TEXT, style="found")
def ranked_labels(call: Call, patch: Region, column: str | None = None) -> list[str]:
    """The same names, from the largest number to the smallest."""
    return [one.label for one in sorted(_entries(call, patch, column), key=lambda one: -(one.number or 0))]


@operation("ImagePatch", role=TEXT, style="found")
def label_of(call: Call, patch: Region, value: str) -> str:
    """The name that has this number or word in its row, or this colour in a chart."""
    return _one(call, patch, lambda lookup: lookup.name_of(value), value).text.rstrip("*")
