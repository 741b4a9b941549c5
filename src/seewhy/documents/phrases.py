"""Where given words are written. The reader's slips are forgiven, but not a different word or number."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from seewhy.documents.layout import Found, Layout, joined
from seewhy.language.labels import plain

_TOKEN = re.compile(
    r"(?<![\d.])\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|(?<![\d.,]\d)(?<!\d[.,])\d+[.,]\d+(?![.,]?\d)"
    r"|\d+(?:[oOlI]\d+)*|[^\W\d_぀-鿿]+(?:['’][^\W\d_]+)?|[぀-鿿]"
)
_LOOK_ALIKE = str.maketrans("01i58", "ollsb")
_PREFIXES = ("non", "sub", "pre", "dis", "mis", "over", "under", "anti", "out")
_SURE, _LONG_NUMBER, _WORDS_OF_A_SIGN = 0.9, 7, 10
WRITTEN, UNWRITTEN = 0.97, 0.06


class Token(NamedTuple):
    text: str
    line: int
    start: int
    end: int


class Match(NamedTuple):
    chance: float
    tokens: Sequence[Token]


def _tokens(lines: Sequence[str]) -> list[Token]:
    return [
        Token(_spelled(found[0]), line, *found.span())
        for line, text in enumerate(lines)
        for found in _TOKEN.finditer(text)
    ]


def _spelled(token: str) -> str:
    if token[0].isdecimal():
        digits = re.sub(r",(?=\d{3}(?!\d))", "", token.translate(str.maketrans("oOlI", "0011")))
        return digits.replace(",", ".")
    return token.lower() if token.isascii() and token.isalpha() else re.sub("['’]", "", plain(token))


def _is_a_word(letters: str) -> bool:
    import simplemma

    return simplemma.is_known(letters, "en")


def _chance(wanted: str, run: str, is_one_word: bool, score: float) -> float:
    if run == wanted:
        return WRITTEN
    if len(wanted) < 4 or not wanted.isalpha():
        return 0.0
    if len(run) == len(wanted) and run.translate(_LOOK_ALIKE) == wanted.translate(_LOOK_ALIKE):
        return 0.0 if run.isdecimal() or _is_a_word(run) else 0.85
    if is_one_word and len(run) >= len(wanted) + 3 and (run.startswith(wanted) or run.endswith(wanted)):
        # The reader drops spaces, so two words may have run together.
        rest = run.removeprefix(wanted) if run.startswith(wanted) else run.removesuffix(wanted)
        return 0.6 if score < 1 and rest not in _PREFIXES and _is_a_word(rest) and not _is_a_word(run) else 0.0
    if score < _SURE and abs(len(run) - len(wanted)) <= 1 and SequenceMatcher(None, run, wanted).ratio() >= 0.8:
        return 0.15 if _is_a_word(run) else 0.65
    return 0.0


def matches(lines: Sequence[str], scores: Sequence[float], text: str) -> Iterator[Match]:
    """Yields each run of tokens that may be the text. Spaces do not count, except between the digits of numbers."""
    parts, tokens = [token.text for token in _tokens([text])], _tokens(lines)
    wanted = "".join(parts)
    for start, first in enumerate(tokens if wanted else ()):
        run = ""
        for end in range(start, len(tokens)):
            run += tokens[end].text
            if len(run) >= len(wanted) - 1 and (chance := _chance(wanted, run, end == start, scores[first.line])):
                written = tokens[start : end + 1]
                if _numbers([token.text for token in written]) == _numbers(parts) or wanted.isalpha():
                    yield Match(chance, written)
                    if chance == WRITTEN:
                        break
            if len(run) > len(wanted):
                break
        if first.text.removesuffix("s") == wanted and lines[first.line][first.end - 2] in "'’":
            yield Match(WRITTEN, [first])


def _numbers(tokens: list[str]) -> list[str]:
    numbers = [token for token in tokens if token[0].isdecimal()]
    whole = "".join(numbers)
    return [whole] if len(whole) >= _LONG_NUMBER and whole.isdecimal() else numbers


def chance_written(lines: Sequence[str], scores: Sequence[float], text: str) -> float:
    if not (parts := {token.text for token in _tokens([text])}) or not lines:
        return 0.2
    # A sign's lines are not always read one after the other; on a page, or in a number, the order matters.
    is_sign = sum(len(line.split()) for line in lines) <= _WORDS_OF_A_SIGN and not re.search(r"\d\W+\d", text)
    is_scattered = is_sign and parts <= {token.text for token in _tokens(lines)}
    return max([0.75 if is_scattered else UNWRITTEN, *(match.chance for match in matches(lines, scores, text))])


def found_in(layout: Layout, text: str) -> list[Found]:
    """Lists the places where the text more likely is written than not."""
    cells, found = layout.cells, []
    for chance, tokens in matches([cell.text for cell in cells], [cell.score for cell in cells], text):
        runs = [list(run) for _, run in groupby(tokens, key=lambda token: token.line)]
        parts = [cells[run[0].line].part(run[0].start, run[-1].end) for run in runs]
        if chance > 0.5:
            found.append(Found(joined([part for part in parts if part]), None, chance))
    return found
