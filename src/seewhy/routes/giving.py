"""Gives directions: for each stretch of the way, the fewest words that a fallible listener still follows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from seewhy.language.directions import Clause, parse_directions
from seewhy.language.route_tokens import sentences
from seewhy.pragmatics import rsa
from seewhy.routes.floor import COMPASS, UNKNOWN, Floor, Place, Pose, Trail, compass_name, turn_name
from seewhy.routes.following import Route, check_start, follow_route
from seewhy.routes.listening import RouteError, StuckError, chance_of, listen
from seewhy.routes.scoring import Model
from seewhy.routes.wordings import as_sentences, stretches, with_bearings

MOST_TURNS = 30
_WORD_COST = 0.02
"""A word is worth saying if it makes arriving this much likelier."""
_AWKWARD = {"the last ": 5} | {f"face {point}": 10 for point in COMPASS}
"""Further costs, in words: a person cannot tell that a turning is the last, and indoors seldom knows where north is."""
_COUNT_NOTE = "one who miscounts here will go astray"


def miscounts(clauses: Sequence[Clause]) -> Iterator[list[Clause]]:
    """Gives the directions as they are acted on by one who gets a single count wrong by one."""
    for at, clause in enumerate(clauses):
        for slip in (-1, 1):
            mentions = tuple(replace(m, nth=m.nth + slip) if m.nth > 1 else m for m in clause.mentions)
            count = clause.count and max(clause.count + slip, 1)
            if (slipped := replace(clause, count=count, mentions=mentions)) != clause:
                yield [*clauses[:at], slipped, *clauses[at + 1 :]]


def _arrival(model: Model, floor: Floor, clauses: Sequence[Clause], start: Pose, end: Pose) -> float:
    try:
        return chance_of(listen(model, floor, clauses, start), end)
    except StuckError:
        return 0.0


def _reliability(model: Model, floor: Floor, words: str, starts: Sequence[Pose], end: Pose) -> float:
    """Gives the chance of arriving from any of the starts, for one who miscounts as often as not."""
    clauses = parse_directions(sentences(words), floor.vocabulary)
    exact = fmean(_arrival(model, floor, clauses, start, end) for start in starts)
    if not exact:
        return 0.0
    slipped = [_arrival(model, floor, wrong, start, end) for wrong in miscounts(clauses) for start in starts]
    return min(exact, fmean([exact, fmean(slipped or [exact])]))


def _chosen(options: Sequence[str], chances: Sequence[float] | None) -> str:
    """Chooses as a speaker who minds the listener's chances, or as a literal one, for whom all that is true will do."""
    costs = [_WORD_COST * _length(words) for words in options]
    fit = [[chance, 1 - chance] for chance in chances] if chances else [[1.0]] * len(options)
    preference = rsa.speaker(fit, 1 if chances else 0, costs=costs)[0]
    return options[preference.index(max(preference))]


def _length(words: str) -> int:
    return len(words.split()) + sum(cost for phrase, cost in _AWKWARD.items() if phrase in words)


def _straights(floor: Floor, start: Pose, goal: Place) -> list[Trail]:
    trail = floor.way(start, lambda pose: pose.place == goal)
    if not trail:
        raise RouteError(f"no halls lead from {start.x},{start.y} to {goal[0]},{goal[1]}")
    straights = [tuple(poses) for _, poses in groupby(trail, lambda pose: pose.heading)]
    if len(straights) > MOST_TURNS + 1:
        raise RouteError(f"the way has more than {MOST_TURNS} turns; ask for a part of it")
    return straights


def describe_route(model: Model, floor: Floor, start: Pose, goal: Place, *, is_pragmatic: bool = True) -> str:
    if start.place == goal:
        return "You are already there."
    straights, said = _straights(floor, start, goal), []
    for number, trail in enumerate(straights):
        is_final = number == len(straights) - 1
        end = Pose(*goal) if is_final else straights[number + 1][0]
        turn = "" if is_final else turn_name(trail[0].heading, end.heading)
        options = stretches(floor, trail, turn, is_first=not number)
        # The listener hears the stretch after a turn, as it will in the whole directions.
        lead = f"Face {compass_name(trail[0].heading)}. "
        chances = [_reliability(model, floor, lead + words, trail[:1], end) for words in options if is_pragmatic]
        words = _chosen(options, chances)
        if not number and is_pragmatic:
            options = list(with_bearings(floor, trail[0], words))
            starts = [start.facing(heading) for heading in COMPASS.values()]
            words = _chosen(options, [_reliability(model, floor, option, starts, end) for option in options])
        elif not number:
            words = _plain_opening(start, trail[0]) + words
        said.append(words)
    return as_sentences(said)


def _plain_opening(start: Pose, way: Pose) -> str:
    if start.heading == UNKNOWN:
        return f"face {compass_name(way.heading)} and "
    turn = turn_name(start.heading, way.heading)
    return turn and f"turn {turn} and "


def give_route(floor: Floor, start: Pose, goal: Place, *, is_pragmatic: bool = True) -> Route:
    """Gives directions, with the steps by which the listener follows them."""
    check_start(floor, start)
    floor.check(goal, "goal")
    model = Model.shipped()
    route = follow_route(floor, describe_route(model, floor, start, goal, is_pragmatic=is_pragmatic), start)
    if route.end.place != goal:
        route.steps[-1].notes.append(f"the listener misread these directions, and came to {route.end.x},{route.end.y}")
    clauses = parse_directions(sentences(route.directions), floor.vocabulary)
    for wrong in miscounts(clauses):
        step = route.steps[next(old.sentence for old, new in zip(clauses, wrong, strict=True) if old != new)]
        if _arrival(model, floor, wrong, start, Pose(*goal)) < 0.5 and _COUNT_NOTE not in step.notes:
            step.notes.append(_COUNT_NOTE)
    return route
