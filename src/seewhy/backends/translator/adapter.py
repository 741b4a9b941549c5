"""Translates a short question or statement into English."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tokenizers import Tokenizer

from seewhy import fitted
from seewhy.backends.translator.fidelity import faults
from seewhy.backends.translator.meanings import Meanings
from seewhy.backends.translator.search import drafts
from seewhy.backends.translator.tables import MOST_WORDS, closing_mark, load_tables
from seewhy.core.odds import predict
from seewhy.language.identification import language_of
from seewhy.runtime.bundle import Bundle

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[^\W\d]|[¿¡])|(?<=[。？！])(?=\w)")
_QUOTATION = re.compile(r'"[^"]+"|“[^”]+”|„[^“”]+[“”]|«[^»]+»|「[^」]+」')
_MOST_CHARACTERS = 1000
_ASKING = frozenset(("how", "what", "which", "who", "where", "why", "when", "is", "are", "do", "does", "can"))
_RANKING = {"log_probability": 1.0, "cosine": 12.0, "dropped": -3.0, "repeated": -1.5, "negation": -5.0}


@dataclass(frozen=True)
class Translation:
    english: str
    signs: dict[str, float]
    """What the chance that it keeps the meaning is judged from."""


class MiniLmTranslator:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle, self._tables = bundle, load_tables()
        self._english = bundle.array("english")
        self._meanings = Meanings(
            Tokenizer.from_file(str(source / "tokenizer.json")),
            bundle.array("embeddings"),
            lambda tokens, present: bundle.run("embed", tokens, present)[0],
        )

    def translate(self, text: str) -> tuple[str, float]:
        """The English, and the chance that it keeps the meaning. Too long a text comes back as it is, with 0."""
        if len(text) > _MOST_CHARACTERS:
            return text, 0.0
        language = self._tables.lexicon.likeliest_language(text, supposed=language_of(text))
        parts, chance = [], 1.0
        for sentence in _sentences(text):
            translation = self.best(sentence, language)
            if translation is None:
                return text, 0.0
            parts.append(translation.english)
            chance *= predict(fitted.load_json("translator_chance"), translation.signs)
        return " ".join(parts), chance

    def best(self, sentence: str, language: str) -> Translation | None:
        """None if the sentence has no words, or too many."""
        return max(self._translations(sentence, language), key=_merit, default=None)

    def _translations(self, sentence: str, language: str) -> list[Translation]:
        mark = closing_mark(sentence)
        words = [*self._tables.lexicon.read(sentence, language), mark]
        if len(words) > MOST_WORDS or all(word.literal == "mark" for word in words):
            return []
        unknown = sorted({word.text for word in words if word.is_unknown})
        unlisted = {
            text: (vector, self._tables.guesses(text, vector, self._english))
            for text, vector in zip(unknown, self._meanings.of(unknown), strict=True)
        }
        source = self._tables.source(words, language, self._english, unlisted.__getitem__)
        found = drafts(self._bundle, self._tables, source)
        texts = [_written_out(english, mark.text) for _, english in found]
        original, *vectors = self._meanings.of([sentence, *texts])
        return [
            Translation(
                text,
                {"log_probability": score, "cosine": float(original @ vector), "length": len(words) / 10}
                | faults(words, source.offers, english),
            )
            for (score, english), text, vector in zip(found, texts, vectors, strict=True)
        ]


def _merit(translation: Translation) -> float:
    return sum(weight * translation.signs[name] for name, weight in _RANKING.items())


def _sentences(text: str) -> list[str]:
    masked = _QUOTATION.sub(lambda quotation: '"' * len(quotation[0]), text)
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def _written_out(words: Sequence[str], mark: str) -> str:
    spelt = [
        "I" if word == "i" else "an" if word == "a" and re.match(r"[aeio]|u(?!ni|se|te)", following) else word
        for word, following in zip(words, [*words[1:], ""], strict=True)
    ]
    text = re.sub(r" (,|'s)(?= |$)", r"\1", " ".join(spelt))
    return text[0].upper() + text[1:] + ("?" if words[0] in _ASKING else mark)
