"""Renders a real English question word for word in another language, in roughly that language's order.

Such pairs are poor prose, but they show the network far more sentence shapes than the written ones do.
"""

import re
from collections import defaultdict
from dataclasses import replace
from random import Random

from seewhy.backends.translator.lexicon import NOUNS, Entry, Lexicon, Word
from training.translator.variations import ADJECTIVES, ROMANCE, Pair, Variations

_TAGS = {
    "the": "d", "a": "d", "any": "y", "this": "e", "these": "e", "all": "e", "every": "e", "his": "e", "one": "#",
    "is": "b", "are": "b", "there": "t", "what": "w", "which": "w", "where": "w", "how many": "h", "in": "p", "on": "p",
    "at": "p", "of": "o", "not": "!", "he": "N", "she": "N", "it": "N", "they": "N", "you": "N", "top": "s",
    "bottom": "s", "middle": "s", "background": "s", "to": "2",
}  # fmt: skip
_KIND_TAGS = dict.fromkeys(NOUNS, "N") | dict.fromkeys(ADJECTIVES, "A") | {"number": "#", "relation": "p", "side": "s"}
_NP = r"e?[dey]?#?A*N+"
_EUROPEAN = (*ROMANCE, "de", "ru")
_RULES: list[tuple[tuple[str, ...], float, str, str]] = [
    # Languages, chance, a pattern of tags, and what replaces it: its groups by number, and words.
    ((*_EUROPEAN, "zh"), 1.0, r"b(t)|(t)b", "1 2"),
    ((*ROMANCE, "ru", "zh"), 0.7, rf"^(b)({_NP})(?=.)", "2 1"),
    (("fr", "es", "ru", "zh"), 0.8, rf"b((?:{_NP})?!?G)", "1"),
    (("de",), 0.9, rf"b({_NP})(!?)(G)", "3 1 2"),
    (("de",), 0.9, rf"^x({_NP})(V)", "2 1"),
    ((*_EUROPEAN, "zh"), 1.0, r"x", ""),
    ((*ROMANCE, "ru"), 0.9, r"(b)(!)", "2 1"),
    (("es", "fr"), 0.5, rf"^(w)({_NP})([GV])$", "1 3 2"),
    (ROMANCE, 1.0, rf"({_NP})'(A*N+)", "the 2 of 1"),
    (("de", "ru"), 1.0, rf"({_NP})'(A*N+)", "the 2 1"),
    (ROMANCE, 0.9, r"(N)(N)", "2 of 1"),
    (ROMANCE, 0.9, r"(A+)(N(?:oN)?)", "2 1"),
    (("ru",), 0.8, r"(N)o", "1"),
    (("ru", "de"), 0.8, r"[p2]d(s)(?!N)", "1"),
    (("ru",), 0.9, r"b", ""),
    (("ru",), 0.4, rf"^(t)({_NP})(p{_NP})$", "3 1 2"),
    (("zh",), 1.0, r"^(w)(N?)(b?d?A*N+.*|b.*)$", "3 1 2"),
    (("zh",), 1.0, rf"[p2]d(s)N?o({_NP})", "in 2 1"),
    (("zh",), 1.0, rf"({_NP})o({_NP})", "2 of 1"),
    (("zh",), 1.0, rf"^(h{_NP})[bt](p)({_NP})$", "3 2 there 1"),
    (("zh",), 1.0, rf"^(t{_NP})(p)({_NP})$", "3 2 1"),
    (("zh",), 1.0, r"^(hA*N+)(t?)", "there 1"),
    (("zh",), 0.8, rf"(d?A*N+)(p)({_NP})(?=.)", "3 2 of 1"),
    (("zh",), 0.8, r"(d?A*N+)pd(s)(?=.)", "2 of 1"),
    (("zh",), 1.0, rf"b?(p)({_NP})", "in 2 1"),
    (("zh",), 1.0, r"b?[p2]d(s)", "in 1"),
    (("zh",), 1.0, r"([#h])(?=[AN])", "1 classifier"),
    (("zh",), 0.6, r"(A)(?=N)|'", "1 of"),
    (("ru", "zh"), 1.0, r"[d']", ""),
    ((*_EUROPEAN, "zh"), 0.7, r"y", ""),
]


class Imitations:
    def __init__(self, lexicon: Lexicon, variations: Variations, written: list[Pair], random: Random) -> None:
        self._variations, self._random = variations, random
        self._meanings: dict[tuple[str, ...], list[tuple[Entry, int]]] = defaultdict(list)
        for entry in lexicon.entries:
            for slot, form in enumerate(entry.forms):
                self._meanings[tuple(form.split())].append((entry, slot))
        self._meanings["classifier",] = [(Entry("classifier", ()), 0)]
        self._endings: dict[tuple[str, str, int], list[str]] = defaultdict(list)
        for pair in written:
            for word in pair.words:
                for entry in word.entries[:1]:
                    for slot in (slot for slot, form in enumerate(entry.forms) if form in pair.english):
                        self._endings[pair.language, _tag(entry, slot), slot].append(word.ending)

    def cut(self, english: list[str]) -> list[tuple[str, ...]]:
        """The sentence's listed phrases and its other words."""
        phrases, start = [], 0
        while start < len(english):
            longer = (tuple(english[start : start + length]) for length in (3, 2))
            phrases.append(next((phrase for phrase in longer if phrase in self._meanings), (english[start],)))
            start += len(phrases[-1])
        return phrases

    def unlisted(self, english: list[str]) -> list[str]:
        words = (phrase[0] for phrase in self.cut(english) if phrase not in self._meanings)
        return [word for word in words if word[0].isalnum() and not word.isdigit() and word != "does"]

    def of(self, english: list[str], mark: str, language: str) -> Pair:
        items = [self._item(phrase, language) for phrase in self.cut(english)]
        for languages, chance, pattern, result in _RULES:
            if language in languages and self._random.random() < chance:
                for match in reversed(list(re.finditer(pattern, "".join(tag for tag, _ in items)))):
                    parts = [
                        items[slice(*match.span(int(part)))] if part.isdigit() else [self._item((part,), language)]
                        for part in result.split()
                    ]
                    items[match.start() : match.end()] = [item for part in parts for item in part]
        words = [word for _, word in items if word]
        if language == "zh" and english[0] in ("is", "are", "do", "does", "can"):
            words.append(Word("吗", self._variations.words["zh", Entry("function", ())][0].entries))
        return Pair(language, [*words, Word(mark, literal="mark")], english)

    def _item(self, phrase: tuple[str, ...], language: str) -> tuple[str, Word | None]:
        text = phrase[0]
        if text in ("do", "does", "'s"):
            return ("'" if text == "'s" else "x"), None
        if phrase not in self._meanings:
            if text.isdigit() or not text[0].isalnum():
                return ("#" if text.isdigit() else "."), Word(
                    text, literal="number" if text.isdigit() else "mark" if text == "," else "quote"
                )
            tag = "G" if text.endswith("ing") else "." if text.endswith(("ed", "ly")) else "N"
            return tag, Word(text, ending="" if language == "zh" else text[-2:])
        entry, slot = self._random.choice(self._meanings[phrase])
        tag = _tag(entry, slot)
        if not self._variations.words.get((language, entry)):
            return tag, None
        word = self._variations.word_for(entry, language)
        endings = self._endings.get((language, tag, slot)) if tag in "NAGV" and entry.kind != "function" else None
        return tag, replace(word, ending=self._random.choice(endings)) if endings else word


def _tag(entry: Entry, slot: int) -> str:
    if entry.kind in ("intransitive", "transitive", "verb"):
        return "G" if slot == 2 else "V"
    return _KIND_TAGS.get(entry.kind) or _TAGS.get(entry.forms[0] if entry.forms else "", ".")
