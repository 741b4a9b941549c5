"""The models that understand a page's words."""

from collections.abc import Sequence
from typing import Protocol

from seewhy.core.arrays import Array
from seewhy.models.roles import Role

NO_ANSWER = "unanswerable"


class Extractor(Protocol):
    def extract(self, question: str, text: str) -> Array:
        """Gives a row for each token of the text: where it starts and ends, and the chances that the answer does.

        What the chances lack of adding up to one is the chance that the text has no answer.
        """


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Array:
        """Gives a unit vector for each short text. Those of like meaning lie close."""


class Comprehender(Protocol):
    """A language model that reads a short text. It is slower than the extractor, and follows other wordings better."""

    def chances_of_answers(self, question: str, text: str, proposals: Sequence[str]) -> dict[str, float]:
        """Gives the probability of its own best answer, of each proposal and of `NO_ANSWER`."""

    def chance_of_yes(self, question: str, text: str) -> float: ...


COMPREHENDER = Role[Comprehender]("comprehender", "reads a page for a question in other words")
EXTRACTOR = Role[Extractor]("extractor", "finds an answer in a page's text")
EMBEDDER = Role[Embedder]("embedder", "compares a page's labels by meaning")
