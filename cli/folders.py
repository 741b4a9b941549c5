"""filter, and the commands that answer for each image under some paths."""

import os
import sys
from collections.abc import Iterator
from typing import Annotated, Any, NoReturn

import typer

from seewhy.batch.folders import failure_of, images_under
from seewhy.core.result import Result
from seewhy.reports.trace import printable
from seewhy.settings import Settings

from .arguments import check_words
from .carrying import request_with, session_for
from .options import Json, Mode, with_settings
from .output import print_json
from .progress import note


def _each_result(settings: Settings, paths: list[str], question: str, **fields: Any) -> Iterator[Result]:
    """An image's failure is noted, and the rest go on."""
    images = list(images_under(paths))
    if not images:
        note("There are no images there.")
    with session_for(settings) as (session, reporter):
        for done, image in enumerate(images):
            reporter.rows(done, len(images))
            result = session.perform(request_with([image], question, **fields))
            if failure := failure_of(result):
                note(f"seewhy: {failure}")
            yield result


def answer_each(settings: Settings, paths: list[str], question: str, *, as_json: bool, **fields: Any) -> NoReturn:
    answered = []
    for result in _each_result(settings, paths, question, **fields):
        answered.append(not result.error)
        if as_json:
            print_json(result.to_dict())
        elif not result.error:
            print(f"{printable(result.images[0])}\t{printable(result.answer)}", flush=True)
    raise typer.Exit(0 if answered and all(answered) else 1)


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
    matches = 0
    for result in _each_result(settings, paths, statement, mode=mode, task="filter"):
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
