"""`Track` and `Tracks`: objects followed through a video."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args

from seewhy.api.channel import Image
from seewhy.api.moments import Seconds, as_frame, ask, moment
from seewhy.api.patches import ImagePatch
from seewhy.core.errors import NotFoundError

Course = Literal["left", "right", "up", "down", "toward", "away"]
Rank = Literal["first", "last", "fastest", "slowest", "longest"]
_KEYS: dict[str, Callable[[Track], float]] = {
    "first": lambda track: track._facts["start"],
    "last": lambda track: -track._facts["start"],
    "fastest": lambda track: -track._facts["speed"],
    "slowest": lambda track: track._facts["speed"],
    "longest": lambda track: track._facts["start"] - track._facts["end"],
}


class Track:
    """One object, for as long as it is in view."""

    def __init__(self, video: Image, facts: dict[str, Any]) -> None:
        self._video = video
        self._facts: dict[str, Any] = facts

    def __repr__(self) -> str:
        return f"Track({self._facts['start']:g} s to {self._facts['end']:g} s)"

    def first(self) -> Seconds:
        """When it appears."""
        return moment(self._facts["start"], self._facts["early"])

    def last(self) -> Seconds:
        """When it is gone."""
        return moment(self._facts["end"], self._facts["late"])

    def duration(self) -> Seconds:
        """How long it is in view."""
        return self.last() - self.first()

    def direction(self) -> str:
        """The Course that it mostly takes against the background, or "nowhere"."""
        return next(iter(self._facts["courses"]), "nowhere")

    def best_view(self) -> ImagePatch:
        """The object in the frame that shows it best."""
        frame = as_frame(self._video, ask("frame", self._facts["view_time"]))
        return frame._patch(self._facts["view"])


class Tracks(list[Track]):
    """A list of tracks, with methods that narrow it."""

    def __init__(self, tracks: Iterable[Track] = (), name: str = "object") -> None:
        super().__init__(tracks)
        self._name = name

    def _kept(self, operation: str, words: list[Any], tracks: Iterable[Track]) -> Tracks:
        kept = Tracks(tracks, self._name)
        ask("kept", operation, words, len(self), [track._facts["id"] for track in kept])
        return kept

    def _fitting(self, description: str) -> list[Track]:
        return [track for track in self if track.best_view().matches(description)]  # type: ignore[attr-defined]

    def where(self, description: str) -> Tracks:
        """Those that fit a description in their best view."""
        return self._kept("where", [description], self._fitting(description))

    def where_not(self, description: str) -> Tracks:
        """Those that do not."""
        fitting = self._fitting(description)
        return self._kept("where_not", [description], (track for track in self if track not in fitting))

    def going(self, course: Course) -> Tracks:
        """Those that go that way, be it at a slant."""
        _check(course, Course)
        return self._kept("going", [course], (track for track in self if course in track._facts["courses"]))

    def moving(self) -> Tracks:
        """Those that move against the background."""
        return self._kept("moving", [], (track for track in self if track._facts["is_moving"]))

    def still(self) -> Tracks:
        """Those that stay where they are."""
        return self._kept("still", [], (track for track in self if not track._facts["is_moving"]))

    def one(self) -> Track:
        """The one that is meant, which is the longest in view. Raises if there is none."""
        return self._taken("one", [], "longest", 1)

    def pick(self, rank: Rank, place: int = 1) -> Track:
        """The first or last to appear, the fastest and so on; `place=2` is the second. Raises if there are too few."""
        _check(rank, Rank)
        return self._taken("pick", [rank, place][: 1 + (place != 1)], rank, place)

    def _taken(self, operation: str, words: list[Any], rank: str, place: int) -> Track:
        if place < 1:
            raise ValueError("places count from 1")
        if not (kept := self._kept(operation, words, sorted(self, key=_KEYS[rank])[place - 1 : place])):
            raise NotFoundError(f"only {len(self)} {self._name} found" if self else f"no {self._name} was found")
        return kept[0]


def _check(word: str, term: Any) -> None:
    if word not in get_args(term):
        raise ValueError(f"unknown word {word!r}; use one of: {', '.join(get_args(term))}")
