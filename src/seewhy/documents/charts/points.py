"""One value of a chart, and the legend that names its series."""

import math
from dataclasses import dataclass
from typing import Self

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.documents.charts import shapes
from seewhy.documents.charts.axes import Figure
from seewhy.documents.charts.shapes import SAME_COLOR, Block
from seewhy.documents.layout import Cell, Found, Layout, Word
from seewhy.documents.marks import distances

_PRINTED, _MEASURED = 0.85, 0.7
Legend = list[tuple[Cell, Block]]


@dataclass(frozen=True, eq=False)
class Point:
    name: Cell
    figure: Cell
    number: float
    chance: float
    color: Array | None = None
    series: Cell | None = None
    mark: Box | None = None
    """Its bar, or its place on a line."""

    @classmethod
    def printed(cls, name: Cell, figure: Figure) -> Self:
        return cls(name, figure.cell, figure.number, _PRINTED)

    @classmethod
    def measured(cls, name: Cell, number: float, precision: float, mark: Box) -> Self:
        """Makes a point whose number keeps only the digits that its precision bears out."""
        number = round(number, -math.ceil(math.log10(precision / 2))) + 0.0
        return cls(name, Cell((Word(f"{number:f}".rstrip("0").rstrip("."), mark, mark),), 1.0), number, _MEASURED)

    @property
    def found(self) -> Found:
        return Found(self.figure, self.name, self.chance)


def legend_of(layout: Layout) -> Legend:
    """Finds the names that follow a swatch, in line with another name that follows one of another colour."""
    entries = [
        (name, swatch)
        for cell in layout.cells
        if cell.score > 0.7 and (name := cell.trimmed()) and (swatch := shapes.swatch_before(layout, cell))
    ]

    def are_neighbours(first: Cell, second: Cell) -> bool:
        is_under = abs(first.box[0] - second.box[0]) < first.height and first.gap_to(second) < 3
        return is_under or (first.gap_to(second) < -0.5 and first.overlap(second) > -12 * first.height)

    return [
        (name, swatch)
        for name, swatch in entries
        if any(
            are_neighbours(name, other) and distances(swatch.color, its.color) > SAME_COLOR for other, its in entries
        )
    ]


def series_named(legend: Legend, color: Array) -> Cell | None:
    near = [(distances(swatch.color, color), place) for place, (_, swatch) in enumerate(legend)]
    return legend[min(near)[1]][0] if near and min(near)[0] < 1.5 * SAME_COLOR else None
