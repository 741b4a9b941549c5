"""The frame of a bar or line chart: its axis, its bars and its categories."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from seewhy.core.boxes import Box, share_inside
from seewhy.documents.charts.axes import Axis, Figure, axis_among
from seewhy.documents.charts.points import Legend, legend_of, series_named
from seewhy.documents.charts.shapes import Block
from seewhy.documents.layout import Cell, Layout, joined

TOUCHING = 5
"""In pixels."""
_MOST_BLOCKS = 300


@dataclass(frozen=True)
class Plot:
    """Uses coordinates that serve upright and lying bars alike: `across` the categories, and `along` the values."""

    layout: Layout
    figures: list[Figure]
    blocks: list[Block]
    is_upright: bool

    def across(self, box: Box) -> tuple[float, float]:
        return (box[0], box[2]) if self.is_upright else (box[1], box[3])

    def along(self, box: Box) -> tuple[float, float]:
        return (-box[3], -box[1]) if self.is_upright else (box[0], box[2])

    def middle(self, box: Box) -> float:
        return sum(self.across(box)) / 2

    def level(self, box: Box) -> float:
        return sum(self.along(box)) / 2

    @cached_property
    def axis(self) -> Axis | None:
        return axis_among(self.figures, self.is_upright)

    @cached_property
    def text_height(self) -> float:
        return float(np.median([min(cell.height, cell.box[2] - cell.box[0]) for cell in self.layout.cells]))

    @property
    def evidence(self) -> float:
        """Scores how much speaks for a chart in this direction."""
        has_axis = self.axis and (self.is_upright or self.bars)
        return 3 * bool(has_axis) + (min(len(self._standing), 5) if len(self._standing) > 1 else 0)

    @cached_property
    def _standing(self) -> list[Block]:
        """The blocks of one thickness that start from one line, to either side."""
        boxes = np.array([(*self.across(one.box), *self.along(one.box)) for one in self.blocks[:_MOST_BLOCKS]])
        best, most = [], 0.0
        for left, right, start, _ in boxes:
            is_as_thick = np.abs(boxes[:, 1] - boxes[:, 0] - (right - left)) < 2.5 + 0.05 * (right - left)
            places = np.flatnonzero(is_as_thick & (np.abs(boxes[:, 2:] - start).min(axis=1) < TOUCHING - 1))
            lengths = boxes[places, 3] - boxes[places, 2]
            are_apart = len(set(np.round(boxes[places, 0] / 3))) == len(places)
            # Buttons, stripes and swatches line up too, but are all as long.
            are_bars = (self.axis or np.ptp(lengths) > TOUCHING) and lengths.max() > 3 * self.text_height
            if are_apart and are_bars and lengths.sum() * len(places) > most:
                best, most = [self.blocks[place] for place in places], lengths.sum() * len(places)
        return best

    @cached_property
    def _tick_levels(self) -> list[float]:
        return [self.level(tick.source.box) for tick in self.axis.ticks] if self.axis else []

    @cached_property
    def base(self) -> float:
        if not self._standing:
            return min(self._tick_levels, default=0.0)
        ends = np.array([self.along(bar.box) for bar in self._standing])
        shared = (np.abs(ends.reshape(-1, 1) - ends.reshape(-1)) < TOUCHING).sum(axis=1)
        return float(ends.reshape(-1)[shared.argmax()])

    @cached_property
    def bars(self) -> list[Block]:
        """Those that stand on the base, and the parts stacked on them."""
        bars = list(self._standing)
        for block in sorted(self.blocks, key=lambda block: self.along(block.box)[0]):
            under = [bar for bar in bars if math.dist(self.across(bar.box), self.across(block.box)) < 3.5]
            is_stacked = any(abs(self.along(bar.box)[1] - self.along(block.box)[0]) < TOUCHING for bar in under)
            if is_stacked and block not in bars:
                bars.append(block)
        return sorted(bars, key=lambda bar: round(self.middle(bar.box) / 3))

    @cached_property
    def legend(self) -> Legend:
        entries = legend_of(self.layout)
        return [entry for entry in entries if all(share_inside(entry[1].box, bar.box) < 0.5 for bar in self.bars)]

    @cached_property
    def _extent(self) -> tuple[float, float]:
        """How far the plot may reach across, which the axis bounds on one side."""
        ticks = [tick.source.box for tick in self.axis.ticks] if self.axis else []
        if ticks and self.is_upright and ticks[0][2] < self.layout.box[2] / 2:
            return max(box[2] for box in ticks) - self.text_height, math.inf
        edges = [edge for bar in self.bars for edge in self.across(bar.box)] or [0, math.inf]
        start, end = min(edges) - 0.7 * self.text_height, max(edges) + 0.7 * self.text_height
        return start, max(end, ticks[0][1]) if ticks and not self.is_upright else end

    def _is_in_line(self, cell: Cell, *, is_slanted: bool = False) -> bool:
        """Tells whether a cell lies in or beyond the plot, and is no tick or entry of the legend."""
        is_tick = self.axis and any(tick.source is cell for tick in self.axis.ticks)
        is_entry = any(share_inside(name.box, cell.box) > 0.5 for name, _ in self.legend)
        place = cell.box[2] - self.text_height if is_slanted else self.middle(cell.box)
        return self._extent[0] < place < self._extent[1] and not (is_tick or is_entry)

    @cached_property
    def printed(self) -> list[Figure]:
        """The numbers in the plot."""
        starts = [self.along(bar.box)[0] for bar in self.bars]
        lowest = min([self.base, *(start - 2 * self.text_height for start in starts if start < self.base - TOUCHING)])
        return [one for one in self.figures if self._is_in_line(one.source) and self.level(one.source.box) > lowest]

    @cached_property
    def categories(self) -> list[tuple[float, Cell]]:
        """The names beyond the base, each with the place that it stands for."""
        edge = min([self.base, *self._tick_levels, *(self.along(bar.box)[0] for bar in self.bars)])
        beyond = [
            cell
            for cell in self.layout.cells
            if self.along(cell.box)[1] < edge + 0.5 * self.text_height
            and (self._is_in_line(cell) or self._is_in_line(cell, is_slanted=self.is_upright))
            and cell.score > 0.5
            and re.search(r"\w", cell.text)
        ]
        named = self._under_the_plot(beyond) if self.is_upright else self._beside_the_plot(beyond)
        return sorted(named, key=lambda pair: pair[0])

    def _nearest_row(self, beyond: list[Cell]) -> list[Cell]:
        """Gives the cells that lie nearest to the plot, passing over stray ones."""
        fronts = sorted((self.along(cell.box)[1] for cell in beyond), reverse=True)
        rows = [
            [c for c in beyond if 0 <= front - self.along(c.box)[1] < 0.7 * self.text_height] for front in fronts[:4]
        ]
        return next((row for row in rows if len(row) > max(map(len, rows)) / 2), [])

    def _under_the_plot(self, beyond: list[Cell]) -> list[tuple[float, Cell]]:
        first = self._nearest_row(beyond)
        heights, widths = ([cell.box[side + 2] - cell.box[side] for cell in first] for side in (1, 0))
        is_slanted = [
            high > max(1.5 * self.text_height, 0.55 * wide) for high, wide in zip(heights, widths, strict=True)
        ]
        if sum(is_slanted) > len(first) / 2:
            marks = [self.middle(bar.box) for bar in self.bars] or [one.source.x for one in self.printed]
            # A slanted name ends at its place, or is centred on it.
            ways = [[cell.x for cell in first], [cell.box[2] - 0.5 * self.text_height for cell in first]]
            places = min(ways, key=lambda xs: sum(min((abs(x - mark) for mark in marks), default=0) for x in xs))
            return list(zip(places, first, strict=True))
        names, taken = [], set()
        for cell in sorted(first, key=lambda cell: cell.y):
            if cell not in taken:
                taken.update(lines := self._lines_from(cell))
                names += [joined(lines)] if len(lines) > 1 else self._apart(cell)
        return [(name.x, name) for name in names]

    def _lines_from(self, cell: Cell) -> list[Cell]:
        lines = [cell]

        def goes_on(line: Cell) -> bool:
            return abs(line.x - cell.x) < self.text_height and line.gap_to(lines[-1]) < 0.25

        for line in takewhile(goes_on, list(self.layout.block_from(cell))[1:]):
            lines.append(line)
        return lines

    def _apart(self, cell: Cell) -> list[Cell]:
        """Splits names that stand so close that they were read as one."""
        words = [Cell((word,), cell.score) for word in cell.words]
        are_years = all(re.fullmatch(r"\d{4}\S*", word.text) for word in words)
        places = [self.middle(bar.box) for bar in self._standing]
        have_bars = all(any(abs(word.x - place) < 0.6 * self.text_height for place in places) for word in words)
        return words if are_years or (have_bars and not self.legend) else [cell]

    def _beside_the_plot(self, beyond: list[Cell]) -> list[tuple[float, Cell]]:
        cells = self._nearest_row(beyond)
        if len(cells) < 0.6 * len(beyond):  # They are aligned on their far side.
            cells = [cell for cell in beyond if cell.box[2] - cell.box[0] > 0.6 * cell.height]
        is_grouped = len({series_named(self.legend, bar.color) for bar in self._standing} - {None}) > 1
        rows = [] if is_grouped else sorted(self.middle(bar.box) for bar in self._standing)
        reach = max(min(np.diff(rows), default=math.inf), self.text_height) / 2
        groups: dict[float, list[Cell]] = {}
        for cell in cells:
            row = min(rows, key=lambda row: abs(row - cell.y), default=math.inf)
            wrapped = [at for at, lines in groups.items() if is_grouped and lines[-1].gap_to(cell) < 0.2]
            groups.setdefault(row if abs(row - cell.y) < reach else [*wrapped, cell.y][0], []).append(cell)
        return [(name.y, name) for name in map(joined, groups.values())]
