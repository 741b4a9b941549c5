"""filter, and the commands that answer for each image under some paths."""

import os
import sys
from collections.abc import Iterator
from typing import Annotated, Any, NoReturn

import typer

from seewhy.batch.folders import results_for
from seewhy.core.result import Result
from seewhy.media.walking import Found, find_files
from seewhy.reports.trace import printable
from seewhy.settings import Settings

from .arguments import check_words
from .carrying import request_with, session_for
from .options import Json, Mode, with_settings
from .output import print_json
from .progress import note


def walk(paths: list[str]) -> Found:
    """Finds the images under those paths, and names what could not be read."""
    found = find_files(paths)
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
    finish(found, has_succeeded=bool(answered) and all(answered))


@with_settings()
def filter_images(
    statement: str,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Images, and folders to walk.")],
    settings: Settings,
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
    check_words(statement, paths, 'filter "STATEMENT" PATH...')
    found, matches = walk(paths), 0
    for result in each_result(settings, found, statement, mode=mode, task="filter"):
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
    finish(found, has_succeeded=matches > 0)
