"""batch, eval, filter and ask --each."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from seewhy.errors import InputError

from .options import Html, Json, Mode, request_with, session_for, with_settings

if TYPE_CHECKING:
    from seewhy.batch.evaluation import Suite
    from seewhy.batch.questions import Row
    from seewhy.records import Result
    from seewhy.reports.pages import Card
    from seewhy.settings import Settings


def _expected(row: "Row") -> str:
    return " or ".join(row.answers) or str(row.box or "nothing")


def _card(row: "Row", result: "Result") -> "Card":
    from seewhy.batch.scoring import is_right
    from seewhy.reports.pages import Card

    return Card(result, row.folder, _expected(row), is_right(row, result) if row.has_label else None)


@with_settings()
def batch(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, JSON, JSON Lines or xlsx, with image and question columns.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .jsonl or .csv to write or resume.")
    ],
    settings: "Settings",
    mode: Mode = "auto",
    ray: Annotated[
        str | None, typer.Option(metavar="[ADDRESS]", help="Run on Ray: a local one, or that cluster.")
    ] = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Answer a file of questions. The same command resumes after an interruption.

    Example: seewhy batch questions.csv -o answers.jsonl
    """
    from seewhy.batch import cluster, running
    from seewhy.reports.pictures import refuse_overwriting

    from .output import print_json
    from .progress import note

    if html:
        refuse_overwriting(html, [str(file)])
        if html.resolve() == output.resolve():
            raise InputError("--html and --output name the same file")
    with session_for(settings) as (session, reporter):
        carry = cluster.on_ray(ray, settings) if ray else running.one_by_one(session.perform)
        summary = running.run_batch(file, output, mode, settings, carry, reporter.rows)
    paths = summary.paths
    if summary.kept or summary.file.outdated:
        note(
            f"Kept {summary.kept:,} finished rows; replaced {summary.file.outdated:,} whose "
            f"row, image or settings changed or that had failed."
        )
    failures = (
        f"row {row.position}: {result.error['message']}"
        for row, result in zip(summary.rows, summary.file.results(), strict=True)
        if result.error
    )
    for _, failure in zip(range(min(paths["error"], 10)), failures, strict=False):
        note(failure)
    if as_json:
        counts = {name: paths[name] for name in ("program", "vlm", "error")}
        print_json(
            {
                "rows": len(summary.rows),
                **counts,
                "accuracy": summary.right / summary.labelled if summary.labelled else None,
            }
        )
    else:
        note(
            f"{len(summary.rows):,} rows in {output}: {paths['program']:,} by program, "
            f"{paths['vlm']:,} by the VLM, {paths['error']:,} errors"
        )
        if summary.labelled:
            note(f"Accuracy: {summary.right / summary.labelled:.1%} ({summary.right:,} of {summary.labelled:,})")
    if html:
        from seewhy.reports.pages import write_gallery

        write_gallery(html, file.name, map(_card, summary.rows, summary.file.results()))
    raise typer.Exit(1 if paths["error"] else 0)


def _percent(estimate: dict[str, float], sign: str = "") -> str:
    return f"{100 * estimate['value']:{sign}.1f} ({100 * estimate['low']:.0f} to {100 * estimate['high']:.0f})"


def _show_scores(scores: list[dict[str, Any]], confidence: dict[str, float]) -> None:
    from .rendering import console, table, text

    screen, rows = console(), []
    for suite in scores:
        for place, (mode, score) in enumerate(suite["modes"].items()):
            gain = _percent(score["gain_over_vlm"], "+") if "gain_over_vlm" in score else ""
            name = f"{suite['suite']} ({suite['rows']})" * (place == 0)
            rows.append(
                [name, mode, _percent(score["accuracy"]), gain, f"{score['by_program']:.0%}", f"{score['seconds']:.2f}"]
            )
    screen.print(table(["suite (rows)", "mode", "% right (95%)", "over the VLM", "by program", "s/row"], rows))
    for suite in scores:
        kinds = next(iter(suite["modes"].values()))["kinds"]
        if len(kinds) > 1:
            rows = [
                [
                    kind,
                    kinds[kind]["rows"],
                    *(f"{score['kinds'][kind]['accuracy']:.0%}" for score in suite["modes"].values()),
                ]
                for kind in kinds
            ]
            screen.print("", table([f"{suite['suite']} by kind", "rows", *suite["modes"]], rows), sep="\n")
    screen.print(
        text(
            f"Confidence: calibration error {confidence['calibration_error']:.3f}; the surest "
            f"third is {confidence['surest_third']:.1%} right"
        )
    )


def _show_failures(suites: "list[Suite]", mode: str) -> None:
    from .rendering import console, highlighted, text

    screen = console()
    for suite in (suite for suite in suites if mode in suite.results):
        for row, result, is_right in zip(suite.rows, suite.results[mode], suite.rights(mode), strict=True):
            if not is_right:
                given = f"error: {result.error['message']}" if result.error else f"{result.answer} by {result.source}"
                screen.print(
                    text(f"{row.id or row.position}: {row.question}", "bold"), text(", ".join(row.images), "dim")
                )
                screen.print(
                    text(f"expected {_expected(row)}; got {given}", "red"),
                    highlighted(result.program or ""),
                    "",
                    sep="\n",
                )


@with_settings()
def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Question files with answers or boxes.")],
    settings: "Settings",
    mode: Annotated[Literal["auto", "program", "vlm"] | None, typer.Option(help="Score only this mode.")] = None,
    failures: Annotated[bool, typer.Option("--failures", help="List the wrong rows with their programs.")] = False,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Score seewhy beside its programs alone and the VLM alone.

    Example: seewhy eval labelled.jsonl --failures
    """
    from seewhy.batch import evaluation
    from seewhy.records import MODES
    from seewhy.reports.pictures import refuse_overwriting

    from .output import print_json

    if html:
        refuse_overwriting(html, list(map(str, files)))
    with session_for(settings) as (session, reporter):
        suites = evaluation.evaluate(files, [mode] if mode else MODES, session.perform, reporter.rows)
    main_mode = mode or "auto"
    scores, confidence = [suite.scores() for suite in suites], evaluation.confidence_scores(suites, main_mode)
    if as_json:
        wrong = [
            result.to_dict()
            for suite in suites
            for result, right in zip(suite.results[main_mode], suite.rights(main_mode), strict=True)
            if not right
        ]
        print_json({"suites": scores, "confidence": confidence} | ({"failures": wrong} if failures else {}))
    else:
        if failures:
            _show_failures(suites, main_mode)
        _show_scores(scores, confidence)
    if html:
        from seewhy.reports.pages import write_gallery

        cards = (card for suite in suites for card in map(_card, suite.rows, suite.results[main_mode]))
        write_gallery(html, ", ".join(file.name for file in files), cards)


def each_result(settings: "Settings", paths: list[str], question: str, **fields: Any) -> Iterator["Result"]:
    """One for each image under the paths. An image's failure is noted, and the rest go on."""
    from seewhy.batch.folders import images_under
    from seewhy.batch.running import stop_on_bad_setting

    from .progress import note

    images = list(images_under(paths))
    if not images:
        note("There are no images there.")
    with session_for(settings) as (session, reporter):
        for done, image in enumerate(images):
            reporter.rows(done, len(images))
            result = stop_on_bad_setting(session.perform(request_with([image], question, **fields)))
            if result.error:
                message = result.error["message"]
                if result.error["kind"] == InputError.kind and not message.startswith(image):
                    raise InputError(message)
                note(f"seewhy: {message if message.startswith(image) else f'{image}: {message}'}")
            yield result


def print_each(results: Iterator["Result"], *, as_json: bool) -> None:
    from seewhy.reports.trace import printable

    from .output import print_json

    failed = []
    for result in results:
        failed.append(bool(result.error))
        if as_json:
            print_json(result.to_dict())
        elif not result.error:
            print(f"{printable(result.images[0])}\t{printable(result.answer)}", flush=True)
    raise typer.Exit(1 if any(failed) or not failed else 0)


def ask_each(settings: "Settings", paths: list[str], question: str, mode: str, *, as_json: bool) -> None:
    print_each(each_result(settings, paths, question, mode=mode), as_json=as_json)


@with_settings()
def filter_images(
    statement: str,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Images, and folders to walk.")],
    settings: "Settings",
    invert: Annotated[
        bool, typer.Option("--invert", "-v", help="Print the images for which it does not hold.")
    ] = False,
    null: Annotated[bool, typer.Option("--null", "-0", help="End each path with NUL, for xargs -0.")] = False,
    mode: Mode = "auto",
    as_json: Json = False,
) -> None:
    """Print the images for which a statement holds, like grep.

    Example: seewhy filter "at least three people and no car" ~/Photos
    """
    from seewhy.reports.trace import printable

    from .output import print_json

    matches = 0
    for result in each_result(settings, paths, statement, mode=mode, task="filter"):
        if result.answer != ("no" if invert else "yes"):
            continue
        matches += 1
        if as_json:
            print_json(result.to_dict())
        elif sys.stdout.isatty() or ("\n" in result.images[0] and not null):
            print(printable(result.images[0]), flush=True)
        else:
            sys.stdout.buffer.write(os.fsencode(result.images[0]) + (b"\0" if null else b"\n"))
            sys.stdout.buffer.flush()
    raise typer.Exit(0 if matches else 1)
