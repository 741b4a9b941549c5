"""The text written in a region."""

import difflib
import itertools
import re
import unicodedata

import numpy as np

from seewhy.core.boxes import Box, area, in_pixels, intersections, share_inside
from seewhy.media.images import Picture
from seewhy.models.roles import TextLine
from seewhy.scene.perception import Perception

_SURE = 0.8
_PAGE_COVER, _LINES_APART, _MAIN_BLOCK = 0.1, 3, 0.85


def lines_in(perception: Perception, picture: Picture, box: Box, closer: bool = False) -> list[TextLine]:
    lines = [
        TextLine(text=line["text"], score=line["score"], box=in_pixels(line["box"], picture.box))
        for line in perception.text_lines(picture, closer)
    ]
    return [line for line in lines if share_inside(line["box"], box) >= 0.5]


def letters_surely_read(lines: list[TextLine]) -> int:
    """Counts the letters of sure lines, less those of doubtful ones, which are mostly patterns taken for writing."""
    return sum(len(line["text"].replace(" ", "")) * (1 if line["score"] >= _SURE else -1) for line in lines)


def sureness(lines: list[TextLine]) -> float:
    """Estimates the share of the text that is read rightly. A line's score is its letters' mean, so it hides slips."""
    return float(np.average([line["score"] ** 8 for line in lines], weights=[len(line["text"]) + 1 for line in lines]))


def share_covered(lines: list[TextLine], picture: Picture) -> float:
    return sum(area(line["box"]) for line in lines) / area(picture.box)


def fill_a_page(lines: list[TextLine], picture: Picture) -> bool:
    return len(lines) > 2 and share_covered(lines, picture) >= _PAGE_COVER


def is_scattered(lines: list[TextLine]) -> bool:
    """Whether the lines lie in several places, rather than mostly in one block."""
    boxes = np.array([line["box"] for line in lines], float)
    reach = np.minimum(*(boxes[:, 2:] - boxes[:, :2]).T)[:, None] * _LINES_APART / 2
    grown = boxes + reach * [-1, -1, 1, 1]
    joined = np.linalg.matrix_power(intersections(grown, grown) > 0, len(lines))
    letters = np.array([len(line["text"]) for line in lines])
    return bool((joined @ letters).max() < _MAIN_BLOCK * letters.sum())


def _words(text: str) -> list[str]:
    plain = "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter)
    )
    # Between digits, OCR takes 0 and 1 for the letters that they look like.
    plain = re.sub(r"(?<=\d)[oil](?=\d)", lambda letter: "0" if letter[0] == "o" else "1", plain)
    return re.findall(r"[a-z]+|\d+|[^\W_]", plain.replace("'", ""))


def chance_written(lines: list[TextLine], text: str) -> float:
    """Gives the chance that the text is written in the lines.

    Spaces are ignored, since OCR drops and adds them; a match still has to start and end with a word.
    """
    wanted = "".join(_words(text))
    words = [(word, line["score"]) for line in lines for word in _words(line["text"])]
    if not wanted or not words:
        return 0.2
    # Lines that belong together are not always read one after the other, but 4.75 is not a 4 and a 75.
    is_scattered = not re.search(r"\d\W\d", text) and set(_words(text)) <= {word for word, _ in words}
    chance = 0.75 if is_scattered else 0.06
    for start in range(len(words)):
        for run in itertools.accumulate(word for word, _ in words[start : start + len(wanted)]):
            if run == wanted:
                return 0.97
            if abs(len(run) - len(wanted)) <= 1 and difflib.SequenceMatcher(None, run, wanted).ratio() >= 0.8:
                # One letter off: either a near miss, or a misreading if the reader was unsure.
                chance = max(chance, min(0.1 + 4 * (1 - words[start][1]), 0.7))
            elif len(wanted) >= 4 and wanted in run and run == words[start][0] and len(run) >= len(wanted) + 2:
                chance = max(chance, 0.55)
    return chance
