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
from seewhy.core.result import Result
from seewhy.store.database import connect, connect_to_read, used_bytes
from seewhy.store.files import obstacle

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


@dataclass(frozen=True)
class Correction:
    id: int
    question: str
    task: str
    images: int
    program: str


def _question_key(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?.! ")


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
        except (sqlite3.Error, OSError) as error:
            self.close()  # The next use opens it afresh, when the disk may be in order again.
            raise StorageError(f"cannot use the history in {self.path}: {obstacle(self.path) or error}") from None

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._as_storage_error(), self._database() as database:
            yield database

    def _database(self) -> sqlite3.Connection:
        if not self._connection:
            self._connection = self._checked(connect(self.path, _SCHEMA))
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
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
                    return self._checked(database).execute(query, parameters).fetchall()

    def add(self, result: Result, sources: Sequence[Source], pictures: Mapping[str, Callable[[], bytes]]) -> int:
        """Stores a run and those of its previews that are new, and drops the oldest runs past the limit."""
        searchable = _storable(" ".join([result.question, result.answer or "", *result.images]).casefold())
        row = (time.time(), searchable, json.dumps([vars(source) for source in sources]), json.dumps(result.to_dict()))
        with self._transaction() as database:
            run = database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            for key, render in pictures.items():
                if not database.execute("SELECT 1 FROM pictures WHERE key = ?", (key,)).fetchone():
                    database.execute("INSERT INTO pictures VALUES (?, ?)", (key, render()))
                database.execute("INSERT INTO run_pictures VALUES (?, ?)", (run, key))
            oldest = "DELETE FROM runs WHERE id = (SELECT min(id) FROM runs) AND id < ?"
            while used_bytes(database) > self._limit and database.execute(oldest, (run,)).rowcount:
                pass
        assert run
        return run

    def _runs(self, condition: str, *parameters: Any) -> list[StoredRun]:
        rows = self._rows(f"SELECT id, created, sources, result FROM runs WHERE {condition}", *parameters)
        return [
            StoredRun(
                created,
                [Source(**source) for source in json.loads(sources)],
                Result(**json.loads(result) | {"run": run}),
            )
            for run, created, sources, result in rows
        ]

    def search(self, text: str = "", limit: int = 20) -> list[StoredRun]:
        return self._runs("instr(searchable, ?) ORDER BY id DESC LIMIT ?", _storable(text.casefold()), limit)

    def get(self, run: int | None = None) -> StoredRun:
        """That run, or the last."""
        found = self.search(limit=1) if run is None else self._runs("id = ?", str(run))
        if not found:
            raise InputError("there are no stored runs yet" if run is None else f"there is no run {run} in the history")
        return found[0]

    def picture(self, key: str) -> bytes | None:
        return next((data for (data,) in self._rows("SELECT data FROM pictures WHERE key = ?", key)), None)

    def delete(self, runs: Sequence[int] | None) -> int:
        """Deletes those runs, or all."""
        for run in runs or []:
            self.get(run)
        with self._transaction() as database:
            chosen = "DELETE FROM runs WHERE ?1 IS NULL OR id IN (SELECT value FROM json_each(?1))"
            count = database.execute(chosen, (None if runs is None else json.dumps(list(runs)),)).rowcount
        with self._transaction() as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return count

    def keep_correction(self, question: str, task: str, images: int, program: str) -> None:
        with self._transaction() as database:
            row = (_question_key(question), task, images, program)
            database.execute("INSERT OR REPLACE INTO corrections VALUES (NULL, ?, ?, ?, ?)", row)

    def correction_for(self, question: str, task: str, images: int) -> str | None:
        query = "SELECT program FROM corrections WHERE question = ? AND task = ? AND images = ?"
        return next((program for (program,) in self._rows(query, _question_key(question), task, images)), None)

    def corrections(self) -> list[Correction]:
        return [Correction(*row) for row in self._rows("SELECT * FROM corrections ORDER BY id")]

    def drop_correction(self, correction: int) -> None:
        with self._transaction() as database:
            count = database.execute("DELETE FROM corrections WHERE id = ?", (str(correction),)).rowcount
        if not count:
            raise InputError(f"there is no kept correction {correction}")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
