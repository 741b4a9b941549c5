"""Results in a JSON Lines or CSV file, which grows by one record at a time."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from seewhy.batch.cells import Table, as_cell
from seewhy.batch.tables import MAX_FILE_BYTES
from seewhy.core.result import Result
from seewhy.store.files import replacing

NOT_RESULTS = (ValueError, TypeError, LookupError, AttributeError, RecursionError, csv.Error)
"""What reading raises for a file that holds anything else."""
BYTE_ORDER_MARK = "\ufeff".encode()
"""Makes Excel read a CSV file as UTF-8."""
_NOT_DATA = set(dir(Result)) - {field.name for field in fields(Result)}


class Format(Protocol):
    path: Path
    is_whole: bool
    """Whether the file, as last read or changed, is just what `write` makes of its records."""

    def encode(self, result: Result) -> object:
        """Gives a result's stored form, which is equal for results that the file would hold alike."""

    def read(self, blanks: Iterable[Result]) -> Iterator[Result]:
        """Yields the file's results, but not a cut-off last record that starts a result for one of `blanks`."""

    def write(self, results: Iterable[Result]) -> None:
        """Replaces the file in one step."""

    def append(self, result: Result) -> None: ...


def _begin_alike(first: bytes, second: bytes) -> bool:
    return first.startswith(second) or second.startswith(first)


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True


def _append(path: Path, record: bytes) -> None:
    end = path.stat().st_size if path.exists() else 0
    try:
        with path.open("ab") as file:
            file.write(record)
    except OSError:
        if path.exists():
            os.truncate(path, end)
        raise


def to_json(result: Result) -> bytes:
    return json.dumps(result.to_dict()).encode() + b"\n"


def from_json(record: bytes) -> Result:
    """Parses a result. A missing key takes its default, and one that `Result` lacks is kept for writing back."""
    result = Result()
    vars(result).update((name, value) for name, value in json.loads(record).items() if name not in _NOT_DATA)
    return result


class JsonLines:
    _RUN = re.compile(rb'\{"run": (null|\d+), "id": ')

    def __init__(self, path: Path, *, is_private: bool = False) -> None:
        """With `is_private`, takes any cut-off last line as ours, since nobody else would use that file's name."""
        self.path, self.is_whole, self._is_private = path, False, is_private

    def encode(self, result: Result) -> bytes:
        return to_json(result)

    def read(self, blanks: Iterable[Result] = ()) -> Iterator[Result]:
        self.is_whole = self.path.exists()
        if not self.is_whole:
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file):
                if line.endswith(b"\n"):
                    yield from_json(line)
                elif self._is_private or self._is_cut_off(line, blanks, is_first=not number):
                    self.is_whole = False
                else:
                    raise ValueError("the last line is not a result")

    def write(self, results: Iterable[Result]) -> None:
        with replacing(self.path) as draft:
            draft.writelines(map(to_json, results))
        self.is_whole = True

    def append(self, result: Result) -> None:
        _append(self.path, to_json(result))

    def _is_cut_off(self, rest: bytes, blanks: Iterable[Result], *, is_first: bool) -> bool:
        rest = rest.rstrip(b"\0")  # A power cut can leave zeros in place of the last bytes.
        if not (run := self._RUN.match(rest)):
            # So little is a sign of a record only after other records.
            is_opening = b'{"run": null, "id": '.startswith(re.sub(rb"\d+", b"null", rest))
            return is_opening and not is_first
        if _is_json(rest) and b'"row": {"file": ' not in rest:  # Such as what `ask --json` printed.
            return False
        openings = (to_json(blank).partition(b'"id": ')[2].partition(b'"answer": ')[0] for blank in blanks)
        return any(_begin_alike(rest[run.end() :], opening) for opening in openings)


def _inert(value: str | float) -> str:
    """Puts an apostrophe before a cell that starts like a formula, which spreadsheets would otherwise run."""
    if not isinstance(value, str):
        return str(value)
    is_risky = re.match(r"\s*[=+\-@＝＋－＠]|[\t\r']", value) and not re.fullmatch(r"-\d+(\.\d+)?(e[+-]\d+)?", value)
    return f"'{value}" if is_risky else value


def csv_line(cells: Iterable[str | float]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerow(map(_inert, cells))
    return buffer.getvalue().encode()


def _csv_cells(record: bytes) -> list[Any]:
    csv.field_size_limit(MAX_FILE_BYTES)
    [values] = csv.reader(io.StringIO(record.decode("utf-8-sig"), newline=""))
    return [value.removeprefix("'") for value in values]


def _csv_records(file: BinaryIO) -> Iterator[tuple[bytes, bool]]:
    """Each record, and whether it is complete."""
    lines, quotes = [], 0
    for line in file:
        lines.append(line)
        quotes += line.count(b'"')
        if line.endswith(b"\n") and quotes % 2 == 0:
            yield b"".join(lines), True
            lines = []
    if lines:
        yield b"".join(lines), False


class Csv:
    def __init__(self, path: Path, table: Table) -> None:
        self.path, self.is_whole, self._table = path, False, table
        self._header = BYTE_ORDER_MARK + csv_line(table.header)

    def encode(self, result: Result) -> bytes:
        return csv_line(self._table.cells(result))

    def read(self, blanks: Iterable[Result]) -> Iterator[Result]:
        self.is_whole = False
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            records = _csv_records(file)
            first, is_complete = next(records, (b"", False))
            if not is_complete and self._header.startswith(first):
                return
            header = _csv_cells(first)
            if header[: len(self._table.own)] != self._table.own:
                raise ValueError("the header is not that of results")
            self.is_whole = first == self._header
            for record, is_complete in records:
                if is_complete:
                    yield self._table.result(header, _csv_cells(record))
                elif self._is_cut_off(record, blanks):
                    self.is_whole = False
                else:
                    raise ValueError("the last line is not a result")

    def write(self, results: Iterable[Result]) -> None:
        with replacing(self.path) as draft:
            draft.write(self._header)
            draft.writelines(map(self.encode, results))
        self.is_whole = True

    def append(self, result: Result) -> None:
        _append(self.path, self.encode(result))

    def _is_cut_off(self, rest: bytes, blanks: Iterable[Result]) -> bool:
        openings = (csv_line([*map(as_cell, self._table.opening(blank)), ""]) for blank in blanks)
        return any(_begin_alike(rest.rstrip(b"\0"), opening.removesuffix(b"\r\n")) for opening in openings)
