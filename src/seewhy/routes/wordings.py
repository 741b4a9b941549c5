"""Proposes true ways to say how to set off, and where a straight stretch ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from seewhy.language.numbers import NUMBER_WORDS
from seewhy.language.route_words import ORDINALS
from seewhy.routes.floor import SIDES, TURNS, Floor, Names, Pose, Trail, compass_name

_NUMBERS = {value: word for word, value in NUMBER_WORDS.items() if value <= 20}
_SHAPES = {"end": "end of the hall", "corner": "corner", "crossroads": "crossroads", "intersection": "intersection"}
_MOST_NAMES, _MOST_PAIRS = 3, 12
"""These keep the search short on a crowded map."""


def _the(name: str, ordinal: str = "") -> str:
    is_proper = name[0].isupper() and (not name.isupper() or len(name) == 1)
    if (is_proper or name.split()[-1][-1].isdecimal()) and not ordinal:
        return name
    return " ".join(filter(None, ["the", ordinal, name]))


def _named(floor: Floor, names: Names, *kinds: str) -> list[str]:
    found = [name for kind in kinds for name in sorted(names) if floor.kinds.get(name) == kind]
    return found[:_MOST_NAMES]


def _in_sight(floor: Floor, pose: Pose) -> list[str]:
    """Names the landmarks ahead, nearest first, and the hall that leads there."""
    ahead = [name for at in floor.line(pose)[1:] for name in floor.landmarks.get(at.place, ())]
    return [*list(dict.fromkeys(ahead))[: _MOST_NAMES - 1], *floor.halls.get(pose, ())[:_MOST_NAMES]]


def _ordinals(stops: list[int], steps: int) -> Iterator[str]:
    for nth in (stops.index(steps) + 1, stops.index(steps) - len(stops)) if steps in stops else ():
        if nth in ORDINALS and nth != -2:
            yield ORDINALS[nth].partition(",")[0]


def with_bearings(floor: Floor, pose: Pose, command: str) -> Iterator[str]:
    """Gives the command after words that fit the pose's heading and no other."""

    def is_telling(*cues: tuple[str, str]) -> bool:
        others = (pose.turned(degrees) for degrees in TURNS.values())
        return not any(all(name in floor.view(other, side) for name, side in cues) for other in others)

    for name in floor.far(pose) & floor.kinds.keys():
        # Anyone can look round for a landmark that is in sight.
        is_goal = floor.kinds[name] == "landmark" and f"{command} and".startswith(f"walk to {_the(name)} and")
        if is_goal and is_telling((name, "ahead")):
            yield command
    cues = [(name, side) for side in SIDES for name in _in_sight(floor, pose.turned(SIDES[side])) or ["wall"]]
    cues = [(name, side) for name, side in cues if name in floor.view(pose, side)]
    single = [(cue,) for cue in cues if is_telling(cue)]
    pairs = [] if single else [pair for pair in combinations(cues, 2) if is_telling(*pair)][:_MOST_PAIRS]
    for chosen in [*single, *pairs]:
        faced = [_the(name) for name, side in chosen if side == "ahead"]
        beside = " and ".join(
            f"your back to {_the(name)}" if side == "behind" else f"{_the(name)} on your {side}"
            for name, side in chosen
            if side != "ahead"
        )
        if faced and not beside:
            yield _joined(f"face {' and '.join(faced)}", re.sub(rf" {re.escape(faced[0])}(?= and|,|$)", " it", command))
        else:
            yield f"face {faced[0]} with {beside}, and {command}" if faced else f"with {beside}, {command}"
    yield _joined(f"face {compass_name(pose.heading)}", command)


def _joined(first: str, second: str) -> str:
    return f"{first}, {second}" if " and " in second else f"{first} and {second}"


def stretches(floor: Floor, trail: Trail, turn: str, *, is_first: bool) -> list[str]:
    """Gives commands to walk the straight trail, and then to make the turn, if there is one."""
    start, end, steps = trail[0], trail[-1], len(trail) - 1
    crossing = floor.here(end) - floor.near(trail[-2])
    names = [*_named(floor, crossing, "landmark", "floor"), *(shape for shape in _SHAPES if shape in floor.here(end))]
    places = []
    for name in names:
        stops = floor.stops(start, [name])
        ordinals = [] if len(stops) == 1 else list(_ordinals(stops, steps))
        places += [_the(_SHAPES.get(name, name), ordinal) for ordinal in ["", *ordinals]]
    count = f"{_NUMBERS.get(steps, steps)} step{'s' * (steps > 1)}"
    walks = [f"walk to {place}" for place in places]
    walks += [f"walk {count}", *(f"walk {count} to {_the(_SHAPES.get(name, name))}" for name in names)]
    walks += [f"walk just past {_the(name)}" for name in _named(floor, floor.here(trail[-2]), "landmark") if steps > 1]
    if end in floor.halls:
        walks += [
            f"walk until just before {_the(name)}" for name in _named(floor, floor.here(end.stepped()), "landmark")
        ]
        walks += ["walk until just before the end of the hall"] * (end.stepped() not in floor.halls)
    for side in ("left", "right"):
        seen = _in_sight(floor, end.turned(SIDES[side]))
        walks += [f"walk until you see {_the(name)} on your {side}" for name in seen]
    if not turn:
        return walks
    openings = [at for at, pose in enumerate(floor.line(start)) if at and pose.turned(TURNS[turn]) in floor.halls]
    previous = max((at for at in openings if at < steps), default=1)
    passed = [name for pose in trail[previous:-1] for name in floor.landmarks.get(pose.place, ())]
    # One who has not yet moved might take "the first left" for the one at hand.
    ordinals = [] if is_first and start.turned(TURNS[turn]) in floor.halls else list(_ordinals(openings, steps))
    commands = [
        *(f"turn {turn} at {place}" for place in places if not is_first),
        *(f"take the {ordinal} {turn}" for ordinal in ordinals),
        *(f"take the first {turn} after {_the(name)}" for name in passed[-_MOST_NAMES:]),
        *(f"{walk}{',' * walk.endswith(('left', 'right'))} and turn {turn}" for walk in walks),
    ]
    return [command.replace("the end of the hall", "the end") for command in commands]


def as_sentences(commands: Sequence[str]) -> str:
    """Writes commands out, the short ones two to a sentence."""
    parts: list[str] = []
    for command in commands:
        if parts and not re.search(r",| and ", parts[-1] + command):
            parts[-1] += f", then {command}"
        else:
            parts.append(command[0].upper() + command[1:])
    return ". ".join(parts) + "."
