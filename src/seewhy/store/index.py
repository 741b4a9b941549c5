"""The library's index: which files hold which pictures, and what the models found in each. Imports no NumPy."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from seewhy.core.errors import StorageError
from seewhy.store.database import connect, connect_to_read, is_damage, remove_database, scrub
from seewhy.store.files import as_storage_error, obstacle

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS files (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, identity TEXT NOT NULL, missing_since REAL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_digest ON files (digest);
CREATE INDEX IF NOT EXISTS files_by_identity ON files (identity);
CREATE INDEX IF NOT EXISTS missing_files ON files (missing_since) WHERE missing_since IS NOT NULL;
CREATE TABLE IF NOT EXISTS embeddings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL,
    UNIQUE (digest, model)
);
CREATE TABLE IF NOT EXISTS findings (
    digest TEXT NOT NULL, kind TEXT NOT NULL, version TEXT NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL,
    UNIQUE (digest, kind, version, key)
);
CREATE INDEX IF NOT EXISTS texts ON findings (digest) WHERE kind = 'text';
PRAGMA user_version = {FORMAT};
"""
FRAME_MARK = "@"
"""Precedes the time in a frame's digest. An embedding's row has both after its model, and so goes with its video."""
_DAYS_KEPT_MISSING = 30
"""A missing file may have moved to a folder that is yet to be searched, or be on a drive that is unplugged."""
_UNDER = "(path = ?1 OR (path >= ?2 AND path < ?3))"
_IF_INDEXED = "WHERE EXISTS (SELECT 1 FROM files WHERE digest = ?1)"


class DamagedIndexError(StorageError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"{path} is damaged ({str(cause)[:80]}); `seewhy doctor --repair` deletes it, and a new one starts"
        )


class Entry(NamedTuple):
    path: bytes
    """Absolute, and with no links in it."""
    stamp: str
    """Changes whenever the file may have."""
    digest: str
    identity: str
    """Stays the same when the file is moved within its disk."""


class Counts(NamedTuple):
    files: int = 0
    embedded: int = 0
    detected: int = 0
    read: int = 0
    missing: int = 0


def _bounds(place: bytes) -> tuple[bytes, bytes, bytes]:
    """Gives the parameters of `_UNDER` for a file or folder. The empty place holds everything."""
    inside = os.path.join(place, b"")
    return (place, inside, inside[:-1] + bytes([inside[-1] + 1])) if place else (b"", b"", b"\xff")


class Index:
    """Reading an index that does not exist finds nothing, and makes no file."""

    def __init__(self, home: Path) -> None:
        self.path = home / "index.db"
        self._connection: sqlite3.Connection | None = None
        self._opened: os.stat_result | None = None

    @contextlib.contextmanager
    def _as_storage_error(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self.close()
            if is_damage(error):
                raise DamagedIndexError(self.path, error) from None
            raise StorageError(f"cannot use the index in {self.path}: {obstacle(self.path) or error}") from None

    def _database(self) -> sqlite3.Connection:
        if not self._connection:
            try:
                connection = connect(self.path, _SCHEMA)
            except sqlite3.OperationalError:
                connection = connect_to_read(self.path)
            if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                connection.close()
                raise StorageError(f"{self.path} was written by a newer seewhy; upgrade to use it")
            self._connection, self._opened = connection, self.path.stat()
        return self._connection

    def _rows(self, query: str, *parameters: Any) -> list[Any]:
        with self._as_storage_error():
            is_there = self._connection or (self.path.exists() and self.path.stat().st_size)
            return self._database().execute(query, parameters).fetchall() if is_there else []

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._as_storage_error(), self._database() as database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def let_go_if_deleted(self) -> bool:
        """Closes the database if its file was deleted or replaced, and says whether it was."""
        if not (self._connection and self._opened):
            return False
        with contextlib.suppress(OSError):
            if os.path.samestat(self._opened, self.path.stat()):
                return False
        self.close()
        return True

    def files_under(self, place: bytes) -> list[tuple[bytes, str, str]]:
        """Lists the path, stamp and digest of each file that was there when last looked for."""
        query = "SELECT path, stamp, digest FROM files WHERE missing_since IS NULL AND "
        itself, *inside = _bounds(place)
        return self._rows(f"{query} path = ?", itself) or self._rows(f"{query} path >= ? AND path < ?", *inside)

    def entries_with(self, identity: str) -> list[Entry]:
        query = "SELECT path, stamp, digest, identity FROM files WHERE identity = ?"
        return [Entry(*row) for row in self._rows(query, identity)]

    def put(self, entries: Sequence[Entry]) -> None:
        """Records files. What is known of their earlier contents goes, unless another file holds those."""
        with self._transaction() as database:
            query = "SELECT digest FROM files WHERE path = ?"
            earlier = [digest for entry in entries for (digest,) in database.execute(query, (entry.path,))]
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, NULL)", entries)
            _drop_findings(database, earlier, unless_held=True)

    def mark_missing(self, paths: Sequence[bytes]) -> None:
        with self._transaction() as database:
            now = time.time()
            database.executemany("UPDATE files SET missing_since = ? WHERE path = ?", ((now, path) for path in paths))

    def drop_long_missing(self) -> None:
        before = time.time() - _DAYS_KEPT_MISSING * 86400
        if gone := self._rows("SELECT digest FROM files WHERE missing_since < ?", before):
            with self._transaction() as database:
                database.execute("DELETE FROM files WHERE missing_since < ?", (before,))
                _drop_findings(database, [digest for (digest,) in gone], unless_held=True)

    def holds(self, digest: str) -> bool:
        return bool(self._rows("SELECT 1 FROM files WHERE digest = ? LIMIT 1", digest))

    def vector(self, digest: str, model: str) -> bytes | None:
        rows = self._rows("SELECT vector FROM embeddings WHERE digest = ? AND model = ?", digest, model)
        return rows[0][0] if rows else None

    def embedded(self, model: str | None = None) -> set[str]:
        """Gives the digests that have an embedding by that model, or by any."""
        query = "SELECT digest FROM embeddings WHERE ?1 IS NULL OR model = ?1"
        return {digest for (digest,) in self._rows(query, model)}

    def vectors_after(self, number: int, model: str, limit: int) -> list[tuple[int, str, bytes]]:
        """Lists the number, digest and little-endian float16 values of the next embeddings, in order of arrival."""
        query = (
            "SELECT id, digest || substr(model, length(?2) + 1), vector FROM embeddings "
            "WHERE id > ?1 AND (model = ?2 OR instr(model, ?2 || ?4) = 1) ORDER BY id LIMIT ?3"
        )
        return self._rows(query, number, model, limit, FRAME_MARK)

    def keep_vectors(self, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
        """Keeps the embeddings of indexed files and of their frames."""
        parted = ((*digest.partition(FRAME_MARK), vector) for digest, vector in vectors)
        with self._transaction() as database:
            query = f"INSERT OR IGNORE INTO embeddings SELECT NULL, ?1, ?2, ?3 {_IF_INDEXED}"
            database.executemany(query, ((file, model + mark + time, vector) for file, mark, time, vector in parted))

    def finding(self, digest: str, kind: str, version: str, key: bytes) -> bytes | None:
        query = "SELECT value FROM findings WHERE digest = ? AND kind = ? AND version = ? AND key = ?"
        return next((value for (value,) in self._rows(query, digest, kind, version, key)), None)

    def keep_finding(self, digest: str, kind: str, version: str, key: bytes, value: bytes) -> None:
        """Keeps a model's result about a picture, in place of those of its kind that other code computed."""
        with self._transaction() as database:
            row = (digest, kind, version, key, value)
            database.execute("DELETE FROM findings WHERE digest = ? AND kind = ? AND version != ?", row[:3])
            database.execute(f"INSERT OR REPLACE INTO findings SELECT ?1, ?2, ?3, ?4, ?5 {_IF_INDEXED}", row)

    def mentioning(self, word: str) -> set[str]:
        """Gives the digests of the pictures in whose stored text the word may be."""
        query = "SELECT digest FROM findings WHERE kind = 'text' AND instr(lower(CAST(value AS TEXT)), ?)"
        return {digest for (digest,) in self._rows(query, word.lower())}

    def counts(self, place: bytes, version: str) -> Counts:
        found = "EXISTS (SELECT 1 FROM findings WHERE digest = files.digest AND kind = '{}' AND version = ?4)"
        states = ("1", "EXISTS (SELECT 1 FROM embeddings WHERE digest = files.digest)")
        totals = [
            f"count(*) FILTER (WHERE missing_since IS NULL AND {state})"
            for state in (*states, found.format("detector"), found.format("text"))
        ]
        query = f"SELECT {', '.join(totals)}, count(missing_since) FROM files WHERE {_UNDER}"
        return next((Counts(*row) for row in self._rows(query, *_bounds(place), version)), Counts())

    def digests_under(self, place: bytes) -> list[str]:
        return [digest for (digest,) in self._rows(f"SELECT digest FROM files WHERE {_UNDER}", *_bounds(place))]

    def erase(self, digests: Collection[str]) -> None:
        """Removes every file with those contents, and all that is known of them."""
        if held := list(filter(self.holds, digests)):
            with self._transaction() as database:
                database.executemany("DELETE FROM files WHERE digest = ?", zip(held))
                _drop_findings(database, held)
        self._scrub(rebuild=bool(held))

    def erase_text(self, digests: Sequence[str] | None) -> None:
        """Erases the text that was read in those pictures, or in all."""
        held = [digest for (digest,) in self._rows("SELECT DISTINCT digest FROM findings WHERE kind = 'text'")]
        if chosen := set(held) if digests is None else set(held).intersection(digests):
            with self._transaction() as database:
                database.executemany("DELETE FROM findings WHERE kind = 'text' AND digest = ?", zip(chosen))
        self._scrub(rebuild=bool(chosen))

    def _scrub(self, *, rebuild: bool) -> None:
        """Also without `rebuild` it empties the journal, where what was replaced earlier may linger."""
        if self._connection:
            with self._as_storage_error():
                scrub(self._connection, rebuild=rebuild)

    def check(self) -> None:
        """Reads the whole file, and raises `DamagedIndexError` if it is not sound."""
        for (report,) in self._rows("PRAGMA quick_check(1)"):
            if report != "ok":
                raise DamagedIndexError(self.path, report.splitlines()[-1])
        self._rows("SELECT 1 FROM files, embeddings, findings LIMIT 1")

    def remove(self) -> None:
        self.close()
        with as_storage_error(self.path):
            remove_database(self.path)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def _drop_findings(database: sqlite3.Connection, digests: Sequence[str], *, unless_held: bool = False) -> None:
    condition = "AND NOT EXISTS (SELECT 1 FROM files WHERE digest = ?1)" * unless_held
    for table in ("embeddings", "findings"):
        database.executemany(f"DELETE FROM {table} WHERE digest = ?1 {condition}", zip(digests))
