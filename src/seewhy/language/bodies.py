"""Words for postures, hands and directions, and the nouns that have a front."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from seewhy.language import nouns

DIRECTIONS = ("front", "front-right", "right", "back-right", "back", "back-left", "left", "front-left")
"""Clockwise from straight ahead."""
FACINGS = ("away", "away-right", "right", "toward-right", "toward", "toward-left", "left", "away-left")
"""The same, where straight ahead is the camera's line of sight."""
_WITHOUT_A_FRONT = {
    "apple", "ball", "balloon", "banana", "baseball bat", "blanket", "bottle", "bowl", "box", "broccoli", "bucket",
    "bush", "cake", "candle", "carrot", "cup", "dining table", "donut", "fence", "fire hydrant", "flower", "food",
    "fork", "frisbee", "fruit", "glass", "hot dog", "jar", "kite", "knife", "lamp", "orange", "pillow", "pizza",
    "plant", "plate", "pole", "potted plant", "rock", "rug", "sandwich", "spoon", "sports ball", "table", "tree",
    "umbrella", "vase", "wine glass",
}  # fmt: skip
_POSTURES = {
    "standing": r"standing(?: up| upright)?|stands?|on (?:\w+ )feet",
    "sitting": r"sitting(?: down)?|sits?|seated",
    "crouching": r"(?:crouching|crouched|squatting)(?: down)?",
    "lying": r"(?:lying|laying)(?: down| flat)?",
}
_LIMB = (
    r"(?:(?P<number>an?|one|either|any|at least one|both|two|only one) )?(?:of )?(?:(?:his|her|their|the) )?"
    r"(?:(?P<side>left|right) )?(?:hand|arm|wrist)(?P<plural>s)?"
)
_HEIGHT = r"(?:(?:above|over|higher than) (?:\w+ )?(?P<level>head|shoulder)s?(?: height| level)?|(?P<top>overhead))"
_UP = r"(?:raised|lifted|up|up in the air|in the air|high)"
_RAISING = (
    rf"(?:raising|raises?|lifting|lifts?|holding up|putting up) {_LIMB}(?: {_UP})?(?: {_HEIGHT})?",
    rf"(?:(?:with|having|has|holding|putting) )?{_LIMB}(?= )(?: {_UP})?(?: {_HEIGHT})?",
    rf"with (?:an? )?raised {_LIMB}",
)
_HIGHER_HAND = re.compile(
    r"(?:(?:with|holding|raising) )?(?:\w+ )?(left|right) (?:hand|wrist) (?:higher than|above) "
    r"(?:\w+ )?(?!\1)(?:left|right|other)(?: hand| wrist| one)?"
)
_CAMERA = r"(?:the )?(?:camera|viewer|photographer|lens|us|me|you)"
_TURNED = re.compile(r"(?:facing|faces|looking|looks|turned|pointing|oriented) (?:directly |straight )?(.+)")
_WAYS = {
    "toward": rf"(?:(?:at|to|towards?|into) )?{_CAMERA}|towards?",
    "away": rf"away(?: from {_CAMERA})?",
    "left": r"(?:(?:to|towards?) )?(?:the )?left(?:wards?)?(?: (?:side )?of the \w+)?",
    "right": r"(?:(?:to|towards?) )?(?:the )?right(?:wards?)?(?: (?:side )?of the \w+)?",
    "sideways": r"sideways|to(?:wards?)? (?:the|one) side",
}
_SEEN_FROM = {
    "toward": r"(?:seen|shown|viewed) from the front",
    "away": rf"(?:seen|shown|viewed) from (?:behind|the back|the rear)"
    rf"|with (?:\w+ )?back (?:(?:turned )?to|facing) {_CAMERA}",
    "sideways": r"(?:seen|shown|viewed) from the side|in profile",
}
_SYNONYMS = {
    "ahead": "front", "forward": "front", "forwards": "front", "behind": "back", "backward": "back",
    "backwards": "back", "rear": "back", "towards": "toward", "seated": "sitting", "squatting": "crouching",
    "laying": "lying",
}  # fmt: skip
_TELLING_WORDS = {"front", "back", "left", "right", "toward", "away", "both", *_POSTURES}


@dataclass(frozen=True)
class Claim:
    """What a description says of a body."""

    topic: Literal["posture", "raised", "higher", "facing"]
    word: str
    """The posture; the hand, which may be `any`, `one` or `both`; or the way."""
    is_of_head: bool = False
    """Whether a hand is to be above the head, or the head alone turned that way."""


def claim_in(description: str) -> Claim | None:
    """Reads a description that is wholly about a posture, a raised hand or a way of facing."""
    words = nouns.cleaned(description)
    if posture := _matching(_POSTURES, words):
        return Claim("posture", posture)
    if way := _matching(_SEEN_FROM, words):
        return Claim("facing", way)
    if (turned := _TURNED.fullmatch(words)) and (way := _matching(_WAYS, turned[1])):
        # Someone who looks away may only have turned their eyes.
        return None if words.endswith(("looking away", "looks away")) else Claim("facing", way, words[:4] == "look")
    if higher := _HIGHER_HAND.fullmatch(words):
        return Claim("higher", higher[1])
    if raised := next(filter(None, (re.fullmatch(pattern, words) for pattern in _RAISING)), None):
        parts = raised.groupdict()
        hands = "one" if parts["number"] == "only one" else "both" if parts["plural"] else "any"
        hands = "any" if parts["number"] in ("one", "either", "any", "at least one") else hands
        return Claim("raised", parts["side"] or hands, parts.get("level") == "head" or bool(parts.get("top")))
    return None


def _matching(patterns: dict[str, str], words: str) -> str | None:
    return next((word for word, pattern in patterns.items() if re.fullmatch(pattern, words)), None)


def is_person(name: str) -> bool:
    meaning = nouns.meaning_of(name, ["person"])
    return bool(meaning and meaning.word != "object")


def has_front(name: str) -> bool:
    meaning = nouns.meaning_of(name, _WITHOUT_A_FRONT)
    return (
        not meaning or meaning.word == "object" or (meaning.scope == "wider" and meaning.word not in _WITHOUT_A_FRONT)
    )


def _telling(words: str) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(word, word) for word in re.findall(r"[a-z]+", words.lower())) & _TELLING_WORDS


def options_among(words: Sequence[str], options: Sequence[str]) -> dict[int, str]:
    """Gives each option, such as "behind him", by the place of the word that it means. Empty unless all mean one."""
    places = {_telling(word): place for place, word in enumerate(words)}
    meant = {places.get(_telling(option), -1): option for option in options}
    return meant if -1 not in meant and len(meant) == len(options) > 1 else {}
