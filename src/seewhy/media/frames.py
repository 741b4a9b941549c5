"""Decodes a video's frames as a stream, and makes upright sRGB images of them."""

import bisect
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.errors import InputError
from seewhy.media import hdr
from seewhy.media.srgb import to_srgb
from seewhy.media.video import TICKS_A_SECOND, Video, container_of, packets_of

_RECENT_PIXELS = 60_000_000
"""Of the frames just decoded that are held, so that a step back need not start again from a keyframe."""
_MOST_RECENT = 40
_EARLY = 0.005


class FrameReader:
    """Gives the frame that shows at a tick. It is quickest going forward."""

    def __init__(self, video: Video) -> None:
        self._video = video
        room = min(max(_RECENT_PIXELS // (video.width * video.height), 1), _MOST_RECENT)
        self._recent: deque[tuple[int, av.VideoFrame]] = deque(maxlen=room)
        self._stream: Any = None
        self._scaler = VideoReformatter()
        self.failures = 0
        """How many packets could not be decoded."""

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None
        self._recent.clear()

    def image(self, tick: int, longest_side: int | None = None) -> Image.Image:
        frame = self._frame(tick)
        size = self._stored_size(frame, longest_side)
        if hdr.is_hdr(frame.color_trc):
            signal = frame.reformat(*size, "rgb48le").to_ndarray()
            image = Image.fromarray(hdr.tone_mapped(signal, frame.color_trc))
        elif frame.format.has_palette or any(part.is_alpha for part in frame.format.components):
            image = to_srgb(Image.fromarray(frame.reformat(*size, "rgba").to_ndarray()), None)
        else:
            image = Image.fromarray(frame.reformat(*size, "rgb24").to_ndarray())
        return image.rotate(90 * round(frame.rotation / 90), expand=True)

    def thumbnail(self, tick: int, longest_side: int, layout: str) -> Array:
        """Gives small upright pixels, as "rgb24" or "gray", with no care for their colours."""
        frame = self._frame(tick)
        small = self._scaler.reformat(frame, *self._stored_size(frame, longest_side), layout, interpolation="AREA")
        return np.ascontiguousarray(np.rot90(small.to_ndarray(), round(frame.rotation / 90)))

    def _stored_size(self, frame: av.VideoFrame, longest_side: int | None) -> tuple[int, int]:
        scale = min(longest_side / max(self._video.width, self._video.height), 1) if longest_side else 1
        width, height = (max(round(side * scale), 1) for side in (self._video.width, self._video.height))
        return (height, width) if round(frame.rotation / 90) % 2 else (width, height)

    def _frame(self, tick: int) -> av.VideoFrame:
        keyframes = self._video.keyframes
        keyframe = bisect.bisect(keyframes, tick / TICKS_A_SECOND + _EARLY) - 1
        reached = self._recent[-1][0] / TICKS_A_SECOND if self._recent else 0
        if not self._recent or tick < self._recent[0][0] or (keyframe >= 0 and keyframes[keyframe] > reached + 1):
            self.close()
            self._stream = self._ticks_from(keyframe, tick)
        while not self._recent or self._recent[-1][0] < tick:
            self._recent.append(next(self._stream))
        return self._recent[tick - self._recent[0][0]][1]

    def _ticks_from(self, keyframe: int, wanted: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Yields every tick with its frame, from the wanted one or earlier, and the last frame for ever."""
        tick, shown = None, None
        with closing(self._decoded(self._video.keyframes[keyframe] if keyframe > 0 else 0)) as frames:
            for time, frame in frames:
                due = int(np.ceil((time - _EARLY) * TICKS_A_SECOND))
                tick = min(due, wanted) if tick is None else tick
                while tick < due:
                    yield tick, shown or frame
                    tick += 1
                shown = frame
        if tick is None or shown is None:
            if keyframe <= 0:
                raise InputError(f"{self._video.name}: the video has changed, or has no frame that can be read")
            yield from self._ticks_from(keyframe - 1, wanted)
            return
        while True:
            yield tick, shown
            tick += 1

    def _decoded(self, start: float) -> Any:
        video = self._video
        try:
            with container_of(video.file) as container:
                stream: Any = container.streams[video.stream]
                stream.codec_context.thread_type = "AUTO"
                if start:
                    container.seek(round((start + video.origin) / stream.time_base), stream=stream)
                for packet in chain(packets_of(container, stream), [None]):
                    try:
                        frames = stream.decode(packet)
                    except av.FFmpegError:
                        self.failures, frames = self.failures + 1, []
                    timed = (frame for frame in frames if frame.pts is not None)
                    yield from ((float(frame.pts * stream.time_base) - video.origin, frame) for frame in timed)
        except av.FFmpegError as error:
            raise InputError(f"{video.name}: the video can no longer be read ({error.strerror})") from None


def frame_at(video: Video, time: float, longest_side: int | None = None) -> Image.Image:
    with closing(FrameReader(video)) as reader:
        return reader.image(video.tick_at(time), longest_side)
