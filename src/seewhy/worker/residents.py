"""Lists and stops a home's workers, and says when one should make way for the others."""

import contextlib
import os
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from seewhy.installation import fingerprint
from seewhy.worker.address import SOLE_WORKER, Address, worker_folder

HAS_WORKERS = os.name == "posix"
_STOP_SECONDS, _POLL_SECONDS = 5.0, 0.01
_BRIEF_SECONDS, _SECOND_PLACE_SECONDS = 3.0, 60.0
_SCARCE_MEMORY_BYTES = 2 << 30


@dataclass(frozen=True)
class Resident:
    pid: int
    """0 while it starts."""
    last_used: float


@contextlib.contextmanager
def occupying(address: Address) -> Iterator[TextIO | None]:
    """Holds an address's lock, which marks its worker as alive. Gives None if another process has it."""
    import fcntl

    with address.lock.open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Its last holder may have removed the file after it was opened here.
            is_ours = os.path.samestat(os.fstat(lock.fileno()), address.lock.stat())
        except (BlockingIOError, FileNotFoundError):
            is_ours = False
        yield lock if is_ours else None


def resident_at(lock_path: Path) -> Resident | None:
    import fcntl

    with contextlib.suppress(FileNotFoundError), lock_path.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return Resident(int(lock.read().strip() or 0), os.fstat(lock.fileno()).st_mtime)
    return None


def _existing_folder(home: Path) -> Path | None:
    try:
        return worker_folder(home, create=False) if HAS_WORKERS else None
    except OSError:
        return None


def residents(home: Path) -> list[Resident]:
    """Lists the workers of every identity and version, the most recently used first."""
    folder = _existing_folder(home)
    alive = filter(None, map(resident_at, folder.glob("*lock") if folder else []))
    return sorted(alive, key=lambda resident: -resident.last_used)


def stop_workers(home: Path) -> int:
    """Ends every worker and removes the logs, which may quote a question. Returns how many there were."""
    deadline = time.monotonic() + _STOP_SECONDS
    while not all(resident.pid for resident in residents(home)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    pids = [resident.pid for resident in residents(home) if resident.pid]
    for pid in pids:
        _end(pid)
    if folder := _existing_folder(home):
        with contextlib.suppress(OSError):  # A read-only home.
            _tidy(folder)
    return len(pids)


def _end(pid: int) -> None:
    import psutil

    # It gives up its lock a moment before it ends. One that has ended is a zombie until its parent looks.
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for end in (process.terminate, process.kill):
            end()
            deadline = time.monotonic() + _STOP_SECONDS
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)


def _tidy(folder: Path) -> None:
    for log in folder.glob("*log"):
        log.unlink(missing_ok=True)
    for address in (Address(lock.with_suffix("")) for lock in folder.glob("*.lock")):
        with occupying(address) as lock:
            if lock:
                address.remove()


def dismiss_sole_worker(folder: Path) -> None:
    """Asks a worker of version 0.3 to leave. It knows of no others, but leaves when a client's identity differs."""
    with socket.socket(socket.AF_UNIX) as connection, contextlib.suppress(OSError):
        connection.settimeout(1)
        connection.connect(str(folder / SOLE_WORKER))
        connection.sendall(b'{"identity": null}\n')


def should_make_way(home: Path, idle_seconds: float) -> bool:
    """Says whether this idle worker should give its memory back because others have been used since.

    The second most recent waits a while, for commands that take turns.
    """
    if idle_seconds < _BRIEF_SECONDS:
        return False
    pids = [resident.pid for resident in residents(home)]
    place = pids.index(os.getpid()) if os.getpid() in pids else len(pids)
    if not place:
        return False
    import psutil

    return (
        place > 1
        or idle_seconds > _SECOND_PLACE_SECONDS
        or psutil.virtual_memory().available < _SCARCE_MEMORY_BYTES
        or fingerprint.__wrapped__() != fingerprint()  # The code on disk is newer than this process.
    )
