"""The values of a pie or ring chart."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from seewhy.core.boxes import centre
from seewhy.documents.charts import shapes
from seewhy.documents.charts.axes import Figure, figure_in
from seewhy.documents.charts.points import Point, legend_of, series_named
from seewhy.documents.charts.shapes import Pie, Slice
from seewhy.documents.layout import Cell, Layout, Word

_NAME_AND_FIGURE = re.compile(
    r"(.*?(?:[^\W\d]|[%)*]))[\s,:(-]*((?:\d{1,3}(?: \d{3})+|\d \d(?=%)|\d[\d.,]*)(?: ?%)?)\)?"
)


def points_of(layout: Layout, figures: list[Figure]) -> list[Point]:
    if not (pie := shapes.pie(layout)):
        return []
    points = list(_named_figures(layout, figures))
    if sum("%" in point.figure.text for point in points) > len(points) / 2:
        points = [point for point in points if "%" in point.figure.text]
    if len(points) < 2:
        return list(_by_direction(layout, figures, pie))
    whole = sum(point.number for point in points) or 1

    def slice_of(point: Point) -> Slice:
        return min(pie.slices, key=lambda one: _turn(pie, point.name, one) + 6 * abs(one.share - point.number / whole))

    clockwise = sorted(points, key=lambda point: (slice_of(point).angle + math.pi / 2) % math.tau)
    return [replace(point, color=slice_of(point).color if point.number else None) for point in clockwise]


def _turn(pie: Pie, cell: Cell, piece: Slice) -> float:
    """Gives the angle between a slice's middle and a cell, or its inner end if it lies outside."""
    x, y = pie.centre
    is_outside = math.dist(centre(cell.box), pie.centre) > pie.radius
    angle = math.atan2(cell.y - y, (min(max(x, cell.box[0]), cell.box[2]) if is_outside else cell.x) - x)
    return abs(math.remainder(angle - piece.angle, math.tau))


def _named_figures(layout: Layout, figures: list[Figure]) -> Iterator[Point]:
    """Yields the names that have their number after them or right under them."""
    by_cell = {figure.source: figure for figure in figures}
    for cell in layout.cells:
        if cell in by_cell:
            continue
        found, below = _NAME_AND_FIGURE.fullmatch(cell.text), layout.under(cell)
        name, figure = cell.part(0, found.end(1) if found else None), None
        if found and (written := cell.part(*found.span(2))):
            digits = Word(written.text.replace(" ", ""), written.box, written.shown)
            figure = figure_in(layout, Cell((digits,), cell.score))
        elif below and cell.gap_to(below) < 0.5 and abs(below.x - cell.x) < 2 * cell.height:
            figure = by_cell.get(below)
        first_letter = re.search(r"[\w<>$€£]", name.text) if name else None
        if name and first_letter and figure and not figure.is_a_year:
            yield Point.printed(name.part(first_letter.start()) or name, figure)


def _by_direction(layout: Layout, figures: list[Figure], pie: Pie) -> Iterator[Point]:
    """Pairs each slice with the number in its direction, and with its name there or in the legend."""

    def is_near(cell: Cell) -> bool:
        return math.dist(centre(cell.box), pie.centre) < 1.3 * pie.radius + (cell.box[2] - cell.box[0]) / 2

    legend, near = legend_of(layout), [one for one in figures if is_near(one.source)]
    names = [cell for cell in layout.cells if re.search(r"[^\W\d]{2}", cell.text) and is_near(cell)]
    for piece in pie.slices:
        reach = max(math.pi * piece.share, 0.15)
        nearest = min(names, key=lambda cell: _turn(pie, cell, piece), default=None)
        name = series_named(legend, piece.color) or (
            nearest if nearest and _turn(pie, nearest, piece) < reach else None
        )
        figure = min(near, key=lambda one: _turn(pie, one.source, piece), default=None)
        if name and figure and _turn(pie, figure.source, piece) < reach:
            yield replace(Point.printed(name, figure), color=piece.color)
        elif name and not near:
            yield replace(Point.measured(name, 100 * piece.share, 1, name.box), color=piece.color)
