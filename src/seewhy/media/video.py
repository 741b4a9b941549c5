"""Opens a video or an animation, to find its upright size and how much of it can be read; and writes one."""

import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import av
from av.container import InputContainer
from av.video.stream import VideoStream
from PIL import Image

from seewhy.core.errors import InputError

TICKS_A_SECOND = 10
"""Frames are taken at these ticks, whatever the file's own rate, and however that varies."""
MAX_HOURS = 4
MAX_SIDE = 8192
_CONTAINERS = "mov,matroska,avi,gif,apng,webp_anim"
"""FFmpeg's others include playlists, which would make it open further files and addresses."""
_GIF_TRAILER = b"\x00;"
_USUAL_FRAME_SECONDS = 0.04
_MISSING_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Video:
    file: Path | bytes
    name: str
    digest: str
    width: int
    height: int
    """Upright, in square pixels."""
    stream: int
    origin: float
    """The first frame's time in the file, which is 0 everywhere else."""
    duration: float
    """Of what can be read."""
    keyframes: list[float]
    shortfall: str
    """Says how the file is cut off, if it is."""

    @property
    def tick_count(self) -> int:
        return max(math.ceil(round(self.duration * TICKS_A_SECOND, 2)), 1)

    def tick_at(self, time: float) -> int:
        return min(math.floor(round(min(max(time, 0), self.duration) * TICKS_A_SECOND, 2)), self.tick_count - 1)


def container_of(file: Path | bytes) -> InputContainer:
    # Without its scheme, a name such as "http:x" would be taken for an address.
    source = io.BytesIO(file) if isinstance(file, bytes) else f"file:{file.absolute()}"
    return av.open(source, "r", options={"format_whitelist": _CONTAINERS})


def packets_of(container: InputContainer, *streams: VideoStream) -> Iterator[av.Packet[av.stream.Stream]]:
    """Yields packets up to where the file ends or breaks off."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except av.FFmpegError:
        return


def open_video(file: Path | bytes, name: str, digest: str) -> Video:
    try:
        with container_of(file) as container:
            stream = _main_stream(container, name)
            index = stream.index
            _check_length((container.duration or 0) / av.time_base, name)
            if max(stream.codec_context.width, stream.codec_context.height) > MAX_SIDE:
                raise InputError(f"{name}: the video is larger than the limit of {MAX_SIDE:,} pixels a side")
            first = next(container.decode(stream), None)
            if first is None:
                raise InputError(f"{name}: the video has no frame that can be read")
            size = round(first.width * (stream.sample_aspect_ratio or 1)), first.height
            width, height = size[::-1] if round(first.rotation / 90) % 2 else size
            origin = first.time or 0.0
        with container_of(file) as container:
            end, keyframes, is_whole = _extent(container, index, name)
            stated = (container.duration or 0) / av.time_base
            if container.format.name == "gif" and isinstance(file, bytes):
                is_whole = _GIF_TRAILER in file[-64:]  # A GIF states no duration.
    except (av.FFmpegError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{name}: the video cannot be opened; it may be cut off before its index ({reason})") from None
    duration = max(end - origin, _USUAL_FRAME_SECONDS)
    of_what = f" of {stated:.1f} s" * (stated > duration + _MISSING_SECONDS)
    shortfall = "" if is_whole else f"the file is cut off after {duration:.1f} s{of_what}"
    return Video(file, name, digest, width, height, index, origin, duration, [t - origin for t in keyframes], shortfall)


def _main_stream(container: InputContainer, name: str) -> VideoStream:
    """Takes the stream with the most frames, since others are covers and thumbnails."""
    streams = [one for one in container.streams.video if not one.disposition & av.stream.Disposition.attached_pic]
    if not streams:
        raise InputError(f"{name}: the file has no picture, and seewhy does not listen to sound")
    stream = max(streams, key=lambda one: one.frames)
    if stream.codec_context is None:
        raise InputError(f"{name}: the video is in a codec that FFmpeg does not know")
    return stream


def _check_length(seconds: float, name: str) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"{name}: the video is longer than the limit of {MAX_HOURS} hours")


def _extent(container: InputContainer, index: int, name: str) -> tuple[float, list[float], bool]:
    """Reads the packets without decoding them, since a file may state no duration or a wrong one.

    Gives where the picture ends, the keyframes' times, and whether the file is as long as it says.
    """
    opening = (container.start_time or 0) / av.time_base
    end, end_of_any, keyframes = opening, opening, []
    for packet in packets_of(container):
        if (stamp := packet.dts if packet.pts is None else packet.pts) is None or packet.is_discard:
            continue
        start = float(stamp * packet.time_base)
        stop = start + (float(packet.duration * packet.time_base) if packet.duration else _USUAL_FRAME_SECONDS)
        end_of_any = max(end_of_any, stop)
        if packet.stream_index == index and not packet.is_corrupt:
            end = max(end, stop)
            keyframes += [start] * packet.is_keyframe
            _check_length(end - opening, name)
    return end, sorted(keyframes), (container.duration or 0) / av.time_base <= end_of_any + _MISSING_SECONDS


def write_mp4(file: IO[bytes], images: Iterable[Image.Image], rate: int = TICKS_A_SECOND) -> None:
    """Writes H.264 at the first image's size, made even."""
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate, options={"preset": "veryfast"})
        for number, image in enumerate(images):
            if not number:
                stream.codec_context.width, stream.codec_context.height = (side + side % 2 for side in image.size)
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())
