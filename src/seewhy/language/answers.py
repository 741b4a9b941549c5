"""Answers as short strings, and when two count as the same."""

import re

from seewhy.core.question import AnswerForm
from seewhy.core.result import Value
from seewhy.language import wording
from seewhy.language.numbers import NUMBER_WORDS

_SPELLED = {word: str(value) for word, value in NUMBER_WORDS.items() if value <= 20} | {"none": "0"}
_DIRECTIONS = {"left", "right", "front", "back", "behind", "forward", "backward", "toward", "towards", "away"}


def normalised(answer: str) -> str:
    """Applies the usual VQA rules: case, punctuation and articles do not count, and number words are digits."""
    text = re.sub(r"(?<=\d),(?=\d{3})|['’]", "", answer.casefold())
    words = re.findall(r"(?<!\w)-?\d+(?:\.\d+)?(?!\w)|\w+", text)
    kept = [word for word in words if word not in ("a", "an", "the")] or words
    return " ".join(re.sub(r"^(-?\d+)\.0+$", r"\1", _SPELLED.get(word, word)) for word in kept)


def tidied(reply: str, form: AnswerForm) -> str:
    """Cuts a model's reply down to the sort of answer that was asked for."""
    text = " ".join(reply.split())
    if form == "long":
        return text[: text.rindex(".") + 1] if "." in text else text
    # The first sentence; a full stop after a title or an initial does not end it.
    text = re.split(r"(?:(?<=\w{4})|(?<=\d)|(?<=^[Nn]o)|(?<=^[Yy]es))\. ", text)[0]
    text = text.strip("*\"' .").lower() or text
    if form in ("yes_no", "statement") and (word := re.match(r"(yes|true)\b|(no|false)\b", text)):
        return "yes" if word[1] else "no"
    if form == "number":
        numbers = (
            word if word.isdecimal() else str((NUMBER_WORDS | {"none": 0, "no": 0}).get(word, ""))
            for word in wording.words(text)
        )
        return next(filter(None, numbers), text)
    return text


def value_of(answer: str, form: AnswerForm) -> Value:
    """Reads a tidied reply as data."""
    if answer in ("yes", "no"):
        return answer == "yes"
    return int(answer) if form == "number" and answer.isdecimal() else answer


def roughly(number: str) -> str:
    return f"about {number}"


def is_number(answer: str) -> bool:
    """Tells whether an answer opens with a number, as a page may write it: "12,480", "$9,90" or "2 nights"."""
    return bool(re.match(r"[-−]?\W? ?\.?\d", answer))


def is_direction(answer: str) -> bool:
    words = re.findall(r"[a-z]+", answer.lower())
    return bool(words) and set(words) <= _DIRECTIONS


def has_clock_time(text: str) -> bool:
    return bool(re.search(r"\d[:.]\d\d", text))


def true_as_yes(label: str) -> str:
    """Rewrites the normalised labels "true" and "false" as yes and no."""
    return {"true": "yes", "false": "no"}.get(label, label)


def is_echo(answer: str, question: str) -> bool:
    """Tells whether an answer only repeats a word of a question that offers no choice."""
    asked = wording.words(question.lower())
    return answer in asked and "or" not in asked
