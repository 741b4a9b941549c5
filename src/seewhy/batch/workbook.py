"""Results in an .xlsx file. It cannot grow, so new results wait in a journal beside it until it is rewritten."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from seewhy.batch.cells import Table
from seewhy.batch.formats import JsonLines
from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.store.files import replacing

_MOST_ROWS, _MOST_COLUMNS, _MOST_UNITS = 1_048_575, 16_384, 32_767
_PIECE = 16_000
"""Characters that fit in a cell even if each takes two of Excel's UTF-16 units."""
_EXACT_BELOW = 10**15
_LONG_TEXTS = "long texts"


def _held(value: str | float) -> str | float:
    """Gives a value as the file holds it. A number too large for Excel to keep its digits becomes text."""
    if isinstance(value, str) or not abs(value) < _EXACT_BELOW:
        return str(value)
    return float(f"{value:.15g}") if isinstance(value, float) else value


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_BELOW else value


def check_sheet_size(path: Path, rows: int, columns: int) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"{path.name}: a sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns; write .csv or .jsonl"
        )


class Workbook:
    def __init__(self, path: Path, table: Table, rows: int) -> None:
        check_sheet_size(path, rows, len(table.header))
        self.path, self.is_whole, self._table = path, False, table
        self._journal = JsonLines(path.with_name(f"{path.name}.journal"), is_private=True)

    def encode(self, result: Result) -> list[str | float]:
        return list(map(_held, self._table.cells(result)))

    def read(self, blanks: Iterable[Result]) -> Iterator[Result]:
        self.is_whole = False
        if self.path.exists() and self.path.stat().st_size:
            header, *rows = self._rows()
            self.is_whole = header == self._table.header and not self._journal.path.exists()
            yield from (self._table.result(header, cells) for cells in rows if any(cell != "" for cell in cells))
        yield from self._journal.read()

    def _rows(self) -> list[list[Any]]:
        from python_calamine import CalamineError, load_workbook

        try:
            book = load_workbook(io.BytesIO(self.path.read_bytes()))
            first, *others = book.sheet_names
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
            rows = sheets[first].to_python(skip_empty_area=False)
            if others not in ([], [_LONG_TEXTS]) or rows[0][: len(self._table.own)] != self._table.own:
                raise ValueError("the sheets are not those of results")
            texts = {row[0]: "".join(map(str, row[1:])) for name in others for row in sheets[name].to_python()}
        except CalamineError as error:
            raise ValueError(str(error)) from None
        return [[texts.get(cell) or _whole(cell) for cell in cells] for cells in rows]

    def write(self, results: Iterable[Result]) -> None:
        packed = packed_workbook(self._table.header, map(self._table.cells, results))
        with replacing(self.path) as draft:
            draft.write(packed)
        self._journal.path.unlink(missing_ok=True)
        self.is_whole = True

    def append(self, result: Result) -> None:
        self.is_whole = False
        if not self._journal.path.exists():
            self._journal.path.touch(self.path.stat().st_mode & 0o777)
        self._journal.append(result)


def packed_workbook(header: Sequence[str | float], rows: Iterable[Iterable[str | float]]) -> bytes:
    import xlsxwriter

    # A zip file that fails half way complains again when it is collected, so it is made in memory.
    packed, texts = io.BytesIO(), dict[str, str]()
    book = xlsxwriter.Workbook(packed, {"constant_memory": True, "use_zip64": True})
    sheet = book.add_worksheet("results")
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(header) - 1, 18)
    _write_row(sheet, 0, header, texts, book.add_format({"bold": True}))
    for number, cells in enumerate(rows, 1):
        _write_row(sheet, number, map(_held, cells), texts)
    if texts:
        sheet = book.add_worksheet(_LONG_TEXTS)
        for number, (stub, text) in enumerate(texts.items()):
            _write_row(sheet, number, [stub, *(text[at : at + _PIECE] for at in range(0, len(text), _PIECE))], {})
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    return packed.getvalue()


def _write_row(sheet: Any, number: int, cells: Iterable[str | float], texts: dict[str, str], style: Any = None) -> None:
    """Writes a row, never taking text for a formula, link or number.

    A text too long for a cell goes to `texts`, under a stub.
    """
    for column, value in enumerate(cells):
        if not isinstance(value, str):
            sheet.write(number, column, value)
        elif len(data := value.encode("utf-16-le")) > 2 * _MOST_UNITS:
            stub = f'{value[:200]}… (whole in the sheet "{_LONG_TEXTS}": {hashlib.sha256(data).hexdigest()[:12]})'
            texts[stub] = value
            sheet.write_string(number, column, stub, style)
        elif value:
            sheet.write_string(number, column, value, style)
