"""The numbers on a chart, and the axis that some of them form."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from seewhy.documents.layout import Cell, Layout, Word

_FIGURE = re.compile(r"[~≈]?([-−–]?[$€£]? ?(?:\d{1,3}(?: \d{3})+|\d[\d,.]*)(?<![,.]))( ?%)?(?: ?([^\W\d][^\d]{0,18}))?")
_FACTORS = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9, "trillion": 1e12}
_LEAST_SCORE = 0.6


@dataclass(frozen=True, eq=False)
class Figure:
    cell: Cell
    """The number as it would be answered: without a unit, or spaces among its digits."""
    number: float
    factor: float
    source: Cell

    @property
    def is_a_year(self) -> bool:
        return bool(re.fullmatch(r"(?:1[89]|2[01])\d\d\*?", self.source.text))


@dataclass(frozen=True)
class Axis:
    ticks: list[Figure]
    slope: float
    intercept: float

    def number_at(self, position: float) -> float:
        return self.slope * position + self.intercept


def figure_in(layout: Layout, cell: Cell) -> Figure | None:
    found = _FIGURE.fullmatch(cell.text.rstrip("*"))
    if not found or cell.score < _LEAST_SCORE:
        return None
    written = Cell((Word((found[1] + (found[2] or "")).replace(" ", ""), cell.box, cell.shown),), cell.score)
    unit = (found[3] or "").split()[:1] or [""]
    factor = 1.0 if unit == ["m"] else _FACTORS.get(unit[0].lower(), 1.0)
    number = layout.number(written)
    return None if number is None else Figure(written, number, factor, cell)


def axis_among(figures: list[Figure], is_vertical: bool) -> Axis | None:
    """Finds three or more numbers in a line that grow evenly, upwards or to the right."""

    def position(figure: Figure) -> float:
        return figure.source.y if is_vertical else figure.source.x

    def is_in_line(first: Cell, second: Cell) -> bool:
        edges = (
            [abs(first.box[side] - second.box[side]) for side in (0, 2)] if is_vertical else [abs(first.y - second.y)]
        )
        return min(edges) < 0.5 * first.height

    best: list[Figure] = []
    lines = {tuple(other for other in figures if is_in_line(one.source, other.source)) for one in figures[:200]}
    for line in sorted(lines, key=lambda line: (-len(line), position(line[0]), line[0].source.x)):
        if len(line) <= len(best) or sum(figure.is_a_year for figure in line) > len(line) / 2:
            continue
        for first, second in combinations(line[:16], 2):
            rise, run = second.number * second.factor - first.number * first.factor, position(second) - position(first)
            if rise and abs(run) > 0.8 * first.source.height and (rise / run < 0) == is_vertical:
                on_it = [
                    one
                    for one in line
                    if abs(
                        (one.number * one.factor - first.number * first.factor) * run / rise
                        + position(first)
                        - position(one)
                    )
                    < 0.35 * first.source.height
                ]
                if len(on_it) > max(len(best), 0.55 * len(line)) and _is_stepped(on_it):
                    best = on_it
    if len(best) < 3:
        return None
    slope, intercept = np.polyfit([position(tick) for tick in best], [tick.number * tick.factor for tick in best], 1)
    return Axis(best, float(slope), float(intercept))


def _is_stepped(ticks: list[Figure]) -> bool:
    steps = np.diff(sorted(tick.number * tick.factor for tick in ticks))
    return bool(
        len(steps) and steps.min() > 0 and np.allclose(steps / steps.min(), np.round(steps / steps.min()), atol=0.02)
    )
