"""What the video classes share: times, frames, and the calls that leave the sandbox."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from seewhy.api.channel import CHANNEL, Image
from seewhy.api.patches import ImagePatch
from seewhy.core.errors import NotFoundError

PREFIX = "video."
"""Of the names of these calls, which no operation can have."""


class Seconds(float):
    """A time or a length of time."""

    _clear_view: float | None = None
    """If something comes or goes at this time, a moment close by at which more of it shows."""

    def __add__(self, other: float) -> Seconds:
        return Seconds(round(float(self) + other, 3))

    def __sub__(self, other: float) -> Seconds:
        return Seconds(round(float(self) - other, 3))


def moment(time: float, clear_view: float) -> Seconds:
    seconds = Seconds(time)
    seconds._clear_view = clear_view
    return seconds


def ask(name: str, *arguments: Any) -> Any:
    return CHANNEL.get()(PREFIX + name, list(arguments), {})["value"]


def as_frame(video: Image, opened: dict[str, Any]) -> ImagePatch:
    return ImagePatch(Image(opened["image"], video.width, video.height, time=opened["time"]))


def scan(video: Image, span: tuple[float, float], goal: str, judge: Callable[[ImagePatch], Any]) -> Any:
    """Judges each frame that the engine chooses until it has reached its goal, and gives what it found."""
    reply = ask("scan", goal, *span)
    while "frame" in reply:
        try:
            value = judge(as_frame(video, reply["frame"]))
        except NotFoundError:
            value = None
        reply = ask("seen", reply["scan"], value)
    return reply["found"]
