"""How the things on a map stand to a stretch of walking."""

from functools import lru_cache
from itertools import pairwise

from seewhy.language.route_drafts import Mention
from seewhy.routes.floor import SIDES, Floor, Names, Trail

_IN_VIEW = {"ahead", "far ahead", "sighted"}
_FITTING = {
    "to": {"here"},
    "at": {"here"},
    "before": {"far ahead"},
    "past": {"passed", "here", "start"},
    "along": {"on", "ahead"},
    "toward": _IN_VIEW,
    "away": {"left behind"},
    "from": {"start", "left behind"},
}
_FITTING_A_SIDE = {"side", "far side", "side at start"}


@lru_cache(maxsize=20_000)
def _surroundings(floor: Floor, trail: Trail) -> dict[str, Names]:
    start, end = trail[0], trail[-1]
    walked = [pose for pose, following in pairwise(trail) if pose.place != following.place]
    arriving = walked[-1].stepped() if walked else start
    nothing: Names = frozenset()
    return {
        "here": floor.here(end),
        "crossing": floor.near(arriving.turned(90)) | floor.near(arriving.turned(270)),
        "next": floor.here(end.stepped()) if end in floor.halls else nothing,
        "start": floor.here(start),
        "sighted": floor.view(start, "ahead") if walked else nothing,
        "left behind": floor.view(start, "behind"),
        "on": nothing.union(*map(floor.near, walked)),
        "passed": nothing.union(*map(floor.here, walked[1:])),
        **{side: floor.near(end.turned(degrees)) for side, degrees in SIDES.items()},
        **{f"far {side}": floor.far(end.turned(degrees)) for side, degrees in SIDES.items()},
    }


def relations(floor: Floor, trail: Trail, side: str = "here") -> dict[str, Names]:
    """Gives the things in each relation to the trail that a mention with that side could be about."""
    around = _surroundings(floor, trail)
    if side == "here":
        return around
    return {
        "side": around[side].union(floor.landmarks.get(trail[-1].place, ()) if side in ("left", "right") else ()),
        "far side": around[f"far {side}"],
        "side at start": floor.view(trail[0], side) if len(trail) > 1 else frozenset(),
        "here": around["here"],
    }


def holding(floor: Floor, trail: Trail, mention: Mention) -> list[str]:
    found = relations(floor, trail, mention.side)
    return [relation for relation, names in found.items() if not names.isdisjoint(mention.names)]


def fits(floor: Floor, trail: Trail, mention: Mention, *, is_loose: bool = False) -> bool:
    """Says whether a mention is true of the trail in its role or, if loose, in any way."""
    held = holding(floor, trail, mention)
    fitting = _FITTING.get(mention.role) if mention.side == "here" else _FITTING_A_SIDE
    if fitting is None or (mention.side == "here" and is_loose):
        return bool(held)
    return not fitting.isdisjoint(held)
