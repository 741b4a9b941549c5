"""Results by what they were computed from: a small cache in memory over a bounded one on disk."""

import contextlib
import hashlib
import io
import json
import sqlite3
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from seewhy.core.errors import StorageError
from seewhy.store.database import connect, remove_database, scrub, used_bytes
from seewhy.store.files import as_storage_error

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, photo TEXT, checksum INTEGER, value BLOB);
PRAGMA user_version = 2;
"""


class Recent(Generic[T]):
    """The most recently used values."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Any, T] = OrderedDict()

    def get(self, key: Any, compute: Callable[[], T]) -> T:
        if key not in self._values:
            self._values[key] = compute()
        self._values.move_to_end(key)
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return self._values[key]

    def clear(self) -> None:
        self._values.clear()


def _encode(value: Any) -> bytes:
    if not isinstance(value, np.ndarray):
        return json.dumps(value).encode()
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return buffer.getvalue()


def _decode(data: bytes) -> Any:
    return np.load(io.BytesIO(data)) if data.startswith(b"\x93NUMPY") else json.loads(data)


class Cache:
    """Holds arrays and JSON values. A disk that is full, read-only or damaged only makes it miss."""

    def __init__(self, path: Path, megabytes: int, version: str) -> None:
        self._path, self._limit, self._version = path, megabytes << 20, version
        self._connection: sqlite3.Connection | None = None
        self._memory: Recent[Any] = Recent(512)
        self._transient: Recent[Any] = Recent(10)
        self._use_disk = self._keep = True
        self._photos: Sequence[str] = ()
        self.misses = 0

    def start_request(self, *, reuse: bool, keep: bool = True) -> None:
        """Sets how the next request uses the cache.

        Without `reuse`, it sees nothing computed before it. Without `reuse` or without `keep`, it stores nothing on
        disk.
        """
        self._let_go_if_deleted()
        if not reuse or not self._use_disk:
            self._memory.clear()
            self._transient.clear()
        self._use_disk, self._keep, self._photos = reuse, keep, ()

    def note_photos(self, digests: Sequence[str]) -> None:
        """Names the request's photos, so that what is stored about one survives the deletion of others' runs."""
        self._photos = digests

    def get(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        return self._memory.get(key, lambda: self._stored(key, compute))

    def transient(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """Caches a value in memory only, for those too large to be worth storing."""
        return self._transient.get(key, compute)

    def _stored(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        digest = hashlib.sha256(repr((self._version, key)).encode()).digest()[:20]
        if self._use_disk and (self._keep or self._path.exists()):
            with self._forgiving():
                row = (
                    self._database().execute("SELECT checksum, value FROM entries WHERE key = ?", (digest,)).fetchone()
                )
                if row and isinstance(row[1], bytes) and zlib.crc32(row[1]) == row[0]:
                    return _decode(row[1])
        self.misses += 1
        value = compute()
        if self._use_disk and self._keep:
            data, spelled = _encode(value), repr(key)
            photos = {photo for photo in self._photos if photo in spelled}
            entry = (digest, photos.pop() if len(photos) == 1 else None, zlib.crc32(data), data)
            with self._forgiving(), self._database() as database:
                database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", entry)
                oldest = "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY rowid LIMIT 50)"
                while used_bytes(database) > self._limit and database.execute(oldest).rowcount:
                    pass
        return value

    def _database(self) -> sqlite3.Connection:
        self._connection = self._connection or _connect(self._path)
        return self._connection

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError, StorageError):
            return
        except sqlite3.DatabaseError:
            self.close()
            with contextlib.suppress(OSError):
                remove_database(self._path)

    def _let_go_if_deleted(self) -> None:
        """Closes the database if its file was deleted, which removes the journal too, as whoever deleted it meant."""
        if self._connection and not self._path.exists():
            self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            if not self._path.exists():
                with contextlib.suppress(OSError):
                    remove_database(self._path)
        self._connection = None


def _connect(path: Path) -> sqlite3.Connection:
    connection = connect(path, _SCHEMA)
    if connection.execute("PRAGMA user_version").fetchone()[0] == 1:  # Older code's entries can never be hit.
        connection.executescript(f"BEGIN IMMEDIATE; DROP TABLE entries; {_SCHEMA} COMMIT;")
    return connection


def erase_cached(path: Path, photos: Sequence[str] | None) -> None:
    """Erases everything, or all but the entries that are about one photo which is not among `photos`."""
    with as_storage_error(path, "; delete it to remove the text that it holds"):
        if path.exists():
            with contextlib.suppress(sqlite3.Error), contextlib.closing(_connect(path)) as database:
                with database:
                    database.execute(
                        "DELETE FROM entries WHERE ?1 IS NULL OR photo IS NULL "
                        "OR photo IN (SELECT value FROM json_each(?1))",
                        (None if photos is None else json.dumps(list(photos)),),
                    )
                scrub(database)
                return
        remove_database(path)
