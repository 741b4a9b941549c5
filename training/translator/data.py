"""Reads the written pairs and the word list, and draws batches of examples from them."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from seewhy.backends.translator.lexicon import CLOSED, Entry, Lexicon, Word
from seewhy.backends.translator.meanings import Meanings
from seewhy.backends.translator.tables import END, MISSING, OFFERS, Offer, Tables, closing_mark, feature_names
from seewhy.core.arrays import Array
from seewhy.language.replies import LANGUAGES
from training.translator import english
from training.translator.imitations import Imitations
from training.translator.variations import Pair, Variations, may_play_unlisted

_HELPERS = "does did , 's at like up out off down side part kind has been being about"
_BATCH, _BATCHES_SORTED = 48, 12


def rows(name: str) -> list[dict[str, str]]:
    lines = Path(__file__).with_name(f"{name}.tsv").read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def word_list() -> dict[str, Any]:
    listed = rows("words")
    return {
        "entries": [[row["kind"], english.forms_of(row["kind"], row["en"])] for row in listed],
        "spellings": {code: [list(filter(None, row[code].split("/"))) for row in listed] for code in LANGUAGES},
    }


class Examples:
    def __init__(self, texts: list[str], meanings: Meanings, seed: int, saved: dict[str, Any]) -> None:
        """`saved` holds the `state` of a run that is being resumed, or nothing."""
        self._random = Random(seed)
        listed = word_list()
        lexicon = Lexicon([Entry(kind, tuple(forms)) for kind, forms in listed["entries"]], listed["spellings"])
        self._written = [
            Pair(code, [*lexicon.read(row[code], code), closing_mark(row[code])], english.tokens(row["en"]))
            for row in rows("pairs")
            for code in LANGUAGES
        ]
        modifiers = [
            Pair(code, lexicon.read(text, code), english.tokens(row["en"]))
            for row in rows("modifiers")
            for code in LANGUAGES
            for text in row[code].split("/")
        ]
        self._variations = Variations(lexicon, modifiers, self._random)
        self._imitations = Imitations(lexicon, self._variations, self._written, self._random)
        self.tables = Tables((saved.get("tables") or self._new_tables(texts, lexicon, modifiers)) | listed)
        self._real = []
        for text in texts:
            tokens = english.tokens(text)
            unlisted = self._imitations.unlisted(tokens)
            if 2 < len(tokens) <= 18 and len(unlisted) <= 1 and all(word in self.tables.places for word in unlisted):
                self._real.append((tokens, closing_mark(text).text))
        words = {word.text for pair in (*self._written, *modifiers) for word in pair.words if word.is_unknown}
        for (_, entry), group in self._variations.words.items():
            words |= {word.text for word in group if may_play_unlisted(word, entry)}
        self._foreign = words
        self._vectors = dict(zip(saved["words"], saved["vectors"].numpy(), strict=True)) if saved else {}
        new = sorted((words | set(self.tables.places)) - set(self._vectors))
        self._vectors.update(zip(new, meanings.of(new), strict=True))
        self.english = np.stack([self._vectors[word] for word in self.tables.places])
        self._guesses: dict[str, tuple[Array, list[Offer]]] = {}

    def state(self) -> dict[str, Any]:
        vectors = torch.from_numpy(np.stack(list(self._vectors.values())))
        return {"tables": self.tables.stored, "words": list(self._vectors), "vectors": vectors}

    def _new_tables(self, texts: list[str], lexicon: Lexicon, modifiers: list[Pair]) -> dict[str, Any]:
        pairs = [*self._written, *modifiers]
        closed = [form for entry in lexicon.entries if entry.kind in CLOSED for form in entry.forms]
        unoffered = Counter(
            token
            for pair in pairs
            for token in set(pair.english)
            - {part for word in pair.words for entry in word.entries for form in entry.forms for part in form.split()}
            if token.isalpha()
        )
        free = {*" ".join(closed).split(), *_HELPERS.split(), *(word for word, n in unoffered.items() if n >= 4)}
        names = Counter(name for pair in pairs for word in pair.words for name in feature_names(word, pair.language))
        for (code, _), words in self._variations.words.items():
            names.update(2 * [name for word in words for name in feature_names(word, code)])
        return {
            "vocabulary": english.vocabulary(texts, [list(entry.forms) for entry in lexicon.entries]),
            "free_words": ["<other>", "<start>", "<end>", "<missing>", *sorted(free)],
            "features": sorted(name for name, count in names.items() if name and count >= 2),
        }

    def batches(self, imitated: float) -> Iterator[list[torch.Tensor]]:
        """A few batches, each of like lengths. `imitated` is the share that comes from real English questions."""
        pairs = sorted((self._pair(imitated) for _ in range(_BATCH * _BATCHES_SORTED)), key=lambda p: len(p.english))
        for start in self._random.sample(range(0, len(pairs), _BATCH), _BATCHES_SORTED):
            yield self._tensors(pairs[start : start + _BATCH])

    def _pair(self, imitated: float) -> Pair:
        random = self._random
        if random.random() < imitated:
            pair = self._imitations.of(*random.choice(self._real), random.choice(LANGUAGES))
        else:
            pair = self._variations.of(random.choice(self._written))
        *words, mark = pair.words
        # People leave out small words and marks, and say the same with a few more.
        words = [word for word in words if not _is_slight(word) or random.random() > 0.06]
        return Pair(pair.language, [*words, mark if random.random() > 0.08 else Word("", literal="mark")], pair.english)

    def _unlisted(self, text: str) -> tuple[Array, list[Offer]]:
        if text not in self._guesses:
            vector = self._vectors[text]
            offers = self.tables.guesses(text, vector, self.english)
            # An English word that plays a foreign one must be found by its meaning.
            self._guesses[text] = vector, offers if text in self._foreign else [offer for offer in offers if offer.rank]
        return self._guesses[text]

    def _tensors(self, pairs: list[Pair]) -> list[torch.Tensor]:
        free = len(self.tables.free_words)
        examples = []
        for pair in pairs:
            source = self.tables.source(pair.words, pair.language, self.english, self._unlisted)
            places: dict[str, list[int]] = {}
            for row, offers in enumerate(source.offers):
                for column, offer in enumerate(offers):
                    places.setdefault(offer.text, []).append(free + row * OFFERS + column)
            right = np.zeros((len(pair.english) + 1, free + len(pair.words) * OFFERS), bool)
            right[-1, END] = True
            for step, token in enumerate(pair.english):
                ways = places.get(token, []) + ([self.tables.free[token]] if token in self.tables.free else [])
                right[step, ways or MISSING] = True
            written, givers = self.tables.history(source, pair.english)
            present = np.ones(len(pair.words), np.float32)
            examples.append(
                (source.features, source.vectors, present, source.choices, source.likeness, written, givers, right)
            )
        return [_stacked(arrays) for arrays in zip(*examples, strict=True)]


def _is_slight(word: Word) -> bool:
    meanings = [entry.forms[:1] for entry in word.entries]
    return word.literal == "mark" or any(meaning in ((), ("the",), ("is",), ("are",), ("of",)) for meaning in meanings)


def _stacked(arrays: tuple[Array, ...]) -> torch.Tensor:
    stack = np.zeros((len(arrays), *np.max([array.shape for array in arrays], 0)), arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stack)
