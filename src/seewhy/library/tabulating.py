"""A table with a row for each file, made from a batch whose results lie in a hidden folder beside it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seewhy.batch.folders import account_for
from seewhy.batch.matching import is_finding
from seewhy.batch.questions import Row
from seewhy.batch.results import ResultFile
from seewhy.batch.running import AnswerRows, answer_into, result_file
from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.library.table_files import Record, TableFile
from seewhy.media.walking import Found, is_own_stream
from seewhy.settings import Settings

_LEAST_SECONDS_BETWEEN_WRITES = 2.0
_WORK_FOR_EACH_WRITE = 20
"""The table is rewritten as rows finish, but only so often that this takes a twentieth of the time."""


class _ProgramRow(Row):
    """Its question is a program."""

    def request(self, mode: str, *, record: bool = True, group: str = "") -> Request:
        return replace(super().request(mode, record=record, group=group), question="", program=self.question)


@dataclass(frozen=True)
class Column:
    name: str
    source: str
    is_program: bool = False


def question_column(argument: str) -> Column:
    """Reads `NAME=QUESTION`. A question with no name is its own."""
    name, sign, question = (part.strip() for part in argument.partition("="))
    if not name or (sign and not question):
        raise InputError(f'a column is NAME=QUESTION, as in -q "people=How many people are there?", not {argument!r}')
    return Column(name, question if sign else name)


def columns_of(questions: Sequence[Column], program: str | None, mode: str) -> list[Column]:
    """Adds a column for a program's source, whose returned dict may stand for several, and checks the whole."""
    columns = list(questions)
    if program is not None:
        from seewhy.execution.validation import check_program

        if mode == "vlm":
            raise InputError("--mode vlm skips programs, so it cannot go with --program")
        check_program(program)
        columns.append(Column("answer", program, is_program=True))
    if not columns:
        raise InputError('give columns, as in -q "people=How many people are there?", or a --program')
    return columns


def _check_names(names: Sequence[str]) -> None:
    header = [name.casefold() for name in _header(names)]
    if twice := next((name for name in header if header.count(name) > 1), None):
        raise InputError(f"two columns would be called {twice!r}; choose another name")


def _header(names: Sequence[str]) -> list[str]:
    return ["image", *(heading for name in names for heading in (name, f"{name}_confidence"))]


@dataclass(frozen=True)
class Tabulated:
    rows: int
    columns: list[str]
    kept: int
    """Answers from an earlier run."""
    failed: int


class Tabulation:
    def __init__(self, found: Found, columns: Sequence[Column], output: Path) -> None:
        _check_names([column.name for column in columns])
        if stream := next(filter(is_own_stream, found.files), None):
            raise InputError(f"{stream}: a table is made of files, not of a pipe")
        self._found, self._columns, self._table = found, columns, TableFile(output, found.files)
        self._next_write = time.monotonic() + _LEAST_SECONDS_BETWEEN_WRITES
        self._has_new_rows = False
        self.records: list[Record] = []
        """The rows as last written, each with every column."""

    def run(
        self,
        mode: str,
        settings: Settings,
        answer_rows: AnswerRows,
        on_progress: Callable[[int, int], None],
        on_failure: Callable[[str], None],
    ) -> Tabulated:
        pairs = ((path, column) for path in self._found.files for column in self._columns)
        rows = [
            (_ProgramRow if column.is_program else Row)(position, os.getcwd(), column.name, [path], column.source)
            for position, (path, column) in enumerate(pairs, 1)
        ]
        folder = self._table.own_folder()
        file = result_file(folder / "answers.jsonl", folder, rows, mode, settings)

        def answering(waiting: Sequence[Row], mode: str) -> Iterator[tuple[int, Result]]:
            for answered in answer_rows(waiting, mode):
                yield answered
                self._has_new_rows = True
                if time.monotonic() > self._next_write:
                    self._write(list(self._finished(file)))

        try:
            kept = answer_into(file, rows, mode, settings, answering, on_progress).kept
            finished, failed = self._accounted_for(file, on_failure)
        except BaseException:
            if self._has_new_rows:
                self._write(list(self._finished(file)))
            raise
        return Tabulated(len(finished), self._write(finished), kept, failed)

    def _accounted_for(self, file: ResultFile, on_failure: Callable[[str], None]) -> tuple[list[list[Result]], int]:
        """Reports and counts the files that failed, and leaves out those that are just of other kinds."""
        finished, failed = [], 0
        for results in self._finished(file):
            failure = next((result for result in results if not is_finding(result)), None)
            if not failure or account_for(failure, self._found, on_failure):
                finished.append(results)
                failed += bool(failure)
        return finished, failed

    def _finished(self, file: ResultFile) -> Iterator[list[Result]]:
        """Yields the results of each file whose every column is answered."""
        width = len(self._columns)
        for number in range(len(self._found.files)):
            positions = range(number * width + 1, (number + 1) * width + 1)
            if all(position in file for position in positions):
                yield [_current(file, position) for position in positions]

    def _write(self, finished: list[list[Result]]) -> list[str]:
        started, records = time.monotonic(), [self._record(results) for results in finished]
        named = [heading for record in records for heading in record]
        asked = _header([column.name for column in self._columns if not column.is_program])
        header = list(dict.fromkeys([*asked, *named]))
        self.records = [{heading: record.get(heading) for heading in header} for record in records]
        self._table.write(header, self.records)
        spent = time.monotonic() - started
        self._next_write = time.monotonic() + max(_LEAST_SECONDS_BETWEEN_WRITES, _WORK_FOR_EACH_WRITE * spent)
        return header

    def _record(self, results: list[Result]) -> Record:
        record: Record = {"image": results[0].images[0]}
        for column, result in zip(self._columns, results, strict=True):
            is_several = column.is_program and isinstance(result.value, dict)
            values: Any = {} if result.error else result.value if is_several else {column.name: result.value}
            for name, value in values.items():
                while name in record or f"{name}_confidence" in record:
                    name += "_"
                record |= {name: value, f"{name}_confidence": None if value is None else result.confidence}
        return record


def _current(file: ResultFile, position: int) -> Result:
    """Gives a row's result, but its failure if the file kept an answer to what the picture or program was before."""
    result = file.result_at(position)
    if position in file.unrenewed:
        result.error = {"kind": "error", "message": file.unrenewed[position].removeprefix(f"{result.images[0]}: ")}
    return result
