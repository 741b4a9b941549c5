"""Answers as short strings, and when two count as the same."""

import re
from typing import Any

from seewhy.core.errors import LimitError, ProgramError
from seewhy.execution.sandbox.limits import ANSWER_CHARACTERS
from seewhy.language.numbers import NUMBER_WORDS

_SPELLED = {word: str(value) for word, value in NUMBER_WORDS.items() if value <= 20} | {"none": "0"}


def rendered(value: Any) -> str:
    """A program's returned value, in which a patch is a dict with its `box`."""
    text = _rendered(value, 0)
    if len(text) > ANSWER_CHARACTERS:
        raise LimitError(f"the answer is longer than the limit of {ANSWER_CHARACTERS:,} characters")
    if not text.strip():
        raise ProgramError("the program returned an empty answer")
    return text


def _rendered(value: Any, nesting: int) -> str:
    match value:
        case None:
            raise ProgramError("the program returned nothing")
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.0f}" if value.is_integer() else f"{value:.6g}"
        case list() if nesting < 10:
            return ", ".join(_rendered(item, nesting + 1) for item in value) or "none"
        case {"box": box}:
            return str(box)
        case int() | str():
            return str(value)
    raise ProgramError("the program returned something that is no answer")


def normalised(answer: str) -> str:
    """The usual VQA rules: case, punctuation and articles do not count, and number words are digits."""
    text = re.sub(r"(?<=\d),(?=\d{3})|['’]", "", answer.casefold())
    words = re.findall(r"(?<!\w)-?\d+(?:\.\d+)?(?!\w)|\w+", text)
    kept = [word for word in words if word not in ("a", "an", "the")] or words
    return " ".join(re.sub(r"^(-?\d+)\.0+$", r"\1", _SPELLED.get(word, word)) for word in kept)
