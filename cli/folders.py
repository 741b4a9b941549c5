"""Answers for each image under some paths."""

from collections.abc import Collection, Iterator
from typing import Any, NoReturn

import typer

from seewhy.batch.folders import results_for
from seewhy.core.result import Result
from seewhy.media.walking import MEDIA_ENDINGS, Found, find_files
from seewhy.reports.trace import guess_warning, printable
from seewhy.settings import Settings

from .output import print_json
from .progress import note
from .session import request_with, session_for


def walk(paths: list[str], endings: Collection[str] = MEDIA_ENDINGS) -> Found:
    """Finds the images under those paths, and names what could not be read."""
    found = find_files(paths, endings)
    for problem in found.problems:
        note(f"seewhy: {problem}")
    if not found.files and not found.problems:
        note("There are no images there.")
    return found


def each_result(settings: Settings, found: Found, question: str, **fields: Any) -> Iterator[Result]:
    with session_for(settings) as (session, reporter):
        yield from results_for(
            found,
            lambda path: request_with([path], question, **fields),
            session.perform,
            reporter.rows,
            lambda failure: note(f"seewhy: {failure}"),
        )


def finish(found: Found, *, has_succeeded: bool) -> NoReturn:
    """Ends a command over many files with a count of what it passed over."""
    if summary := found.summary():
        note(summary)
    raise typer.Exit(2 if found.problems else 0 if has_succeeded else 1)


def answer_each(settings: Settings, paths: list[str], question: str, *, as_json: bool, **fields: Any) -> NoReturn:
    found, answered = walk(paths), []
    for result in each_result(settings, found, question, **fields):
        answered.append(not result.error)
        if as_json:
            print_json(result.to_dict())
        elif not result.error:
            print(f"{printable(result.images[0])}\t{printable(result.answer)}", flush=True)
            if warning := guess_warning(result):
                note(f"{result.images[0]}: {warning}")
    finish(found, has_succeeded=bool(answered) and all(answered))
