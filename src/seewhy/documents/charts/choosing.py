"""Which of a chart's points are meant by a category's name, a series' name or a colour."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from seewhy.documents.charts.points import Point
from seewhy.documents.labelling import similarity
from seewhy.documents.layout import Cell, Found
from seewhy.documents.marks import distances
from seewhy.language.colors import colors_in
from seewhy.language.documents import names_a_mark_by_color
from seewhy.pragmatics.color_names import everyday_probabilities

_LEAST_SIMILARITY, _LEAST_COLOR = 0.55, 0.08


def _named(points: list[Point], words: str, name_of: Callable[[Point], Cell | None]) -> list[Point]:
    scores = [similarity(words, name.text) if (name := name_of(point)) else 0.0 for point in points]
    best = max(scores, default=0.0)
    return [point for point, score in zip(points, scores, strict=True) if score == best >= _LEAST_SIMILARITY]


def _colored(points: list[Point], words: str) -> list[Point]:
    painted = [point for point in points if point.color is not None]
    if not painted or not names_a_mark_by_color(words):
        return []
    colors = np.array([point.color for point in painted])
    fits = everyday_probabilities(colors.astype(np.uint8))[:, colors_in(words.lower())[-1]]
    shade = ("light" in words) - bool(re.search("dark|navy", words))
    best = (np.minimum(fits, 0.25) + shade * colors.mean(axis=1) / 1500 if shade else fits).argmax()
    is_same = distances(colors, colors[best]) < 12
    return [point for point, same in zip(painted, is_same, strict=True) if same and fits[best] > _LEAST_COLOR]


def _of_series(points: list[Point], words: str) -> list[Point]:
    return _named(points, words, lambda point: point.series) or _colored(points, words)


def point_named(points: list[Point], *names: str) -> Found | None:
    """Gives the one point that the names single out. One that the chart lacks is taken for what it measures."""
    chosen = points
    for words in names:
        chosen = _named(chosen, words, lambda point: point.name) or chosen
        chosen = _of_series(chosen, words) or chosen
    return chosen[0].found if len(chosen) == 1 and chosen is not points else None


def entries(points: list[Point], column: str | None) -> list[Found]:
    """Gives one series by its categories, or one category by its series."""
    has_series = len({point.name for point in points}) < len(points)
    if column and (chosen := _of_series(points, column)):
        return [point.found for point in chosen]
    if column and has_series and (chosen := _named(points, column, lambda point: point.name)):
        return [replace(point.found, label=point.series or point.name) for point in chosen]
    return [replace(point.found, chance=point.chance * (0.7 if has_series else 1)) for point in points]


def name_in_color(points: list[Point], words: str) -> Found | None:
    chosen = _colored(points, words)
    name = chosen and (chosen[0].series or (chosen[0].name if len(chosen) == 1 else None))
    return Found(name, None, 0.75) if name else None
