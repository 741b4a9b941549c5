"""SQLite files that only their owner can read."""

import contextlib
import os
import sqlite3
from pathlib import Path

from seewhy.core.errors import StorageError

JOURNAL_SUFFIXES = ("-wal", "-shm")


def private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(
            f"cannot write to {folder} ({error.strerror}); set SEEWHY_HOME to a writable folder"
        ) from None
    return folder


def connect(path: Path, schema: str) -> sqlite3.Connection:
    private_folder(path.parent)
    if not path.exists():
        # SQLite gives its journal the same permissions. Opening a file that is in use would drop its locks.
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            from filelock import FileLock

            # Changing the journal mode does not wait for other connections, so only one process may try.
            with FileLock(f"{path}.lock", mode=0o600):
                connection.executescript(f"PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; {schema}")
    except BaseException:
        connection.close()
        raise
    return connection


def connect_to_read(path: Path) -> sqlite3.Connection:
    """Opens a database read-only, for a full or read-only disk where SQLite cannot make its index beside the file."""
    journal = Path(f"{path}-wal")
    # An immutable file is read without its journal, which must therefore hold nothing.
    is_whole = not journal.exists() or not journal.stat().st_size
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable={is_whole:d}", uri=True)


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    signs = ("no such table", "no such column", "Could not decode", "unsupported file format")
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith(signs)


def scrub(connection: sqlite3.Connection, *, rebuild: bool = True) -> None:
    """Leaves no copy of deleted rows in the file or its journal."""
    # Deleted rows are overwritten, but pages that were once rearranged may hold copies of them. Rebuilding
    # the file needs room, which a user who is deleting to make room may not have.
    if rebuild:
        with contextlib.suppress(sqlite3.OperationalError):
            connection.execute("VACUUM")
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another program is using it, so its journal still holds deleted text")


def remove_database(path: Path) -> None:
    for suffix in ("", *JOURNAL_SUFFIXES):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def used_bytes(connection: sqlite3.Connection) -> int:
    query = (
        "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
        "pragma_freelist_count, pragma_page_size"
    )
    return connection.execute(query).fetchone()[0]
