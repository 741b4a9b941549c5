"""The words that the colour listener knows beyond the lexicon's, and how it reads inflected or misspelt ones."""

import csv
import re
from functools import cache, lru_cache
from typing import Literal

from seewhy import fitted
from seewhy.language.colors import EVERYDAY_WORDS

Degree = Literal["plain", "ish", "more", "most"]

# Words of one quality share weights, so that a rare one is understood through the common ones.
_QUALITIES = {
    "bright": "bright vibrant vivid neon bold fluorescent electric saturated intense colorful hot highlighter "
    "brilliant loud rich strong glowing",
    "dull": "dull muted drab faded dingy dirty dusty murky subdued matte flat bland boring dreary gloomy neutral "
    "desaturated unsaturated washed muddy toned mute",
    "dark": "dark deep dim",
    "light": "light pale pastel soft faint",
    "middle": "middle medium mid between second intermediate",
    "different": "different odd oddball unique unlike",
    "similar": "similar alike",
    "true": "true pure real normal regular plain traditional basic standard classic",
}
_LOOKALIKES = {
    "gray": "cement concrete asphalt cloud storm rain rock ash smoke smog fog elephant shadow sidewalk dolphin",
    "sea": "water caribbean",
    "pink": "piggy pig girl flamingo ballet pepto gum",
    "brown": "wood bark trunk poo",
    "yellow": "sun corn",
    "red": "fire",
    "grass": "plant vegetation",
    "camo": "camouflage",
    "violet": "flower",
}
_SPELLINGS = {
    "grey": "gray",
    "golden": "gold",
    "colourful": "colorful",
    "lite": "light",
    "brite": "bright",
    "brt": "bright",
    "dk": "dark",
    "drk": "dark",
    "lt": "light",
    "med": "medium",
    "blu": "blue",
    "bue": "blue",
    "grn": "green",
    "gry": "gray",
    "purp": "purple",
    "yel": "yellow",
    "fuschia": "fuchsia",
    "fusia": "fuchsia",
    "flourescent": "fluorescent",
    "biege": "beige",
    "kahki": "khaki",
    "magneta": "magenta",
    "muave": "mauve",
    "2nd": "second",
}
# These occur in the survey's names but say nothing of a colour by themselves.
_EMPTY_WORDS = "almost and very colour tone off hiccup spam pretty weird horrible yuck cool british french indian key"
# Everyday words that lie a slip of the finger away from a colour word.
_NOT_MISSPELT = (
    "back blank blankets bleak block blown blur blunder brighton british brow browser corner crown dare dell doll dual "
    "engineer gary grab grad gram greatest greed greek greet greg grew grin laughter lighting marion mutes noon "
    "normally pace page palm paste pick pile ping pins pint pole punk read reader really reed refer reid render rider "
    "ross salon skinny team tear tell violent whale while whine wins write writer"
)
_SUFFIXES: tuple[tuple[str, Degree], ...] = (
    ("est", "most"),
    ("er", "more"),
    ("ish", "ish"),
    ("ey", "ish"),
    ("y", "ish"),
    ("ness", "plain"),
    ("s", "plain"),
)
# Only these are worth guessing at: with every rare word as a candidate, ordinary chat would read as colours.
_OFTEN_MISSPELT = (
    *EVERYDAY_WORDS,
    *("bright", "dark", "light", "dull", "pale", "neon", "medium", "vibrant", "fluorescent", "pastel", "muted"),
    *("teal", "turquoise", "magenta", "fuchsia", "lavender", "violet", "olive", "maroon", "beige", "khaki", "mauve"),
    *("lilac", "mustard", "aqua", "aquamarine", "periwinkle", "burgundy", "chartreuse", "salmon", "grey"),
)
# The survey's crude, misspelt and joking names, and those that take one skin colour for all: understood, never said.
_UNSAID = (
    r"\b(shit|piss|poop|puke|barf|vomit|snot|booger|diarrhea|ugly|gross|icky|yuck|horrible|weird|pretty|spam|hiccup"
    r"|caucasian|skin|flesh|nude|biege|kahki|magneta|muave|flourescent|light light)\b"
)
SUPERLATIVES = ("brightest", "dullest", "darkest", "lightest")


def split_words(text: str) -> list[str]:
    """Lower-case words, and the punctuation that ends a clause."""
    text = re.sub(r"['’]s\b|['’]", "", text.lower())
    return re.findall(r"2nd|[^\W\d_]+|[,.;:!?~()\n]|\s-+|-+\s", text)


@lru_cache(maxsize=4096)
def read_word(word: str) -> tuple[tuple[str, Degree], ...]:
    """The stems in a word, each with its degree: none for an unknown word, two for one like "bluegreen"."""
    if known := _inflected(word):
        return (known,)
    if word in _word_set(_NOT_MISSPELT):
        return ()
    for cut in range(3, min(len(word) - 2, 12)):
        first, second = _inflected(word[:cut]), _inflected(word[cut:])
        if first and second and second[0] in EVERYDAY_WORDS:
            return first, second
    corrected = _corrected(word)
    return (corrected,) if corrected else ()


def is_sayable(name: str) -> bool:
    return not re.search(_UNSAID, name)


def quality_of(stem: str) -> str | None:
    return _qualities().get(stem)


def lexicon_word(stem: str) -> str:
    """The word under which the lexicon is best asked about ``stem``."""
    return _lookalikes().get(stem, stem)


def stems_of_name(name: str) -> tuple[str, ...]:
    """A lexicon name as the listener would hear it: "bluish gray" is ("blue", "gray")."""
    return tuple(known[0] for word in split_words(name) if (known := _inflected(word)))


def _inflected(word: str) -> tuple[str, Degree] | None:
    return _inflected_in(word, _stems())


def _inflected_in(word: str, stems: frozenset[str]) -> tuple[str, Degree] | None:
    word = _SPELLINGS.get(word, word)
    if word in stems:
        return word, "plain"
    if word in _word_set(_NOT_MISSPELT):
        return None
    for suffix, degree in _SUFFIXES:
        root = word.removesuffix(suffix)
        if root == word or len(root) < 3:
            continue
        undoubled = root[:-1] if root[-1] == root[-2] else root
        for stem in (root, root + "e", undoubled, re.sub("i$", "y", root)):
            stem = _SPELLINGS.get(stem, stem)
            if stem in stems:
                return stem, degree
    return None


def _corrected(word: str) -> tuple[str, Degree] | None:
    if not 4 <= len(word) <= 14:
        return None
    allowed = 1 if len(word) < 8 else 2
    candidates = [form for form in _common_forms() if form[0] == word[0] and abs(len(form) - len(word)) <= allowed]
    best = min(candidates, key=lambda form: _edit_distance(word, form), default=None)
    return _inflected(best) if best and _edit_distance(word, best) <= allowed else None


def _edit_distance(first: str, second: str) -> int:
    """Counts the insertions, deletions, substitutions and swaps of neighbours between two words."""
    rows = [list(range(len(second) + 1))]
    for i, a in enumerate(first, 1):
        row = [i]
        for j, b in enumerate(second, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (a != b))
            if i > 1 and j > 1 and a == second[j - 2] and b == first[i - 2]:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


@cache
def _common_forms() -> tuple[str, ...]:
    graded = (*EVERYDAY_WORDS, "grey", "bright", "dark", "light", "dull")
    endings = ("er", "est", "ish")
    return (*_OFTEN_MISSPELT, *(stem.removesuffix("e") + ending for stem in graded for ending in endings))


@cache
def _stems() -> frozenset[str]:
    _, *rows = csv.reader((fitted.FOLDER / "names.csv").read_text("utf-8").splitlines())
    in_names = {_SPELLINGS.get(word, word) for name, *_ in rows for word in split_words(name)}
    listed = frozenset({*_qualities(), *_lookalikes()})
    words = listed | in_names - _word_set(_EMPTY_WORDS)
    graded = frozenset({*_OFTEN_MISSPELT, "gold", "grass", "mint", "sand", "peach", "rose", "rust", "leaf"})
    inflections = {word for word in words - graded - listed if _inflected_in(word, graded)}
    return words - inflections


@cache
def _qualities() -> dict[str, str]:
    return {word: quality for quality, words in _QUALITIES.items() for word in words.split()}


@cache
def _lookalikes() -> dict[str, str]:
    return {thing: color for color, things in _LOOKALIKES.items() for thing in things.split()}


@cache
def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
