"""Splits text into words, quotations and numbers."""

import re
import unicodedata

from seewhy.language.numbers import NUMBER_WORDS

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_IMPLIED_NUMBERS = (
    NUMBER_WORDS
    | {word: place for place, word in enumerate(ORDINALS, 1)}
    | dict.fromkeys(("couple", "pair", "twice", "double", "half", "even", "odd", "both", "most", "majority"), 2)
    | {"trio": 3, "triple": 3, "dozen": 12}
)
_WORD = re.compile(r"\w+(?:['\-&./]\w+)*")
_QUOTED = re.compile(r"[\"“][^\"“”]+[\"”]|(?<!\w)['‘][^'‘’]+['’](?!\w)")


def normalise(question: str, *, keep_quotes: bool = False) -> str:
    """Gives the text in lower case, with single spaces and no closing punctuation."""
    text = unicodedata.normalize("NFKC", question).lower().replace("’", "'")
    if keep_quotes and quotations(text):
        text = _QUOTED.sub(lambda quoted: f'" {quoted[0][1:-1]}"', text)
    else:
        text = re.sub(r"[\"“”`]|(?<!\w)'|'(?!\w)", " ", text)
    # "Isn't there a cat?" is answered like "Is there a cat?".
    text = re.sub(r"^\s*(?:(is|are|was|were|do|does)n'?t|(can)'?t)\b", r"\1\2", text)
    return re.sub(r" (?=[,?.!])", "", " ".join(text.split())).rstrip("?.! ")


def quotations(question: str) -> list[str]:
    """What stands in quotation marks, unless that is the whole question."""
    return [] if _QUOTED.fullmatch(question.strip()) else [quoted[1:-1] for quoted in _QUOTED.findall(question)]


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def numbers_in(text: str) -> set[int]:
    """Every whole number that the text states or implies ("a dozen", "twice", "3rd")."""
    written = {int(digits) for digits in re.findall(r"[0-9]{1,9}", text)}
    return written | {_IMPLIED_NUMBERS[word] for word in re.findall(r"[a-z]+", text) if word in _IMPLIED_NUMBERS}


def without_quotations(question: str) -> str:
    """Replaces quoted words, which ask nothing, as in `Does it say "what next"?`."""
    return _QUOTED.sub("this", question) if quotations(question) else question
