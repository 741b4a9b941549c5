"""Makes many pairs from each written one, by swapping listed words and adding modifiers to both sides."""

from collections import defaultdict
from dataclasses import dataclass, replace
from random import Random
from zlib import crc32

from seewhy.backends.translator.lexicon import CLOSED, NOUNS, Entry, Lexicon, Word

ROMANCE = ("es", "fr", "pt")
ADJECTIVES = ("color", "adjective", "state")
_THINGS = ("person", "animal", "clothing", "surface", "container", "thing", "thing", "thing")
_BOUNDS = ("at least", "at most", "exactly")


@dataclass
class Pair:
    language: str
    words: list[Word]
    english: list[str]


@dataclass
class _Link:
    """A foreign word that stands for some English tokens, which hold the link itself in their place."""

    word: Word
    entry: Entry


_Foreign = list[Word | _Link]
_English = list[str | tuple[_Link, int]]


def may_play_unlisted(word: Word, entry: Entry) -> bool:
    """One noun in eight, since each needs MiniLM's vector."""
    return entry.kind in NOUNS and crc32(word.text.encode()) % 8 == 0


def _group(entry: Entry) -> str:
    if entry.forms and entry.forms[0] in _BOUNDS:
        return "bound"
    return "" if entry.kind in (*CLOSED, "abstract") or entry.forms[0] in ("hand", "head") else entry.kind


def _linked(pair: Pair) -> tuple[_Foreign, _English]:
    foreign: _Foreign = list(pair.words)
    english: _English = list(pair.english)
    for place, word in enumerate(pair.words):
        for entry in filter(_group, word.entries):
            if sum(entry in other.entries for other in pair.words) > 1:
                continue
            link = _Link(word, entry)
            for slot, form in enumerate(entry.forms):
                parts = form.split()
                for start in reversed(range(len(english))):
                    if english[start : start + len(parts)] == parts:
                        english[start : start + len(parts)] = [(link, slot)]
                        foreign[place] = link
            if foreign[place] is link:
                break
    return foreign, english


class Variations:
    def __init__(self, lexicon: Lexicon, modifiers: list[Pair], random: Random) -> None:
        self._random = random
        self.words: dict[tuple[str, Entry], list[Word]] = defaultdict(list)
        for language, lists in lexicon.spellings.items():
            for entry, spellings in zip(lexicon.entries, lists, strict=True):
                for spelling in spellings:
                    read = lexicon.read(spelling, language)
                    if len(read) == 1 and entry in read[0].entries:
                        self.words[language, entry].append(read[0])
        self._groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for language, entry in self.words:
            self._groups[language, _group(entry)].append(entry)
        self._modifiers = {
            language: [pair for pair in modifiers if pair.language == language] for language in lexicon.spellings
        }
        self._of = lexicon.read("的", "zh")[0]

    def word_for(self, entry: Entry, language: str) -> Word:
        words = self.words[language, entry]
        return words[0] if self._random.random() < 0.4 else self._random.choice(words)

    def of(self, pair: Pair) -> Pair:
        random, language = self._random, pair.language
        foreign, english = _linked(pair)
        for link in [item for item in foreign if isinstance(item, _Link) and item.entry.kind in _THINGS]:
            places = [place for place, item in enumerate(english) if isinstance(item, tuple) and item[0] is link]
            if len(places) == 1:
                self._enrich(link, places[0], foreign, english, language)
        if "there" in english and not {"in", "on", ","} & set(pair.english) and random.random() < 0.3:
            self._add_setting(foreign, english, language)
        words = [self._swapped(item, language) if isinstance(item, _Link) else item for item in foreign]
        parts = [item if isinstance(item, str) else item[0].entry.forms[item[1]] for item in english]
        return Pair(language, words, [token for part in parts for token in ([part] if '"' in part else part.split())])

    def _enrich(self, link: _Link, place: int, foreign: _Foreign, english: _English, language: str) -> None:
        random = self._random
        at = next(n for n, item in enumerate(foreign) if item is link)
        first = last = at
        while first and _is_kind(foreign[first - 1], ADJECTIVES, self._of):
            first -= 1
        while language in ROMANCE and _is_kind(foreign[last + 1], ADJECTIVES):
            last += 1
        following = english[place + 1 : place + 2]
        is_plain = first == last and not (place and _is_kind(english[place - 1], (*ADJECTIVES, *NOUNS)))
        if random.random() < 0.12 and following not in (["'s"], ["in"], ["on"], ["of"], ["with"]):
            words, tokens = _linked(random.choice(self._modifiers[language]))
            english[place + 1 : place + 1] = tokens
            where = first if language == "zh" else last + 1
            foreign[where:where] = words
            at += len(words) * (language == "zh")
        if is_plain and random.random() < 0.14:
            entry = random.choice(self._groups[language, random.choice(("color", "color", "adjective", "state"))])
            adjective = _Link(self.word_for(entry, language), entry)
            if language != "zh":
                endings = {"de": ("en", "te", "er", "es"), "ru": ("ых", "ая", "ой", "ые", "ую")}.get(language)
                ending = random.choice((adjective.word.ending, *(endings or ("as", "os", "es"))))
                adjective.word = replace(adjective.word, ending=ending)
            english.insert(place, (adjective, 0))
            where = at + (language in ROMANCE and (entry.kind != "adjective" or random.random() < 0.6))
            foreign[where:where] = [adjective, self._of] if language == "zh" and random.random() < 0.7 else [adjective]

    def _add_setting(self, foreign: _Foreign, english: _English, language: str) -> None:
        """Says where: "in the picture", "on the table"."""
        settings = [
            pair for pair in self._modifiers[language] if pair.english[0] in ("in", "on", "next", "behind", "to")
        ]
        setting = self._random.choice([pair for pair in settings if "shirt" not in pair.english])
        words, tokens = _linked(setting)
        if language == "zh":
            foreign[:0] = [word for word in words if word != self._of]
        elif setting.words[0].text not in ("de", "que", "qui", "posé"):
            opens = self._random.random() < (0.6 if language == "ru" else 0.15) and english[0] != "how"
            where = 0 if opens else len(foreign) - 1
            if language in ("de", "ru") and not opens and self._random.random() < 0.5:
                where = min(2, where) if english[0] != "how" and not isinstance(foreign[1], _Link) else where
            foreign[where:where] = words
        else:
            return
        english += tokens

    def _swapped(self, link: _Link, language: str) -> Word:
        """Changes the link's meaning, but keeps its ending: that is all the grammar that the network sees."""
        random, group = self._random, _group(link.entry)
        if random.random() < 0.2:
            return link.word
        if group == "number" and random.random() < 0.35:
            link.entry = Entry("number", (str(random.randrange(2, 100)),))
            return Word(link.entry.forms[0], literal="number")
        if group in _THINGS and random.random() < (0.25 if group in ("surface", "container", "clothing") else 0.6):
            group = random.choice((*_THINGS, "stuff", "part"))
        link.entry = random.choice(self._groups[language, group])
        word = self.word_for(link.entry, language)
        if may_play_unlisted(word, link.entry) and random.random() < 0.4:
            return Word(word.text, ending="" if language == "zh" else link.word.text[-2:])
        return replace(word, ending=link.word.ending)


def _is_kind(item: object, kinds: tuple[str, ...], particle: Word | None = None) -> bool:
    link = item[0] if isinstance(item, tuple) else item
    return link.entry.kind in kinds if isinstance(link, _Link) else item == particle
