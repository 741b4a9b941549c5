"""Opens the files of a command that uses the index."""

import contextlib
import gc
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from seewhy.reports.trace import printable
from seewhy.settings import Settings

from .folders import walk
from .progress import Reporter, note

if TYPE_CHECKING:
    from seewhy.library.collection import Collection
    from seewhy.worker.client import Session


@contextlib.contextmanager
def collection_of(
    paths: list[str], settings: Settings, session: "Session", reporter: Reporter, *, needs_index: bool = False
) -> Iterator["Collection"]:
    from seewhy.library.collection import opened

    gc.disable()  # Collecting while a large library's entries pile up takes time and frees nothing.
    try:
        found = walk(paths)
        with opened(found, paths, settings, session.perform, reporter.rows, note, needs_index=needs_index) as files:
            gc.enable()
            yield files
    finally:
        gc.enable()


def print_path(path: str, *, null: bool) -> None:
    """Prints a path's own bytes for a program to read, unless it would be taken for two paths."""
    if sys.stdout.isatty() or ("\n" in path and not null):
        print(printable(path), flush=True)
    else:
        sys.stdout.buffer.write(os.fsencode(path) + (b"\0" if null else b"\n"))
        sys.stdout.buffer.flush()
