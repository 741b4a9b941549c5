"""The two fitted models: a literal listener, who scores a clause's readings, and a speaker, who scores its words."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from seewhy.fitted import load_json
from seewhy.language.directions import Clause
from seewhy.language.route_drafts import Mention
from seewhy.language.route_words import SHAPES
from seewhy.routes.floor import UNKNOWN, Floor, Pose, turn_name
from seewhy.routes.readings import Reading, goals_of
from seewhy.routes.relations import fits, holding, relations

SLIP = "slip"
"""The relation of a thing that was mentioned by mistake."""
_RARE = 0.002
_SHAPES = frozenset(SHAPES)


def form_of(clause: Clause) -> str:
    parts = {"count": clause.count is not None, "goal": goals_of(clause), "direction": clause.direction}
    return " ".join([clause.kind, *(part for part, is_there in parts.items() if is_there)])


def _turning(pose: Pose, reading: Reading) -> str:
    if pose.heading == UNKNOWN:
        return "any"
    return {"": "ahead", "around": "around"}.get(turn_name(pose.heading, reading.trail[0].heading), "aside")


def move_of(floor: Floor, pose: Pose, reading: Reading) -> str:
    """Describes a reading without the things that it names."""
    moving = "moves" if reading.end.place != pose.place else "stays" if reading.end in floor.halls else "faces wall"
    return " ".join([_turning(pose, reading), moving, *reading.traits])


def features(floor: Floor, clause: Clause, pose: Pose, reading: Reading) -> Iterator[str]:
    """Describes a reading in its context. No feature names a thing, so the weights carry over to any map."""
    kind, form, trail, turning = clause.kind, form_of(clause), reading.trail, _turning(pose, reading)
    distance = abs(reading.end.x - pose.x) + abs(reading.end.y - pose.y)
    moving = "search" if "search" in reading.traits else "moves" if distance else "stays"
    outlook = "open" if trail[-1] in floor.halls else "wall"
    yield f"{form}|{min(distance, 3)}"
    yield f"{form}|{moving}|{outlook}"
    yield f"{form}|{moving}|{turning}"
    yield f"{kind}|{turning}|after {clause.follows}|{pose in floor.halls}"
    yield f"{form}|{moving}|before {clause.precedes}"
    yield f"{form}|{moving}|{clause.verb}|{turning == 'any'}"
    yield f"{form}|{moving}|{'landmark' in floor.here(reading.end)}"
    yield f"{kind}|{turning}|{'long hall' in floor.near(trail[0])}"
    for trait in reading.traits:
        yield from (trait, f"{form}|{trait}", f"{kind}|{clause.verb}|{trait}")
    for word in clause.words:
        yield f"{kind}|'{word}|{moving}"
        yield f"{kind}|'{word}|{outlook if distance else turning}"
    for mention in clause.mentions:
        role = mention.role + "+" * mention.is_added
        if fits(floor, trail, mention):
            yield from (f"{kind}|fits", f"{kind}|{role}|fits", f"{kind}|{mention.kind}|fits")
            own = frozenset(name for name in mention.names if name in mention.text)
            if own and not fits(floor, trail, replace(mention, names=own)):
                yield "loosely named"  # People call a sofa a chair, but not if a chair would fit.
        sort = min(mention.names) if mention.kind == "shape" else mention.kind
        yield f"{kind}|{role}|{sort}|{moving}"
        for relation in holding(floor, trail, mention):
            yield from (f"{kind}|{role}|{relation}", f"{kind}|{sort}|{relation}", f"{kind}|{role}|{sort}|{relation}")


def purpose_of(clause: Clause, mention: Mention) -> str:
    return f"{clause.kind}|{mention.role}|{mention.kind}" if mention.side == "here" else f"{clause.kind}|side"


@lru_cache(maxsize=64)
def _things(floor: Floor, kind: str) -> frozenset[str]:
    return frozenset(name for name, its in floor.kinds.items() if its == kind) or _SHAPES


def naming_chances(floor: Floor, reading: Reading, mention: Mention) -> dict[str, float]:
    """Gives, for each relation, the chance that one who names some thing in that relation names this one."""
    things = _things(floor, mention.kind)
    chances = {SLIP: len(mention.names) / len(things)}
    for relation, names in relations(floor, reading.trail, mention.side).items():
        if meant := names & mention.names & things:
            chances[relation] = len(meant) / len(names & things)
    return chances


@dataclass(frozen=True)
class Model:
    weights: Mapping[str, float]
    """The listener's, by feature."""
    moves: Mapping[str, Mapping[str, float]]
    """How often a speaker uses each form of clause for each sort of move."""
    relations: Mapping[str, Mapping[str, float]]
    """How often a speaker picks a thing from each relation, for each purpose."""

    @staticmethod
    def shipped() -> "Model":
        return Model(**load_json("routes"))

    def hearing(self, floor: Floor, clause: Clause, pose: Pose, options: Sequence[Reading]) -> list[float]:
        """Gives the literal listener's chance of each reading."""
        if len(options) < 2:
            return [1.0] * len(options)
        weight = self.weights.get
        scores = [sum(weight(name, 0.0) for name in features(floor, clause, pose, option)) for option in options]
        top = max(scores)
        total = sum(odds := [math.exp(score - top) for score in scores])
        return [each / total for each in odds]

    def saying(self, floor: Floor, clause: Clause, pose: Pose, reading: Reading) -> float:
        """Gives the chance that a speaker who meant the reading would have put it this way."""
        chance = self.moves.get(form_of(clause), {}).get(move_of(floor, pose, reading), 0.0) + _RARE
        for mention in clause.mentions:
            if mention.names:
                shares = self.relations.get(purpose_of(clause, mention), {})
                chances = naming_chances(floor, reading, mention).items()
                chance *= sum((shares.get(relation, 0.0) + _RARE) * naming for relation, naming in chances)
        return min(max(chance, sys.float_info.min), 1.0)
