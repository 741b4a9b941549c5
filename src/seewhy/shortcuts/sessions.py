"""The one engine that the functions share, for as long as the settings stay the same."""

import atexit
import logging
import threading
from typing import Any

from seewhy.core.request import Progress, Request
from seewhy.core.result import Result
from seewhy.reports.trace import printable
from seewhy.settings import Settings
from seewhy.worker.client import Session

_sessions: dict[Settings, Session] = {}
_lock = threading.RLock()


def note(message: str) -> None:
    """Logs what a command would print on standard error."""
    logging.getLogger("seewhy").warning(printable(message))


def note_progress(progress: Progress) -> None:
    if progress.note:
        note(progress.message)


def ignore_counts(done: int, total: int) -> None:
    return None


class _SharedSession(Session):
    def perform(self, request: Request) -> Result:
        with _lock:
            return super().perform(request)


def settings_from(overrides: dict[str, Any]) -> Settings:
    """Loads the settings. The models run in this process unless `worker=True` is among the overrides."""
    return Settings.load(**{"worker": False} | overrides)


def session_for(overrides: dict[str, Any]) -> Session:
    settings = settings_from(overrides)
    with _lock:
        if settings not in _sessions:
            release()
            _sessions[settings] = _SharedSession(settings, note_progress)
        return _sessions[settings]


@atexit.register
def release() -> None:
    """Unloads the models. The next call loads them again."""
    with _lock:
        while _sessions:
            _sessions.popitem()[1].__exit__()
