"""What one program has asked of one scene, shared by all its samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from seewhy.core.errors import LimitError, ProgramError
from seewhy.core.request import Progress
from seewhy.execution.reel import Reel
from seewhy.execution.sandbox.limits import CALLS_A_FRAME, PERCEPTION_CALLS
from seewhy.media.images import Picture
from seewhy.media.pages import pages_of
from seewhy.scene.perception import Perception

T = TypeVar("T")
_LOOKS_FOR_VARIATIONS = 8
NEVER_IN_VARIATIONS = 1000
"""The cost of a look that only the answer itself may wait for."""


class UnaffordableError(ProgramError):
    """A variation would need more model time than variations get."""


@dataclass
class Looks:
    perception: Perception
    pictures: Sequence[Picture]
    is_referring: bool = False
    grants_premises: bool = False
    """Whether `the` takes the likeliest box for an object that is not believed to be there."""
    options: tuple[str, ...] = ()
    """The answers that the question offers."""
    reel: Reel | None = None
    _known: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    _spent: int = 0
    _known_by_page: dict[tuple[int, int], dict[tuple[Any, ...], Any]] = field(default_factory=dict)

    @property
    def frame_count(self) -> int:
        return self.reel.frame_count if self.reel else 0

    def at_page(self, image: int, number: int) -> "Looks":
        """Gives the same scene with one of its files open at a page."""
        [page] = pages_of(self.pictures[image], number)
        opened = self.perception.cache.transient(("page", page.digest, number), page.picture)
        pictures = [opened if place == image else picture for place, picture in enumerate(self.pictures)]
        return replace(self, pictures=pictures, _known=self._known_by_page.setdefault((image, number), {}))

    def look(self, key: tuple[Any, ...], compute: Callable[[], T], *, is_variation: bool, cost: int) -> T:
        """Computes a value once. The budget counts looks, not cache misses, so that no result depends on the cache."""
        if key not in self._known:
            if is_variation:
                if self._spent + cost > _LOOKS_FOR_VARIATIONS:
                    raise UnaffordableError("this variation needs too many further looks")
                self._spent += cost
            if len(self._known) >= (most := PERCEPTION_CALLS + CALLS_A_FRAME * self.frame_count):
                raise LimitError(f"the program asked for more than {most} looks at the scene")
            if not self.reel:  # A video's progress is told in seconds.
                self.perception.listener(Progress("Looking"))
            self._known[key] = compute()
        return self._known[key]
