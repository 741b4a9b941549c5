"""The choices of a multiple-choice question: where they are listed, and which of them an answer means."""

import math
import re
import string
from collections.abc import Sequence

from seewhy.core.errors import InputError
from seewhy.language import wording
from seewhy.language.answers import normalised, true_as_yes
from seewhy.language.replies import LANGUAGES, yes_or_no

MOST_CHOICES, LONGEST_CHOICE = 100, 200
_ANNOUNCED = re.compile(
    r"[\s(\[]*(?:\b(?:the |your |possible |answer )?(?:options|choices|answers)(?: are)?\s*:"
    r"|(?<=[?.])\s*\(?(?:(?:the |your )?(?:options|choices) are|(?:choose|pick|select|answer)(?: with)?"
    r"(?: one)?(?: of| from| between| among)(?: these| the following)?(?: options| choices)?)\b:?|(?<=[?.])\s*choose:)"
    r"\s*",
    re.IGNORECASE,
)
_LETTER = re.compile(r"(?:^|(?<=\s))\(?([A-Za-z])[.):]\s+")
_CLOSING = re.compile(r"(?<!\d):\s+([^:?]+\sor\s[^:?]+)\??\s*$|\?\s+([^:?]+\sor\s[^:?]+)\?\s*$")
_INSTRUCTION = re.compile(r"(?:[.\n]\s*|\s+(?=Answer\b|Reply\b))(?:please )?(?:answer|reply|respond)\b.*", re.I | re.S)
_TRUTHS = {yes_or_no(truth, code): yes_or_no(truth, "en") for code in LANGUAGES for truth in (False, True)}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_RANGES = (
    (r"(\d+) ?(?:-|–|to) ?(\d+)", lambda low, high: (low, high)),
    (r"(\d+) ?(?:\+|or more)", lambda low: (low, math.inf)),
    (r"(?:more than|over|>) ?(\d+)", lambda low: (low + 1, math.inf)),
    (r"(?:fewer than|less than|under|<) ?(\d+)", lambda high: (0, high - 1)),
)


def checked(choices: object) -> tuple[str, ...]:
    """Gives the distinct choices that someone supplied, or raises if they are no list to choose from."""
    if not isinstance(choices, list | tuple) or not all(isinstance(choice, str) for choice in choices):
        raise InputError("the choices must be a list of texts")
    distinct = _distinct(choices)
    if not 2 <= len(distinct) <= MOST_CHOICES:
        raise InputError(f"give 2 to {MOST_CHOICES} different choices, not {len(distinct)}")
    if max(map(len, distinct)) > LONGEST_CHOICE:
        raise InputError(f"a choice is longer than the limit of {LONGEST_CHOICE} characters")
    return distinct


def split(text: str) -> list[str]:
    """Splits a typed list at its letters, or else at the first of |, ;, a line break and a comma that it holds."""
    if lettered := _lettered(text.strip()):
        return lettered[1]
    return text.split(next((mark for mark in "|;\n" if mark in text.strip()), ","))


def listed_in(question: str) -> tuple[str, tuple[str, ...]]:
    """Gives a question without the list of choices that follows it, and the choices, if it lists any."""
    stem, items = question, list[str]()
    if not any(pattern.search(wording.without_quotations(question)) for pattern in (_ANNOUNCED, _LETTER, _CLOSING)):
        return question.strip(), ()
    if (announced := _ANNOUNCED.search(question)) and announced.start():
        stem, items = question[: announced.start()], _items(question[announced.end() :])
    elif (lettered := _lettered(question)) and lettered[0]:
        stem, items = lettered
    elif (closing := _CLOSING.search(question)) and not _INSTRUCTION.search(f". {closing[1] or closing[2]}"):
        # "Which is bigger: the cat or the dog?" means nothing without its list.
        items = _items(closing[1] or closing[2])
        is_list = all(len(item.split()) <= 3 and not _opens_a_question(item) for item in items)
        items = items if is_list and not re.match(r"(?:is|are) there\b", question, re.IGNORECASE) else []
    choices = _distinct(items)
    return (stem.strip(), choices) if 2 <= len(choices) <= MOST_CHOICES else (question.strip(), ())


def _opens_a_question(item: str) -> bool:
    return bool(re.match(r"\s*(?:is|are|was|were|do|does|not|what|which|how|say|tell)\b", item, re.IGNORECASE))


def _lettered(text: str) -> tuple[str, list[str]] | None:
    """Gives what comes before "A. cat B. dog", and its items."""
    marks: list[re.Match[str]] = []
    for mark in _LETTER.finditer(text):
        if string.ascii_lowercase.index(mark[1].lower()) == len(marks):
            marks.append(mark)
    if len(marks) < 2:
        return None
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    items = (_INSTRUCTION.sub("", text[mark.end() : end]) for mark, end in zip(marks, ends, strict=True))
    return text[: marks[0].start()], [re.sub(r"(?:[\s,;.?]|\bor$)+$", "", item.strip()) for item in items]


def _items(text: str) -> list[str]:
    text = _INSTRUCTION.sub("", text).strip().rstrip(".?")
    if lettered := _lettered(text):
        return lettered[1]
    text = text.strip("[]") if text.count("(") == text.count(")") else text.strip("[]().")
    *items, last = split(text)
    ending = re.split(r"(?:^|\s)or\s(?!more|fewer|less)", last) if items or "/" not in last else last.split("/")
    return [item.strip().removeprefix("- ").strip("\"'“”") for item in (*items, *ending)]


def _distinct(items: Sequence[str]) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for item in filter(None, (" ".join(item.split()) for item in items)):
        spellings.setdefault(item.casefold(), item)
    return tuple(spellings.values())


def _meaning(text: str) -> str:
    plain = true_as_yes(normalised(text))
    return _TRUTHS.get(plain) or " ".join("gray" if word == "grey" else word for word in plain.split())


def are_yes_and_no(choices: Sequence[str]) -> bool:
    return sorted(map(_meaning, choices)) == ["no", "yes"]


def _span(choice: str) -> tuple[float, float] | None:
    """Gives the least and the greatest number that a choice such as "3", "two", "4-6" or "7+" stands for."""
    for pattern, bounds in _RANGES:
        if found := re.fullmatch(pattern, choice.lower()):
            return bounds(*map(float, found.groups()))
    number = normalised(choice).partition(" ")[0]
    return (float(number),) * 2 if _NUMBER.fullmatch(number) else None


def are_numbers(choices: Sequence[str]) -> bool:
    return all(map(_span, choices))


def meant_by(answer: str, choices: Sequence[str]) -> str | None:
    """Gives the choice that says the same as an answer, the one that shares its words, or the nearest number."""
    if same := [choice for choice in choices if choice.casefold() == answer.casefold()]:
        return same[0]
    meaning = _meaning(answer).removeprefix("about ")
    spans = {choice: span for choice in choices if (span := _span(choice))}
    if _NUMBER.fullmatch(meaning) and spans and len(spans) == len(choices):
        return min(spans, key=lambda choice: max(spans[choice][0] - float(meaning), float(meaning) - spans[choice][1]))
    words, meanings = set(meaning.split()), {choice: set(_meaning(choice).split()) for choice in choices}
    for fits in (words.__eq__, words.__ge__, words.__le__):
        # "Not red" and "no dog" hold the words of their opposites.
        fitting = [
            choice
            for choice, theirs in meanings.items()
            if words and theirs and fits(theirs) and not (words ^ theirs) & {"no", "not"}
        ]
        if len(fitting) == 1:
            return fitting[0]
    return None
