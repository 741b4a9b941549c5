"""The batch command."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.reports.trace import counted
from seewhy.settings import Settings

from ..gallery import check_gallery_path, write_gallery
from ..options import Html, Json, Mode, Ray, with_settings
from ..output import print_json
from ..progress import note
from ..session import session_for

if TYPE_CHECKING:
    from seewhy.batch.running import Summary

_MOST_FAILURES_NOTED = 10


@with_settings()
def batch(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, JSON, JSON Lines or xlsx, with image and question columns.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .jsonl, .csv or .xlsx to write or resume.")
    ],
    settings: Settings,
    mode: Mode = "auto",
    ray: Ray = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Answer a file of questions. The same command resumes after an interruption.

    Example: seewhy batch questions.csv -o answers.jsonl
    """
    from seewhy.batch import cluster, running

    if html:
        check_gallery_path(html, [file])
        if html.resolve() == output.resolve():
            raise InputError("--html and --output name the same file")
    with session_for(settings) as (session, reporter):
        answer_rows = cluster.on_ray(ray, settings) if ray else running.one_by_one(session.perform)
        summary = running.run_batch(file, output, mode, settings, answer_rows, reporter.rows)
    _report(summary, output, as_json=as_json)
    if html:
        write_gallery(html, file.name, summary.answered())
    raise typer.Exit(1 if summary.paths["error"] or summary.file.unrenewed else 0)


def _report(summary: "Summary", output: Path, *, as_json: bool) -> None:
    if summary.kept:
        note(f"Kept {counted(summary.kept, 'row')} from an earlier run.")
    file = summary.file
    if file.replaced:
        note(f"Replaced {counted(file.replaced, 'row')} that had failed, or whose image or settings had changed.")
    if file.set_aside:
        note(f"Moved {counted(file.set_aside, 'answer')} of removed or changed rows to {file.aside}.")
    if file.unrenewed:
        note(f"Left the earlier answer in {counted(len(file.unrenewed), 'row')} that could not be answered now:")
    for position, message in islice(sorted(file.unrenewed.items()), _MOST_FAILURES_NOTED):
        note(f"  row {position}: {message}")
    program, vlm, errors = (summary.paths[name] for name in ("program", "vlm", "error"))
    failures = (f"row {row.position}: {result.error['message']}" for row, result in summary.answered() if result.error)
    for failure in islice(failures, min(errors, _MOST_FAILURES_NOTED)):
        note(failure)
    rows = len(summary.rows)
    if as_json:
        counts = {"rows": rows, "program": program, "vlm": vlm, "error": errors, "accuracy": summary.accuracy}
        print_json(counts | {"unrenewed": len(file.unrenewed)})
        return
    note(f"{counted(rows, 'row')} in {output}: {program:,} by program, {vlm:,} by the VLM, {counted(errors, 'error')}")
    if summary.accuracy is not None:
        note(f"Accuracy: {summary.accuracy:.1%} ({summary.right:,} of {summary.labelled:,})")
