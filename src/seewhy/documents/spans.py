"""The stretches of an entry that may be an answer, and what sort of value each is."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from seewhy.language import values
from seewhy.language.values import Kind, Span

_KINDS: tuple[Kind, ...] = ("date", "time", "email", "link", "phone", "percent", "amount", "number", "id")
_MEASURE = re.compile(r"(?<![\w.,:/-])\d[\d.,]*[ -]?(?:[^\W\d]{1,8}(?:/\w+)?\b|°[CF]?)")
_NAME = re.compile(r"(?:(?:Dr|Mrs?|Ms|St|[A-Z])\. )?\b[A-ZÀ-Þ][\w'’-]*(?: (?:& |de |van |of )?[A-ZÀ-Þ][\w'’-]*)*")
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day)?\.?,? $", re.IGNORECASE)
_WORDS_OF_A_FIELD = 9


@lru_cache(maxsize=4096)
def typed_spans(text: str) -> dict[Span, str]:
    """Finds the values in a text, each under the most telling of its kinds."""
    found: dict[Span, str] = {}
    for kind in _KINDS:
        found = dict.fromkeys(values.spans_of(kind, text, is_labelled=kind == "id"), kind) | found
    for (start, end), sort in list(found.items()):
        if sort == "date" and (day := _WEEKDAY.search(text[:start])):
            found[day.start(), end] = sort
    for pattern, sort in ((_MEASURE, "measure"), (_NAME, "name")):
        found = {one.span(): sort for one in pattern.finditer(text)} | found
    return found


def spans_in(text: str, proposed: Iterable[Span]) -> Iterator[Span]:
    """Yields the values in a text, its other stretches and the proposed ones, but no amount with its currency code."""
    yield from typed_spans(text)
    yield from (span for span in (*_stretches(text), *proposed) if not _is_money_with_a_code(text[slice(*span)]))


def _is_money_with_a_code(text: str) -> bool:
    rest = re.sub(r"[\d.,]", "", re.sub(r"\b[A-Z]{1,2}(?=\$)", "EUR", text))
    return rest != text and bool(re.search(r"[A-Za-z]", rest)) and values.is_only_currency(rest)


def without_a_currency_code(text: str, span: Span) -> Span:
    """Narrows "USD 12.50" to its amount, and leaves any other span as it is."""
    inside = (one for one, sort in typed_spans(text).items() if sort == "amount" and span[0] <= one[0] < span[1])
    return next(inside, span) if _is_money_with_a_code(text[slice(*span)]) else span


def _stretches(text: str) -> Iterator[Span]:
    """Yields the whole, its clauses, and what is left without a label that no colon sets apart."""
    yield 0, len(text.rstrip(".!")) if text.count(" ") > 3 else len(text)
    yield from (found.span(1) for found in re.finditer(r"(?:^|, | [-–—→] |\()((?:(?!, | [-–—→] | ?[()]).)+)", text))
    yield from (found.span(1) for found in re.finditer(r"^([^<]+) <", text))
    yield from ((len(label) + 1, len(text)) for label in leading_labels(text))


def leading_labels(text: str) -> list[str]:
    """Lists the openings of a short text that may be the label of the rest, as in "Doors 6:45 pm"."""
    words = text.split(" ")
    lengths = range(1, min(len(words), 5)) if len(words) <= _WORDS_OF_A_FIELD else ()
    return [" ".join(words[:length]) for length in lengths]


def sort_of(text: str, span: Span) -> str:
    written = text[slice(*span)]
    untyped = "words" if not re.search(r"\d", written) else "id" if re.fullmatch(r"[A-Z\d #-]+", written) else "figures"
    return typed_spans(text).get(span, untyped)


def breaks_a_value(text: str, span: Span) -> bool:
    """Tells whether a span ends or starts inside a date, time, phone number or the like."""
    whole = (one for one, kind in typed_spans(text).items() if kind in _KINDS[:7] and not text[one[0]].isalpha())
    return any(start < edge < end for start, end in whole for edge in span)


def to_whole_words(text: str, start: int, end: int) -> Span:
    start -= len(re.split(r"[\s(]", text[:start])[-1])
    end += len(re.split(r"\s", text[end:])[0])
    return start, start + len(text[start:end].rstrip(".,;:!?)"))
