"""Reads the tables that people save: delimited text in any usual dialect, and spreadsheets."""

import contextlib
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from seewhy.core.errors import InputError

MAX_FILE_BYTES = 256 << 20
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADER_SEARCH_ROWS = 50
_MOST_NAMES_SHOWN = 12
Cell = str | float
"""Only a spreadsheet gives numbers and booleans."""
Line = tuple[int, Sequence[Cell]]
"""A row's line number and cells."""


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None


def read_text(path: Path) -> str:
    """Decodes a file by its byte-order mark, else as UTF-8, else as Windows-1252. Raises if none fits throughout."""
    from bs4 import UnicodeDammit

    if not (data := read_bytes(path)):
        return ""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if decoded.contains_replacement_characters or not (encoding.startswith("utf") or _is_western(text, encoding)):
        raise InputError(
            f"{path}, line {_first_stray_line(data)}: a byte is not in the encoding of the rest, or that is not "
            "UTF-8, UTF-16 or Windows-1252; retype the character, or save the file as UTF-8"
        )
    return text


def _is_western(text: str, encoding: str) -> bool:
    """Whether this is Windows-1252, and not UTF-8 that a stray byte made look like it."""
    from ftfy.badness import is_bad

    return encoding == "windows-1252" and not (
        is_bad(text) and not text.encode(encoding).decode(errors="ignore").isascii()
    )


def _first_stray_line(data: bytes) -> int:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return len(data[: error.start + 1].splitlines())
    return 1


def _delimited(text: str, delimiter: str, path: Path) -> Iterator[Line]:
    csv.field_size_limit(MAX_FILE_BYTES)
    source, line = io.StringIO(text, newline=""), 1
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    while (start := source.tell()) < len(text):
        lines_before = reader.line_num
        try:
            cells, length = next(reader), reader.line_num - lines_before
        except csv.Error as error:
            # Where quotes close and the cell goes on, as in `"STOP" is written here`, they are part of the text.
            source.seek(start)
            cells, length = [cell.strip() for cell in source.readline().split(delimiter)], 1
            if any(cell.startswith('"') and cell.count('"') % 2 for cell in cells):
                raise InputError(f"{path}, line {line}: a quoted value is not closed properly ({error})") from None
            cells = [re.sub(r'^"((?:[^"]|"")*)"$', lambda found: found[1].replace('""', '"'), cell) for cell in cells]
        yield line, [cell.strip() for cell in cells]
        line += length


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value).strip()


def _cell(value: object) -> Cell:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | float) else cell_text(value)


def _sheets(path: Path) -> Iterator[Iterable[Line]]:
    from python_calamine import CalamineError, MergedCellsNotSupported, load_workbook

    try:
        workbook = load_workbook(io.BytesIO(read_bytes(path)))
        for name in workbook.sheet_names:
            try:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except MergedCellsNotSupported:  # In .ods files.
                sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
            rows = [list(map(_cell, cells)) for cells in sheet.to_python(skip_empty_area=False)]
            # A cell that is merged downwards belongs to each row beside it that has something of its own.
            is_used = [any(cell != "" for cell in cells) for cells in rows]
            for (top, left), (bottom, _) in merged:
                for place in range(top + 1, min(bottom + 1, len(rows))):
                    if is_used[place] and left < len(rows[place]):
                        rows[place][left] = rows[top][left]
            yield list(enumerate(rows, 1))
    except CalamineError as error:
        raise InputError(f"{path}: not a readable spreadsheet ({error})") from None


def _possible_tables(path: Path) -> Iterator[Iterable[Line]]:
    """Each sheet of a spreadsheet, or the text split by each separator."""
    if path.suffix.lower() in SPREADSHEETS:
        return _sheets(path)
    text = read_text(path)
    return (_delimited(text, delimiter, path) for delimiter in ",;\t|")


def listed(names: Sequence[str]) -> str:
    shown = [repr(name[:30]) for name in names if name]
    return ", ".join(shown[:_MOST_NAMES_SHOWN] + ["…"] * (len(shown) > _MOST_NAMES_SHOWN)) or "nothing"


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> tuple[list[str], list[Line]]:
    """The header, which may follow a title, and the rows under it that are not blank."""
    tables, widest = [], list[str]()
    for table in _possible_tables(path):
        lines, header = iter(table), None
        with contextlib.suppress(InputError):  # Quotes look broken under the wrong delimiter.
            for _, cells in islice(lines, _HEADER_SEARCH_ROWS):
                if is_header(texts := list(map(cell_text, cells))):
                    header = texts
                    break
                widest = max(widest, [text for text in texts if text], key=len)
        if header:
            rows = [(line, cells) for line, cells in lines if any(cell != "" for cell in cells) and cells != header]
            tables.append((header, rows))
    if not tables:
        raise InputError(
            f"{path}: no header row with {wanted} in the first {_HEADER_SEARCH_ROWS} lines; found {listed(widest)}"
        )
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
        padded = [*map(cell_text, cells), *[""] * len(header)]
        try:
            fit.append([float(padded[place].replace(",", ".") or 0) for place in places])
        except ValueError:
            raise InputError(f"{path}, line {line}: each cell after the utterance must be a number") from None
    return {"utterances": [cell_text(cells[0]) for _, cells in lines], "referents": referents, "fit": fit}
