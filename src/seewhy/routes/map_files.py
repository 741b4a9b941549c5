"""Reads a map from SAIL's XML or from seewhy's text format."""

import re
from pathlib import Path
from xml.etree import ElementTree

from seewhy.core.errors import InputError
from seewhy.language.route_words import SAIL_NAMES
from seewhy.routes.floor import COMPASS, TURNS, Floor, Place, Pose

MOST_BYTES, MOST_STEPS_ACROSS, MOST_PLACES, LONGEST_NAME = 1 << 20, 100, 2000, 60
_PLACE = r"(-?\d{1,6})\s*,\s*(-?\d{1,6})"
_FORMS = "'hall X,Y to X,Y: NAME', 'at X,Y: NAME' or 'also NAME: OTHER NAME'"


def read_map(path: Path | str) -> Floor:
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise InputError(f"a map may have at most {MOST_BYTES >> 20} MB")
        return parse_map(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not a map, which is text in UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_map(text: str) -> Floor:
    plan = _Plan()
    (_read_xml if text.lstrip().startswith("<") else _read_lines)(text.rstrip(), plan)
    return plan.floor()


class _Plan:
    """A map as it is being read."""

    def __init__(self) -> None:
        self.halls: dict[Pose, tuple[str, ...]] = {}
        self.landmarks: dict[Place, tuple[str, ...]] = {}
        self.aliases: dict[str, tuple[str, ...]] = {}

    def add_hall(self, start: Place, end: Place, names: tuple[str, ...]) -> None:
        across, down = end[0] - start[0], end[1] - start[1]
        if bool(across) == bool(down):
            raise InputError("a hall must run straight between two places that share either X or Y")
        if abs(across + down) > MOST_STEPS_ACROSS:
            raise InputError(f"a map may be at most {MOST_STEPS_ACROSS} steps across")
        pose = Pose(*start, COMPASS["east" if across > 0 else "west" if across else "south" if down > 0 else "north"])
        while pose.place != end:
            if pose in self.halls:
                raise InputError(f"two halls overlap at {pose.x},{pose.y}")
            self.halls[pose] = self.halls[pose.stepped().turned(180)] = names
            pose = pose.stepped()
        if len(self.halls) > 4 * MOST_PLACES:
            raise InputError(f"a map may have at most {MOST_PLACES} places")

    def add_landmarks(self, place: Place, names: tuple[str, ...]) -> None:
        self.landmarks[place] = (*self.landmarks.get(place, ()), *names)

    def floor(self) -> Floor:
        floor = Floor(self.halls, self.landmarks, self.aliases)
        if not self.halls:
            raise InputError("the map has no halls")
        if len(floor.places) > MOST_PLACES:
            raise InputError(f"a map may have at most {MOST_PLACES} places")
        if any(max(axis) - min(axis) > MOST_STEPS_ACROSS for axis in zip(*floor.places, strict=True)):
            raise InputError(f"a map may be at most {MOST_STEPS_ACROSS} steps across")
        for (x, y), names in self.landmarks.items():
            if (x, y) not in floor.places:
                raise InputError(f"{names[0]!r} is at {x},{y}, where no hall runs")
        for name in self.aliases.keys() - floor.kinds.keys():
            raise InputError(f"'also' gives other names for {name!r}, which is not on the map")
        return floor


def _place(text: str | None) -> Place:
    if not (found := re.fullmatch(_PLACE, (text or "").strip())):
        raise InputError(f"a place is two whole numbers, such as 3,5, not {(text or '')[:40]!r}")
    return int(found[1]), int(found[2])


def _names(text: str) -> tuple[str, ...]:
    names = tuple(re.sub(r"^(the|an?) ", "", " ".join(part.split())) for part in text.split(",") if part.strip())
    for name in names:
        if len(name) > LONGEST_NAME or not name.isprintable() or not re.search(r"[^\W_]", name):
            raise InputError(f"a name needs a letter or digit, and at most {LONGEST_NAME} printable characters")
        if name.lower() in (*COMPASS, *TURNS):
            raise InputError(f"{name!r} is a direction, so it cannot be a name by itself")
    return names


def _read_lines(text: str, plan: _Plan) -> None:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        head, _, rest = " ".join(line.split()).partition(" # ")[0].partition(":")
        keyword, _, subject = head.partition(" ")
        try:
            match keyword.lower(), subject.split(" to "), _names(rest):
                case "hall", [start, end], names:
                    plan.add_hall(_place(start), _place(end), names)
                case "at", [place], names if names:
                    plan.add_landmarks(_place(place), names)
                case "also", _, names if names and len(known := _names(subject)) == 1:
                    plan.aliases[known[0]] = (*plan.aliases.get(known[0], ()), *names)
                case _:
                    raise InputError(f"expected {_FORMS}")
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None


def _read_xml(text: str, plan: _Plan) -> None:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"broken XML ({error})") from None

    def named(value: str | None, noun: str = "") -> tuple[str, ...]:
        if not value or value not in SAIL_NAMES:
            return _names(f"{value} {noun}" if value else "")
        name, *others = _names(SAIL_NAMES[value])
        plan.aliases[name] = (value, *others)
        return (name,)

    nodes = set()
    for node in root.iter("node"):
        nodes.add(place := _place(f"{node.get('x', '')},{node.get('y', '')}"))
        if names := named(node.get("item")):
            plan.add_landmarks(place, names)
    for number, edge in enumerate(root.iter("edge"), 1):
        try:
            ends = _place(edge.get("node1")), _place(edge.get("node2"))
            for x, y in set(ends) - nodes:
                raise InputError(f"there is no node {x},{y}")
            plan.add_hall(*ends, named(edge.get("floor"), "hall") + named(edge.get("wall"), "pictures"))
        except InputError as error:
            raise InputError(f"edge {number}: {error}") from None
