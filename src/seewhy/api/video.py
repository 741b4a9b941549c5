"""`VideoSegment`, and the `Times` at which something holds in it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from seewhy.api.channel import Image, ask_llm
from seewhy.api.moments import Seconds, as_frame, ask, moment, scan
from seewhy.api.patches import ImagePatch
from seewhy.api.tracks import Track, Tracks
from seewhy.core.errors import NotFoundError

_LONGEST_INFO = 1200


class VideoSegment:
    """A video, or a part of it. Times are seconds from the start of the whole; a frame is an ImagePatch."""

    duration: Seconds
    num_frames: int
    start: int
    end: int

    def __init__(self, video: Image | VideoSegment, start: int | None = None, end: int | None = None) -> None:
        if isinstance(video, VideoSegment):
            self._video: Image = video._video
            offset, span = video.start, video._span
        elif isinstance(video, Image) and video._clip:
            self._video, offset, span = video, 0, (0.0, video._clip["duration"])
        else:
            raise ValueError("the program was written for a video, but this is none")
        self._step: float = self._video._clip["step"]
        self._cover(*span)
        if (start, end) != (None, None):
            first, after, _ = slice(start, end).indices(self.num_frames)
            self._cover((offset + first) * self._step, min((offset + after) * self._step, span[1]))

    def _cover(self, start: float, end: float) -> None:
        self._span = (start, max(start, end))
        self.duration = Seconds(round(self._span[1] - start, 1))
        self.start, self.end = (math.ceil(round(time / self._step, 6)) for time in self._span)
        self.num_frames = self.end - self.start

    def __repr__(self) -> str:
        return f"VideoSegment({self._span[0]:g} s to {self._span[1]:g} s)"

    def before(self, time: float) -> VideoSegment:
        """The part before a time."""
        return self.between(0, time)

    def after(self, time: float) -> VideoSegment:
        """The part from a time on."""
        return self.between(time, math.inf)

    def between(self, start: float, end: float) -> VideoSegment:
        """The part between two times."""
        part = VideoSegment(self)
        part._cover(min(max(start, self._span[0]), self._span[1]), min(end, self._span[1]))
        return part

    def at(self, time: float) -> ImagePatch:
        """The frame at a time. Where something comes or goes, it is one close by that shows more of it."""
        clear_view = time._clear_view if isinstance(time, Seconds) else None
        return as_frame(self._video, ask("at", float(time if clear_view is None else clear_view)))

    def when(self, condition: Callable[[ImagePatch], bool]) -> Times:
        """The times at which a function of the frame is true. It is false where it misses an object."""
        return Times(self, condition)

    def most(self, number: Callable[[ImagePatch], float]) -> float:
        """The largest value that a function of the frame takes."""
        return self._scan("most", lambda frame: _number(number(frame)))

    def fewest(self, number: Callable[[ImagePatch], float]) -> float:
        """The smallest value that a function of the frame takes."""
        return self._scan("fewest", lambda frame: _number(number(frame)))

    def peak(self, number: Callable[[ImagePatch], float]) -> Seconds:
        """The time at which a function of the frame is largest."""
        return moment(*self._scan("peak", lambda frame: _number(number(frame))))

    def overall(self, question: Callable[[ImagePatch], Any]) -> Any:
        """What a function of a photo gives here: true if it ever is, the largest number, or else a fitting frame's."""
        values: dict[int, Any] = {}
        missed = NotFoundError("no frame shows what was asked about")

        def judge(frame: ImagePatch) -> Any:
            nonlocal missed
            try:
                values[frame._image._index] = value = question(frame)
            except NotFoundError as error:
                missed = error
                raise
            return _gist(value)

        chosen = self._scan("overall", judge)
        if not values:
            raise missed
        if isinstance(value := values.get(chosen, next(iter(values.values()))), dict):
            return {key: self.overall(partial(_entry_of, question, key)) for key in value}
        return value

    def tracks(self, object_name: str) -> Tracks:
        """Each different such object, followed through the frames, in order of appearance."""
        found = ask("tracks", object_name, *self._span)
        return Tracks((Track(self._video, facts) for facts in found), object_name)

    def _scan(self, goal: str, judge: Callable[[ImagePatch], Any]) -> Any:
        return scan(self._video, self._span, goal, judge)

    def frame_from_index(self, index: int) -> ImagePatch:
        """One of `num_frames` evenly spaced frames, at least one a second. Negative indices count from the end."""
        if not self.num_frames:
            raise NotFoundError("this part of the video has no frames")
        place = min(max(int(index) + self.num_frames * (index < 0), 0), self.num_frames - 1)
        return as_frame(self._video, ask("frame", (self.start + place) * self._step))

    def frame_iterator(self) -> Iterator[ImagePatch]:
        """Each of those frames in turn."""
        return map(self.frame_from_index, range(self.num_frames))

    def trim(self, start: int | None = None, end: int | None = None) -> VideoSegment:
        """The part between two of this segment's frame indices."""
        return VideoSegment(self, start, end)

    def select_answer(self, info: dict[str, Any], question: str, options: list[str] | None = None) -> str:
        """The language model's answer from what a program has gathered: one of the options, if there are any."""
        facts = "\n".join(f"{key}: {value}" for key, value in info.items()) if isinstance(info, dict) else str(info)
        listed = f" Answer with one of: {'; '.join(map(str, options))}." if options else ""
        reply = ask_llm(f"Notes on a video:\n{facts[:_LONGEST_INFO]}\n{question}{listed}", long_answer=False)
        if not options:
            return reply
        return max(options, key=lambda option: (_share_in(option, reply), _share_in(option, facts)))


class Times:
    """The stretches of a video in which something holds. Its length is their number; each is (start, end)."""

    def __init__(self, segment: VideoSegment, condition: Callable[[ImagePatch], bool]) -> None:
        self._segment, self._condition = segment, condition
        self._found: dict[str, Any] = {}

    def _search(self, goal: str) -> Any:
        if goal not in self._found:
            self._found[goal] = self._segment._scan(goal, lambda frame: bool(self._condition(frame)))
        return self._found[goal]

    def _edge(self, goal: str) -> Seconds:
        if not (found := self._search(goal)):
            raise NotFoundError("that is never seen in the video")
        return moment(*found)

    def ever(self) -> bool:
        """Whether it holds at any time."""
        return self._search("ever")

    def always(self) -> bool:
        """Whether it holds throughout."""
        return self._search("always")

    def first(self) -> Seconds:
        """When it first begins. Raises if it never does."""
        return self._edge("first")

    def last(self) -> Seconds:
        """When it last ends. Raises if it never holds."""
        return self._edge("last")

    def duration(self) -> Seconds:
        """How long it holds in all."""
        return Seconds(round(sum(end - start for start, end in self), 1))

    def starts_before(self, other: Times) -> bool:
        """Whether both happen, and this begins first."""
        return bool(self._search("first") and other._search("first")) and self.first() < other.first()

    def __iter__(self) -> Iterator[tuple[Seconds, Seconds]]:
        return ((Seconds(start), Seconds(end)) for start, end in self._search("stretches"))

    def __len__(self) -> int:
        return len(self._search("stretches"))

    def __bool__(self) -> bool:
        return self.ever()

    def __repr__(self) -> str:
        return "Times"


def _entry_of(question: Callable[[ImagePatch], Any], key: Any, frame: ImagePatch) -> Any:
    return question(frame).get(key)


def _number(value: Any) -> float:
    if not isinstance(value, int | float):
        raise TypeError(f"the function must give a number, not a {type(value).__name__}")
    return value + 0


def _gist(value: Any) -> bool | float | str | None:
    """Gives what the engine needs of a frame's value to choose a frame. Every patch is the same answer."""
    if isinstance(value, str) and value.lower() in ("yes", "no"):
        return value.lower() == "yes"
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, list) and all(isinstance(item, ImagePatch) for item in value):
        return len(value) or None
    return "" if isinstance(value, ImagePatch | dict) else repr(value)[:200]


def _share_in(option: object, text: str) -> float:
    words = set(re.findall(r"\w+", str(option).lower()))
    return len(words & set(re.findall(r"\w+", text.lower()))) / max(len(words), 1)
