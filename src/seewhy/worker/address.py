"""Where a home's workers listen, and what must match for a client to use one."""

import hashlib
import os
import stat
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from seewhy.installation import fingerprint
from seewhy.settings import MODEL_SETTINGS, Settings

SOLE_WORKER = "socket"
"""Where version 0.3 listens, with one worker for all identities."""
_LONGEST_SOCKET_PATH = 100
_NAME_LENGTH = 8
_RELEVANT_VARIABLES = ("OPENAI_", "HF_", "CUDA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY", "SSL_CERT")


@dataclass(frozen=True)
class Address:
    """The files of one identity's worker."""

    socket: Path

    @property
    def lock(self) -> Path:
        """Held while the worker lives. It holds the process id, and is touched at each request."""
        return self.socket.with_suffix(".lock")

    @property
    def log(self) -> Path:
        return self.socket.with_suffix(".log")

    def remove(self) -> None:
        """Deletes the worker's files. Only the lock's holder may."""
        for path in (self.socket, self.log, self.lock):
            path.unlink(missing_ok=True)


def address_of(home: Path, identity: str) -> Address:
    return Address(worker_folder(home) / identity[:_NAME_LENGTH])


def worker_folder(home: Path, *, create: bool = True) -> Path:
    """Gives the workers' folder, which only its owner can enter. Raises `OSError` if there can be no such folder."""
    folder = home / "worker"
    if len(os.fsencode(folder / SOLE_WORKER)) > _LONGEST_SOCKET_PATH:
        folder = Path("/tmp", f"seewhy-{os.getuid()}-{hashlib.sha256(os.fsencode(home)).hexdigest()[:16]}")
    if create:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private to this user")
    return folder


def resident_settings(settings: Settings) -> Settings:
    """Gives the settings that a worker runs with: the cache on, since each request says whether to use it.

    The history's setting stays, since with it off a worker writes nothing at all.
    """
    return replace(settings, cache=True)


def identity(settings: Settings) -> str:
    variables = sorted(item for item in os.environ.items() if item[0].upper().startswith(_RELEVANT_VARIABLES))
    named = [getattr(settings, name) for name in MODEL_SETTINGS]
    stamps = [_stamp(Path(name)) for name in named if os.path.isabs(name)]
    return hashlib.sha256(
        repr((fingerprint(), sys.prefix, resident_settings(settings), variables, stamps)).encode()
    ).hexdigest()


def _stamp(model: Path) -> int:
    return max((file.stat().st_mtime_ns for file in (model, *model.glob("*")) if file.exists()), default=0)
