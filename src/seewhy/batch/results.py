"""A result file that is written as rows finish, and resumed after any interruption."""

import contextlib
import csv
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from seewhy.batch.formats import Csv, Format, JsonLines
from seewhy.errors import InputError, StorageError
from seewhy.records import Result


class ResultFile:
    """Each record names its row under `details["row"]`: the question `file`, the `position` and a `key` of its
    content.
    """

    def __init__(self, path: Path, question_file: Path) -> None:
        self._name, self._path, self._source = path, path.resolve(), question_file.name
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv"):
            raise InputError(f"{path}: results are written as .jsonl or .csv")
        if self._path.exists() and self._path.samefile(question_file):
            raise InputError(f"{path} is the question file itself; choose another output")
        if self._path.exists() and not self._path.is_file():
            raise InputError(f"{path} is not a regular file; choose another output")
        self._format: Format = Csv() if path.suffix.lower() == ".csv" else JsonLines()
        self._spans: dict[int, tuple[int, int]] = {}
        self.outdated = 0

    @contextlib.contextmanager
    def opened(self, is_current: Callable[[Result], bool]) -> Iterator[None]:
        """Holds the file against other runs, keeping only its whole records that are current."""
        lock = FileLock(
            Path(tempfile.gettempdir(), f"seewhy-{hashlib.sha256(os.fsencode(self._path)).hexdigest()[:24]}.lock"),
            timeout=0,
        )
        try:
            with lock:
                self._scan(is_current)
                self._rewrite()
                yield
                self._rewrite()
        except Timeout:
            raise InputError(f"another run is writing {self._name}") from None
        except OSError as error:
            raise StorageError(
                f"cannot write {self._name}: {error.strerror or error}; the same command will resume"
            ) from None

    def _scan(self, is_current: Callable[[Result], bool]) -> None:
        if not self._path.exists():
            return
        unrelated = InputError(f"{self._name} exists and is not a result file of {self._source}; choose another output")
        is_ours = False
        with self._path.open("rb") as file:
            if not self._format.opening.startswith(file.read(len(self._format.opening))):
                raise unrelated
            offset = file.seek(len(self._format.header))
            for record in self._format.records(file):
                try:
                    result = self._format.decode(record)
                    row = result.details["row"]
                    is_ours |= row["file"] == self._source
                    if is_current(result):
                        self._spans[row["position"]], is_ours = (offset, len(record)), True
                    else:
                        self.outdated += 1
                except (ValueError, TypeError, LookupError, csv.Error):
                    raise unrelated from None
                offset += len(record)
        if self.outdated and not is_ours:
            raise unrelated

    def _rewrite(self) -> None:
        """Leaves exactly the kept records, in the question file's order."""
        spans, offset = {}, len(self._format.header)
        for position in sorted(self._spans):
            spans[position] = (offset, self._spans[position][1])
            offset += self._spans[position][1]
        if spans == self._spans:
            with self._path.open("r+b" if spans else "wb") as file:
                file.write(self._format.header)
                file.truncate(offset)
            return
        draft = self._path.with_name(f".{self._path.name}.seewhy-draft")
        try:
            with self._path.open("rb") as old, draft.open("wb") as new:
                shutil.copymode(self._path, draft)
                new.write(self._format.header)
                for position in spans:
                    old.seek(self._spans[position][0])
                    new.write(old.read(self._spans[position][1]))
                new.flush()
                os.fsync(new.fileno())
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        self._spans = spans

    def __contains__(self, position: int) -> bool:
        return position in self._spans

    def append(self, result: Result, position: int, key: str) -> None:
        result.details["row"] = {"file": self._source, "position": position, "key": key}
        record = self._format.encode(result)
        with self._path.open("ab") as file:
            offset = file.tell()
            file.write(record)
        self._spans[position] = (offset, len(record))

    def results(self) -> Iterator[Result]:
        """In the question file's order."""
        with self._path.open("rb") as file:
            for position in sorted(self._spans):
                file.seek(self._spans[position][0])
                yield self._format.decode(file.read(self._spans[position][1]))
