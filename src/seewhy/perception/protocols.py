"""One small protocol for each role that a model can fill."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from PIL.Image import Image

from seewhy.core.arrays import Array
from seewhy.core.request import Listener

Model = TypeVar("Model")


class Detector(Protocol):
    labels: list[str]

    def detect(self, image: Image, closer: bool = False) -> Array:
        """Rows of x0, y0, x1, y1 (shares of the image, from the top left), score and label index."""


class Finder(Protocol):
    """An open-vocabulary detector."""

    def encode(self, image: Image) -> Any: ...

    def find(self, encoded: Any, name: str) -> Array:
        """Rows like a detector's, with label index 0."""


class Matcher(Protocol):
    """Embeds images and texts so that the product of two embeddings is the log-odds that they match."""

    def embed_image(self, image: Image) -> Array: ...

    def embed_regions(self, image: Image, shares_xyxy: Array) -> Array:
        """Rougher than embedding each crop, but one pass for all."""

    def embed_text(self, text: str) -> Array: ...


class DepthEstimator(Protocol):
    def estimate(self, image: Image) -> Array:
        """A map of any size in which larger is farther."""


class TextReader(Protocol):
    def read(self, image: Image, closer: bool = False) -> list[dict[str, Any]]:
        """Lines in reading order, each with `text`, `score` and `box` (shares of the image). A `closer` reading
        takes longer, and includes fainter marks.
        """


@dataclass(frozen=True)
class View:
    """An image for the VLM. `key` identifies its pixels, which are made only if they are needed."""

    key: tuple[Any, ...]
    render: Callable[[], Image]
    detailed: bool = False


class Reply(NamedTuple):
    text: str
    probability: float | None = None
    """If the model tells."""
    chances: dict[str, float] | None = None
    """Of each small number, if the text is one."""


class VisionLanguageModel(Protocol):
    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        """The text is one of the options, if there are any."""


class LanguageModel(Protocol):
    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str: ...


class Role(str, Generic[Model]):
    """A role's name, which also tells a type checker the protocol of its models."""


DETECTOR = Role[Detector]("detector")
FINDER = Role[Finder]("finder")
MATCHER = Role[Matcher]("matcher")
DEPTH = Role[DepthEstimator]("depth")
TEXT = Role[TextReader]("text")
VLM = Role[VisionLanguageModel]("vlm")
LLM = Role[LanguageModel]("llm")


class Toolbox(Protocol):
    """The models of each role, loaded when first asked for."""

    listener: Listener

    def name(self, role: str) -> str | None:
        """None if nothing fills the role."""

    def identity(self, role: str) -> str:
        """Changes whenever the model's answers may. Loads nothing once the role is settled."""

    def load(self, role: Role[Model]) -> Model: ...
