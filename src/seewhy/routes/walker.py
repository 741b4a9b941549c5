"""The navigation API that programs call, and the walker who does what they say."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from seewhy.core.errors import ProgramError
from seewhy.routes.floor import COMPASS, TURNS, Floor, Pose, Trail

API = ("turn", "face", "walk", "until", "go_to", "sees")
_DEFAULTS = {"side": "here", "nth": 1, "beyond": 0}


class Call(NamedTuple):
    name: str
    given: tuple[Any, ...]
    named: tuple[tuple[str, Any], ...] = ()
    is_implied: bool = False
    """The words do not ask for it, but it makes sense of them."""

    def __str__(self) -> str:
        def written(value: Any) -> str:
            return json.dumps(value, ensure_ascii=False)

        arguments = [*map(written, self.given), *(f"{name}={written(value)}" for name, value in self.named)]
        return f"{self.name}({', '.join(arguments)})" + "  # implied" * self.is_implied


def call(name: str, *given: Any, is_implied: bool = False, **named: Any) -> Call:
    return Call(name, given, tuple(item for item in named.items() if item[1] != _DEFAULTS[item[0]]), is_implied)


def first_facing(floor: Floor, pose: Pose, thing: str, side: str) -> Pose | None:
    """Gives the least turn that has the thing on that side."""
    poses = [pose.turned(degrees) for degrees in (0, 90, 270, 180)]
    return next((turned for turned in poses if thing in floor.view(turned, side)), None)


def way_to(floor: Floor, pose: Pose, things: Iterable[str]) -> Trail | None:
    return floor.way(pose, lambda at: floor.here(at).issuperset(things))


class Walker:
    def __init__(self, floor: Floor, start: Pose) -> None:
        self._floor = floor
        self.path = [start]

    @property
    def pose(self) -> Pose:
        return self.path[-1]

    def perform(self, name: str, given: Iterable[Any], named: dict[str, Any]) -> bool | None:
        if name not in API:
            raise ProgramError(f"there is no call {name!r}")
        method: Callable[..., bool | None] = getattr(self, name)
        return method(*given, **named)

    def _go(self, poses: Iterable[Pose]) -> None:
        for pose in poses:
            if pose != self.pose:
                self.path.append(pose)

    def turn(self, direction: str) -> None:
        """Turns `left`, `right` or `around`."""
        self._go([self.pose.turned(TURNS[direction])])

    def face(self, thing: str, side: str = "ahead") -> None:
        """Turns to a point of the compass, or as little as it takes to have the thing on that side."""
        pose = (
            self.pose.facing(COMPASS[thing]) if thing in COMPASS else first_facing(self._floor, self.pose, thing, side)
        )
        if not pose:
            raise ProgramError(f"no {thing} can be seen from {self.pose}")
        self._go([pose])

    def walk(self, steps: int) -> None:
        line = self._floor.line(self.pose)
        if not 0 <= steps < len(line):
            raise ProgramError(f"a wall is in the way at {line[-1]}")
        self._go(line[: steps + 1])

    def until(self, *things: str, side: str = "here", nth: int = 1, beyond: int = 0) -> None:
        """Walks to the nth place ahead that has all the things on that side, or so many steps beyond it."""
        stops = self._floor.stops(self.pose, things, side)
        if len(stops) < nth:
            raise ProgramError(f"no {' and '.join(things)} lies ahead of {self.pose}")
        self.walk(stops[nth - 1] + beyond)

    def go_to(self, *things: str) -> None:
        """Takes the easiest way to a place that has all the things."""
        if not (trail := way_to(self._floor, self.pose, things)):
            raise ProgramError(f"no way leads from {self.pose} to {' and '.join(things)}")
        self._go(trail)

    def sees(self, thing: str, side: str = "here") -> bool:
        """Says whether the thing is here, or in sight on that side."""
        return thing in self._floor.noticed(self.pose, side)
