"""What comes out of the engine: plain data that survives JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from seewhy.core.errors import InputError, ModelSettingError, SeewhyError
from seewhy.core.request import Request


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
