"""Turns arguments into requests, and carries those to the engine."""

import base64
import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.settings import Settings
from seewhy.worker.client import Session

from .progress import Reporter


@contextlib.contextmanager
def session_for(settings: Settings) -> Iterator[tuple[Session, Reporter]]:
    with Reporter() as reporter, Session(settings, reporter) as session:
        yield session, reporter


def performed(settings: Settings, request: Request) -> Result:
    with session_for(settings) as (session, _):
        return session.perform(request)


def request_with(images: Sequence[str], question: str = "", **fields: Any) -> Request:
    """Standard input and pipes exist only in this process, so their bytes travel with the request."""
    piped = {name: data for name in dict.fromkeys(images) if (data := _piped_bytes(name)) is not None}
    encoded = {name: base64.b64encode(data).decode() for name, data in piped.items()}
    return Request(question, list(images), image_data=encoded, **fields)


def _piped_bytes(name: str) -> bytes | None:
    if name == "-":
        if sys.stdin.isatty():
            raise InputError("-: pipe an image to standard input")
        return sys.stdin.buffer.read(1 << 30)
    with contextlib.suppress(OSError):  # The engine says why a file cannot be read.
        if name.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/")) or Path(name).is_fifo():
            return Path(name).read_bytes()
    return None
