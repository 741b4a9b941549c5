"""How well what is written on a page matches a question, by its letters and by its meaning."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.odds import softmax
from seewhy.documents.entries import Embed, Entry, Statement
from seewhy.documents.layout import Cell
from seewhy.documents.spans import leading_labels
from seewhy.language import labels
from seewhy.language.asked import Asked, names_of

_UNRELATED, _SYNONYMOUS = 0.3, 0.85
"""Cosines of two words."""


@cache
def _topics() -> dict[str, Array]:
    with np.load(fitted.FOLDER / "topics.npz") as weights:
        return {name: weights[name].astype(np.float32) for name in weights}


@dataclass(frozen=True)
class Contents:
    """A page's statements, with the meaning of each word, cell and described entry."""

    statements: list[Statement]
    essentials: dict[str, str]
    """The texts of its title, issuer and total."""
    places: dict[str, int]
    meanings: Array

    @cached_property
    def topics(self) -> tuple[Array, Array]:
        """What each text is about, taken as a label and as a value."""
        return softmax(self.meanings @ _topics()["wordings"]), softmax(self.meanings @ _topics()["values"])

    @property
    def entries(self) -> list[Entry]:
        return [entry for statement in self.statements for entry in statement]


def words_of(text: str) -> list[str]:
    return [text[token.start : token.end].lower() for token in labels.tokens_of(text)]


def contents_of(statements: list[Statement], essentials: dict[str, str], embed: Embed) -> Contents:
    entries = [entry for statement in statements for entry in statement]
    cells = {cell.text for one in entries for cell in (one.cell, one.label, one.heading, one.left, one.above) if cell}
    words = {word for text in cells for word in words_of(text) if word.isalpha()}
    cells |= {cell.text for entry in entries for cell in entry.stack}
    cells |= {label for entry in entries if entry.link < 0.5 for label in leading_labels(entry.cell.text)}
    texts = sorted(cells | words | {entry.described for entry in entries})
    meanings = embed(texts).astype(np.float32) if texts else np.zeros(0)
    return Contents(statements, essentials, {text: place for place, text in enumerate(texts)}, meanings)


@dataclass(frozen=True)
class Match:
    found: Array
    """For each of the question's words, how well the text has it: 1 for the word itself."""
    purity: float
    """How much of the text the question's words account for."""
    cosine: float
    """To the whole question."""
    nearest: float
    """The highest cosine to one or two of its words."""
    named: float
    """How surely the text is another name for a known label in the question."""
    as_label: float
    as_value: float
    """How far it is about the same as the question, taken as either."""


class Relevance:
    def __init__(self, contents: Contents, asked: Asked, embed: Embed) -> None:
        self.asked, self._places, self._names = asked, contents.places, names_of(asked.words)
        phrases = [asked.text, *asked.words, *map(" ".join, pairwise(asked.words))]
        meanings = embed(phrases).astype(np.float32)
        self._cosines = contents.meanings @ meanings.T
        topic = np.sqrt(softmax(meanings[0] @ _topics()["wordings"]))
        self._on_topic = np.column_stack([np.sqrt(topics) @ topic for topics in contents.topics])
        self._stems = [labels.stems_of(word) for word in asked.words]
        self._word, self._match = cache(self._likeness), cache(self._match_of)

    def _likeness(self, word: str) -> Array:
        stem = "".join(labels.stems_of(word))
        spelled = [max((_spelled_alike(one, stem) for one in stems), default=0.0) for stems in self._stems]
        if word not in self._places or not word.isalpha():
            return np.array(spelled)
        cosines = self._cosines[self._places[word], 1 : len(spelled) + 1]
        return np.maximum(spelled, 0.85 * ((cosines - _UNRELATED) / (_SYNONYMOUS - _UNRELATED)).clip(0, 1))

    def _match_of(self, text: str) -> Match:
        table = np.array([self._word(word) for word in words_of(text)] or [np.zeros(len(self._stems))])
        cosines = self._cosines[self._places[text]] if text in self._places else np.zeros(2)
        named = self._names.get(labels.stems_of(re.sub(r"[\d.,]+ ?%|\(.*\)|^\d+\. ", "", text)), 0.0)
        known = [text] if text in self._places else [word for word in words_of(text) if word in self._places]
        on_topic = self._on_topic[[self._places[one] for one in known]].max(axis=0, initial=0)
        return Match(table.max(axis=0), table.max(axis=1).mean(), cosines[0], cosines[1:].max(), named, *on_topic)

    def of(self, written: Cell | str | None) -> Match:
        return self._match(written.text if isinstance(written, Cell) else written or "")

    def found_in(self, cells: Iterable[Cell | None]) -> Array:
        return np.max([self.of(cell).found for cell in (None, *cells)], axis=0)

    def of_entry(self, entry: Entry) -> float:
        """Scores an entry roughly, to tell which statements are worth reading."""
        around = self.found_in([entry.cell, entry.label, entry.heading, *(mate.cell for mate in entry.mates)])
        label = self.of(entry.label)
        return float(around.mean() + label.named / 2 + label.nearest / 2 + self.of(entry.described).cosine)


def _spelled_alike(asked: str, written: str) -> float:
    is_abbreviated = written.isalpha() and len(written) > 2 and asked.startswith(written)
    return max(labels.likeness(asked, written), 0.6 * is_abbreviated)
