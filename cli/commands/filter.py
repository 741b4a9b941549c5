"""The filter command."""

import os
import sys
from typing import Annotated

import typer

from seewhy.reports.trace import printable
from seewhy.settings import Settings

from ..arguments import check_words
from ..folders import each_result, finish, walk
from ..options import Json, Mode, with_settings
from ..output import print_json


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
        if not isinstance(result.value, bool) or result.value == invert:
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
