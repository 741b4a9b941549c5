"""Turns a sentence's words into the network's inputs. Training and translating share this."""

import difflib
import gzip
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from seewhy import fitted
from seewhy.backends.translator.lexicon import CLOSED, Entry, Lexicon, Word
from seewhy.core.arrays import Array

FEATURES, OFFERS, MOST_WORDS, ROLES = 10, 12, 48, 512
OTHER, START, END, MISSING = range(4)
"""The first of the words that the network can write unaided. MISSING stands for one that nothing offers."""
TABLES = fitted.FOLDER / "translator.json.gz"
WEIGHTS = fitted.FOLDER / "translator.safetensors"
_NEIGHBORS = 4


@dataclass(frozen=True)
class Offer:
    """An English word that a foreign word may give."""

    text: str
    role: int
    rank: int
    likeness: float = 0.0


@dataclass(frozen=True)
class Source:
    """One sentence, as arrays with a row for each word."""

    offers: list[list[Offer]]
    features: Array
    vectors: Array
    choices: Array
    """For each offer its role, its rank and its place among the free words."""
    likeness: Array


class Tables:
    def __init__(self, stored: dict[str, Any]) -> None:
        self.stored = stored
        entries = [Entry(kind, tuple(forms)) for kind, forms in stored["entries"]]
        self.lexicon = Lexicon(entries, stored["spellings"])
        self.vocabulary = [Entry("guess", tuple(forms)) for forms in stored["vocabulary"]]
        self.free_words: list[str] = stored["free_words"]
        self.free = {word: place for place, word in enumerate(self.free_words)}
        self._features = {name: place for place, name in enumerate(stored["features"], 1)}
        self._kinds = {kind: n for n, kind in enumerate(dict.fromkeys(["copy", "guess", *(e.kind for e in entries)]))}
        self._offers: dict[tuple[Entry, ...], list[Offer]] = {}

    @cached_property
    def places(self) -> dict[str, int]:
        """Each English word's row among MiniLM's vectors, which begin with the vocabulary's."""
        names = [entry.forms[0] for entry in (*self.vocabulary, *self.lexicon.entries) if entry.forms]
        return {name: place for place, name in enumerate(dict.fromkeys(names))}

    def offers(self, entries: tuple[Entry, ...]) -> list[Offer]:
        if entries not in self._offers:
            offers = [offer for rank, entry in enumerate(entries) for offer in self._forms(entry, rank + 1)]
            self._offers[entries] = offers[:OFFERS]
        return self._offers[entries]

    def guesses(self, text: str, vector: Array, english: Array) -> list[Offer]:
        """For an unlisted word: itself, and the English words that are nearest in MiniLM's meaning and in spelling."""
        cosines = english[: len(self.vocabulary)] @ vector
        scores = {
            place: float(cosines[place])
            + 0.2 * max(0.0, difflib.SequenceMatcher(None, text, self.vocabulary[place].forms[0]).ratio() - 0.5)
            for place in np.argpartition(-cosines, 24)[:24]
        }
        nearest = sorted(scores, key=lambda place: -scores[place])[:_NEIGHBORS]
        offers = [Offer(text, 2, 0)] if text.isascii() else []
        for rank, place in enumerate(nearest):
            offers += self._forms(self.vocabulary[place], rank + 4, 10 * (scores[place] - 0.8))
        return offers[:OFFERS]

    def _forms(self, entry: Entry, rank: int, likeness: float = 0.0) -> list[Offer]:
        offers: dict[str, Offer] = {}
        for slot, form in enumerate(entry.forms):
            parts = form.split()
            for place, part in enumerate(parts):
                where = 0 if len(parts) == 1 else 1 if place == 0 else 2 if place == len(parts) - 1 else 3
                role = 16 * self._kinds[entry.kind] + 4 * min(slot, 3) + where
                offers.setdefault(part, Offer(part, role, rank, likeness))
        return list(offers.values())

    def source(
        self, words: Sequence[Word], language: str, english: Array, unlisted: Callable[[str], tuple[Array, list[Offer]]]
    ) -> Source:
        """`unlisted` gives MiniLM's vector and the guesses for a word that the lexicon lacks."""
        features = np.zeros((len(words), FEATURES), np.int64)
        vectors = np.zeros((len(words), english.shape[1]), np.float32)
        choices = np.zeros((len(words), OFFERS, 3), np.int64)
        likeness = np.zeros((len(words), OFFERS), np.float32)
        all_offers = []
        for row, word in enumerate(words):
            if word.is_unknown:
                vectors[row], offers = unlisted(word.text)
            elif word.literal:
                offers = [] if word.literal == "mark" else [Offer(word.text, 1, 0)]
            else:
                offers = self.offers(word.entries)
                if offers:
                    vectors[row] = english[self.places[next(e.forms[0] for e in word.entries if e.forms)]]
            known = [self._features.get(name, 0) for name in feature_names(word, language)]
            features[row, : len(known)] = known
            if offers:
                choices[row, : len(offers)] = [(o.role, o.rank, self.free.get(o.text, OTHER)) for o in offers]
                likeness[row, : len(offers)] = [offer.likeness for offer in offers]
            all_offers.append(offers)
        return Source(all_offers, features, vectors, choices, likeness)

    def history(self, source: Source, written: Iterable[str]) -> tuple[Array, Array]:
        """For the start and each word written: its place among the free words and its role, and who offered it."""
        rows = [(START, 0)]
        givers = [[0.0] * len(source.offers)]
        for text in written:
            roles = [next((offer.role for offer in offers if offer.text == text), 0) for offers in source.offers]
            rows.append((self.free.get(text, OTHER), next(filter(None, roles), 0)))
            givers.append([float(role > 0) for role in roles])
        return np.array(rows, np.int64), np.array(givers, np.float32)


def feature_names(word: Word, language: str) -> list[str]:
    """The word's own name comes first, if it may have one, so that training can hide it."""
    is_particular = word.literal == "mark" or word.is_unknown or any(entry.kind in CLOSED for entry in word.entries)
    names = [f"{language} word {word.text}" if is_particular else "", language]
    names += [f"{language} ends {word.ending[-1:]}", f"{language} ends in {word.ending}"]
    for rank, entry in enumerate(word.entries):
        names.append(f"{'also' if rank else 'kind'} {entry.kind}")
        if entry.kind in CLOSED:
            names.append(f"means {' '.join(entry.forms[:1])}")
    return names if word.entries else [*names, f"kind {word.literal or 'unknown'}"]


def closing_mark(text: str) -> Word:
    ending = text.rstrip()
    mark = "?" if "¿" in text or any(sign in ending[-3:] for sign in "?？") else "." * ending.endswith(tuple(".。!！"))
    return Word(mark, literal="mark")


@cache
def load_tables() -> Tables:
    return Tables(json.loads(gzip.decompress(TABLES.read_bytes())))
