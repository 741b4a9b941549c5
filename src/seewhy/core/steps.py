"""The record of each call that a program made."""

from typing import Any, Literal, NotRequired, TypedDict

Style = Literal["found", "scores", "plain"]
"""How a step is drawn: `found` puts its boxes on the picture and lists their scores, `scores` only lists those."""


class RegionJson(TypedDict):
    image: int
    box: list[float]
    name: str
    score: float
    page: NotRequired[int]
    quantity: NotRequired[int]


class Mark(RegionJson):
    kept: bool
    outline: NotRequired[list[list[int]]]
    """Its mask, as `core.masks.polygons` gives it."""
    keypoints: NotRequired[dict[str, list[int]]]
    facing_degrees: NotRequired[int]
    """Clockwise as seen from above; 0 is away from the camera."""


class Sighting(TypedDict):
    """A frame of a video that was looked at."""

    time: float
    boxes: list[list[float]]
    """Of what made it count."""
    tracks: NotRequired[list[int]]
    """Each box's number, from 1, among its step's tracks."""


class Step(TypedDict):
    line: int | None
    operation: str
    arguments: dict[str, Any]
    result: Any
    boxes: list[Mark]
    seconds: float
    cached: bool
    style: NotRequired[Style]
    role: NotRequired[str]
    """The model role that the operation rests on."""
    method: NotRequired[str]
    """How a noun was looked for."""
    page: NotRequired[int]
    """In a file of several pages, the one that it read or looked at."""
    frame: NotRequired[str]
    """Whose left and right are meant."""
    origin: NotRequired[Mark]
    """The object whose frame that is."""
    time: NotRequired[float]
    """In a video, that of the frame that it looked at."""
    times: NotRequired[list[list[float]]]
    """Of a search through a video, the start and end of each stretch or track that it found."""
    frames: NotRequired[list[float]]
    """The times of that search's deciding frames."""
    looked: NotRequired[int]
    """How many frames it looked at."""
    sightings: NotRequired[list[Sighting]]


_STYLES_OF_FORMAT_1: dict[str, Style] = {
    "find": "found", "exists": "found", "the": "found", "read": "found", "says": "found",
    "order": "plain", "depth": "plain",
}  # fmt: skip


def style_of(step: Step) -> Style:
    """Gives a step's style, or its operation's for a step that version 0.3.0 stored without one."""
    return step.get("style") or _STYLES_OF_FORMAT_1.get(step["operation"], "scores")
