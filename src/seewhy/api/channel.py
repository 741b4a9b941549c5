"""How the API reaches the process that holds the pixels and the models."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

CHANNEL: ContextVar[Callable[[str, list[Any], dict[str, Any]], dict[str, Any]]] = ContextVar("channel")
"""Takes an operation's name and its arguments as JSON, and gives its `value`, `patch` or `patches`."""


def ask_llm(question: str, long_answer: bool) -> str:
    return CHANNEL.get()("llm_query", [question, bool(long_answer)], {})["value"]


class Image:
    """A handle on one of the scene's images, on a video or on one of its frames. It holds no pixels."""

    def __init__(
        self, index: int, width: int, height: int, time: float | None = None, clip: dict[str, Any] | None = None
    ) -> None:
        self._index, self.width, self.height, self._time = index, width, height, time
        self._clip = clip or {}
        """Of a video, its `duration` and the `step` between the frames that have indices."""

    def __getitem__(self, _: object) -> None:
        raise ValueError("the program was written for several images, but the scene has one")

    def __len__(self) -> int:
        raise ValueError("the program was written for several images, but the scene has one")

    def __bool__(self) -> bool:
        return True
