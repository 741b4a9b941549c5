"""Draws a picture in a terminal: with its graphics protocol where it has one, else in coloured half blocks."""

import logging
import sys
from collections.abc import Callable, Sequence

from PIL import Image
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

_COLUMNS, _ROWS = 64, 20
_SHEET_COLUMNS, _MOST_ON_A_SHEET = 110, 15


def show_picture(screen: Console, draw: Callable[[bool], Image.Image]) -> None:
    """Shows the picture that `draw` makes. `draw` is told whether it will be sharp enough for labels."""
    if not _show_as_graphics(screen, draw):
        picture = draw(False)
        screen.print(_half_blocks(picture, *_cells(screen, picture)), no_wrap=True, end="")


def show_contact_sheet(names: Sequence[str]) -> None:
    """Shows the first files side by side, numbered, if the terminal has graphics. Half blocks would be too coarse."""
    from seewhy.reports.pictures import contact_sheet

    _show_as_graphics(Console(), lambda _: contact_sheet(names[:_MOST_ON_A_SHEET]), _SHEET_COLUMNS)


def _cells(screen: Console, picture: Image.Image, widest: int = _COLUMNS) -> tuple[int, int]:
    columns = min(widest, screen.width, max(round(2 * _ROWS * picture.width / picture.height), 1))
    return columns, min(max(round(columns * picture.height / picture.width / 2), 1), _ROWS)


def _show_as_graphics(screen: Console, draw: Callable[[bool], Image.Image], widest: int = _COLUMNS) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):  # The terminal's replies come on standard input.
        return False
    # textual-image logs a traceback when a query gets no reply. It raises errors of many types for an odd reply,
    # or for a terminal that has no size.
    logging.getLogger("textual_image").setLevel(logging.CRITICAL)
    try:
        from textual_image import renderable

        if renderable.Image not in (renderable.SixelImage, renderable.TGPImage):
            return False
        picture = draw(True)
        screen.print(renderable.Image(picture, *_cells(screen, picture, widest)))
    except Exception:
        return False
    return True


def _half_blocks(picture: Image.Image, columns: int, rows: int) -> Text:
    pixels, lines = picture.convert("RGB").resize((columns, 2 * rows)).tobytes(), Text(end="")
    colors = [Color.from_rgb(*pixels[start : start + 3]) for start in range(0, len(pixels), 3)]
    for top in range(0, len(colors), 2 * columns):
        for place in range(top, top + columns):
            lines.append("▀", Style(color=colors[place], bgcolor=colors[place + columns]))
        lines.append("\n")
    return lines
