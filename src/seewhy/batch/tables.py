"""Reads the tables that people save: delimited text in any usual dialect, and spreadsheets."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from seewhy.core.errors import InputError

MAX_FILE_BYTES = 256 << 20
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADER_SEARCH_ROWS = 50
Line = tuple[int, list[str]]
"""A row's line number and cells."""


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None


def read_text(path: Path) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows-1252."""
    from bs4 import UnicodeDammit

    return UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _delimited(text: str, delimiter: str, path: Path) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: a quoted value is not closed properly ({error})") from None


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value).strip()


def _sheets(path: Path) -> Iterator[Iterable[Line]]:
    from python_calamine import CalamineError, load_workbook

    try:
        workbook = load_workbook(io.BytesIO(read_bytes(path)))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            yield [(line, list(map(cell_text, cells))) for line, cells in enumerate(rows, 1)]
    except CalamineError as error:
        raise InputError(f"{path}: not a readable spreadsheet ({error})") from None


def _readings(path: Path) -> Iterator[Iterable[Line]]:
    """Each sheet of a spreadsheet, or the text split by each separator."""
    if path.suffix.lower() in SPREADSHEETS:
        return _sheets(path)
    text = read_text(path)
    return (_delimited(text, delimiter, path) for delimiter in ",;\t|")


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> tuple[list[str], list[Line]]:
    """The header, which may follow a title, and the rows under it that are not blank."""
    tables = []
    for reading in _readings(path):
        lines = iter(reading)
        try:
            header = next((cells for _, cells in islice(lines, _HEADER_SEARCH_ROWS) if is_header(cells)), None)
        except InputError:  # Quotes look broken under the wrong delimiter.
            continue
        if header:
            tables.append((header, [(line, cells) for line, cells in lines if any(cells) and cells != header]))
    if not tables:
        raise InputError(f"{path}: no header row with {wanted} in the first {_HEADER_SEARCH_ROWS} lines")
    if len(tables) > 1 and path.suffix.lower() in SPREADSHEETS:
        raise InputError(f"{path}: {len(tables)} sheets have {wanted}; save the one that you mean as its own file")
    return tables[0]


def read_matrix(path: Path) -> dict[str, object]:
    """A game's table: referents across the top, an utterance at the start of each row."""
    header, lines = read_table(path, lambda cells: sum(map(bool, cells[1:])) >= 2, "two or more referents")
    places = [place for place, name in enumerate(header) if place and name]
    referents = [header[place] for place in places]
    fit = []
    for line, cells in lines:
        padded = cells + [""] * len(header)
        try:
            fit.append([float(padded[place].replace(",", ".") or 0) for place in places])
        except ValueError:
            raise InputError(f"{path}, line {line}: each cell after the utterance must be a number") from None
    return {"utterances": [cells[0] for _, cells in lines], "referents": referents, "fit": fit}
