"""The gallery that batch and eval write."""

from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from seewhy.core.errors import SeewhyError
from seewhy.core.result import Result

from .history_store import open_history

if TYPE_CHECKING:
    from seewhy.batch.questions import Row
    from seewhy.store.runs import RunStore


def check_gallery_path(path: Path, files: list[Path]) -> None:
    from seewhy.reports.pages import check_page_path

    check_page_path(path, list(map(str, files)))


def write_gallery(path: Path, title: str, answered: Iterable[tuple["Row", Result]]) -> None:
    from seewhy.batch.scoring import is_right
    from seewhy.reports import pages

    with closing(open_history()) as store:
        cards = (
            pages.Card(
                _with_steps(store, result), row.folder, row.expected, is_right(row, result) if row.has_label else None
            )
            for row, result in answered
        )
        pages.write_gallery(path, title, cards)


def _with_steps(store: "RunStore", result: Result) -> Result:
    """Takes a result from the history if it came from a table, which keeps no steps."""
    if result.run and not result.steps:
        with suppress(SeewhyError):
            stored = store.get(result.run).result
            if (stored.question, stored.images, stored.answer) == (result.question, result.images, result.answer):
                return stored
    return result
