"""What the words of a search ask beyond what a picture is like."""

import re

from seewhy.language.numbers import NUMBER_WORDS

_NEGATION = r"\b(?:no|not|non|none|nobody|no-?one|nothing|neither|nor|never|without|except|excluding|\w+n't)\b"
_CONDITION = re.compile(
    "|".join(
        (
            _NEGATION,
            rf"\b(?:\d{{1,3}}|{'|'.join(NUMBER_WORDS)}|dozen)\b(?!-)",
            r"\b(?:single|only|alone|exactly|both|every|each(?! other)|all the|twice)\b",
            r"\b(?:more|fewer|less|many|several|multiple|than|outnumbers?|same|equal)\b",
            r"\b(?:left|right|leftmost|rightmost|above|below|higher|lower|(?:top|bottom) (?:half|corner))\b",
            r"\b(?:behind|between|(?:in|at) the (?:middle|cent(?:er|re)|top|bottom)(?! of an? ))\b",
            r"\b(?:says?|saying|said|reads|written|mentions?|mentioning|words?|labell?ed)\b|[\"“”]",
        )
    )
)
_INSISTING = re.compile(
    rf"{_NEGATION}|\b(?:exactly|only|just|alone|least|most|more|fewer|less|than|every|left|right|says?|reads)\b|[\"“”]"
)
_FEWEST_WORDS_OF_A_DESCRIPTION = 7
_RULED_OUT = re.compile(
    rf"(?:\b(?:and|but|with|that|where)\s+)*{_NEGATION}(?: (?:any |an? )?\w+)?"
    r".*?(?=,|\b(?:and|but|with|in|on|at|\w{3,}ing)\b|$)"
)
_OF_THE_WHOLE = re.compile(
    r"(?:is (?:this|it)|(?:this|it) is|it's|is there|there (?:is|are)|are there|"
    r"does (?:this|the) (?:image|picture|photo) show|(?:this|the) (?:image|picture|photo) (?:shows|is)) (.+)"
)


def has_conditions(words: str) -> bool:
    """Tells whether words count, negate, place or quote."""
    return bool(_CONDITION.search(words.lower()))


def is_description(words: str) -> bool:
    """Tells whether words describe one picture at length, with numbers and places only in passing."""
    return len(words.split()) >= _FEWEST_WORDS_OF_A_DESCRIPTION and not _INSISTING.search(words.lower())


def wanted_in(words: str) -> str:
    """Drops what words rule out, since "no dog" draws an embedding towards dogs."""
    return " ".join(_RULED_OUT.sub("", words.lower()).split()).strip(" ,.?!")


def theme_in(words: str, *, is_sentence: bool) -> str | None:
    """Gives what words say of a whole picture, if an embedding can judge it: "a beach" for "Is this a beach?"."""
    plain = wanted_in(words)
    if has_conditions(words):
        return None
    if said := _OF_THE_WHOLE.fullmatch(plain):
        return said[1]
    # "The door is open" is about one thing in the picture, and any door would pass for it.
    return None if is_sentence and re.search(r"^(?:the|its?|his|her|their) |\?$", words.lower().strip()) else plain
