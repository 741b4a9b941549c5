"""`seewhy.ask` and `seewhy.locate`, which share one engine for as long as the settings stay the same."""

import atexit
import threading
from typing import Any

from seewhy.core.result import Result
from seewhy.engine import Engine
from seewhy.media.scenes import request_for
from seewhy.settings import Settings

_engines: dict[Settings, Engine] = {}
_lock = threading.Lock()


def _close_engines() -> None:
    while _engines:
        _engines.popitem()[1].close()


def _shared_engine(overrides: dict[str, Any]) -> Engine:
    settings = Settings.load(**overrides)
    with _lock:
        if settings not in _engines:
            _close_engines()
            _engines[settings] = Engine(settings)
            atexit.register(_close_engines)
        return _engines[settings]


def ask(image: Any, question: str, *, mode: str = "auto", **settings: Any) -> Result:
    """Answers a question about a path, bytes, a Pillow image or a list of those. Raises `SeewhyError` if it cannot."""
    return _shared_engine(settings).ask(image, question, mode=mode)


def locate(image: Any, expression: str, **settings: Any) -> Result:
    """Finds what an expression means: `boxes` holds the best match and its rivals.

    Raises `SeewhyError` for no match.
    """
    return _shared_engine(settings).perform(request_for(image, expression, task="locate")).raise_for_error()
