"""What a noun means in terms of a detector's classes."""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from seewhy import fitted

ANYTHING = ("object", "thing", "item", "anything", "something")
IRREGULAR = {
    "people": "person", "persons": "person", "children": "child", "mice": "mouse", "geese": "goose", "feet": "foot",
    "teeth": "tooth", "oxen": "ox",
}  # fmt: skip
_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"), ("sses", "s"))
_NOT_PLURALS = ("glasses", "shorts")
_TRAILING_CONDITION = re.compile(r" (?:of|with|without|in|on|at|near|that|who|which|\w+ing) .*")
_AFTER_A_NOUN = re.compile(
    r"is|are|was|were|has|have|do|does|the|an?|and|or|that|who|which|of|to|with|without|in|inside|on|at|by|for|from|"
    r"near|next|behind|beside|above|below|under|left|right|made|\w{2,}ing"
)
_CLASSES_OF_ONE_NAME = (
    "book", "bottle", "bowl", "clock", "kite", "parking meter", "snowboard", "stop sign", "toilet", "vase",
)  # fmt: skip
_SCOPES = {"=": "same", ">": "narrower", "<": "wider"}


@dataclass(frozen=True)
class Meaning:
    labels: frozenset[str]
    scope: str
    """Whether the noun is the `same` as these classes, `narrower` or `wider`."""
    word: str
    phrase: str = ""
    """The whole phrase, if it says more than `word`."""

    @property
    def shared_name(self) -> str:
        """One name for all the words that cover the same single class."""
        return min(self.labels) if len(self.labels) == 1 else self.word


def cleaned(name: str) -> str:
    return re.sub(r"^(?:the|an?|some|any) ", "", " ".join(name.lower().replace("_", " ").split()))


def singulars(word: str) -> Iterator[str]:
    """The word, then each singular that it may be the plural of."""
    yield word
    head, _, last = word.rpartition(" ")
    if word in _NOT_PLURALS:
        return
    forms = (
        [IRREGULAR[last]]
        if last in IRREGULAR
        else [last.removesuffix(end) + new for end, new in _PLURAL_ENDINGS if last.endswith(end)]
    )
    yield from (f"{head} {form}".strip() for form in forms)


def singular(word: str) -> str:
    """The form for a prompt: the first singular that is a known word, else the word itself."""
    known = known_words()
    return next(
        (
            form
            for form in list(singulars(word))[1:]
            if form.split()[-1:] and form.split()[-1] in known and not word.endswith("ss")
        ),
        word,
    )


@cache
def known_words() -> frozenset[str]:
    return frozenset(fitted.load_json("words")["known"])


@lru_cache(maxsize=4)
def _vocabulary(labels: frozenset[str]) -> dict[str, Meaning]:
    table = {label: Meaning(frozenset([label]), "same", label) for label in labels}
    for classes, sign, words in _rules():
        # A detector that lacks some of a word's classes cannot rule the word out.
        scope = _SCOPES[sign] if classes <= labels else "wider"
        for word in words if classes & labels else ():
            if word not in labels or word in classes:
                table[word] = Meaning(frozenset(classes & labels), scope, word)
    return table | {word: Meaning(labels, "wider", "object") for word in ANYTHING}


def meaning_of(name: str, labels: Collection[str]) -> Meaning | None:
    """Maps a noun phrase to a detector's classes. None if it has no class for the phrase's head noun."""
    vocabulary = _vocabulary(frozenset(labels) - {"n/a"})
    phrase = cleaned(name)
    for core in (phrase, _TRAILING_CONDITION.sub("", phrase)):
        words = core.split()
        for start in range(len(words) if core == _TRAILING_CONDITION.sub("", core) else 1):
            head = " ".join(words[start:])
            if word := next((form for form in singulars(head) if form in vocabulary), None):
                found = vocabulary[word]
                return found if head == phrase else Meaning(found.labels, found.scope, word, phrase.replace(head, word))
    return _respelled(phrase, vocabulary)


def opening_phrase(text: str) -> list[str]:
    """Gives the words of the noun phrase that opens a text."""
    words = text.partition("'s")[0].split()
    return words[: next((place for place, word in enumerate(words) if place and _AFTER_A_NOUN.fullmatch(word)), None)]


def opening_noun(text: str, labels: Collection[str]) -> Meaning | None:
    """What the noun phrase that opens a text means, if its head is a detector's noun: "red bus" but not "bus stop"."""
    vocabulary, words = _vocabulary(frozenset(labels) - {"n/a"}), opening_phrase(text)
    for start in range(len(words)):
        for form in singulars(" ".join(words[start:])):
            if form in vocabulary:
                return vocabulary[form] if vocabulary[form].scope != "wider" else None
    return None


def _respelled(phrase: str, vocabulary: dict[str, Meaning]) -> Meaning | None:
    forms = list(singulars(phrase))
    if len(phrase) < 4 or any(set(form.split()) <= known_words() for form in forms):
        return None
    alike = [word for word in (*vocabulary, *IRREGULAR) if word[0] == phrase[0] and abs(len(word) - len(phrase)) <= 2]
    nearest = [match for form in forms for match in difflib.get_close_matches(form, alike, n=1, cutoff=0.82)]
    return vocabulary.get(IRREGULAR.get(nearest[0], nearest[0])) if nearest else None


def words_for(label: str, labels: Collection[str]) -> set[str]:
    """Every word that can cover a class: itself, its synonyms, and narrower and wider nouns."""
    vocabulary = _vocabulary(frozenset(labels) - {"n/a"})
    return {label} | {word for word, meaning in vocabulary.items() if label in meaning.labels and word not in ANYTHING}


@cache
def common_things() -> frozenset[str]:
    """The usual detectors' classes, and the other words for them."""
    return frozenset(word for classes, _, words in _rules() for word in (*classes, *words)).union(_CLASSES_OF_ONE_NAME)


@cache
def _rules() -> list[tuple[set[str], str, list[str]]]:
    lines = Path(__file__).with_name("nouns.txt").read_text("utf-8").splitlines()
    parts = (re.split(r" ([=<>]) ", line) for line in lines if not line.startswith("#"))
    return [(set(classes.split(", ")), sign, words.split(", ")) for classes, sign, words in parts]
