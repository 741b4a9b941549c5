"""Results by what they were computed from: a small cache in memory over a bounded one on disk.

The detections and text of an indexed file go to the index instead, which has no bound.
"""

import contextlib
import hashlib
import io
import json
import sqlite3
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from seewhy.core.errors import StorageError
from seewhy.installation import perception_version
from seewhy.store.database import connect, remove_database, scrub, used_bytes
from seewhy.store.embeddings import Embeddings
from seewhy.store.files import as_storage_error
from seewhy.store.index import Index

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, photo TEXT, checksum INTEGER, value BLOB);
PRAGMA user_version = 2;
"""
_INDEXED_KINDS = ("detector", "text", "size", "emptiness", "drawn", "page", "ground", "crowded")
"""A key's first word, which is a model's role or names a fact. None of these results holds a question's words."""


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

    def __contains__(self, key: Any) -> bool:
        return key in self._values

    def pop(self, key: Any) -> T | None:
        return self._values.pop(key, None)

    def clear(self) -> None:
        self._values.clear()


def _hashed(key: tuple[Any, ...]) -> bytes:
    return hashlib.sha256(repr(key).encode()).digest()[:20]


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
        self._anticipated: Recent[Future[Any]] = Recent(2)
        self._helper = ThreadPoolExecutor(1)
        self._use_disk = self._keep = True
        self._photos: Sequence[str] = ()
        self._index = Index(path.parent)
        self._indexed: list[str] = []
        self._embeddings: Embeddings | None = None
        self._is_bypassed = self._is_surveying = False
        self.misses = 0

    def start_request(self, *, reuse: bool, keep: bool = True) -> None:
        """Sets how the next request uses the cache.

        Without `reuse`, it sees nothing computed before it. Without `reuse` or without `keep`, it stores nothing on
        disk.
        """
        self._let_go_if_deleted()
        if self._index.let_go_if_deleted() or not reuse or not self._use_disk:
            self._memory.clear()
            self._transient.clear()
            self._anticipated.clear()
            self._embeddings = None
        self._use_disk, self._keep, self._photos, self._indexed = reuse, keep, (), []

    @property
    def may_store(self) -> bool:
        return self._use_disk and self._keep

    def note_photos(self, digests: Sequence[str]) -> None:
        """Names the request's photos, so that what is stored about one survives the deletion of others' runs."""
        self._photos, self._indexed = digests, []
        with contextlib.suppress(StorageError):
            self._indexed = [digest for digest in digests if self._use_disk and self._index.holds(digest)]

    def get(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        if self._is_bypassed:
            return compute()
        if photo := next((one for one in self._indexed if one in repr(key)), None):
            return self._memory.get((photo, key), lambda: self._from_index(photo, key, compute))
        return self._memory.get(key, lambda: self._stored(key, compute, keep=self._keep))

    @contextlib.contextmanager
    def bypassed(self) -> Iterator[None]:
        """Makes `get` only compute, for results that the caller keeps elsewhere."""
        self._is_bypassed = True
        try:
            yield
        finally:
            self._is_bypassed = False

    @contextlib.contextmanager
    def surveying(self) -> Iterator[None]:
        """Puts every small result about an indexed photo in the index, for work that holds none of a user's words."""
        self._is_surveying = True
        try:
            yield
        finally:
            self._is_surveying = False

    def embeddings(self, model: str) -> Embeddings:
        if not self._embeddings or self._embeddings.model != model:
            self._embeddings = Embeddings(model, self._index if self._use_disk else None)
        return self._embeddings

    def transient(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """Caches a value in memory only, for those too large to be worth storing."""
        ahead = self._anticipated.pop(key)
        return self._transient.get(key, ahead.result if ahead and not ahead.exception() else compute)

    def anticipate(self, key: tuple[Any, ...], compute: Callable[[], Any]) -> None:
        """Starts on a `transient` value in another thread. If that fails, whoever asks for the value computes it."""
        if key not in self._transient:
            self._anticipated.get(key, lambda: self._helper.submit(compute))

    def _from_index(self, photo: str, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        kind = str(key[0]).partition(" ")[0]
        place, belongs = (photo, kind, perception_version(), _hashed(key)), kind in _INDEXED_KINDS
        with contextlib.suppress(StorageError, ValueError, EOFError):
            if data := self._index.finding(*place):
                return _decode(data)
        value = self._stored(key, compute, keep=self._keep and not belongs)
        if self._keep and (belongs or (self._is_surveying and not isinstance(value, np.ndarray))):
            with contextlib.suppress(StorageError):
                self._index.keep_finding(*place, _encode(value))
        return value

    def _stored(self, key: tuple[Any, ...], compute: Callable[[], T], *, keep: bool) -> T:
        digest = _hashed((self._version, key))
        if self._use_disk and (self._keep or self._path.exists()):
            with self._forgiving():
                row = (
                    self._database().execute("SELECT checksum, value FROM entries WHERE key = ?", (digest,)).fetchone()
                )
                if row and isinstance(row[1], bytes) and zlib.crc32(row[1]) == row[0]:
                    return _decode(row[1])
        self.misses += 1
        value = compute()
        if self._use_disk and keep:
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
        self._index.close()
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
