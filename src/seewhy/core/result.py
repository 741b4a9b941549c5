"""What comes out of the engine: plain data that survives JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypedDict

from seewhy.core.errors import InputError, ModelSettingError, SeewhyError
from seewhy.core.request import Request
from seewhy.core.steps import Step

if TYPE_CHECKING:
    from seewhy.core.masks import RunLengths

Value = bool | int | float | str | list[Any] | dict[str, Any] | None


class Alternative(TypedDict):
    answer: str
    share: float


class Description(TypedDict):
    phrase: str
    box: list[float]
    success: float
    literal_phrase: str


class VideoDetails(TypedDict):
    duration: float
    frames: list[float]
    """The times of the frames that explain the answer."""
    main_frame: float
    """The one of those that `boxes` are in."""
    looked: int
    """How many frames were looked at."""
    is_sampled: bool
    """Whether `frames` stood for the whole, with no search through it."""
    shortfall: str
    """Says how the file is cut off or damaged, if it is."""


class Details(TypedDict, total=False):
    task: str
    understood_as: str
    """The question in English and standing alone, if that is not how it was asked."""
    language: str
    page: int
    """In a file of several pages, the one that the answer and its boxes come from."""
    video: VideoDetails
    unit: str
    """Of a number that is the answer: "s" for a time."""
    calibrated: bool
    failed_roles: list[str]
    """What the answer had to do without."""
    alternatives: list[Alternative]
    ambiguous: bool
    program_answer: str
    vlm_answer: str
    failed_line: int | None
    line_values: dict[str, str]
    printed: str
    probabilities: dict[str, float]
    descriptions: list[Description]
    objects: list[dict[str, Any]]
    """Each match of `locate --all`, with its `name`, `box` and `score`."""
    size: list[int]
    """The upright image's width and height."""
    score: float
    """How well a search's result fits, as log-odds."""
    rejected: str
    color: str
    role: str
    rows: list[str]
    columns: Any
    """A game table's headings, or the cells that a batch carries over from its question file."""
    literal: list[list[float]]
    pragmatic: list[list[float]]
    row: dict[str, Any]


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
    steps: list[Step] = field(default_factory=list)
    models: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    error: dict[str, str] | None = None
    details: Details = field(default_factory=lambda: Details())
    value: Value = None
    """The answer as data, the same in every language."""
    masks: "list[RunLengths]" = field(default_factory=list)
    """Those of the first `boxes`, if they were asked for."""
    times: list[list[float]] = field(default_factory=list)
    """In a video, the start and end in seconds of each stretch that the answer rests on."""

    @classmethod
    def for_request(cls, request: Request) -> Self:
        return cls(
            id=request.id, question=request.question, images=list(request.images), details={"task": request.task}
        )

    def fail(self, error: SeewhyError) -> Self:
        self.error = {"kind": error.kind, "message": str(error)}
        self.answer, self.value, self.source, self.confidence, self.boxes = None, None, None, 0.0, []
        self.times = []
        return self

    @property
    def asked(self) -> str:
        """The question as it was understood."""
        return self.details.get("understood_as", self.question)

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
"""Sends a request to an engine, in this process or another."""
