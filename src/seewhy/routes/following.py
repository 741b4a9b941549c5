"""Follows directions: chooses a program for each sentence, runs it in the sandbox, and reports what happened."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Any

from seewhy.core.errors import InputError
from seewhy.execution.sandbox.policy import ENTRY_POINT
from seewhy.execution.sandbox.runner import Sandbox
from seewhy.language.directions import Clause, parse_directions
from seewhy.language.route_tokens import sentences
from seewhy.routes.floor import COMPASS, UNKNOWN, Floor, Pose
from seewhy.routes.listening import RouteError, StuckError, chance_of, listen
from seewhy.routes.readings import Reading, demands, goals_of
from seewhy.routes.relations import fits
from seewhy.routes.scoring import Model
from seewhy.routes.walker import API, Walker

MOST_CHARACTERS, MOST_CLAUSES = 4000, 120


@dataclass
class Step:
    """A sentence, and what was done for it."""

    sentence: str
    program: list[str] = field(default_factory=list)
    path: list[Pose] = field(default_factory=list)
    """From where the sentence began to where it ended."""
    here: list[str] = field(default_factory=list)
    """The landmarks where it ended."""
    notes: list[str] = field(default_factory=list)
    """Where the words and the map disagree."""


@dataclass
class Route:
    directions: str
    steps: list[Step]
    confidence: float
    """This place's share among the readings considered. It takes the directions to be free of mistakes."""

    @property
    def end(self) -> Pose:
        return self.steps[-1].path[-1]

    @property
    def path(self) -> list[Pose]:
        return [self.steps[0].path[0], *(pose for step in self.steps for pose in step.path[1:])]

    @property
    def program(self) -> str:
        lines = [line for step in self.steps for line in step.program] or ["pass"]
        return "\n    ".join([f"def {ENTRY_POINT}(_):", *lines]) + "\n"

    def to_dict(self) -> dict[str, Any]:
        return {"end": self.end, "path": self.path, "program": self.program} | asdict(self)


def check_start(floor: Floor, start: Pose) -> None:
    floor.check(start.place, "start")
    if start.heading not in (*COMPASS.values(), UNKNOWN):
        raise InputError(f"a heading is 0 (north), 90, 180, 270 or -1 (unknown), not {start.heading}")


def follow_route(floor: Floor, directions: str, start: Pose, *, is_pragmatic: bool = True) -> Route:
    """Raises a `RouteError` that names the sentence if the directions cannot be carried out."""
    check_start(floor, start)
    if len(directions) > MOST_CHARACTERS:
        raise InputError(f"directions may have at most {MOST_CHARACTERS} characters")
    steps = [Step(sentence) for sentence in sentences(directions)]
    clauses = parse_directions([step.sentence for step in steps], floor.vocabulary)
    if not steps:
        raise InputError("the directions are empty")
    if len(clauses) > MOST_CLAUSES:
        raise InputError(f"directions may have at most {MOST_CLAUSES} walks, turns and remarks")
    if not any(map(_is_understood, clauses)):
        raise _failure(steps, 0, "it says nothing about walking or turning, in English")
    with closing(Sandbox()) as sandbox:
        sandbox.prepare()
        try:
            courses = listen(Model.shipped(), floor, clauses, start, is_pragmatic=is_pragmatic)
        except StuckError as error:
            raise _failure(steps, error.clause.sentence, _obstacle(floor, error.clause, error.pose)) from None
        pose = start
        for clause, reading in zip(clauses, courses[0].readings, strict=True):
            step = steps[clause.sentence]
            step.program += map(str, reading.calls)
            step.notes = list(
                dict.fromkeys([*step.notes, *_doubts(floor, clause, pose, reading, clause is clauses[-1])])
            )
            pose = reading.end
        route = Route(directions, steps, round(chance_of(courses, Pose(*pose.place)), 3))
        _run(sandbox, floor, route, start)
    return route


def _run(sandbox: Sandbox, floor: Floor, route: Route, start: Pose) -> None:
    """Runs the route's program, and gives each step the part of the path that its lines walked."""
    walker = Walker(floor, start)
    step_at_line = dict(enumerate((step for step in route.steps for _ in step.program), 2))

    def serve(message: dict[str, Any], line: int | None) -> dict[str, Any]:
        walked = len(walker.path)
        value = walker.perform(message["operation"], message["given"], message["named"])
        step_at_line[line or 0].path += walker.path[walked:]
        return {"value": value}

    sandbox.run(route.program, [(1, 1)], [("", name) for name in API], serve)
    for step in route.steps:
        step.path.insert(0, start)
        start = step.path[-1]
        step.here = list(floor.landmarks.get(start.place, ()))


def _is_understood(clause: Clause) -> bool:
    is_acting = clause.kind != "remark" or clause.verb not in ("", "remark")
    return is_acting or "already" in clause.words or any(mention.names for mention in clause.mentions)


def _failure(steps: Sequence[Step], number: int, reason: str) -> RouteError:
    return RouteError(f'cannot carry out sentence {number + 1}, "{steps[number].sentence[:200]}": {reason}')


def _obstacle(floor: Floor, clause: Clause, pose: Pose) -> str:
    goals, room = goals_of(clause), len(floor.line(pose)) - 1
    wanted = demands(goals or clause.mentions)
    if wanted and not wanted[0].names:
        return f'the map has no "{wanted[0].text}"'
    if clause.count is not None and clause.count != int(clause.count):
        return "steps are whole"
    if clause.count is not None or not wanted:
        if pose.heading == UNKNOWN:
            return f"no hall from {pose} is that long"
        return f"from {pose}, a wall is in the way" + (f" after {room} step{'s' * (room > 1)}" if room else "")
    if wanted[0].nth:
        return f"from {pose}, there are not that many ahead"
    return f'from {pose}, no "{wanted[0].text}" {"lies ahead" if goals else "is in sight"}'


def _doubts(floor: Floor, clause: Clause, pose: Pose, reading: Reading, is_final: bool) -> Iterator[str]:
    for mention in clause.mentions:
        if not mention.names:
            yield f'the map has no "{mention.text}"'
        elif mention.kind != "shape" or not mention.is_added:
            is_loose = mention.is_added or clause.kind == "remark"
            trails = [reading.trail, (pose,)] if clause.destination and pose.heading != UNKNOWN else [reading.trail]
            if not any(fits(floor, trail, mention, is_loose=is_loose) for trail in trails):
                yield f'"{mention.text}" is not where this puts it'
    if "miscounted" in reading.traits:
        yield "the count of steps does not match the map"
    if "other way" in reading.traits:
        yield f"what it names is not on the {clause.direction}, so the other turn was taken"
    if clause.follows == "turn" and clause.kind == "walk" and reading.trail[0] != pose:
        yield "this needed a further turn"
    if clause.kind == "walk" and clause.count is None and not goals_of(clause) and is_final:
        yield "this does not say how far"
    if not _is_understood(clause) and not clause.verb and not clause.mentions:
        yield "passed over, since it says nothing about the way"
