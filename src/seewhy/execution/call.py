"""What an operation is given: the scene, the sample that settles doubt, and the step to fill in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from seewhy.core.boxes import Region
from seewhy.core.steps import Mark, Step
from seewhy.execution.looks import Looks
from seewhy.execution.sampling import Sample
from seewhy.execution.trace import Trace
from seewhy.media.images import Picture
from seewhy.scene import drawings
from seewhy.scene.perception import Perception

T = TypeVar("T")
STRAINED_RELIABILITY = 0.5
"""Of taking an object that more likely does not fit the words."""
_LEAST_REFERENT = 0.1
_MOST_REJECTED_SHOWN = 100


def mark_of(region: Region, *, kept: bool) -> Mark:
    return cast(Mark, {**region.as_json(), "kept": kept})


@dataclass(frozen=True)
class Call:
    looks: Looks
    sample: Sample
    trace: Trace
    step: Step

    @property
    def perception(self) -> Perception:
        return self.looks.perception

    @property
    def is_referring(self) -> bool:
        """Whether the words point at something, and so presuppose that one of the candidates fits them."""
        return self.looks.is_referring

    def picture(self, region: Region) -> Picture:
        return self.looks.pictures[region.image]

    def is_drawing(self, region: Region) -> bool:
        return bool(drawings.drawn_shapes(self.perception, self.picture(region)))

    def look(self, function: Callable[..., T], region: Region, *arguments: Any, cost: int = 1) -> T:
        """Calls `function(perception, picture, region, *arguments)`, once for all of a program's samples."""
        key = (function, region.image, region.box, region.name, repr(arguments))
        return self.once(key, lambda: function(self.perception, self.picture(region), region, *arguments), cost)

    def once(self, key: tuple[Any, ...], compute: Callable[[], T], cost: int) -> T:
        return self.looks.look(key, compute, is_variation=self.sample.index > 0, cost=cost)

    def rests_on(self, evidence: str, reliability: float = 1.0) -> None:
        self.trace.evidence.add(evidence)
        self.trace.reliability = min(self.trace.reliability, reliability)

    def holds(self, chance: float, region: Region, *event: object) -> bool:
        """Settles something doubtful about a region: by its odds in a variation, else by whether it is likely."""
        return self.sample.holds(chance, region.image, region.box, *event)

    def show(
        self,
        result: Any,
        regions: Sequence[Region] = (),
        chances: Sequence[float] | None = None,
        kept: Sequence[int] | None = None,
    ) -> None:
        """Puts a result in the step, with its boxes, their chances and the places of those that were kept."""
        chosen = set(range(len(regions)) if kept is None else kept)
        self.step["result"] = result
        self.step["boxes"] = [
            mark_of(region if chances is None else replace(region, score=chances[place]), kept=place in chosen)
            for place, region in enumerate(regions)
            if place in chosen or place < _MOST_REJECTED_SHOWN
        ]

    def sift(
        self,
        regions: Sequence[Region],
        chances: Sequence[float],
        *event: object,
        as_one: bool = False,
        must_fit: bool = False,
    ) -> list[int]:
        """Gives the places of the regions for which the event holds. With `as_one`, a sample sets one bar for all."""
        kept = [
            place
            for place, (region, chance) in enumerate(zip(regions, chances, strict=True))
            if (self.sample.holds(chance, region.image, *event) if as_one else self.holds(chance, region, *event))
        ]
        if must_fit and not kept:
            kept = self._least_bad(chances, event)
        result = f"{len(kept)} of {len(regions)}" if len(regions) != 1 else "yes" if kept else "no"
        self.show(result, regions, chances, kept)
        return kept

    def all_but(self, sifted: Sequence[int], count: int) -> list[int]:
        """Gives the places that the step's `sift` left out. Words that point at something are left the likeliest."""
        rest = [place for place in range(count) if place not in sifted]
        if rest or not (count and self.is_referring):
            return rest
        return self._least_bad([1 - mark["score"] for mark in self.step["boxes"]], "not")

    def _least_bad(self, chances: Sequence[float], event: object) -> list[int]:
        """Picks one place though none held, if the words point at something and any candidate fits them a little."""
        if max(chances, default=0) < _LEAST_REFERENT:
            return []
        self.rests_on("strained", STRAINED_RELIABILITY)
        return [self.sample.choose([chance**2 for chance in chances], "least bad", event)]
