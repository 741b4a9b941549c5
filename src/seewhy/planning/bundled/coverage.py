"""Catches a plan that leaves out part of its question, the worst mistake that a planner can make."""

import re
from functools import cache

from seewhy import fitted
from seewhy.language import wording
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.numbers import NUMBER_WORDS
from seewhy.language.parsing import offers_numbers

_NEGATION = re.compile(r"\b(?:not|without|no|none|neither|nobody|except)\b|n't\b")
_NEGATING = re.compile(r"not|== 0|<|!=|clear_of")
_BOUND = re.compile(r"\b(above|below|over|under|than|least|most|before|after|between) \W?\d")
_HARMLESS_NEGATION = re.compile(
    r"yes (?:or |/ ?)no|yes/no|or not\b|no more (?:and )?no (?:less|fewer)|(?:no|not|n't) (?:more|fewer|less|as many)\b"
)
_FRAMING = re.compile(
    r"\bmade (?:out )?of\b|\b(?:shape|size)$|\b(?:you|i|we) \w+|\b\w+ (?:image|"
    r"picture|photo)s\b|^(?:point|pick|look)\w*"
)
_OWN_FRAME = re.compile(
    r"\b(?:his|her|its|their|\w+'s) (?:own )?(?:left|right)\b|\bfacing\b|"
    r"\b(?:point of view|perspective)\b|\bfrom the \w+'s\b"
)


@cache
def content_words() -> frozenset[str]:
    """Words that plans in training nearly always copy."""
    return frozenset(fitted.load_json("words")["content"])


def uses_own_frame(question: str) -> bool:
    """Boxes show the viewer's left and right, not an object's own."""
    return bool(_OWN_FRAME.search(re.sub(r"\b(?:viewer|camera)'s", "", question)))


def copied_words(expression: str) -> set[str]:
    return {word for text in re.findall(r'"([^"]*)"', expression) for word in wording.words(text)}


def left_out(question: str, expression: str) -> list[str]:
    """The words of a normalised question that the expression does not account for."""
    copied, question = copied_words(expression), _FRAMING.sub("", question)
    needed = content_words()
    is_reading = ".says(" in expression or ".read_text(" in expression
    if is_reading:
        # Reading covers the whole image, so the plan need not name the sign; but it cannot tell one sign from another.
        needed = frozenset((*EVERYDAY_WORDS, *("left", "right", "top", "bottom") * (".read_text(" in expression)))
    missing = [word for word in wording.words(question) if word in needed and word not in copied]
    if not is_reading:
        missing += [word for word in re.findall(r"\b(?:says?|written)$", question) if word not in copied]
    used = wording.numbers_in(expression)
    stated = (word for word in wording.words(question) if word.isdecimal() or word in NUMBER_WORDS)
    if not offers_numbers(question):
        missing += [word for word in stated if word not in copied and not wording.numbers_in(word) <= used | {0, 1}]
    missing += re.findall(r'count\("(this|that) ', expression)  # "The number of this bus" is written on it.
    negation = _NEGATION.search(_HARMLESS_NEGATION.sub("", question))
    if negation and negation[0] not in copied and not _NEGATING.search(expression):
        missing.append(negation[0])
    if " nor " in question and len(_NEGATING.findall(expression)) < 2 and not re.search(r" (?:or|\+) ", expression):
        missing.append("neither")
    if ".says(" in expression and (bound := _BOUND.search(question)) and not copied & set(bound[1].split()):
        missing.append(bound[1])  # The reader can find 50, but not a number above it.
    return missing
