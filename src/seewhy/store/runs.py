"""The history of runs, and the corrections that the user chose to keep."""

import contextlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seewhy.core.errors import InputError, StorageError
from seewhy.core.result import Result, Value
from seewhy.language.answers import value_of
from seewhy.language.spellings import spelled_out
from seewhy.store import groups
from seewhy.store.database import JOURNAL_SUFFIXES, connect, connect_to_read, is_damage, scrub, used_bytes
from seewhy.store.files import DamagedError, as_storage_error, obstacle, set_aside

SCHEMA_VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, created REAL, searchable TEXT, sources TEXT, result TEXT
);
CREATE TABLE IF NOT EXISTS pictures (key TEXT PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS run_pictures (
    run INTEGER REFERENCES runs ON DELETE CASCADE, key TEXT, PRIMARY KEY (run, key)
);
CREATE INDEX IF NOT EXISTS picture_users ON run_pictures (key);
CREATE TRIGGER IF NOT EXISTS drop_unused_picture AFTER DELETE ON run_pictures BEGIN
    DELETE FROM pictures WHERE key = OLD.key AND NOT EXISTS (SELECT 1 FROM run_pictures WHERE key = OLD.key);
END;
CREATE TABLE IF NOT EXISTS corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT, question TEXT, task TEXT, images INTEGER, program TEXT,
    UNIQUE (question, task, images)
);
PRAGMA user_version = {SCHEMA_VERSION};
"""


@dataclass(frozen=True)
class Source:
    """An image as it was when the run saw it. `path` is empty for one that was no file."""

    path: str
    digest: str
    width: int
    height: int

    @property
    def depth_key(self) -> str:
        return f"{self.digest}:depth"


@dataclass(frozen=True)
class StoredRun:
    created: float
    sources: list[Source]
    result: Result
    count: int = 1
    """How many runs of its group it stands for in a list of entries."""

    def check_has_question(self) -> None:
        if not self.result.question:
            raise InputError(f"run {self.result.run} has no question to keep the program for")


@dataclass(frozen=True)
class Correction:
    id: int
    question: str
    task: str
    images: int
    program: str


def _question_key(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?.! ")


def _value_of_format_1(result: Result) -> Value:
    """Reads the answer as data, since version 0.3.0 stored only its words."""
    if result.boxes and result.answer == str(result.boxes[0]):
        return result.boxes[0]
    return None if result.answer is None else value_of(result.answer, "number")


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


class RunStore:
    def __init__(self, home: Path, megabytes: int) -> None:
        self.path, self._limit = home / "runs.db", megabytes << 20
        self._connection: sqlite3.Connection | None = None

    @contextlib.contextmanager
    def _as_storage_error(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            self.close()  # The next use opens it afresh, when the disk may be in order again.
            if is_damage(error) or isinstance(error, UnicodeDecodeError):
                raise DamagedError(self.path, str(error)[:80]) from None
            raise StorageError(f"cannot use the history in {self.path}: {obstacle(self.path) or error}") from None

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._as_storage_error(), self._database() as database:
            yield database

    def _database(self) -> sqlite3.Connection:
        if not self._connection:
            self._connection = self._checked(connect(self.path, _SCHEMA))
            self._connection.execute("PRAGMA foreign_keys = ON")
            if not groups.has_tables(self._connection):
                self._connection.executescript(f"BEGIN IMMEDIATE; {groups.SCHEMA} COMMIT;")
        return self._connection

    def _checked(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        if connection.execute("PRAGMA user_version").fetchone()[0] > SCHEMA_VERSION:
            connection.close()
            raise StorageError(f"{self.path} was written by a newer seewhy; upgrade to read it")
        return connection

    def _rows(self, query: str, *parameters: Any) -> list[Any]:
        with self._as_storage_error():
            if not self.path.exists() or not self.path.stat().st_size:
                return []
            try:
                return self._database().execute(query, parameters).fetchall()
            except sqlite3.OperationalError:
                self.close()
                with contextlib.closing(connect_to_read(self.path)) as database:
                    if not groups.has_tables(self._checked(database)):
                        database.executescript("PRAGMA temp_store = MEMORY;" + groups.TABLES.format(temporary="TEMP"))
                    return database.execute(query, parameters).fetchall()

    def add(
        self, result: Result, sources: Sequence[Source], pictures: Mapping[str, Callable[[], bytes]], group: str = ""
    ) -> int:
        """Stores a run and those of its previews that are new, and drops old runs past the limit."""
        searchable = _storable(" ".join([result.question, result.answer or "", *result.images]).casefold())
        texts = (searchable, json.dumps([vars(source) for source in sources]), json.dumps(result.to_dict()))
        size, group = sum(map(len, texts)), _storable(group)
        with self._transaction() as database:
            run = database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)", (time.time(), *texts)).lastrowid
            assert run
            for key, render in pictures.items():
                if not database.execute("SELECT 1 FROM pictures WHERE key = ?", (key,)).fetchone():
                    database.execute("INSERT INTO pictures VALUES (?, ?)", (key, data := render()))
                    size += len(data)
                database.execute("INSERT INTO run_pictures VALUES (?, ?)", (run, key))
            if group:
                groups.join(database, run, group, size)
            while used_bytes(database) > self._limit:
                old = groups.next_to_go(database, run, group, self._limit)
                if not database.execute("DELETE FROM runs WHERE id = ?", (old,)).rowcount:
                    break
        return run

    def _runs(self, chosen: str, *parameters: Any) -> list[StoredRun]:
        """Loads runs, newest first. The query `chosen` selects each `run`, and the `count` that it stands for."""
        query = f"SELECT id, created, sources, result, count FROM ({chosen}) JOIN runs ON id = run ORDER BY id DESC"
        return [self._parsed(*row) for row in self._rows(query, *parameters)]

    def _parsed(self, run: int, created: float, sources: str, result: str, count: int) -> StoredRun:
        try:
            seen = [Source(**source) for source in json.loads(sources)]
            stored = Result(**json.loads(result) | {"run": run})
            stored.value = _value_of_format_1(stored) if stored.value is None else stored.value
            return StoredRun(created, seen, stored, count)
        except (ValueError, TypeError):
            raise DamagedError(self.path, f"run {run} cannot be read") from None

    def search(self, text: str = "", limit: int = 20, group_of: int | None = None) -> list[StoredRun]:
        """Lists the newest runs that hold the text: of all, or of one run's group."""
        among = None if group_of is None else json.dumps(self.group_of(group_of))
        chosen = (
            "SELECT id AS run, 1 AS count FROM runs WHERE instr(searchable, ?1) "
            "AND (?2 IS NULL OR id IN (SELECT value FROM json_each(?2))) ORDER BY id DESC LIMIT ?3"
        )
        return self._runs(chosen, _storable(text.casefold()), among, limit)

    def entries(self, text: str = "", limit: int = 20) -> list[StoredRun]:
        """Lists the newest runs that hold the text, with a group's last match standing for all its matches."""
        chosen = (
            "SELECT max(id) AS run, count(*) AS count FROM runs LEFT JOIN members ON members.run = id "
            "WHERE instr(searchable, ?) GROUP BY coalesce(name, id) ORDER BY 1 DESC LIMIT ?"
        )
        return self._runs(chosen, _storable(text.casefold()), limit)

    def group_of(self, run: int) -> list[int]:
        """Lists the runs of the command that made this one, itself included."""
        query = "SELECT run FROM members WHERE name = (SELECT name FROM members WHERE run = ?) ORDER BY run"
        self._require([run])
        return [member for (member,) in self._rows(query, run)] or [run]

    def _require(self, runs: Sequence[int]) -> None:
        query = "SELECT value FROM json_each(?) WHERE value IN (SELECT id FROM runs)"
        if missing := set(runs) - {run for (run,) in self._rows(query, json.dumps(list(runs)))}:
            raise InputError(f"there is no run {min(missing)} in the history")

    def get(self, run: int | None = None) -> StoredRun:
        """That run, or the last."""
        found = self.search(limit=1) if run is None else self._runs("SELECT ? AS run, 1 AS count", str(run))
        if not found:
            raise InputError("there are no stored runs yet" if run is None else f"there is no run {run} in the history")
        return found[0]

    def photos_of(self, runs: Sequence[int]) -> list[str]:
        """Lists the keys of those runs' pictures, among which are their photos' digests."""
        self._require(runs)
        query = "SELECT DISTINCT key FROM run_pictures WHERE run IN (SELECT value FROM json_each(?))"
        return [key for (key,) in self._rows(query, json.dumps(list(runs)))]

    def sources(self) -> list[tuple[int, Source]]:
        """Lists each run's number with each of its images."""
        query = "SELECT runs.id, value FROM runs, json_each(sources) WHERE json_valid(sources)"
        return [(run, Source(**json.loads(source))) for run, source in self._rows(query)]

    def picture(self, key: str) -> bytes | None:
        return next((data for (data,) in self._rows("SELECT data FROM pictures WHERE key = ?", key)), None)

    def delete(self, runs: Sequence[int] | None) -> int:
        """Deletes those runs, or all."""
        self._require(runs or [])
        with self._transaction() as database:
            chosen = "DELETE FROM runs WHERE ?1 IS NULL OR id IN (SELECT value FROM json_each(?1))"
            count = database.execute(chosen, (None if runs is None else json.dumps(list(runs)),)).rowcount
        self._scrub()
        return count

    def _scrub(self) -> None:
        with self._as_storage_error():
            scrub(self._database())

    def keep_correction(self, question: str, task: str, images: int, program: str) -> None:
        replaced = [(earlier.id,) for earlier in self._kept_for(question, task, images)]
        with self._transaction() as database:
            database.executemany("DELETE FROM corrections WHERE id = ?", replaced)
            row = (_question_key(question), task, images, program)
            database.execute("INSERT OR REPLACE INTO corrections VALUES (NULL, ?, ?, ?, ?)", row)

    def correction_for(self, question: str, task: str, images: int) -> str | None:
        """Gives the program kept for those very words, or else the newest for another spelling of them."""
        kept = sorted(self._kept_for(question, task, images), key=lambda one: one.question == _question_key(question))
        return kept[-1].program if kept else None

    def _kept_for(self, question: str, task: str, images: int) -> list[Correction]:
        query, wanted = "SELECT * FROM corrections WHERE task = ? AND images = ? ORDER BY id", spelled_out(question)
        kept = (Correction(*row) for row in self._rows(query, task, images))
        return [one for one in kept if spelled_out(one.question) == wanted]

    def corrections(self) -> list[Correction]:
        return [Correction(*row) for row in self._rows("SELECT * FROM corrections ORDER BY id")]

    def drop_correction(self, correction: int) -> None:
        with self._transaction() as database:
            count = database.execute("DELETE FROM corrections WHERE id = ?", (str(correction),)).rowcount
        if not count:
            raise InputError(f"there is no kept correction {correction}")
        self._scrub()

    def check(self) -> None:
        """Reads the whole file, and raises `DamagedError` if it is not sound."""
        for (report,) in self._rows("PRAGMA quick_check(1)"):
            if report != "ok":
                raise DamagedError(self.path, report.splitlines()[-1])
        for table in ("pictures", "run_pictures", "corrections"):
            self._rows(f"SELECT 1 FROM {table} LIMIT 1")
        for (run,) in self._rows("SELECT id FROM runs WHERE NOT (json_valid(sources) AND json_valid(result))"):
            self.get(run)

    def set_aside(self) -> Path:
        """Moves a damaged file out of the way, and returns where it went."""
        self.close()
        return set_aside(self.path, JOURNAL_SUFFIXES)

    def remove_damaged_copies(self) -> list[Path]:
        copies = sorted(self.path.parent.glob(f"{self.path.name}.damaged*"))
        for copy in copies:
            with as_storage_error(copy):
                copy.unlink()
        return copies

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
