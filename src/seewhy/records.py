"""What goes into the engine and what comes out: plain data that survives JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from seewhy.errors import InputError, ModelSettingError, SeewhyError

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


@dataclass(frozen=True)
class Progress:
    message: str
    note: bool = False
    """Worth keeping on screen, not only while it happens."""
    done: int | None = None
    total: int | None = None


Listener = Callable[[Progress], None]


def ignore_progress(_: Progress) -> None:
    return None


@dataclass
class Result:
    run: int | None = None
    id: Any = None
    question: str = ""
    images: list[str] = field(default_factory=list)
    answer: str | None = None
    source: str | None = None
    fallback_reason: str | None = None
    confidence: float = 0.0
    program: str | None = None
    boxes: list[list[float]] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    models: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    error: dict[str, str] | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def for_request(cls, request: Request) -> Self:
        return cls(
            id=request.id, question=request.question, images=list(request.images), details={"task": request.task}
        )

    def fail(self, error: SeewhyError) -> Self:
        self.error = {"kind": error.kind, "message": str(error)}
        self.answer, self.source, self.confidence, self.boxes = None, None, 0.0, []
        return self

    @property
    def error_kind(self) -> str | None:
        return self.error["kind"] if self.error else None

    def raise_for_error(self) -> Self:
        if self.error:
            known = {error.kind: error for error in (InputError, ModelSettingError)}
            error = known.get(self.error["kind"], SeewhyError)(self.error["message"])
            error.kind = self.error["kind"]
            raise error
        return self

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


Perform = Callable[[Request], Result]
"""Carries a request to an engine, in this process or another."""
