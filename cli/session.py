"""Turns arguments into requests, and sends those to the engine."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.settings import Settings
from seewhy.worker.client import Session

from .piped import piped_data
from .progress import Reporter


@contextlib.contextmanager
def session_for(settings: Settings) -> Iterator[tuple[Session, Reporter]]:
    with Reporter() as reporter, Session(settings, reporter) as session:
        yield session, reporter


def performed(settings: Settings, request: Request) -> Result:
    with session_for(settings) as (session, _):
        return session.perform(request)


def request_with(images: Sequence[str], question: str = "", **fields: Any) -> Request:
    """Makes a request that holds the contents of those images that are pipes."""
    piped = {name: data for name in dict.fromkeys(images) if (data := piped_data(name)) is not None}
    return Request(question, list(images), image_data=piped, **fields)
