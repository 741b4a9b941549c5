"""What one program has asked of one scene, shared by all its replays."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from seewhy.core.errors import LimitError, ProgramError
from seewhy.core.request import Listener, Progress
from seewhy.execution.sandbox.limits import PERCEPTION_CALLS
from seewhy.media.images import Picture
from seewhy.perception.senses import Senses

T = TypeVar("T")
_LOOKS_FOR_REPLAYS = 8


class UnaffordableError(ProgramError):
    """A replay would need more model time than replays get."""


class Inquiry:
    def __init__(
        self, senses: Senses, pictures: Sequence[Picture], listener: Listener, *, closer: bool, referring: bool = False
    ) -> None:
        """`referring` words presuppose that something fits them, so the best of a poor lot is taken."""
        self.senses, self.pictures, self._listener = senses, pictures, listener
        self.closer, self.referring = closer, referring
        self._known: dict[tuple[Any, ...], Any] = {}
        self._replay_looks = 0

    def look(self, key: tuple[Any, ...], compute: Callable[[], T], *, replaying: bool, cost: int = 1) -> T:
        """The budget counts what this run asked for, not what the cache lacked, so answers do not depend on the
        cache.
        """
        if key not in self._known:
            if replaying:
                if self._replay_looks + cost > _LOOKS_FOR_REPLAYS:
                    raise UnaffordableError("this reading needs too many further looks")
                self._replay_looks += cost
            if len(self._known) >= PERCEPTION_CALLS:
                raise LimitError(f"the program asked for more than {PERCEPTION_CALLS} looks at the scene")
            self._listener(Progress("Looking"))
            self._known[key] = compute()
        return self._known[key]
