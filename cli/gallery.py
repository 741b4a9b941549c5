"""The gallery that batch and eval write."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from seewhy.core.result import Result

if TYPE_CHECKING:
    from seewhy.batch.questions import Row


def check_gallery_path(path: Path, files: list[Path]) -> None:
    from seewhy.reports.pages import check_page_path

    check_page_path(path, list(map(str, files)))


def write_gallery(path: Path, title: str, answered: Iterable[tuple["Row", Result]]) -> None:
    from seewhy.batch.scoring import is_right
    from seewhy.reports import pages

    cards = (
        pages.Card(result, row.folder, row.expected, is_right(row, result) if row.has_label else None)
        for row, result in answered
    )
    pages.write_gallery(path, title, cards)
