"""The roles that models fill, each with one small protocol."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from PIL.Image import Image

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.core.detections import Detections
from seewhy.core.poses import Pose
from seewhy.core.text import TextLine as TextLine

Model = TypeVar("Model")


@dataclass(frozen=True)
class Role(Generic[Model]):
    """A job for a model. Its type parameter is the protocol that such models follow."""

    name: str
    purpose: str


class Detector(Protocol):
    labels: list[str]

    def detect(self, image: Image, closer: bool = False) -> Detections:
        """Finds objects of its classes. A `closer` look may take longer, and should err differently."""


class Finder(Protocol):
    """An open-vocabulary detector."""

    def encode(self, image: Image) -> Array:
        """Computes what `find` needs of an image, whatever the noun."""

    def find(self, encoded: Array, name: str) -> Detections: ...


class Matcher(Protocol):
    """Embeds images and texts so that the product of two embeddings is the log-odds that they match."""

    def embed_image(self, image: Image) -> Array: ...

    def embed_text(self, text: str) -> Array: ...


class DepthEstimator(Protocol):
    def estimate(self, image: Image) -> Array:
        """Gives a map of any size in which larger is farther, and ratios are roughly those of distances."""


class Segmenter(Protocol):
    """Outlines things. A mask is a map of any size over the whole image, with the log-odds of being inside."""

    def encode_for_masks(self, image: Image) -> list[Array]:
        """Computes what the other methods need of an image, whatever is outlined."""

    def mask_in(self, encoded: Sequence[Array], shares: Box) -> Array:
        """Outlines the object in a box, whose corners are shares of the image's sides."""

    def masks_at(self, encoded: Sequence[Array], shares: tuple[float, float]) -> list[tuple[Array, float]]:
        """Outlines what a point may belong to, and gives each mask's quality from 0 to 1."""


class PoseEstimator(Protocol):
    def pose_in(self, image: Image, box: Box) -> Pose:
        """Gives the pose of the person or thing in a box. The box and the keypoints are in the image's pixels."""


class TextReader(Protocol):
    def read(self, image: Image, closer: bool = False) -> list[TextLine]:
        """Gives lines in reading order, with boxes as shares of the image. A `closer` reading has fainter marks."""


@dataclass(frozen=True)
class View:
    """An image for the VLM. `key` identifies its pixels, which are made only if they are needed."""

    key: tuple[object, ...]
    render: Callable[[], Image]
    detailed: bool = False


class Reply(NamedTuple):
    text: str
    probability: float | None = None
    """If the model tells."""


class VisionLanguageModel(Protocol):
    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        """Answers the prompt, with one of the options if there are any."""


class ScoringVlm(VisionLanguageModel, Protocol):
    """A VLM whose back end declares `scores_answers`."""

    def chances_of_replies(self, views: Sequence[View], prompt: str, replies: Sequence[str]) -> list[float]:
        """Gives the probability that it opens with each reply, and not with a longer one among them."""


class Answerer(Protocol):
    """A quick model that answers English questions about a photo in a word or two. It neither reads nor explains."""

    def encode(self, image: Image, at_a_glance: bool = False) -> Array:
        """Computes what the other methods need of an image, whatever the question. A glance may miss fine detail."""

    def guesses(self, encoded: Array, question: str) -> list[tuple[str, float]]:
        """Gives its likeliest few answers with their probabilities, best first."""

    def chances(self, encoded: Array, question: str, options: Sequence[str]) -> list[float]:
        """Gives each option's probability of being the whole answer. They need not add up to one."""


class LanguageModel(Protocol):
    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str: ...


class Translator(Protocol):
    def translate(self, text: str) -> tuple[str, float]:
        """Gives the English and the chance that it keeps the meaning, which is 0 for a text that is too long."""


DETECTOR = Role[Detector]("detector", "finds common objects")
FINDER = Role[Finder]("finder", "finds any other noun")
MATCHER = Role[Matcher]("matcher", "compares crops with words")
DEPTH = Role[DepthEstimator]("depth", "tells near from far")
SEGMENTER = Role[Segmenter]("segmenter", "outlines objects and regions")
POSE = Role[PoseEstimator]("pose", "finds joints, and which way things face")
TEXT = Role[TextReader]("text", "reads text")
VLM = Role[VisionLanguageModel]("vlm", "answers when code cannot")
ANSWERER = Role[Answerer]("answerer", "gives quick, short answers")
LLM = Role[LanguageModel]("llm", "answers llm_query")
TRANSLATOR = Role[Translator]("translator", "puts questions into English")
