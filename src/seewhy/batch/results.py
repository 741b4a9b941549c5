"""A result file that is written as rows finish, resumes after any interruption or edit, and loses no answer."""

import contextlib
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from seewhy.batch.cells import Layout, Table
from seewhy.batch.formats import NOT_RESULTS, Csv, Format, JsonLines
from seewhy.batch.matching import Record, Slot, is_finding, matched
from seewhy.batch.workbook import Workbook
from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.store.files import as_storage_error, check_output


class ResultFile:
    """A batch's output file, with one record for each slot.

    A record names its slot in `details["row"]`: the input's `file` and `folder`, a `position` and a `key`. Answers that
    have no slot any more are kept in the file `aside`, and return with their rows.
    """

    def __init__(self, path: Path, source: Path, slots: Sequence[Slot], layout: Layout) -> None:
        if path.suffix.lower() in (".xls", ".xlsm", ".xlsb", ".ods", ".tsv"):
            raise InputError(f"{path}: results are written as .jsonl, .csv or .xlsx")
        if path.exists() and path.samefile(source):
            raise InputError(f"{path} is the question file itself; choose another output")
        check_output(path, [])
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file; choose another output")
        self._name, self._path, self._input = path, path.resolve(), source
        self._source = {"file": source.name, "folder": _way_to(source.parent, self._path.parent)}
        self._slots = {slot.position: slot for slot in slots}
        self._format = _format_for(path, slots, layout)
        self.aside = self._path.with_name(f"{self._path.name}.earlier")
        self._records: dict[int, Record] = {}
        self._spares: list[Record] = []
        """What `aside` holds."""
        self._leaving: list[Record] = []
        self._settled: set[int] = set()
        self._is_tidy = self._is_started = False
        self._last_position = 0
        self.replaced = self.set_aside = 0
        self.unrenewed: dict[int, str] = {}
        """The errors of the rows that kept an earlier answer instead, by position."""

    @contextlib.contextmanager
    def opened(self, is_sound: Callable[[Result], bool]) -> Iterator[None]:
        """Holds the file against other runs. An earlier result that is not sound is due again, whatever its key."""
        advice = "; once it can be written, the same command will resume"
        with as_storage_error(self._name, advice), _locked(self._path, self._name):
            if self._path.exists():
                self._path.open("ab").close()
            self._scan(is_sound)
            try:
                yield
            except BaseException:
                # What was appended is safe as it is. A run that answered nothing leaves the file untouched.
                if self._is_started:
                    with contextlib.suppress(OSError):
                        self._tidy()
                raise
            self._tidy()

    def _scan(self, is_sound: Callable[[Result], bool]) -> None:
        """Finds each slot's record, and refuses the file unless all of it is this input's results."""
        slots, unrelated = list(self._slots.values()), f"is not a result file of {self._input}"
        try:
            results = self._format.read(slot.blank for slot in slots)
            found = [Record(result, is_sound=is_sound(result)) for result in results]
            self._check_sources(found)
        except NOT_RESULTS:
            raise InputError(
                f"{self._name} exists and {unrelated}, or something has been added to it; choose another output"
            ) from None
        try:
            self._spares = [Record(result, is_sound=is_sound(result)) for result in JsonLines(self.aside).read()]
        except NOT_RESULTS:
            raise InputError(f"{self.aside} exists and {unrelated}; move it away") from None
        # A run that was killed leaves a row's new record after its old one.
        latest: dict[object, Record] = {}
        for record in found:
            row = (record.source, record.position, record.subject)
            if (old := latest.get(row)) is None or record.is_finding or not old.is_finding:
                self._displace(old, record)
                latest[row] = record
        self._records = matched(slots, list(latest.values()), self._spares)
        used = set(self._records.values())
        self._leaving += [record for record in latest.values() if record.is_finding and record not in used]
        self._settled = {at for at, record in self._records.items() if record.is_current_for(self._slots[at])}
        self._last_position = max(self._records, default=0)
        self._is_tidy = found == [record for _, record in sorted(self._records.items())] and all(
            self._format.encode(record.result()) == self._format.encode(self.result_at(position))
            for position, record in self._records.items()
        )

    def _check_sources(self, records: list[Record]) -> None:
        """Refuses records that name another input, unless their keys fit because it was only renamed or moved."""
        keys = {key for slot in self._slots.values() for key in slot.keys}
        votes = Counter[tuple[str, str | None]]()
        for record in records:
            if record.source[0] != self._source["file"] or record.source[1] not in (None, self._source["folder"]):
                votes[record.source] += 1 if record.key in keys else -1
        if any(vote < 0 for vote in votes.values()):
            raise ValueError("the results are those of another input")

    def _displace(self, old: Record | None, new: Record) -> None:
        """Sets an answer aside when an error replaces it, as finding that its subject is not there does."""
        if old and new.result().error and not old.result().error:
            self._leaving.append(old)

    def _labelled(self, result: Result, slot: Slot, key: str) -> Result:
        result.id = slot.blank.id
        result.details.pop("columns", None)
        result.details["row"] = self._source | {"position": slot.position, "key": key}
        if slot.columns:
            result.details["columns"] = slot.columns
        return result

    def result_at(self, position: int) -> Result:
        slot, record = self._slots[position], self._records[position]
        return self._labelled(record.result(), slot, slot.keys[0] if record.key in slot.keys else record.key)

    def _tidy(self) -> None:
        """Leaves one record a row, in order. An answer reaches its new file before it leaves its old one."""
        if self._leaving:
            self._write_aside([*self._spares, *self._leaving])
            self.set_aside, self._leaving = self.set_aside + len(self._leaving), []
        if not (self._is_tidy and self._format.is_whole):
            self._format.write(self.results())
            self._is_tidy = True
        if returned := set(self._spares).intersection(self._records.values()):
            self._write_aside([record for record in self._spares if record not in returned])

    def _write_aside(self, records: list[Record]) -> None:
        if records:
            if not self.aside.exists() and self._path.exists():
                self.aside.touch()
                shutil.copymode(self._path, self.aside)
            JsonLines(self.aside).write(record.result() for record in records)
        else:
            self.aside.unlink(missing_ok=True)
        self._spares = records

    def __contains__(self, position: int) -> bool:
        """Whether the row needs no further answer in this run."""
        return position in self._settled

    def put(self, position: int, result: Result, *, is_final: bool = True) -> None:
        """Writes a row's result, unless it is an error in place of an answer. One that is not final stays due."""
        slot, old = self._slots[position], self._records.get(position)
        self._settled.add(position)
        if old and result.error and not is_finding(result):
            if old.is_finding:
                self.unrenewed[position] = result.error["message"]
                return
            if old.key in slot.keys and old.result().error == result.error:
                return
        if not self._is_started:
            self._tidy()
            self._is_started = True
        record = Record(self._labelled(result, slot, slot.keys[0] if is_final else ""))
        # Set first: an interruption between the next steps must not leave the file looking finished.
        was_tidy, self._is_tidy = self._is_tidy, False
        self._displace(old, record)
        self._records[position] = record
        self._format.append(result)
        self._is_tidy = was_tidy and position > self._last_position
        self._last_position = max(self._last_position, position)
        self.replaced += old is not None

    def results(self) -> Iterator[Result]:
        """Yields the results in the input's order."""
        return map(self.result_at, sorted(self._records))


def _format_for(path: Path, slots: Sequence[Slot], layout: Layout) -> Format:
    table = Table(layout, list(dict.fromkeys(name for slot in slots for name in slot.columns)))
    match path.suffix.lower():
        case ".csv":
            return Csv(path.resolve(), table)
        case ".xlsx":
            return Workbook(path.resolve(), table, len(slots))
    return JsonLines(path.resolve())


@contextlib.contextmanager
def _locked(path: Path, name: Path) -> Iterator[None]:
    """Locks the output with a file beside it, which binds every user, container and machine that can write there."""
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing {name}") from None
    try:
        yield
    finally:
        # Removed while it is held: filelock takes a lock on a file that is gone for none.
        with contextlib.suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()


def _way_to(folder: Path, start: Path) -> str:
    """Gives the relative path from `start` to `folder`, which stays the same when both move together."""
    try:
        return Path(os.path.relpath(folder.resolve(), start)).as_posix()
    except ValueError:  # They are on different Windows drives.
        return folder.resolve().as_posix()
