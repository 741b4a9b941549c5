"""Results on a terminal. Text from users and models goes in as `Text`, never as markup."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from seewhy.records import Result
from seewhy.reports import trace
from seewhy.reports.trace import printable

if TYPE_CHECKING:
    from seewhy.reports.pictures import Photo

_PICTURE_COLUMNS, _PICTURE_ROWS = 64, 20
_MOST_STEPS_A_LINE = 6
_MOST_GAME_COLUMNS = 8


def console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def text(value: object, style: str = "") -> Text:
    return Text(printable(value), style)


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], title: str | None = None) -> Table:
    grid = Table(
        title=title,
        title_justify="left",
        title_style="bold",
        box=None,
        pad_edge=False,
        header_style="dim",
        show_header=any(headings),
    )
    for heading in headings:
        grid.add_column(text(heading), overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    return grid


def highlighted(program: str) -> Text:
    code = printable(program.rstrip(), keep_lines=True).expandtabs(4)
    marked = Syntax(code, "python", theme="ansi_dark").highlight(code)
    marked.rstrip()
    return marked


def show_result(
    result: Result, photos: "Sequence[Photo]" = (), *, explain: bool = False, with_program: bool = True
) -> None:
    screen = console()
    if explain:
        screen.print(text(result.question or result.details["task"], "bold"))
        _show_photos(screen, result, photos)
    if not result.error:
        screen.print(text(trace.headline(result), "bold green"))
        screen.print(text(trace.provenance(result), "dim"))
    if result.fallback_reason:
        screen.print(text(f"The VLM answered because {result.fallback_reason}.", "yellow"))
    if result.details.get("ambiguous"):
        screen.print(text(f"{len(result.boxes)} objects match; the likeliest comes first.", "yellow"))
    _show_details(screen, result)
    if result.program and with_program:
        screen.print()
        if explain:
            _show_steps(screen, result)
        else:
            screen.print(Padding(highlighted(result.program), (0, 2), expand=False))


def _show_photos(screen: Console, result: Result, photos: "Sequence[Photo]") -> None:
    if photos and sys.stdout.isatty() and not screen.no_color:
        from textual_image.renderable import HalfcellImage, Image

        from seewhy.reports.pictures import annotated

        picture = annotated(photos, trace.marks(result), labels=Image is not HalfcellImage)
        columns = min(_PICTURE_COLUMNS, screen.width, max(round(2 * _PICTURE_ROWS * picture.width / picture.height), 1))
        screen.print(Image(picture, columns, max(round(columns * picture.height / picture.width / 2), 1)))
    for photo in photos:
        if photo.note:
            screen.print(text(photo.note, "yellow"))


def _show_steps(screen: Console, result: Result) -> None:
    assert result.program
    for line, code in zip(trace.lines_of(result), highlighted(result.program).split(allow_blank=True), strict=False):
        screen.print(
            Text.assemble(
                (f"{line.number:>3}{'✗' if line.failed else ' '} ", "bold red" if line.failed else "dim"), code
            )
        )
        notes = [
            Text.assemble(text(trace.step_summary(step), "cyan"), "  ", text(trace.step_notes(step), "dim"))
            for step in line.steps
        ]
        if len(notes) > _MOST_STEPS_A_LINE:
            notes[_MOST_STEPS_A_LINE:] = [text(f"and {len(notes) - _MOST_STEPS_A_LINE} more calls", "dim")]
        for remark in notes + [text(f"= {line.value}", "cyan")] * bool(line.value):
            screen.print(Padding(remark, (0, 0, 0, 11), expand=False))
    if printed := result.details.get("printed"):
        screen.print(Text(printable(printed.rstrip(), keep_lines=True), "dim"))
    if result.source == "program" and "vlm_answer" in result.details:
        screen.print(text(f"The VLM was asked too, and said {result.details['vlm_answer']!r}.", "dim"))


def _show_details(screen: Console, result: Result) -> None:
    details = result.details
    if "probabilities" in details:
        screen.print(
            table(
                ["", "", ""],
                [
                    (name, f"{chance:4.0%}", "█" * round(20 * chance))
                    for name, chance in list(details["probabilities"].items())[:10]
                ],
            )
        )
    if len(details.get("descriptions", [])) > 1:
        screen.print(table(["box", "phrase"], [(entry["box"], entry["phrase"]) for entry in details["descriptions"]]))
    if "pragmatic" in details:
        screen.print(game_table(result))


def game_table(result: Result) -> Table:
    """Utterances down the side, and the literal and pragmatic agents side by side."""
    details = result.details
    is_speaker = details["role"] == "speaker"
    utterances, referents = (
        (details["columns"], details["rows"]) if is_speaker else (details["rows"], details["columns"])
    )
    literal, pragmatic = (
        list(zip(*details[agent], strict=True)) if is_speaker else details[agent] for agent in ("literal", "pragmatic")
    )
    shown = range(min(len(referents), _MOST_GAME_COLUMNS))
    rows = [
        [
            utterance,
            *(
                text(f"{agent[row][column]:.2f}", style)
                for agent, style in ((literal, ""), (pragmatic, "cyan"))
                for column in shown
            ),
        ]
        for row, utterance in enumerate(utterances)
    ]
    headings = [
        f"{agent}\t{column + 1}" if column == 0 else f"\t{column + 1}"
        for agent in ("literal", "pragmatic")
        for column in shown
    ]
    grid = table(["", *headings], rows, f"The {details['role']}")
    for column, heading in zip(grid.columns[1:], headings, strict=True):
        column.header = heading.replace("\t", "\n")
    grid.caption, grid.caption_justify = text("  ".join(f"{place + 1}: {referents[place]}" for place in shown)), "left"
    return grid
