"""What goes into the engine, and the progress that it reports: plain data that survives JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

MODES = ("auto", "program", "vlm")


@dataclass(frozen=True)
class Request:
    question: str = ""
    images: list[str] = field(default_factory=list)
    task: str = "ask"
    mode: str = "auto"
    program: str | None = None
    """Run this instead of planning. Its failure is an error, not a fallback."""
    image_data: dict[str, str] = field(default_factory=dict)
    """Base64 contents for those `images` that are not files."""
    folder: str = ""
    """What relative image paths are relative to."""
    options: dict[str, Any] = field(default_factory=dict)
    id: Any = None
    cache: bool = True
    record: bool = True
    group: str = ""
    """Shared by the requests of one command over many files."""


@dataclass(frozen=True)
class Progress:
    message: str
    note: bool = False
    """Worth keeping on screen, not only while it happens."""
    done: int | None = None
    total: int | None = None
    unit: str = "bytes"
    """Of `done` and `total`."""


Listener = Callable[[Progress], None]


def ignore_progress(_: Progress) -> None:
    return None
