"""Reads the rows of boxes in which a form takes one letter each. A text reader drops many such letters."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, centre, share_inside
from seewhy.core.text import TextLine

Read = Callable[[Image.Image], list[TextLine]]
_FEWEST_LETTERS, _FEWEST_BOXES = 3, 5
_PITCHES = (0.5, 2.0)
"""Of the boxes, in heights of a line. The cells of a table or a calendar are wider."""
_RULE, _INK = 25, 60
"""In levels of 255 below the paper."""
_LINE_HEIGHT = 64


def with_letter_boxes(read: Read, image: Image.Image, lines: list[TextLine]) -> list[TextLine]:
    """Replaces the lone letters in such boxes with a reading of each row's letters, set close together."""
    bands = list(_bands(lines, image.size))
    gray = np.asarray(image.convert("L"), np.int16) if bands else np.zeros((0, 0))
    combs = [comb for top, bottom in bands for comb in _combs(gray[top:bottom], top)]
    if not combs:
        return lines
    again = read(_sheet_of([letters for _, letters in combs]))
    for place, (box, _) in enumerate(combs):
        parts = sorted(
            (one for one in again if one["text"] and int(centre(one["box"])[1] * len(combs)) == place),
            key=lambda one: one["box"][0],
        )
        if parts:
            shares: Box = tuple(np.divide(box, image.size * 2).tolist())
            text, score = " ".join(one["text"] for one in parts), min(one["score"] for one in parts)
            kept = [line for line in lines if share_inside(line["box"], shares) < 0.5]
            at = next((at for at, line in enumerate(lines) if line not in kept), len(kept))
            lines = [*kept[:at], TextLine(text=text, score=score, box=shares), *kept[at:]]
    return lines


def _bands(lines: Sequence[TextLine], size_wh: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """Yields the top and bottom of each row of several lone letters."""
    lone = np.array([line["box"][1::2] for line in lines if len(line["text"]) == 1]).reshape(-1, 2) * size_wh[1]
    while len(lone):
        is_level = abs(lone.mean(axis=1) - lone[0].mean()) <= np.ptp(lone[0]) / 3
        top, bottom = np.median(lone[is_level], axis=0).round().astype(int).tolist()
        if is_level.sum() >= _FEWEST_LETTERS and bottom > top:
            yield top, bottom
        lone = lone[~is_level]


def _stretches(marked: Array) -> Array:
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def _combs(band: Array, top: int) -> Iterator[tuple[Box, Array]]:
    """Yields the box of the letters in each run of evenly spaced rules, and their pixels without the rules."""
    height, darkness = len(band), np.percentile(band, 70) - band
    rules = _stretches((darkness > _RULE).mean(axis=0) > 0.95)
    pitches = np.diff(rules[:, 0]) / height
    for first, last in _stretches(pitches < _PITCHES[1]):
        if (pitches[first:last] > _PITCHES[0]).sum() < _FEWEST_BOXES:
            continue
        between = [(left[1] + 1, right[0] - 1) for left, right in pairwise(rules[first : last + 1])]
        boxes = [(left, right) for left, right in between if right - left > height / 3]
        inside = darkness[(darkness[:, rules[first, 0] : rules[last, 1]] > _RULE).mean(axis=1) < 0.9]
        letters = [_letter(inside[:, left:right], height) for left, right in boxes]
        if len(filled := [place for place, letter in enumerate(letters) if letter.any()]) >= _FEWEST_LETTERS:
            box = (boxes[filled[0]][0], top, boxes[filled[-1]][1], top + height)
            yield box, np.hstack(letters[filled[0] : filled[-1] + 1])


def _letter(darkness: Array, height: int) -> Array:
    """Cuts a box's letter out with a narrow margin. An empty box gives a space."""
    if not len(inked := np.flatnonzero((darkness > _INK).any(axis=0))):
        return np.zeros((len(darkness), height // 2))
    return np.pad(darkness[:, inked[0] : inked[-1] + 1].clip(0), ((0, 0), (1 + height // 32,) * 2))


def _sheet_of(rows: list[Array]) -> Image.Image:
    strips = [Image.fromarray((255 - row.clip(0, 255)).astype(np.uint8)) for row in rows]
    strips = [one.resize((round(one.width * _LINE_HEIGHT / 2 / one.height), _LINE_HEIGHT // 2)) for one in strips]
    sheet = Image.new("RGB", (max(one.width for one in strips) + _LINE_HEIGHT, _LINE_HEIGHT * len(strips)), "white")
    for place, strip in enumerate(strips):
        sheet.paste(strip, (_LINE_HEIGHT // 2, place * _LINE_HEIGHT + _LINE_HEIGHT // 4))
    return sheet
