"""Where on a page a label is written, by its meaning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from seewhy.documents.layout import Cell, Layout
from seewhy.language import labels, values
from seewhy.language.labels import GENERIC, Stems, Token

_ENDS_A_LABEL = re.compile(r"[:：=|·•]|\.{3,}|[.!?,;] (?=\D)| [-–—] ")
_NAME = labels.stem_set("name")


@dataclass(frozen=True)
class Mention:
    cell: Cell
    start: int
    end: int
    """Of the label's own words in the cell's text."""
    weight: float
    """How surely those words mean the label."""
    before: Stems
    after: Stems
    """The further words of the written label, up to a colon, a number or the cell's edge."""
    stop: int
    """Where those end."""

    @property
    def words(self) -> Cell:
        return self.cell.part(self.start, self.end) or self.cell

    @property
    def fit(self) -> float:
        """Scores the whole written label, so that "Date" beats "Due date" as a date."""
        return self.weight * _purity(self.before + self.after)

    @property
    def fit_so_far(self) -> float:
        """The same, if the words after it are its value."""
        return self.weight * _purity(self.before)


def _purity(others: Stems) -> float:
    extra = sum(
        0.2 if stem in _NAME else 0.45 if stem in GENERIC else 1.0 if stem in labels.known_stems() else 0.7
        for stem in others
    )
    return 0.55 + 0.45 / (1 + 1.5 * extra)


def mentions(layout: Layout, label: str) -> list[Mention]:
    """Lists the places where the label or another name for it is written, likeliest first."""
    wordings = labels.wordings_of(label)
    wanted = {stem for stems in wordings for stem in stems} | {"".join(stems) for stems in wordings}
    written = {token.stem for cell in layout.cells for token in labels.tokens_of(cell.text)}
    alike = {stem for stem in written if any(labels.likeness(one, stem) or _may_begin(one, stem) for one in wanted)}
    found = []
    for cell in layout.cells:
        tokens = labels.tokens_of(cell.text)
        if any(token.stem in alike for token in tokens):
            taken: list[Mention] = []
            here = (one for stems, weight in wordings.items() for one in _mentions_in(cell, tokens, stems, weight))
            for one in sorted(here, key=lambda one: -one.fit):
                if all(one.end <= other.start or other.end <= one.start for other in taken):
                    taken.append(one)
            found += taken
    return sorted(found, key=lambda one: -one.fit)


def item_mentions(layout: Layout, name: str) -> list[Mention]:
    """Finds an item, which a page may name more briefly than a question does: "#1042" for "order 1042"."""
    if found := mentions(layout, name):
        return found
    wanted = set(labels.stems_of(name))
    numbers = {stem for stem in wanted if stem[0].isdecimal()}
    for cell in layout.cells:
        written = {stem for stem in labels.stems_of(cell.text) if stem in wanted or stem not in GENERIC}
        if numbers <= written <= wanted and len(written) >= len(wanted) / 2 and not labels.is_label(cell.text):
            found.append(Mention(cell, 0, len(cell.text), 0.9 if numbers else 0.75, (), (), len(cell.text)))
    return found


def _may_begin(wanted: str, written: str) -> bool:
    return len(written) > 1 and wanted.startswith(written)


def _mentions_in(cell: Cell, tokens: tuple[Token, ...], stems: Stems, weight: float) -> Iterator[Mention]:
    for first in range(len(tokens)):
        for last in range(first, min(first + len(stems) + 1, len(tokens))):
            if likeness := _likeness(stems, tuple(token.stem for token in tokens[first : last + 1])):
                start, end = tokens[first].start, tokens[last].end
                if ":" in cell.text[start:end]:
                    break
                before = _run(cell.text, tokens[:first][::-1], start)
                after = _run(cell.text, tokens[last + 1 :], end)
                stop = after[-1].end if after else end
                yield Mention(cell, start, end, weight * likeness, _telling(cell, before), _telling(cell, after), stop)
                break


def _telling(cell: Cell, tokens: list[Token]) -> Stems:
    return tuple(
        token.stem
        for token in tokens
        if not values.is_only_currency(cell.text[token.start : token.end]) or token.stem in GENERIC
    )


def _run(text: str, tokens: tuple[Token, ...], edge: int) -> list[Token]:
    """Takes tokens outwards from an edge for as long as they belong to the same label."""
    run = []
    for token in tokens:
        between = text[edge : token.start + 1] if token.start >= edge else text[token.end : edge + 1]
        word = re.split(r"[\s:#.]", text[: token.start])[-1] + re.split(r"[\s:]", text[token.start :])[0]
        if _ENDS_A_LABEL.search(between) or (re.search(r"[\d@]", word) and token.stem not in GENERIC):
            break
        run.append(token)
        edge = token.end if token.start >= edge else token.start
    return run


def _likeness(wanted: Stems, written: Stems) -> float:
    """Scores a run of words that starts and ends with wanted ones, in any order and with one more among them."""
    if not (wanted[0][0].isdecimal() or written[-1][0].isdecimal()) and "".join(wanted) == "".join(written):
        return 1.0
    if not len(wanted) <= len(written) <= len(wanted) + (len(wanted) > 1):
        return 0.0
    table = [[labels.likeness(one, other) for other in written] for one in wanted]
    best = [max(row) for row in table]
    used = {row.index(most) for row, most in zip(table, best, strict=True)}
    if len(used) < len(set(wanted)) or not {0, len(written) - 1} <= used:
        return 0.0
    return min(best) * (0.85 if len(written) > len(wanted) else 1)


def similarity(wanted: str, written: str) -> float:
    """Scores a name in a question against a row's or a bar's, either of which may say more than the other."""
    ours, theirs = labels.stems_of(wanted), labels.stems_of(written)
    if not ours or not theirs:
        return float(labels.plain(wanted) == labels.plain(written))
    if "".join(ours) == "".join(theirs) or _abbreviates(ours, theirs) or _abbreviates(theirs, ours):
        return 1.0
    asked = sum(max(labels.likeness(one, other) for other in theirs) for one in ours) / len(ours)
    named = sum(max(labels.likeness(one, other) for one in ours) for other in theirs) / len(theirs)
    digits = [{stem for stem in stems if stem[0].isdecimal()} for stems in (ours, theirs)]
    if all(digits) and not (digits[0] <= digits[1] or digits[1] <= digits[0]):
        return 0.0
    return 0.6 * max(asked, named) + 0.25 * asked + 0.15 * named


def _abbreviates(short: Stems, long: Stems) -> bool:
    return len(long) > 1 and "".join(short).isalpha() and "".join(short) == "".join(stem[0] for stem in long)
