"""A result file that is written as rows finish, and resumed after any interruption."""

import contextlib
import csv
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from seewhy.batch.formats import Csv, Format, JsonLines
from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.store.files import as_storage_error, check_output, replacing


class _Span(NamedTuple):
    offset: int
    length: int


class ResultFile:
    """Each record names its row in `details["row"]`: the question `file` and `folder`, a `position` and a `key`."""

    def __init__(self, path: Path, question_file: Path) -> None:
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv"):
            raise InputError(f"{path}: results are written as .jsonl or .csv")
        if path.exists() and path.samefile(question_file):
            raise InputError(f"{path} is the question file itself; choose another output")
        check_output(path, [])
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file; choose another output")
        self._name, self._path, self._questions = path, path.resolve(), question_file
        self._source = {"file": question_file.name, "folder": _way_to(question_file.parent, self._path.parent)}
        self._format: Format = Csv() if path.suffix.lower() == ".csv" else JsonLines()
        self._spans: dict[int, _Span] = {}
        self._is_tidy = False
        self.outdated = 0

    @contextlib.contextmanager
    def opened(self, is_current: Callable[[Result], bool], blanks: Iterable[Result]) -> Iterator[None]:
        """Holds the file against other runs. `blanks` are the rows' results before they are answered."""
        name = hashlib.sha256(os.fsencode(self._path)).hexdigest()[:24]
        with as_storage_error(self._name, "; once it can be written, the same command will resume"):
            try:
                with FileLock(Path(tempfile.gettempdir(), f"seewhy-{name}.lock"), timeout=0):
                    self._path.open("ab").close()
                    self._scan(is_current, blanks)
                    yield
                    self._tidy()
            except Timeout:
                raise InputError(f"another run is writing {self._name}") from None

    def _scan(self, is_current: Callable[[Result], bool], blanks: Iterable[Result]) -> None:
        """Finds the records to keep, and refuses the file unless all the rest is this batch's own."""
        unrelated = InputError(
            f"{self._name} exists and is not a result file of {self._questions}; choose another output"
        )
        # A question file may have been renamed or moved: its former name is that of records that are still current.
        our_sources, replaced_sources = {self._source_of(self._source)}, set()
        with self._path.open("rb") as file:
            if not self._format.header.startswith(file.read(len(self._format.header))):
                raise unrelated
            offset = file.tell()
            for record in self._format.records(file):
                try:
                    result = self._format.decode(record)
                    row = result.details["row"]
                    if is_current(result):
                        self._spans[row["position"]] = _Span(offset, len(record))
                        our_sources.add(self._source_of(row))
                    else:
                        self.outdated += 1
                        replaced_sources.add(self._source_of(row))
                except (ValueError, TypeError, LookupError, AttributeError, RecursionError, csv.Error):
                    raise unrelated from None
                offset += len(record)
            file.seek(offset)
            rest = file.read()
        if not replaced_sources <= our_sources:
            raise unrelated
        if rest and not self._format.is_cut_off(rest, blanks, is_first=not (self._spans or self.outdated)):
            raise unrelated

    def _source_of(self, row: dict[str, Any]) -> tuple[str, str]:
        return row["file"], row.get("folder", self._source["folder"])

    def _tidy(self) -> None:
        """Leaves exactly the kept records, in the question file's order."""
        spans, end = {}, len(self._format.header)
        for position, span in sorted(self._spans.items()):
            spans[position] = _Span(end, span.length)
            end += span.length
        if spans == self._spans:
            with self._path.open("r+b") as file:
                file.write(self._format.header)
                file.truncate(end)
        else:
            with replacing(self._path) as draft:
                draft.write(self._format.header)
                draft.writelines(self._records())
        self._spans, self._is_tidy = spans, True

    def __contains__(self, position: int) -> bool:
        return position in self._spans

    def append(self, result: Result, position: int, key: str) -> None:
        # Outdated records stay until now, so that a run that cannot answer at all costs none of them.
        if not self._is_tidy:
            self._tidy()
        result.details["row"] = self._source | {"position": position, "key": key}
        record, end = self._format.encode(result), self._path.stat().st_size
        try:
            with self._path.open("ab") as file:
                file.write(record)
        except OSError:
            os.truncate(self._path, end)
            raise
        self._spans[position] = _Span(end, len(record))

    def _records(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            for _, span in sorted(self._spans.items()):
                file.seek(span.offset)
                yield file.read(span.length)

    def results(self) -> Iterator[Result]:
        """In the question file's order."""
        return map(self._format.decode, self._records())


def _way_to(folder: Path, start: Path) -> str:
    """Relative, so that it stays the same when both move together."""
    try:
        return Path(os.path.relpath(folder.resolve(), start)).as_posix()
    except ValueError:  # They are on different Windows drives.
        return folder.resolve().as_posix()
