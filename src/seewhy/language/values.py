"""Dates, amounts, addresses and other values, as they are written on a page."""

import re
from datetime import date, datetime
from functools import cache, lru_cache
from importlib import import_module
from typing import Literal

Kind = Literal["date", "time", "amount", "number", "percent", "email", "phone", "link", "id", "address", "text"]
Span = tuple[int, int]

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "id")
MONTHS = "january february march april may june july august september october november december"
_SIGN = r"[$€£¥₹₩₽₺₪₫฿]"
_CODE = r"(?-i:USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|MYR|SGD|HKD|MXN|BRL|ZAR|AED|RM|Rs|Rp|kr|zł)"
_DIGITS = (
    r"\d{1,3}(?: \d{3})+,\d\d(?!\d)|\d{1,3}(?:(?:,\d\d)*,\d{3}|[.'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)?"
    r"|(?<![\w.])\.\d+"
)
_MINUS = r"(?:(?<![\w-])[-−–])?"
_NUMBER = (
    rf"{_MINUS}(?:{_SIGN} ?)?(?<![\d.,]\d)(?<!\d[.,:/-])(?<!\d)(?:{_DIGITS})(?![.,:/]?\d)(?: ?%| ?{_SIGN}(?! ?\d))?"
)
_CURRENCY_BESIDE = re.compile(rf"(?:{_SIGN}|{_CODE})")
_PATTERNS = {
    "number": _NUMBER,
    "time": r"(?:(?<![\d:])|(?<=[/.-]20\d\d))(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?!\d)(?: ?[ap]\.?m\b)?"
    r"|\b\d\d?(?:\.\d\d)? ?[ap]m\b",
    "email": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "link": r"(?:https?://|www\.)\S*[\w/]|(?<![@\w.-])[a-z][\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|gov|edu|example|co\.\w\w)"
    r"\b(?![@.]\w)(?:/\S*[\w/])?",
    "phone": r"(?<![\w/-])(?:\+ ?\d{1,3}[ .-]?)?(?:\(\d{1,5}\)[ .-]?)?\d{1,8}(?:(?: ?- ?|[ .])\d{2,8}){0,4}(?![\w/])",
    "id": r"(?-i:\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?)|(?<!\w)(?-i:[A-Z]{1,3} (?=\d+\b(?![.,]\d)))?"
    r"(?=[\w/.*•-]*\d)[\w*•]+(?:[/.-]\w+)*(?: (?-i:(?=[A-Z]*\d)[A-Z\d]{2,6})\b(?![.,:/-]\d))*",
}


@cache
def _month_names(language: str) -> str:
    words = import_module(f"dateparser.data.date_translation_data.{language}").info
    names = {name for month in MONTHS.split() for name in words[month] if name.isalpha() and len(name) > 2}
    return "|".join(sorted(names, key=len, reverse=True))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    if kind != "date":
        return re.compile(_PATTERNS[kind], re.IGNORECASE)
    english, any_month = _month_names("en"), "|".join(map(_month_names, _LANGUAGES))
    day, year = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:19|20)\d\d"
    return re.compile(
        rf"(?<!\d)(?<!\d[/.-]){day}(?P<mark>[/.-]){day}(?P=mark)(?:{year}|\d\d(?![\d/]|[.-]\d)|\d\d(?=\d\d:\d\d))"
        rf"|(?<!\d){year}[/.年-](?:1[0-2]|0?[1-9])[/.月-]{day}日?(?!\d(?!\d:))"
        rf"|(?<![\d:.]){day}(?:st|nd|rd|th|er|\.)?[ /-]?(?:of |de )?"
        rf"(?:(?:{any_month})\.?,?[ /-]?(?:de )?(?:{year}|\d\d(?![\d:.]))|(?:{english})\b)"
        rf"|\b(?:{english})\.? ?{day}(?:st|nd|rd|th)?(?![\d:])(?:,? ?{year})?|\b(?:{english})\.? {year}",
        re.IGNORECASE,
    )


_BARE_DATE = re.compile(r"(?<![\d/])(?:20\d\d[01]\d[0-3]\d|[0-3]?\d/\d\d(?:\d\d)?(?!/))(?!\d)")


@lru_cache(maxsize=8192)
def spans_of(kind: Kind, text: str, *, is_labelled: bool = False) -> tuple[Span, ...]:
    """Finds the values of a kind. Beside a label, forms count that say too little alone: 20180428, or 12 as a price."""
    if kind in ("text", "address") or (kind not in ("email", "link") and not re.search(r"\d", text)):
        return ()
    if kind == "percent":
        return tuple((start, end) for start, end in spans_of("number", text) if text[end - 1] == "%")
    if kind == "amount":
        numbers = spans_of("number", text)
        amounts = tuple(span for span in numbers if _is_amount(text, *span))
        return amounts or tuple(span for span in numbers if is_labelled and "%" not in text[slice(*span)])
    spans = tuple(found.span() for found in _pattern(kind).finditer(text))
    if kind == "date":
        return spans or tuple(found.span() for found in _BARE_DATE.finditer(text) if is_labelled)
    if kind == "phone":
        spans = tuple(span for span in spans if _is_phone_number(text[slice(*span)], is_labelled))
    if kind in ("number", "phone") or (kind == "id" and not is_labelled):
        taken = [*spans_of("date", text), *spans_of("time", text), *spans_of("email", text)]
        spans = tuple((start, end) for start, end in spans if not any(start < b and a < end for a, b in taken))
    if kind == "id" and not is_labelled:
        return tuple(span for span in spans if re.fullmatch(r"(?=.*\d\d)[\w/-]{6,}", text[slice(*span)]))
    return spans


def _is_amount(text: str, start: int, end: int) -> bool:
    has_currency = _CURRENCY_BESIDE.search(text[max(start - 4, 0) : end + 4])
    return "%" not in text[start:end] and bool(has_currency or re.search(r"[.,]\d\d$", text[start:end]))


def _is_phone_number(text: str, is_labelled: bool) -> bool:
    digits = len(re.findall(r"\d", text))
    return 7 <= digits <= 15 if is_labelled else 9 <= digits <= 13 and bool(re.search(r"^[+(]|^0\d+ |\d-\d+[ -]", text))


def is_only_currency(text: str) -> bool:
    return not re.search(r"\w", _CURRENCY_BESIDE.sub("", text))


def currency_in(text: str) -> Span | None:
    found = re.search(rf"\b{_CODE}(?![a-zA-Z])", text) or re.search(_SIGN, text)
    return found.span() if found else None


def has_decimal_commas(text: str) -> bool:
    return len(re.findall(r"\d,\d\d?(?![\d.,])", text)) > len(re.findall(r"(?<![\d.])\d+\.\d\d?(?![\d.,])", text))


def as_number(text: str, decimal_comma: bool = False) -> float | None:
    """Reads the first number in a text. `decimal_comma` settles only the likes of 1.234."""
    from price_parser.parser import parse_number

    if not (spans := spans_of("number", text)):
        return None
    written = text[slice(*spans[0])]
    digits = re.sub(r"[^\d.,]", "", written)
    marks = re.findall(r"[.,]", digits)
    is_ambiguous = len(marks) == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits)
    if is_ambiguous or not marks:
        decimal_mark = "," if decimal_comma else "."
    else:
        decimal_mark = marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]
    number = parse_number(f"0{digits}", decimal_mark)
    return None if number is None else float(-number if written[0] in "-−–" else number)


def puts_day_first(text: str) -> bool:
    """Tells from a page's text whether 03/04/2025 is in April: by its other dates, or else by its currency."""
    for first, second in re.findall(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-]\d\d", text):
        if (int(first) > 12) != (int(second) > 12):
            return int(first) > 12
    return not re.search(r"\$|\bUSD\b", text)


def as_dates(text: str, day_first: bool = True) -> tuple[date, date] | None:
    """Reads a date as if today were in each of two years. The parts in which the two differ are not written."""
    import dateparser

    text = re.sub(r"^(20\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", text.strip())
    text = re.sub(r"(?<=\d)(?=[a-z]{3})|(?<=[a-z]{3})(?=\d)", " ", text, flags=re.IGNORECASE)
    order = "YMD" if re.match(r"\d{4}\D", text) else "DMY" if day_first or re.match(r"\d+ ?[^\W\d]", text) else "MDY"
    first, second = (
        dateparser.parse(
            text,
            languages=[*_LANGUAGES, "zh"],
            settings={"DATE_ORDER": order, "RELATIVE_BASE": today, "PARSERS": ["absolute-time"]},
        )
        for today in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    return (first.date(), second.date()) if first and second else None


def date_parts(text: str, day_first: bool = True) -> dict[str, int]:
    """Gives those of the year, month and day that a text states."""
    if not (dates := as_dates(text, day_first)):
        return {}
    parts = ("year", "month", "day")
    return {part: getattr(dates[0], part) for part in parts if getattr(dates[0], part) == getattr(dates[1], part)}
