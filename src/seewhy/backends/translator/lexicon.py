"""Cuts a foreign sentence into words and phrases, and looks each up in the translator's word list."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from typing import Any

import opencc
import simplemma

NOUNS = frozenset(
    ("person", "animal", "clothing", "surface", "container", "thing", "stuff", "material", "part", "abstract", "field")
)
"""A field is something that a document or a chart states: a tax, an address."""
CLOSED = frozenset(("function", "classifier", "key", "verb"))
"""Kinds whose words the network knows one by one. Words of the other kinds are interchangeable to it."""

_TOKEN = re.compile(
    r'(?P<quote>"[^"]+"|“[^”]+”|„[^“”]+[“”]|«[^»]+»|「[^」]+」|(?<!\w)\'[^\']+\'(?!\w))|\d+(?:[.,:]\d+)*%?'
    r"|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+'?|[,;:、]"
)
_HAN = re.compile(r"[\u3400-\u9fff]+")
_LONGEST_PHRASE = 6
_CONTRACTIONS = {
    language: {short: long.split("+") for short, long in (pair.split("=") for pair in pairs.split())}
    for language, pairs in {
        "es": "del=de+el al=a+el",
        "de": "im=in+dem am=an+dem vom=von+dem zum=zu+dem zur=zu+der beim=bei+dem ins=in+das aufs=auf+das",
        "fr": "du=de+le au=à+le aux=à+les",
        "pt": "do=de+o da=de+a dos=de+os das=de+as no=em+o na=em+a nos=em+os nas=em+as ao=a+o aos=a+os à=a+a às=a+as "
        "pelo=por+o pela=por+a num=em+um numa=em+uma nesta=em+esta neste=em+este nessa=em+essa nesse=em+esse "
        "desta=de+esta deste=de+este dessa=de+essa desse=de+esse dele=de+ele dela=de+ela deles=de+eles delas=de+elas",
    }.items()
}
_ENDINGS = {
    language: [pair.partition(">")[::2] for pair in pairs.split()]
    for language, pairs in {
        "es": "s es ces>z a>o as>o ado>ar ada>ar ados>ar adas>ar",
        "de": "e n en s er es em ern ste sten ere eren te ten d de den der",
        "fr": "s x e es aux>al é>er ée>er és>er ées>er",
        "pt": "s es a>o as>o ns>m ões>ão is>l ado>ar ada>ar ados>ar adas>ar",
        "ru": "е ов ом ами ах ая>ой ых>ое ых>ая ых>ый ую>ая ой>ая ом>ый ого>ый ые>ый ые>ая ем>ий а>ный о>ный ы>ный "
        "а у ы и>а ы>а у>а е>а ами>а ах>а и>я ю>я ей>ь и>ь я>ь ий>ье ок>ка ек>ка ая>ый ое>ый ие>ий их>ий ую>ый",
    }.items()
}


@dataclass(frozen=True)
class Entry:
    kind: str
    forms: tuple[str, ...]
    """The English, first as in a dictionary and then inflected: plural; -s, -ing, participle; or -er, -est."""


@dataclass(frozen=True)
class Word:
    text: str
    entries: tuple[Entry, ...] = ()
    ending: str = ""
    """The last two letters, unless this is a noun in its dictionary form."""
    literal: str = ""
    """`number`, `quote` or `mark`, for text that is never translated."""
    is_cut_off: bool = False
    """Whether it may be the front of an unlisted compound, which can mean something else than its parts."""

    @property
    def is_unknown(self) -> bool:
        return not self.entries and not self.literal


def _spelling(text: str) -> str:
    return text.lower().replace("ё", "е").replace("œ", "oe").replace("ß", "ss")


def _bare(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))


@cache
def _simplifier() -> Any:
    return opencc.OpenCC("t2s")


def _simplified(character: str) -> str:
    # 著 is a simplified character too, but in a question it is nearly always Taiwan's 着.
    return _simplifier().convert(character).replace("著", "着")


def _tokens(text: str, language: str) -> list[str]:
    tokens = []
    for match in _TOKEN.finditer(unicodedata.normalize("NFKC", text).replace("’", "'")):
        token = f'"{match[0][1:-1].strip()}"' if match["quote"] else _spelling(match[0])
        if _HAN.fullmatch(token):
            token = _simplified(token)
        tokens += _CONTRACTIONS.get(language, {}).get(token, [token])
    return tokens


class Lexicon:
    def __init__(self, entries: Sequence[Entry], spellings: Mapping[str, Sequence[Sequence[str]]]) -> None:
        """`spellings[language][n]` lists the words for `entries[n]`, the commonest first."""
        self.entries, self.spellings = entries, spellings
        self._exact: dict[str, dict[tuple[str, ...], list[Entry]]] = {}
        self._unaccented: dict[str, dict[tuple[str, ...], list[Entry]]] = {}
        for language, lists in spellings.items():
            exact, unaccented = self._exact.setdefault(language, {}), self._unaccented.setdefault(language, {})
            ranked = sorted((rank, n, word) for n, words in enumerate(lists) for rank, word in enumerate(words))
            for _, n, word in ranked:
                key = tuple(_tokens(word, language))
                exact.setdefault(key, []).append(entries[n])
                unaccented.setdefault(tuple(map(_bare, key)), []).append(entries[n])

    def likeliest_language(self, text: str, supposed: str = "") -> str:
        """The language whose list has most of the text's words, of those in its script. `supposed` wins a tie."""
        unquoted = " ".join(match[0] for match in _TOKEN.finditer(text) if not match["quote"])
        if _HAN.search(unquoted):
            return "zh"
        if re.search("[а-я]", unquoted, re.IGNORECASE):
            return "ru"

        def known_letters(language: str) -> float:
            words = self.read(unquoted, language, lemmatize=False)
            contracted = sum(token in _CONTRACTIONS[language] for token in _tokens(unquoted, ""))
            unknown = sum(len(word.text) + 2 for word in words if word.is_unknown)
            return 0.5 * contracted + 3 * (language == supposed) - unknown

        return "es" if "¿" in text else max(("es", "pt", "fr", "de"), key=known_letters)

    def read(self, text: str, language: str, lemmatize: bool = True) -> list[Word]:
        tokens = _tokens(text, language)
        bases = [_bases(token, language, lemmatize) for token in tokens]
        # The cheapest cut of each tail of the sentence: few words, and fewer unknown ones.
        best: list[tuple[float, list[Word]]] = [(0.0, [])] * (len(tokens) + 1)
        for start in reversed(range(len(tokens))):
            options = []
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(tokens)) + 1):
                word = self._word(tokens[start:end], bases[start:end], language)
                if word.entries or end == start + 1:
                    parts = self._compound(word) if language == "de" and word.is_unknown else [word]
                    options.append((best[end][0] + 1 + word.is_unknown / 2, parts + best[end][1]))
            best[start] = min(reversed(options), key=lambda option: option[0])
        return _with_unknown_characters_joined(best[0][1]) if language == "zh" else best[0][1]

    def _word(self, tokens: Sequence[str], bases: Sequence[list[str]], language: str) -> Word:
        text = ("" if language == "zh" else " ").join(tokens)
        if len(tokens) == 1 and not text[0].isalpha():
            return Word(text, literal="quote" if text[0] == '"' else "number" if text[0].isdigit() else "mark")
        table, key = self._exact[language], tuple(tokens)
        exact = table.get(key, [])
        found = list(exact)
        if not any(entry.kind == "function" for entry in exact):
            for variant in _variants(key, bases):
                found += [e for e in table.get(variant, []) if len(key) == 1 or e.kind not in CLOSED]
        if not found and language != "ru":
            found = [
                entry
                for variant in (key, *_variants(key, bases))
                for entry in self._unaccented[language].get(tuple(map(_bare, variant)), [])
                if variant == key or entry.kind not in CLOSED
            ]
        is_plain = language == "zh" or (bool(exact) and exact[0].kind in NOUNS)
        inflected = tokens[0] if language in ("es", "fr", "pt") else tokens[-1]
        return Word(text, tuple(dict.fromkeys(found))[:3], "" if is_plain else inflected[-2:])

    def _compound(self, word: Word) -> list[Word]:
        """ "Holztische" as "holz" and "tische"."""
        for cut in range(3, len(word.text) - 2):
            first, last = (
                self._word([part], [_bases(part, "de", lemmatize=False)], "de")
                for part in (word.text[:cut], word.text[cut:])
            )
            if all(part.entries and part.entries[0].kind not in CLOSED for part in (first, last)):
                return [replace(first, is_cut_off=True), last]
        return [word]


def _bases(token: str, language: str, lemmatize: bool) -> list[str]:
    """The dictionary forms that a token may have."""
    if language == "zh" or len(token) < 2 or not token.isalpha():
        return []
    lemmas = [_spelling(simplemma.lemmatize(token, language, low_memory=True))] if lemmatize else []
    return lemmas + [
        token.removesuffix(old) + new
        for old, new in _ENDINGS.get(language, [])
        if token.endswith(old) and len(token) - len(old) > 1
    ]


def _variants(key: tuple[str, ...], bases: Sequence[list[str]]) -> Iterator[tuple[str, ...]]:
    """The phrase with its words in dictionary forms: any number of them in a short phrase, and one in a long one."""
    if len(key) <= 2:
        yield from islice(product(*([token, *forms] for token, forms in zip(key, bases, strict=True))), 1, None)
    else:
        yield from ((*key[:at], form, *key[at + 1 :]) for at, forms in enumerate(bases) for form in forms)


def _is_thing(word: Word) -> bool:
    return bool(word.entries) and all(entry.kind in NOUNS - {"abstract", "material"} for entry in word.entries)


def _with_unknown_characters_joined(words: list[Word]) -> list[Word]:
    """An unknown character is mostly part of a word, with its like or with a noun of one character: 海豚, 犀牛."""
    joined: list[Word] = []
    for word in words:
        pair = (joined[-1], word) if joined else ()
        if any(part.is_unknown for part in pair) and all(
            _HAN.fullmatch(part.text) and (part.is_unknown or (len(part.text) == 1 and part.entries[0].kind in NOUNS))
            for part in pair
        ):
            joined[-1] = Word(joined[-1].text + word.text)
        else:
            if pair and all(map(_is_thing, pair)) and min(len(part.text) for part in pair) == 1:
                joined[-1] = replace(joined[-1], is_cut_off=True)
            joined.append(word)
    return joined
