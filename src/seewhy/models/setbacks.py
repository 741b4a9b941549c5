"""Remembers for a while that a role's best model could not be had, so that not every start waits for it again."""

import contextlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from seewhy.core.errors import StorageError
from seewhy.store.database import private_folder
from seewhy.store.files import replacing


@dataclass(frozen=True)
class Setback:
    stand_in: str | None
    """The model that serves meanwhile, if any can."""
    reason: str
    seconds: float
    """How long it is remembered."""


class Setbacks:
    """Stores each role's setback in a small file. Losing one only costs another try."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "setbacks"

    def current(self, role: str) -> Setback | None:
        path = self._folder / f"{role}.json"
        with contextlib.suppress(OSError, ValueError, TypeError):
            setback = Setback(**json.loads(path.read_bytes()))
            if abs(time.time() - path.stat().st_mtime) < setback.seconds:
                return setback
        return None

    def record(self, role: str, setback: Setback) -> None:
        with contextlib.suppress(OSError, StorageError):
            private_folder(self._folder.parent)
            with replacing(private_folder(self._folder) / f"{role}.json") as file:
                file.write(json.dumps(asdict(setback)).encode())

    def forget(self, role: str) -> None:
        with contextlib.suppress(OSError):
            (self._folder / f"{role}.json").unlink()
