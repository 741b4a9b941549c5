"""The values of a plot's bars and lines: the number printed at each, or else what the axis says of it."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, around, share_inside
from seewhy.documents.charts import shapes
from seewhy.documents.charts.axes import Axis, Figure
from seewhy.documents.charts.plots import TOUCHING, Plot
from seewhy.documents.charts.points import Point, series_named
from seewhy.documents.charts.shapes import Block
from seewhy.documents.layout import Cell
from seewhy.documents.marks import distances, ink_of


def points_of(plot: Plot) -> list[Point]:
    if not plot.categories:
        return []
    places = [place for place, _ in plot.categories]
    reach = 0.5 * float(np.median(np.diff(places))) if len(places) > 1 else math.inf
    lines = _Lines(plot, plot.axis) if plot.axis and not plot.bars else None
    points = []
    for place, name in plot.categories:
        printed = [one for one in plot.printed if abs(plot.middle(one.source.box) - place) < reach]
        bars = [bar for bar in plot.bars if abs(plot.middle(bar.box) - place) < reach]
        here = [point for bar in bars if (point := _of_bar(plot, name, bar, printed, len(bars) == 1))]
        here += lines.points_at(name, place, printed) if lines else []
        # A bar may be too short to see.
        if not here and (fitting := [one for one in printed if _fits(plot, one, plot.level(one.source.box), 4)]):
            here = [Point.printed(name, min(fitting, key=lambda one: abs(plot.middle(one.source.box) - place)))]
        points += here
    return points


def _number_at(plot: Plot, axis: Axis, level: float) -> float:
    return axis.number_at(-level if plot.is_upright else level)


def _fits(plot: Plot, figure: Figure, level: float, slack: float) -> bool:
    """Tells whether a printed number is near what the axis says of a place; `slack` is in heights of the text."""
    if not plot.axis:
        return True
    error = abs(figure.number * figure.factor - _number_at(plot, plot.axis, level))
    return error < abs(plot.axis.slope) * slack * plot.text_height


def _of_bar(plot: Plot, name: Cell, bar: Block, printed: list[Figure], is_alone: bool) -> Point | None:
    (start, end), (left, right) = plot.along(bar.box), plot.across(bar.box)
    tip = start if start < plot.base - TOUCHING else end
    level = plot.base + end - start if start > plot.base + TOUCHING else tip

    def distance(figure: Figure) -> tuple[float, float]:
        at = plot.level(figure.source.box)
        low, high = plot.along(figure.source.box)
        return max(low - end, start - high, 0), abs(at - (tip if is_alone else (start + end) / 2))

    near = [one for one in printed if is_alone or left - 2 < plot.middle(one.source.box) < right + 2]
    near = [one for one in near if distance(one)[0] < 2.5 * plot.text_height or (is_alone and not plot.axis)]
    if figure := min((one for one in near if _fits(plot, one, level, 1.5)), key=distance, default=None):
        point = Point.printed(name, figure)
    elif plot.axis:
        point = Point.measured(name, _number_at(plot, plot.axis, level), abs(plot.axis.slope), bar.box)
    else:
        return None
    return replace(point, color=bar.color, series=series_named(plot.legend, bar.color), mark=bar.box)


class _Lines:
    def __init__(self, plot: Plot, axis: Axis) -> None:
        self._plot, self._axis = plot, axis
        _, top, right, bottom = around(tick.source.box for tick in axis.ticks)
        step, floor = (bottom - top) / (len(axis.ticks) - 1), min(name.box[1] for _, name in plot.categories)
        self._box: Box = (right, max(top - step, 0), plot.layout.box[2], max(bottom, floor))
        self._colors = shapes.line_colors(plot.layout, self._box)
        rules = [rule for color in self._colors for rule in shapes.rules(plot.layout, self._box, color)]
        self._decoration = [*(swatch.box for _, swatch in plot.legend), *(rule for rule in rules if rule[3] < top)]
        self._legend = plot.legend or list(self._names_at_the_lines())

    def _height(self, color: Array, x: float) -> float | None:
        return shapes.line_height(self._plot.layout, self._box, color, x, self._decoration)

    def _names_at_the_lines(self) -> Iterator[tuple[Cell, Block]]:
        """Names each line by words in its colour, or else by words that lie next to it."""
        for cell in self._plot.layout.cells if len(self._colors) > 1 else ():
            is_a_name = cell.score > 0.9 and re.search(r"[^\W\d]{2}", cell.text) and len(cell.words) < 5
            if not is_a_name or share_inside(cell.box, self._box) < 0.5:
                continue
            if np.ptp(ink := ink_of(self._plot.layout, cell)[0]) > 50:
                yield cell, Block(cell.box, min(self._colors, key=lambda color: distances(color, ink)))
                continue
            xs = [cell.box[2] + cell.height * step / 2 for step in range(4, -7, -1)]
            ends = [next(filter(None, (self._height(color, x) for x in xs)), math.inf) for color in self._colors]
            if (gaps := np.abs(np.array(ends) - cell.y)).min() < 4 * cell.height:
                yield cell, Block(cell.box, self._colors[gaps.argmin()])

    def points_at(self, name: Cell, x: float, printed: list[Figure]) -> Iterator[Point]:
        slack = 2.5 if len(self._colors) == 1 else 0.7
        for color in self._colors:
            if (y := self._height(color, x)) is None:
                continue
            mark = (x - TOUCHING, y - TOUCHING, x + TOUCHING, y + TOUCHING)
            near = [one for one in printed if abs(one.source.y - y) < 3 * self._plot.text_height]
            if fitting := [one for one in near if _fits(self._plot, one, -y, slack)]:
                point = Point.printed(name, min(fitting, key=lambda one: abs(one.source.x - x)))
            else:
                point = Point.measured(name, self._axis.number_at(y), abs(self._axis.slope), mark)
            yield replace(point, color=color, series=series_named(self._legend, color), mark=mark)
