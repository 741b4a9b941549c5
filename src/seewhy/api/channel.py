"""How the API reaches the process that holds the pixels and the models."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

CHANNEL: ContextVar[Callable[[str, dict[str, Any]], Any]] = ContextVar("channel")


def perceive(operation: str, **arguments: Any) -> Any:
    return CHANNEL.get()(operation, arguments)


class Image:
    """A handle on one of the scene's images. It holds no pixels."""

    def __init__(self, index: int, width: int, height: int) -> None:
        self._index, self.width, self.height = index, width, height

    def __getitem__(self, _: object) -> None:
        raise ValueError("the program was written for several images, but the scene has one")

    def __len__(self) -> int:
        raise ValueError("the program was written for several images, but the scene has one")

    def __bool__(self) -> bool:
        return True
