"""Proposes the programs that a clause may mean at a pose. Only those that do what it demands are proposed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from seewhy.language.directions import Clause
from seewhy.language.route_drafts import GOALS, Mention
from seewhy.routes.floor import COMPASS, SIDES, TURNS, UNKNOWN, Floor, Pose, Trail, compass_name, turn_name
from seewhy.routes.relations import fits
from seewhy.routes.walker import Call, call, first_facing, way_to

_AIMING = ("along", "toward", "away")


class Reading(NamedTuple):
    calls: tuple[Call, ...]
    trail: Trail
    """What the clause's mentions are about. It begins after any turn to set off."""
    end: Pose
    traits: tuple[str, ...] = ()
    """How the program stands to the words."""


def readings(floor: Floor, clause: Clause, pose: Pose) -> list[Reading]:
    propose = {"walk": _walks, "turn": _turns, "remark": _remarks}[clause.kind]
    return list(propose(floor, clause, pose))


def goals_of(clause: Clause) -> list[Mention]:
    """Gives the mentions that say where a walk ends. What it passes does so only if nothing else does."""
    goals = [mention for mention in clause.mentions if mention.role in GOALS]
    if goals or clause.count is not None:
        return goals
    passed = [mention for mention in clause.mentions if mention.role == "past"][-1:]
    return [replace(mention, role="at") for mention in passed] if clause.leads_in else passed


def demands(mentions: Sequence[Mention]) -> list[Mention]:
    """Gives the most telling mentions, one of which a reading must honour."""
    ordered = [mention for mention in mentions if mention.nth]
    named = [mention for mention in mentions if mention.kind != "shape" and (mention.names or not mention.is_added)]
    landmarks = [mention for mention in named if mention.kind != "floor" and mention.kind != "lining"]
    return ordered[:1] or (landmarks if named[:1] == landmarks[:1] else named) or list(mentions)


def _every_heading(pose: Pose) -> list[Pose]:
    return [pose.facing(heading) for heading in COMPASS.values()]


def _facing(floor: Floor, pose: Pose, wanted: Pose, mentions: Sequence[Mention]) -> tuple[Call, ...]:
    """Writes a turn to a heading, by what is then in view if that settles it."""
    calls = []
    for mention in mentions:
        side = "behind" if mention.role == "away" else mention.side.replace("here", "ahead")
        for name in sorted(mention.names & floor.view(wanted, side))[:1]:
            calls.append(call("face", name) if side == "ahead" else call("face", name, side=side))
            if pose.heading != UNKNOWN and first_facing(floor, pose, name, side) == wanted:
                return (calls[-1],)
    if pose.heading == UNKNOWN:
        return (call("face", compass_name(wanted.heading), is_implied=True), *calls[:1])
    turn = turn_name(pose.heading, wanted.heading)
    return (call("turn", turn, is_implied=True), *calls[:1]) if turn else ()


def _is_before(floor: Floor, rest: Trail, gap: float | None) -> bool:
    """Says whether so many poses are left before a thing. With no count, that is one, or all from the last junction."""
    if gap is not None:
        return len(rest) == gap
    junctions = ["intersection" in floor.here(pose) for pose in rest]
    return len(rest) == 1 or (junctions[0] and not any(junctions[1:]))


def _stop_for(floor: Floor, line: Trail, steps: int, goal: Mention) -> int | None:
    """Gives the number of steps to the instance of the goal that makes this a place to stop."""
    found = [at for at, pose in enumerate(line) if not goal.names.isdisjoint(floor.noticed(pose, goal.side))]
    if goal.nth:
        ahead = [at for at in found if at]
        found = [ahead[goal.nth - (goal.nth > 0)]] if abs(goal.nth) <= len(ahead) else []
    if goal.role == "before":
        return next((at for at in found if at > steps and _is_before(floor, line[steps:at], goal.gap)), None)
    if goal.role == "past":
        found = [at for at in found if at] or found
        return next((at for at in reversed(found) if at < steps or 0 < at == steps == len(line) - 1), None)
    return steps if steps in found else None


def _until(floor: Floor, line: Trail, steps: int, goals: Sequence[Mention]) -> tuple[Call, str] | None:
    """Writes a walk of so many steps by its goals, and says if this is the first place that they fit."""
    stops = {goal: stop for goal in goals if (stop := _stop_for(floor, line, steps, goal)) is not None}
    lead = next((goal for goal in demands(goals) if goal in stops), None)
    if not lead:
        return None
    stop, there = stops[lead], floor.noticed(line[stops[lead]], lead.side)
    alike = [lead] if lead.nth else [goal for goal in stops if (goal.side, stops[goal]) == (lead.side, stop)]
    things = list(dict.fromkeys(min(goal.names & there) for goal in alike))
    if len(line) == 1 and lead.role == "to" and lead.kind == "shape":
        return None
    if not stop:
        return (call("walk", steps) if steps else call("sees", things[0], side=lead.side)), "already"
    nth = floor.stops(line[0], things, lead.side).index(stop) + 1
    is_first = (nth == 1 or bool(lead.nth)) and (steps - stop <= 1)
    return call("until", *things, side=lead.side, nth=nth, beyond=steps - stop), "first" if is_first else "later"


def _walks(floor: Floor, clause: Clause, pose: Pose) -> Iterator[Reading]:
    goals, aims = goals_of(clause), [mention for mention in clause.mentions if mention.role in _AIMING]
    is_open = clause.count is None and not goals
    # "Head for the lamp" may leave the walking to the words that follow.
    may_wait = (bool(aims) or clause.precedes in ("walk", "turn") or clause.leads_in) and not clause.is_last
    is_straight = "straight" in clause.words
    is_exact = is_straight or clause.follows == "turn" or clause.count is not None
    may_veer = pose.heading == UNKNOWN or not (pose in floor.halls or is_exact)
    may_veer |= "turn" in clause.words and clause.verb != "turn" and clause.follows != "turn"
    is_led = not is_straight and any(goal.kind != "shape" and not goal.nth for goal in demands(goals))
    for start in _every_heading(pose):
        line = floor.line(start)
        if start != pose and (len(line) == 1 or not (may_veer or is_led or aims)):
            continue
        for steps in range(1 if is_open and clause.leads_in else len(line)):
            trail, until = line[: steps + 1], _until(floor, line, steps, goals) if goals else None
            is_counted = steps == clause.count
            if not (until or is_counted or (is_open and len(line) > 1 and (steps or may_wait))):
                continue
            is_aimed = any(fits(floor, trail, aim) for aim in demands(aims))
            is_nowhere = steps > 1 and floor.here(trail[-1]).isdisjoint({"intersection", "landmark"})
            if is_open and (is_nowhere or (aims and not is_aimed)):
                continue
            if start != pose and not (may_veer or is_aimed or (is_led and until and steps)):
                continue
            walk = (call("walk", steps, is_implied=not is_counted),) * bool(steps)
            calls = _facing(floor, pose, start, aims or goals) if start != pose or not (steps or until) else ()
            traits = [until[1] if until else "missed"] * bool(goals)
            traits += ["counted" if is_counted else "miscounted"] * (clause.count is not None)
            yield Reading(calls + (walk if is_counted or not until else until[:1]), trail, trail[-1], tuple(traits))
    if clause.count is None:
        is_free = not (is_straight or aims or "until" in clause.words or clause.follows == "turn" or not clause.verb)
        wanted = [goal for goal in goals if goal.role == "to"]
        yield from (way for way in _searches(floor, wanted, pose) if is_free or _only_bends(floor, pose, way.trail))


def _only_bends(floor: Floor, pose: Pose, trail: Trail) -> bool:
    turns = [at for at, following in pairwise(trail) if at.place == following.place]
    return trail[0] == pose and all("corner" in floor.here(at) for at in turns)


def _searches(floor: Floor, mentions: Sequence[Mention], pose: Pose) -> Iterator[Reading]:
    """Proposes the way to a place that is named and out of sight."""
    named = [mention for mention in mentions if mention.names and mention.side == "here"]
    is_particular = any(mention.kind != "shape" or "dead end" in mention.names for mention in named)
    if not is_particular or any(mention.nth for mention in mentions):
        return

    def agreeing(at: Pose) -> list[str]:
        return [min(both) for mention in named if (both := mention.names & floor.here(at) - {"end", "wall"})]

    def agreement(at: Pose) -> tuple[int, int]:
        return sum(name in floor.kinds for name in agreeing(at)), len(agreeing(at))

    best = max(agreement(Pose(*place, 0)) for place in floor.places)
    nearest = floor.way(pose, lambda at: agreement(at) == best)
    things = list(dict.fromkeys(agreeing(nearest[-1]))) if nearest else []
    trail = way_to(floor, pose, things) if things else None
    if trail and len({at.heading for at in trail}) > 1:
        yield Reading((call("go_to", *things),), trail, trail[-1], ("search",))


def _turns(floor: Floor, clause: Clause, pose: Pose) -> Iterator[Reading]:
    said, wanted = clause.direction, demands(clause.mentions)
    if said in COMPASS:
        end = pose.facing(COMPASS[said])
        yield Reading((call("face", said),), (end,), end, ("as said",))
        return
    is_turn_known = bool(said) and pose.heading != UNKNOWN
    for end in _every_heading(pose):
        is_aimed = any(fits(floor, (end,), mention) for mention in wanted)
        if is_turn_known and end == pose.turned(TURNS[said]):
            yield from _entering(floor, clause, Reading((call("turn", said),), (end,), end, ("as said",)))
        elif is_turn_known:
            if is_aimed and end == pose.turned(-TURNS[said]) and wanted[0].kind != "shape":
                yield Reading(_facing(floor, pose, end, clause.mentions), (end,), end, ("other way",))
        elif is_aimed or (end in floor.halls and (bool(said) or not (wanted or end == pose))):
            yield from _entering(floor, clause, Reading(_facing(floor, pose, end, clause.mentions), (end,), end))
    if pose.heading != UNKNOWN and clause.verb != "face":
        for side in ("left", "right"):
            if said == side or (not said and any(mention.role == "along" for mention in wanted)):
                yield from _later_turns(floor, clause, pose, side)


def _later_turns(floor: Floor, clause: Clause, pose: Pose, side: str) -> Iterator[Reading]:
    """Proposes walking on to the first opening that fits, as "take a left" and "turn onto the blue hall" allow."""
    named = [mention for mention in clause.mentions if mention.kind != "shape"]
    if clause.verb == "turn" and not named and "after" not in clause.words:
        return
    line = floor.line(pose)
    for steps, at in enumerate(line):
        end = at.turned(TURNS[side])
        if end in floor.halls and (not named or any(fits(floor, (end,), mention) for mention in named)):
            if steps:
                calls = (call("walk", steps, is_implied=True), call("turn", side))
                yield from _entering(floor, clause, Reading(calls, (end,), end, ("as said", "later")))
            return


def _entering(floor: Floor, clause: Clause, turn: Reading) -> Iterator[Reading]:
    """Proposes the turn and, since "go left" may mean more than turning, a step into the hall."""
    yield turn
    if clause.verb not in ("turn", "face") and clause.direction and not clause.precedes and turn.end in floor.halls:
        step = call("walk", 1, is_implied=True)
        yield Reading((*turn.calls, step), turn.trail, turn.end.stepped(), (*turn.traits, "entering"))


def _remarks(floor: Floor, clause: Clause, pose: Pose) -> Iterator[Reading]:
    """Proposes staying put, and whatever makes the remark true: "the exit is at the end of the hall"."""
    if clause.destination and (arrivals := list(_arrivals(floor, clause.destination, pose))):
        yield from arrivals
        return
    mentions = [mention for mention in clause.mentions if mention.names]
    places = [replace(mention, role="to") for mention in mentions if mention.role != "from"]
    for start in _every_heading(pose) if pose.heading == UNKNOWN else [pose]:
        facing = _facing(floor, pose, start, ())
        yield Reading(facing + _looks(floor, start, mentions), (start,), start)
        line = floor.line(start)
        for steps in range(1, len(line)):
            until = _until(floor, line, steps, places) if places else None
            if (until and until[1] == "first") or steps == clause.count:
                walk = until[0] if until else call("walk", steps)
                trait = "counted" if steps == clause.count else "first"
                yield Reading((*facing, walk._replace(is_implied=True)), line[: steps + 1], line[steps], (trait,))
    if not clause.follows:
        yield from _searches(floor, places, pose)


def _arrivals(floor: Floor, goal: Mention, pose: Pose) -> Iterator[Reading]:
    """Proposes walking to a landmark that is in sight where it is said to be, and not yet reached."""
    if pose.heading == UNKNOWN or not goal.names.isdisjoint(floor.here(pose)):
        return
    for side in ("ahead", "left", "right"):
        start = pose.turned(SIDES[side])
        if goal.side in ("here", side) and (seen := goal.names & floor.far(start)):
            trail = floor.line(start)[: floor.stops(start, [min(seen)])[0] + 1]
            calls = (*_facing(floor, pose, start, ()), call("until", min(seen), is_implied=True))
            yield Reading(calls, trail, trail[-1], ("first",))


def _looks(floor: Floor, pose: Pose, mentions: Sequence[Mention]) -> tuple[Call, ...]:
    calls = []
    for mention in mentions:
        sides = [mention.side] if mention.side != "here" else ["here", "ahead", "left", "right", "behind"]
        seen = ((name, side) for side in sides for name in sorted(mention.names & floor.noticed(pose, side)))
        name, side = next(seen, (min(mention.names), sides[0]))
        calls.append(call("sees", name, side=side))
    return tuple(dict.fromkeys(calls))
