"""What programs and their steps are told of the objects that were followed."""

from collections import defaultdict
from typing import Any

from seewhy.core.steps import Sighting
from seewhy.execution.reel import Reel
from seewhy.scene.footage import MOST_FRAMES_SHOWN, Footage
from seewhy.scene.trails import Glimpse, Trail, movement_of


def facts_of(reel: Reel, trail: Trail, number: int) -> dict[str, Any]:
    """Gives what a `Track` holds. Its `early` and `late` views are a look inside its ends, where more of it shows."""
    seconds, view = reel.footage.seconds, trail.best_view
    early, late = (
        next((one for one in ends if one.is_whole), ends[-1]) for ends in (trail.glimpses[:2], trail.glimpses[:-3:-1])
    )
    return {
        "id": number,
        "start": seconds(trail.start),
        "end": seconds(trail.end),
        "early": seconds(early.still.tick),
        "late": seconds(late.still.tick),
        "view": view.region.as_json(),
        "view_time": seconds(view.still.tick),
        **movement_of(trail.glimpses)._asdict(),
    }


def _by_tick(trails: list[Trail]) -> dict[int, dict[int, Glimpse]]:
    """Gives each look's glimpses by their trails' numbers, from 1."""
    seen = defaultdict[int, dict[int, Glimpse]](dict)
    for number, trail in enumerate(trails, 1):
        for glimpse in trail.glimpses:
            seen[glimpse.still.tick][number] = glimpse
    return seen


def sightings_of(footage: Footage, trails: list[Trail]) -> list[Sighting]:
    return [
        Sighting(time=footage.seconds(tick), boxes=[list(one.region.box) for one in seen.values()], tracks=list(seen))
        for tick, seen in _by_tick(trails).items()
    ]


def frames_covering(footage: Footage, trails: list[Trail]) -> list[float]:
    """Chooses the few frames that between them show the most trails, and show them best."""
    seen, shown, ticks = _by_tick(trails), set[int](), list[int]()

    def gain(tick: int) -> float:
        return sum(one.region.score * (1 + one.is_whole) for number, one in seen[tick].items() if number not in shown)

    while len(shown) < len(trails) and len(ticks) < MOST_FRAMES_SHOWN:
        ticks.append(max(seen, key=gain))
        shown.update(seen[ticks[-1]])
    return [footage.seconds(tick) for tick in ticks]
