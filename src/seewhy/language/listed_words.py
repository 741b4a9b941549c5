"""Tells a language by the translator's word list, where a text is too short for statistics."""

import gzip
import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from seewhy import fitted

_ASKING_KINDS = frozenset(("abstract", "field", "state", "intransitive", "transitive", "verb", "key", "function"))
_JOINING = frozenset(("the", "a", "of", "from", "at", "to", "in", "on", "with", "for", "by", "and", "it", ""))
"""These are in the names of dishes and places too: "pico de gallo"."""
_CONTRACTED = {"es": "del al", "de": "im am vom zum zur", "fr": "du au aux", "pt": "do da dos das no na nos nas ao"}
_ENDINGS = {"en": "s", "es": "s es", "de": "e n en s es er", "fr": "s x e es", "pt": "s es"}


def listed(words: Sequence[str], language: str) -> list[str]:
    """Those of the words that the language's list has."""
    return [word for word in words if not _lists()[language].keys().isdisjoint(_stems(word, language))]


def asks(word: str, language: str) -> bool:
    """Whether the word is of a kind that makes a question, such as a verb or "price", and not just a name."""
    return any(_lists()[language].get(stem) for stem in _stems(word, language))


def _stems(word: str, language: str) -> list[str]:
    bare = _bare(word)
    return [bare, *(bare.removesuffix(end) for end in _ENDINGS[language].split() if len(bare) - len(end) > 2)]


def _bare(text: str) -> str:
    return unicodedata.normalize("NFD", text.casefold().replace("œ", "oe")).encode("ascii", "ignore").decode()


@cache
def _lists() -> dict[str, dict[str, bool]]:
    stored = json.loads(gzip.decompress((fitted.FOLDER / "translator.json.gz").read_bytes()))
    lists = {language: dict.fromkeys(words.split(), False) for language, words in _CONTRACTED.items()}
    for language, known in lists.items():
        for (kind, forms), spellings in zip(stored["entries"], stored["spellings"][language], strict=True):
            is_asking = kind in _ASKING_KINDS and "".join(forms[:1]) not in _JOINING
            for spelling in spellings:
                words = re.findall(r"[a-z]+", _bare(spelling))
                for word in words:
                    known[word] = known.get(word, False) or (is_asking and len(words) == 1)
    english = (word for _, forms in stored["entries"] for form in forms for word in form.split())
    return lists | {"en": dict.fromkeys(english, False)}
