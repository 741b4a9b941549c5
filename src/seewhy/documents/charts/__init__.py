"""A chart as data: each printed or measured value with its category, series and colour."""

from seewhy.documents.charts import pies, series, shapes
from seewhy.documents.charts.axes import figure_in
from seewhy.documents.charts.plots import Plot
from seewhy.documents.charts.points import Point
from seewhy.documents.layout import Layout

_MOST_CELLS = 250


def points_of(layout: Layout) -> list[Point]:
    """Reads a bar, line or pie chart. Empty if the page has none."""
    if not 2 <= len(layout.cells) <= _MOST_CELLS:
        return []
    figures = [figure for cell in layout.cells if (figure := figure_in(layout, cell))]
    is_solid = shapes.has_solid_shapes(layout)
    blocks = shapes.blocks(layout) if is_solid else []
    plots = [Plot(layout, figures, blocks, is_upright) for is_upright in (True, False)]
    plot = max(plots, key=lambda plot: plot.evidence)
    if is_solid and not (plot.axis and plot.bars) and (points := pies.points_of(layout, figures)):
        return points
    points = series.points_of(plot) if plot.evidence else []
    return points if len(points) > 1 or plot.axis else []
