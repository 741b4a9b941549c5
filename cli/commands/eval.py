"""The eval command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from seewhy.core.request import MODES
from seewhy.core.result import Result
from seewhy.settings import Settings

from ..gallery import check_gallery_path, write_gallery
from ..options import Html, Json, with_settings
from ..output import print_json
from ..session import session_for

if TYPE_CHECKING:
    from seewhy.batch.questions import Row


@with_settings()
def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Question files with answers or boxes.")],
    settings: Settings,
    mode: Annotated[Literal["auto", "program", "vlm"] | None, typer.Option(help="Score only this mode.")] = None,
    failures: Annotated[bool, typer.Option("--failures", help="List the wrong rows with their programs.")] = False,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Score seewhy beside its programs alone and the VLM alone.

    Example: seewhy eval labelled.jsonl --failures
    """
    from seewhy.batch import evaluation

    if html:
        check_gallery_path(html, files)
    with session_for(settings) as (session, reporter):
        suites = evaluation.evaluate(files, [mode] if mode else MODES, session.perform, reporter.rows)
    main_mode = mode or "auto"
    scores, confidence = [suite.scores() for suite in suites], evaluation.confidence_scores(suites, main_mode)
    wrong = [pair for suite in suites for pair in suite.wrong(main_mode)] if failures else []
    if as_json:
        listed = {"failures": [result.to_dict() for _, result in wrong]} if failures else {}
        print_json({"suites": scores, "confidence": confidence} | listed)
    else:
        for row, result in wrong:
            _show_failure(row, result)
        _show_scores(scores, confidence)
    if html:
        title = ", ".join(file.name for file in files)
        write_gallery(html, title, (pair for suite in suites for pair in suite.answered(main_mode)))


def _show_failure(row: "Row", result: Result) -> None:
    from ..rendering import console, highlighted, text

    screen = console()
    given = f"error: {result.error['message']}" if result.error else f"{result.answer} by {result.source}"
    screen.print(text(f"{row.id or row.position}: {row.question}", "bold"), text(", ".join(row.images), "dim"))
    screen.print(text(f"expected {row.expected}; got {given}", "red"), highlighted(result.program or ""), "", sep="\n")


def _percent(estimate: dict[str, float], sign: str = "") -> str:
    return f"{100 * estimate['value']:{sign}.1f} ({100 * estimate['low']:.0f} to {100 * estimate['high']:.0f})"


def _mode_rows(suite: dict[str, Any]) -> list[list[str]]:
    rows = []
    for mode, score in suite["modes"].items():
        gain = _percent(score["gain_over_vlm"], "+") if "gain_over_vlm" in score else ""
        rows.append(
            ["", mode, _percent(score["accuracy"]), gain, f"{score['by_program']:.0%}", f"{score['seconds']:.2f}"]
        )
    rows[0][0] = f"{suite['suite']} ({suite['rows']})"
    return rows


def _kind_rows(suite: dict[str, Any]) -> list[list[str]]:
    by_mode = [score["kinds"] for score in suite["modes"].values()]
    return [
        [kind, first["rows"], *(f"{kinds[kind]['accuracy']:.0%}" for kinds in by_mode)]
        for kind, first in by_mode[0].items()
    ]


def _show_scores(scores: list[dict[str, Any]], confidence: dict[str, float]) -> None:
    from ..rendering import console, table, text

    screen = console()
    headings = ["suite (rows)", "mode", "% right (95%)", "over the VLM", "by program", "s/row"]
    screen.print(table(headings, [row for suite in scores for row in _mode_rows(suite)]))
    for suite in scores:
        if len(rows := _kind_rows(suite)) > 1:
            screen.print("", table([f"{suite['suite']} by kind", "rows", *suite["modes"]], rows), sep="\n")
    error, surest = confidence["calibration_error"], confidence["surest_third"]
    screen.print(text(f"Confidence: calibration error {error:.3f}; the surest third is {surest:.1%} right"))
