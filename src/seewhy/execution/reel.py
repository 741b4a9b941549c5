"""What one program has opened and searched of a video, shared by all its samples."""

from dataclasses import dataclass, field
from typing import Any

from seewhy.media.images import Picture
from seewhy.media.video import TICKS_A_SECOND
from seewhy.scene.footage import Footage, Still


@dataclass
class Reel:
    footage: Footage
    question: str = ""
    pictures: list[Picture] = field(default_factory=list)
    """The video, and then each frame that has been opened. To operations, a frame is one more image."""
    searched: dict[tuple[Any, ...], list[Still]] = field(default_factory=dict)
    """The stills that each of the answer's searches judged, to which its variations keep."""
    _places: dict[int, int] = field(default_factory=dict)
    _times: dict[int, float] = field(default_factory=dict)

    @property
    def frame_count(self) -> int:
        return -(-self.footage.video.tick_count // self.footage.step)

    def facts(self, options: tuple[str, ...]) -> dict[str, Any]:
        """Gives what the sandbox knows of the video."""
        extent = {"duration": self.footage.video.duration, "step": self.footage.step / TICKS_A_SECOND}
        return {**extent, "frames": self.frame_count, "question": self.question, "options": options}

    def opened(self, still: Still, *, closely: bool = False) -> dict[str, Any]:
        """Gives the `image` that a still is to the program, and its `time`."""
        if still.tick not in self._places:
            frame = self.footage.frame(still, closely=closely)
            self._places[still.tick], self._times[len(self.pictures)] = len(self.pictures), frame.time
            self.pictures.append(frame)
        return {"image": self._places[still.tick], "time": self._times[self._places[still.tick]]}

    def time_of(self, image: int) -> float | None:
        return self._times.get(image)
