"""Cuts directions into sentences and tokens, and finds a map's names among them."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from seewhy.language import route_words as words
from seewhy.language.numbers import NUMBER_WORDS, first_number

Phrase = tuple[str, ...]
_WORD = re.compile(r"\d+\.\d+|[^\W_]+(?:'[^\W_]+)?|[,;:]")
_SENTENCE_END = re.compile(r"(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)(?<!\bSt)[.!?]+(?!\d)|\n")
_LIST_MARK = re.compile(r"^\s*(?:\d+[.)]|[-*•])\s+", re.MULTILINE)
_SAME = {other: word for word, others in words.SAME.items() for other in others.split(", ")}
_LEAST_LIKENESS = 0.84


class Token(NamedTuple):
    kind: str
    value: Any
    text: str


def sentences(directions: str) -> list[str]:
    parts = _SENTENCE_END.split(_LIST_MARK.sub("", directions))
    return [" ".join(part.split()) for part in parts if re.search(r"[^\W_]", part)]


def _written(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("’", "'"))


def _stem(word: str) -> str:
    is_plural = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "'s", "this"))
    singular = word[:-1] if is_plural else word
    return _SAME.get(singular, singular)


def _phrase(text: str) -> Phrase:
    return tuple(map(_stem, _written(text)))


def _grammar() -> dict[Phrase, tuple[str, Any]]:
    tables: dict[str, Mapping[Any, str]] = {
        "filler": {"": words.FILLERS},
        "verb": words.VERBS,
        "stating": {"": words.STATING},
        "cue": words.CUES,
        "subordinating": words.SUBORDINATING,
        "direction": words.DIRECTIONS,
        "side": words.SIDES,
        "shape": words.SHAPES,
        "ordinal": words.ORDINALS,
        "times": words.TIMES,
        "number": {value: word for word, value in NUMBER_WORDS.items()} | {2: "two, couple, couple of"},
        **{kind: {"": phrases} for kind, phrases in words.MARKS.items()},
    }
    return {(",",): ("comma", "")} | {
        _phrase(phrase): (kind, value)
        for kind, table in tables.items()
        for value, phrases in table.items()
        for phrase in phrases.split(", ")
    }


_GRAMMAR = _grammar()
_GRAMMAR_WORDS = {word for phrase in _GRAMMAR for word in phrase}


class Vocabulary:
    """The words of directions, together with one map's names."""

    def __init__(self, kinds: Mapping[str, str], aliases: Mapping[str, Iterable[str]]) -> None:
        self.kinds = kinds
        whole: dict[Phrase, set[str]] = {}
        parts: dict[Phrase, set[str]] = {}
        for name in kinds:
            for wording in (name, *aliases.get(name, ())):
                whole.setdefault(_phrase(wording), set()).add(name)
            for word in _phrase(name):
                if word not in _GRAMMAR_WORDS and word.isalpha():
                    parts.setdefault((word,), set()).add(name)
        self._phrases: dict[Phrase, tuple[str, Any]] = (
            {phrase: ("part", frozenset(names)) for phrase, names in parts.items()}
            | _GRAMMAR
            | {phrase: ("name", frozenset(names)) for phrase, names in whole.items()}
        )
        self._longest = max(map(len, self._phrases))
        self._words = {word for phrase in self._phrases for word in phrase}
        self._spellings = sorted(word for word in self._words - NUMBER_WORDS.keys() | set(_SAME) if word.isalpha())

    def tokens(self, sentence: str) -> list[Token]:
        tokens: list[Token] = []
        for token in self._matched(_written(sentence)):
            if tokens and (joined := self._joined(tokens[-1], token)):
                tokens[-1] = joined
            else:
                tokens.append(token)
        return [token._replace(kind="name") if token.kind == "part" else token for token in tokens]

    def _matched(self, written: list[str]) -> Iterator[Token]:
        stems, at = tuple(self._corrected(_stem(word)) for word in written), 0
        while at < len(stems):
            lengths = range(min(self._longest, len(stems) - at), 0, -1)
            length = next((length for length in lengths if stems[at : at + length] in self._phrases), 1)
            other = ("number", first_number(stems[at])) if re.fullmatch(r"[\d.]{1,9}", stems[at]) else ("unknown", "")
            yield Token(*self._phrases.get(stems[at : at + length], other), " ".join(written[at : at + length]))
            at += length

    def _corrected(self, word: str) -> str:
        """Mends swapped, dropped and added letters, but not changed ones, which mostly make another word."""
        if word in self._words or not word.isalpha() or len(word) < 3:
            return word
        known = [other for other in self._spellings if other[0] == word[0] or len(word) > 5]
        swapped = [other for other in known if len(other) == len(word) and sorted(other) == sorted(word)]
        return _stem(next(iter(swapped or difflib.get_close_matches(word, known, 1, _LEAST_LIKENESS)), word))

    def _joined(self, first: Token, second: Token) -> Token | None:
        """Makes one token of two that are one phrase."""
        text = f"{first.text} {second.text}"
        match first.kind, second.kind:
            case "name" | "part", "name" | "part" if both := first.value & second.value:
                return Token("name", both, text)
            case "name" | "part", "name" if self.kinds[min(first.value)] != self.kinds[min(second.value)] == "landmark":
                return second._replace(text=text)  # "The black easel" is not on a black floor.
            # Neither "vending machine" nor "room 9" is the map's "coffee machine" or "room 2".
            case ("unknown" | "part", "part") | ("unknown", "unknown") | ("part", "number"):
                return Token("unknown", "", text)
            case "name" | "part" | "unknown", "shape" if second.value == "hall":
                return first._replace(text=text)
            case "number", "number" if first.value >= 20 and first.text.isalpha():
                return Token("number", first_number(text), text)
        return None
