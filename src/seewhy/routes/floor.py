"""A floor of straight halls on a grid, and what can be seen from each place on it."""

import heapq
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from seewhy.core.errors import InputError
from seewhy.language.route_tokens import Vocabulary

Place = tuple[int, int]
Names = frozenset[str]

UNKNOWN = -1
COMPASS = {"north": 0, "east": 90, "south": 180, "west": 270}
SIDES = {"ahead": 0, "right": 90, "behind": 180, "left": 270}
TURNS = {"right": 90, "around": 180, "left": 270}
_STRIDES = {0: (0, -1), 90: (1, 0), 180: (0, 1), 270: (-1, 0)}
_SHAPES = {1: "dead end", 2: "corner", 3: "T junction", 4: "crossroads"}
_TURN_COST = 1.5
"""In steps. Each turn is one more thing to say and to get wrong."""


class Pose(NamedTuple):
    """A place, with y growing southward, and a heading in degrees clockwise from north."""

    x: int
    y: int
    heading: int = UNKNOWN

    @property
    def place(self) -> Place:
        return self.x, self.y

    def facing(self, heading: int) -> "Pose":
        return Pose(self.x, self.y, heading)

    def turned(self, degrees: int) -> "Pose":
        return self.facing((self.heading + degrees) % 360)

    def stepped(self) -> "Pose":
        across, down = _STRIDES[self.heading]
        return Pose(self.x + across, self.y + down, self.heading)

    def __str__(self) -> str:
        return f"{self.x},{self.y}" + (f" facing {compass_name(self.heading)}" if self.heading != UNKNOWN else "")


Trail = tuple[Pose, ...]
"""The poses gone through, each a step or a turn from the last."""


def compass_name(heading: int) -> str:
    return list(COMPASS)[heading // 90]


def turn_name(before: int, after: int) -> str:
    """Names the turn between two headings. It is empty for none."""
    return ["", *TURNS][(after - before) % 360 // 90]


@dataclass(eq=False)
class Floor:
    halls: Mapping[Pose, tuple[str, ...]]
    """For each pose from which one can step, the hall's name or floor, and then whatever lines it."""
    landmarks: Mapping[Place, tuple[str, ...]]
    aliases: Mapping[str, Iterable[str]] = field(default_factory=dict)
    """Other words for a name."""

    def __post_init__(self) -> None:
        # The search asks for the same few views thousands of times. These caches end with the floor.
        self.line, self.here = cache(self._line), cache(self._here)
        self.near, self.far = cache(self._near), cache(self._far)

    @cached_property
    def places(self) -> frozenset[Place]:
        return frozenset(pose.place for pose in self.halls)

    @cached_property
    def kinds(self) -> dict[str, str]:
        """Says of each name whether it is a `landmark`, a `floor` or a hall's `lining`."""
        kinds = {name: "lining" for names in self.halls.values() for name in names}
        kinds |= {names[0]: "floor" for names in self.halls.values() if names}
        return kinds | {name: "landmark" for names in self.landmarks.values() for name in names}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.kinds, self.aliases)

    def check(self, place: Place, what: str) -> None:
        if place not in self.places:
            x, y = min(self.places, key=lambda other: (abs(other[0] - place[0]) + abs(other[1] - place[1]), other))
            raise InputError(f"the {what} {place[0]},{place[1]} is not on the map; the nearest place is {x},{y}")

    def exits(self, pose: Pose) -> list[Pose]:
        return [way for heading in _STRIDES if (way := pose.facing(heading)) in self.halls]

    def _line(self, pose: Pose) -> Trail:
        """Gives the pose, and each one straight ahead of it up to the wall."""
        poses = [pose]
        while poses[-1] in self.halls:
            poses.append(poses[-1].stepped())
        return tuple(poses)

    def _here(self, pose: Pose) -> Names:
        """Names a place's landmarks, the halls that meet there and its shape."""
        exits, landmarks = self.exits(pose), self.landmarks.get(pose.place, ())
        names = {*landmarks, "landmark" if landmarks else "nothing"}
        names.update(name for way in exits for name in self.halls[way])
        if len(exits) != 2 or exits[0].turned(180) != exits[1]:
            names |= {"intersection", _SHAPES[len(exits)]}
        return frozenset(names if pose in self.halls else names | {"end", "wall"})

    def _near(self, pose: Pose) -> Names:
        """Names what is directly ahead: a wall, or the first stretch of a hall."""
        if pose not in self.halls:
            return frozenset({"wall"})
        rivals = [back] if (back := pose.turned(180)) in self.halls else self.exits(pose)
        length, lengths = len(self.line(pose)), [len(self.line(way)) for way in rivals]
        sizes = {"long hall": length >= max(lengths), "short hall": length <= min(lengths)}
        return frozenset({*self.halls[pose], "hall", *(size for size, holds in sizes.items() if holds)})

    def _far(self, pose: Pose) -> Names:
        """Names what is at the places further along the line of sight."""
        if pose not in self.halls:
            return frozenset()
        return (self.here(pose.stepped()) | self.far(pose.stepped())) - {"wall"}

    def view(self, pose: Pose, side: str = "here") -> Names:
        if side == "here":
            return self.here(pose)
        looking = pose.turned(SIDES[side])
        return self.near(looking) | self.far(looking)

    def noticed(self, pose: Pose, side: str = "here") -> Names:
        """Is `view` with the place's own landmarks, since a map does not say on which side of the hall they are."""
        return self.view(pose, side).union(self.landmarks.get(pose.place, ()))

    def stops(self, pose: Pose, things: Iterable[str], side: str = "here") -> list[int]:
        """Gives each number of steps, from one up, after which all the things are noticed."""
        return [steps for steps, at in enumerate(self.line(pose)) if steps and self.noticed(at, side) >= set(things)]

    def way(self, start: Pose, has_arrived: Callable[[Pose], bool]) -> Trail | None:
        """Finds the easiest way to a pose that is accepted. Its first pose is the start, turned to set off."""
        queue: list[tuple[float, Trail]] = [(0.1 * (pose != start), (pose,)) for pose in self.exits(start)]
        heapq.heapify(queue)
        seen = set()
        while queue:
            cost, trail = heapq.heappop(queue)
            if (pose := trail[-1]) in seen:
                continue
            if has_arrived(pose):
                return trail
            seen.add(pose)
            for way in self.exits(pose):
                turn = () if way == pose else (way,)
                heapq.heappush(queue, (cost + 1 + _TURN_COST * len(turn), (*trail, *turn, way.stepped())))
        return None
