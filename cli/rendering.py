"""Results on a terminal. Text from users and models goes in as `Text`, never as markup."""

import difflib
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from seewhy.core.result import Result
from seewhy.reports import timeline, trace
from seewhy.reports.remarks import remarks_on
from seewhy.reports.trace import printable

if TYPE_CHECKING:
    from seewhy.reports.photos import Photo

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
        screen.print(text(trace.title(result), "bold"))
        _show_photos(screen, result, photos)
    if not result.error:
        screen.print(Text(printable(trace.headline(result), keep_lines=True), "bold green"))
        screen.print(text(trace.provenance(result), "dim"))
    for caveat in trace.caveats(result):
        screen.print(text(caveat, "yellow"))
    if explain and "video" in result.details:
        for bar, title in timeline.as_text(result, min(screen.width // 2, 60)):
            screen.print(Text.assemble((bar, "cyan"), "  ", text(title, "dim")))
    _show_details(screen, result)
    if result.program and with_program:
        screen.print()
        if explain:
            _show_steps(screen, result)
        else:
            screen.print(Padding(highlighted(result.program), (0, 2), expand=False))


def show_change(before: Result, program: str, after: Result) -> None:
    screen = console()
    for line in difflib.ndiff((before.program or "").splitlines(), program.splitlines()):
        if color := {"+": "green", "-": "red"}.get(line[0]):
            screen.print(text(line[0] + line[2:], color))
    show_result(after, explain=True)
    if not after.error:
        is_same = after.answer == before.answer
        change = f"is still {after.answer}" if is_same else f"changed from {before.answer} to {after.answer}"
        screen.print(text(f"The answer {change}.", "bold"))


def _show_photos(screen: Console, result: Result, photos: "Sequence[Photo]") -> None:
    if photos and sys.stdout.isatty() and not screen.no_color:
        from seewhy.reports.marks import marked
        from seewhy.reports.photos import page_shown
        from seewhy.reports.pictures import annotated

        from .thumbnail import show_picture

        evidence = marked(result, page_shown(photos))
        show_picture(screen, lambda is_sharp: annotated(photos, evidence.marks, labels=is_sharp))
        if evidence.legend:
            screen.print(Text("  ").join(Text.assemble(("■ ", color), text(key)) for color, key in evidence.legend))
    for photo in photos:
        if photo.note:
            screen.print(text(photo.note, "yellow"))


def _show_steps(screen: Console, result: Result) -> None:
    assert result.program
    for line, code in zip(trace.lines_of(result), highlighted(result.program).split(allow_blank=True), strict=False):
        margin = (f"{line.number:>3}✗ ", "bold red") if line.failed else (f"{line.number:>3}  ", "dim")
        screen.print(Text.assemble(margin, code))
        for found, notes in remarks_on(line):
            remark = Text("  ").join(text(*part) for part in ((found, "cyan"), (notes, "dim")) if part[0])
            screen.print(Padding(remark, (0, 0, 0, 11), expand=False))
    if printed := result.details.get("printed"):
        screen.print(Text(printable(printed.rstrip(), keep_lines=True), "dim"))
    if result.source == "program" and "vlm_answer" in result.details:
        screen.print(text(f"The VLM was asked too, and said {result.details['vlm_answer']!r}.", "dim"))


def _show_details(screen: Console, result: Result) -> None:
    details = result.details
    if "probabilities" in details:
        likeliest = list(details["probabilities"].items())[:10]
        bars = [(name, f"{chance:4.0%}", "█" * round(20 * chance)) for name, chance in likeliest]
        screen.print(table(["", "", ""], bars))
    if len(details.get("descriptions", [])) > 1:
        screen.print(table(["box", "phrase"], [(entry["box"], entry["phrase"]) for entry in details["descriptions"]]))
    if "pragmatic" in details:
        screen.print(game_table(result))


def game_table(result: Result) -> Table:
    """Utterances down the side, and the literal and pragmatic agents side by side."""
    details = result.details
    utterances, referents = details["rows"], details["columns"]
    agents = {"literal": details["literal"], "pragmatic": details["pragmatic"]}
    if details["role"] == "speaker":
        utterances, referents = referents, utterances
        agents = {agent: list(map(list, zip(*chances, strict=True))) for agent, chances in agents.items()}
    shown = range(min(len(referents), _MOST_GAME_COLUMNS))
    grid = table([""], [], f"The {details['role']}")
    for agent in agents:
        for place in shown:
            grid.add_column(f"{'' if place else agent}\n{place + 1}", style="cyan" if agent == "pragmatic" else "")
    for row, utterance in enumerate(utterances):
        cells = (f"{chances[row][place]:.2f}" for chances in agents.values() for place in shown)
        grid.add_row(text(utterance), *cells)
    grid.show_header, grid.caption_justify = True, "left"
    grid.caption = text("  ".join(f"{place + 1}: {referents[place]}" for place in shown))
    return grid
