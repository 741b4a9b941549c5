"""What a program is told in one world, and the record of each step."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from seewhy.core.boxes import Region
from seewhy.evidence.inquiry import Inquiry
from seewhy.evidence.worlds import World
from seewhy.media.images import Picture
from seewhy.perception import drawings

T = TypeVar("T")
_LEAST_REFERENT = 0.1
_MOST_BOXES_SHOWN = 100


def as_json(region: Region) -> dict[str, Any]:
    return {"image": region.image, "box": list(region.box), "name": region.name, "score": round(region.score, 3)}


class Witness:
    def __init__(self, inquiry: Inquiry, world: World) -> None:
        self.inquiry, self.senses, self.world = inquiry, inquiry.senses, world
        self.steps: list[dict[str, Any]] = []
        self.kinds: set[str] = set()
        """The sorts of evidence that were used, which the arbiter trusts differently."""

    @property
    def step(self) -> dict[str, Any]:
        """The record of the call that is being answered."""
        return self.steps[-1]

    def is_drawing(self, region: Region) -> bool:
        return bool(drawings.drawn_shapes(self.senses, self.picture(region)))

    def picture(self, region: Region) -> Picture:
        return self.inquiry.pictures[region.image]

    def look(self, function: Callable[..., T], region: Region, *arguments: Any, cost: int = 1) -> T:
        key = (function, region.image, region.box, region.name, repr(arguments))
        compute = partial(function, self.senses, self.picture(region), region, *arguments)
        return self.inquiry.look(key, compute, replaying=self.world.index > 0, cost=cost)

    def holds(self, chance: float, region: Region, *event: object) -> bool:
        return self.world.holds(chance, region.image, region.box, *event)

    def show(
        self, result: Any, regions: list[Region], chances: list[float] | None = None, kept: list[int] | None = None
    ) -> None:
        self.step["result"] = result
        for place, region in enumerate(regions[:_MOST_BOXES_SHOWN]):
            chance = {} if chances is None else {"score": round(chances[place], 3)}
            self.step["boxes"].append(as_json(region) | chance | {"kept": kept is None or place in kept})

    def sift(self, regions: list[Region], chances: list[float], *event: object, as_one: bool = False) -> list[int]:
        """The places of the regions for which the event holds. With `as_one`, a world sets one bar for them all."""
        kept = [
            place
            for place, (region, chance) in enumerate(zip(regions, chances, strict=True))
            if (self.world.holds(chance, region.image, *event) if as_one else self.holds(chance, region, *event))
        ]
        kept = kept or self.least_bad(chances, event)
        self.show(
            f"{len(kept)} of {len(regions)}" if len(regions) > 1 else "yes" if kept else "no", regions, chances, kept
        )
        return kept

    def least_bad(self, chances: list[float], event: object) -> list[int]:
        if not self.inquiry.referring or max(chances, default=0) < _LEAST_REFERENT:
            return []
        self.kinds.add("strained")
        self.world.weight *= max(chances)
        return [self.world.choose([chance**2 for chance in chances], "least bad", event)]
