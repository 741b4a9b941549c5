"""A video as a row of stills: stretches in which nothing changes, so that one look serves for each."""

import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, NoReturn, TypeVar

from PIL import Image

from seewhy.core.errors import UnreadableError
from seewhy.core.request import Progress
from seewhy.media.changes import THUMBNAIL_SIDE, ChangeFinder
from seewhy.media.frames import FrameReader
from seewhy.media.images import WORKING_SIDE, Picture, frame_digest
from seewhy.media.video import TICKS_A_SECOND, Video
from seewhy.scene.perception import Perception
from seewhy.store.cache import Recent

T = TypeVar("T")
Span = tuple[int, int]
"""Ticks, from the first to the one after the last."""
_CHUNK = 30 * TICKS_A_SECOND
"""A video is compared with itself this much at a time, and only as far as a question needs."""
_LEAST_LOOKS = 8
MOST_FRAMES_SHOWN = 6


class Still(NamedTuple):
    start: int
    end: int
    follows_a_cut: bool = False
    is_a_slide: bool = False
    """Whether it is a whole shot. Then no other frame shows the same things."""

    @property
    def tick(self) -> int:
        """The frame that stands for it."""
        return (self.start + self.end - 1) // 2


class Frame(Picture):
    """A video's frame. It holds no pixels, so that any number of frames can be open."""

    time: float
    _render: Callable[[], Image.Image]

    def __init__(self, video: Video, tick: int, render: Callable[[], Image.Image], *, is_glanced: bool) -> None:
        vars(self).update(digest=frame_digest(video.digest, tick / TICKS_A_SECOND), time=tick / TICKS_A_SECOND)
        vars(self).update(width=video.width, height=video.height, is_glanced=is_glanced, _render=render)

    @property
    def pixels(self) -> Image.Image:
        return self._render()


class Footage:
    def __init__(self, perception: Perception, video: Video) -> None:
        self.perception, self.video = perception, video
        self.reader = FrameReader(video)
        self.step = min(max(video.tick_count // _LEAST_LOOKS, 1), TICKS_A_SECOND)
        """The ticks between looks. Whatever is in view for a second is seen, and in a short clip, for less."""
        self.shortfall = video.shortfall
        """Says how the file is cut off or damaged, as far as that is known."""
        self.chosen: list[Still] = []
        """The stills that were taken to stand for the whole, by whatever could not look at all of it."""
        self._chunks: Recent[list[Still]] = Recent(4)
        self._pixels: Recent[Image.Image] = Recent(4)
        self._frames: dict[int, Frame] = {}

    def close(self) -> None:
        self.reader.close()

    @property
    def whole(self) -> Span:
        return 0, self.video.tick_count

    @property
    def frames_opened(self) -> int:
        return len(self._frames)

    def refuse_absence(self) -> NoReturn:
        raise UnreadableError(f"{self.shortfall}; what can be read does not show it, but the rest may")

    def span_of(self, start: float, end: float) -> Span:
        first, after = (round(min(max(time, 0), self.video.duration) * TICKS_A_SECOND) for time in (start, end))
        return first, self.video.tick_count if start < self.video.duration <= end else after

    def seconds(self, tick: float) -> float:
        return round(min(tick / TICKS_A_SECOND, self.video.duration), 1)

    def report(self, message: str, tick: int) -> None:
        done, total = (count // TICKS_A_SECOND for count in (tick, self.video.tick_count))
        self.perception.listener(Progress(message, done=done, total=max(total, 1), unit="s"))

    def still_at(self, tick: int) -> Still:
        stills = self._chunks.get(tick // _CHUNK, partial(self._stills_of, tick // _CHUNK))
        return stills[bisect.bisect(stills, tick, key=lambda still: still.start) - 1]

    def stills(self, span: Span) -> Iterator[Still]:
        tick = span[0]
        while tick < span[1]:
            yield (still := self.still_at(tick))
            tick = still.end

    def sampled(self, span: Span, *, backwards: bool = False) -> Iterator[Still]:
        """Yields the stills at a span's ends and at every step between, each once."""
        return self._each_once(self._steps(span)[:: -1 if backwards else 1])

    def scattered(self, span: Span) -> Iterator[Still]:
        """Yields the same, but first the middle, the quarters and so on, for a search that few frames may satisfy."""
        ticks = self._steps(span)
        return self._each_once([*(tick for count in (1, 2, 4, 8) for tick in evenly(ticks, count)), *ticks])

    def _steps(self, span: Span) -> list[int]:
        steps = range(span[0] - span[0] % self.step, span[1], self.step)
        return sorted({span[0], *steps[1:], span[1] - 1}) if span[0] < span[1] else []

    def _each_once(self, ticks: list[int]) -> Iterator[Still]:
        seen = set[Still]()
        for still in map(self.still_at, ticks):
            if still not in seen:
                seen.add(still)
                yield still

    def frame(self, still: Still, *, closely: bool = False) -> Frame:
        """Gives a still's picture. Where neighbouring frames give further looks, it is only glanced at."""
        if still.tick not in self._frames:
            render = partial(self._pixels.get, still.tick, partial(self.reader.image, still.tick, WORKING_SIDE))
            is_glanced = not (closely or (still.is_a_slide and still.end - still.start >= self.step))
            self._frames[still.tick] = Frame(self.video, still.tick, render, is_glanced=is_glanced)
        return self._frames[still.tick]

    def _stills_of(self, chunk: int) -> list[Still]:
        start, end = chunk * _CHUNK, min((chunk + 1) * _CHUNK, self.video.tick_count)
        key = ("stills", self.video.digest, chunk)
        changes, is_damaged = self.perception.cache.get(key, lambda: self._changes(start, end))
        if is_damaged and not self.shortfall:
            self.shortfall = f"the file is damaged between {self.seconds(start):g} and {self.seconds(end):g} s"
        following = [*changes[1:], (end, end == self.video.tick_count)]
        return [
            Still(tick, next_tick, is_cut, is_cut and ends_in_a_cut)
            for (tick, is_cut), (next_tick, ends_in_a_cut) in zip(changes, following, strict=True)
        ]

    def _changes(self, start: int, end: int) -> tuple[list[tuple[int, bool]], bool]:
        """Gives each tick that differs from the last one given, and whether it is a cut; and if any frame was lost."""
        changes, failures = list[tuple[int, bool]](), self.reader.failures
        finder = ChangeFinder(self.reader.thumbnail(max(start - 1, 0), THUMBNAIL_SIDE, "rgb24"))
        for tick in range(start, end):
            if tick % TICKS_A_SECOND == 0:
                self.report("Reading the video", tick)
            is_changed, is_cut = finder.step(self.reader.thumbnail(tick, THUMBNAIL_SIDE, "rgb24"))
            if is_changed or tick == start:
                changes.append((tick, is_cut or tick == 0))
        return changes, self.reader.failures > failures


def evenly(items: Sequence[T], most: int) -> list[T]:
    """Keeps the middle one of each of `most` equal parts."""
    return list(items) if len(items) <= most else [items[(2 * n + 1) * len(items) // (2 * most)] for n in range(most)]
