"""Puts words together into phrases and sentences."""

import re

from seewhy.language.nouns import IRREGULAR
from seewhy.language.numbers import NUMBER_WORDS

SPELLED_NUMBERS = {value: word for word, value in NUMBER_WORDS.items()}
_IRREGULAR_PLURALS = {one: many for many, one in reversed(IRREGULAR.items())} | {
    "knife": "knives", "sheep": "sheep", "broccoli": "pieces of broccoli",
    "skis": "pairs of skis", "scissors": "pairs of scissors", "man": "men", "woman": "women",
    "leaf": "leaves", "shelf": "shelves", "fish": "fish",
}  # fmt: skip
_LEAD_IN = re.compile(
    r"^(?:(?:in|this is) (?:this|the|an?) (?:\w+ ){0,3}?(?:image|picture|photo\w*)(?: of|"
    r",)? (?:(?:we|i|you) can see |there (?:is|are) )?"
    r"|(?:the|this) (?:image|picture|photo\w*) (?:shows|depicts|features|contains|consists of) )",
    re.IGNORECASE,
)


def plural(noun: str) -> str:
    start, space, head = noun.rpartition(" ")
    if head in _IRREGULAR_PLURALS:
        return start + space + _IRREGULAR_PLURALS[head]
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    if re.search(r"[^siu]s$", noun):
        return noun
    return noun + ("es" if noun.endswith(("s", "ch", "sh", "x")) else "s")


def with_article(text: str) -> str:
    return f"{'an' if text[0] in 'aeiou' else 'a'} {text}"


def as_sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."


def listed(texts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def gist(reply: str) -> str:
    """Takes a VLM's first sentence, without a lead-in such as "In this image we can see"."""
    return _LEAD_IN.sub("", re.split(r"(?<=[.!])\s", reply.strip())[0])
