"""The operations about where things are: beside each other, in the frame and in depth."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from seewhy.api.terms import Edge, Order, Relation, Side
from seewhy.core.boxes import Region
from seewhy.core.errors import ModelError, NotFoundError, OutOfReachError, ProgramError
from seewhy.execution.call import Call
from seewhy.execution.looks import UnaffordableError
from seewhy.execution.operation import Regions, operation
from seewhy.models.roles import DEPTH
from seewhy.operations import masks, viewpoints
from seewhy.scene import drawings, layout

_DOUBTFUL = 0.1


def _depth_of(call: Call, region: Region) -> layout.Depth:
    return partial(call.perception.depth, call.picture(region))


def _seen_by_the_viewer(call: Call, evidence: str, *regions: Region) -> None:
    if len({region.image for region in regions}) > 1:
        raise ProgramError("patches of different images have no spatial relation")
    call.rests_on(evidence)
    call.step["frame"] = "viewer"


def _need_depth(call: Call, region: Region) -> None:
    if call.is_drawing(region):
        raise OutOfReachError("a flat drawing has no depth")


def _chance(call: Call, relation: str, a: Region, b: Region) -> float:
    if relation == "overlapping":
        return masks.chance_of_overlap(call, a, b)
    if relation in viewpoints.RELATIONS:
        return viewpoints.chance_of_relation(call, relation, a, b)
    depth = None if call.is_drawing(a) else _depth_of(call, a)
    chance = layout.relation_chance(relation, a.box, b.box, depth)
    if relation == "touching" and depth and _DOUBTFUL < chance < 1 - _DOUBTFUL:
        with suppress(ModelError, UnaffordableError):
            return masks.chance_of_meeting(call, a, b) * layout.chance_of_like_depth(a.box, b.box, depth)
    return chance


def _related(
    call: Call, regions: list[Region], relation: str, given: Region | Regions, *, must_fit: bool = False
) -> list[int]:
    if not regions:
        return []
    others = [given] if isinstance(given, Region) else given
    if relation in layout.DEPTH_RELATIONS:
        _need_depth(call, regions[0])
    _seen_by_the_viewer(call, layout.evidence_for(relation), *((*regions, *others) if others else ()))
    chances = [max((_chance(call, relation, a, b) for b in others if a.box != b.box), default=0.0) for a in regions]
    kept = call.sift(regions, chances, relation, [other.name for other in others[:1]], must_fit=must_fit)
    if relation in viewpoints.RELATIONS and others:
        viewpoints.show_facings(call, regions)
    if relation == "overlapping":
        masks.show_outlines(call, [regions[place] for place in kept])
    return sorted(kept, key=lambda place: -round(chances[place], 1)) if must_fit else kept


@operation("ImagePatch")
def is_related(call: Call, patch: Region, relation: Relation, other: Region | Regions) -> bool:
    """Whether this object stands in the relation to the other, or to any of them, as the viewer sees it."""
    return bool(_related(call, [patch], relation, other))


@operation("Patches")
def related(call: Call, patches: Regions, relation: Relation, others: Regions | Region) -> Regions:
    """Those that stand in the relation to any of the others, as the viewer sees it."""
    return patches.narrowed(
        _related(call, patches, relation, others, must_fit=call.is_referring), f"{relation} {others.name}"
    )


@operation("Patches")
def not_related(call: Call, patches: Regions, relation: Relation, others: Regions | Region) -> Regions:
    """Those that stand in the relation to none of the others."""
    unrelated = call.all_but(_related(call, patches, relation, others), len(patches))
    return patches.narrowed(unrelated, f"not {relation} {others.name}")


def _at(call: Call, regions: list[Region], side: str, *, must_fit: bool = False) -> list[int]:
    if not regions:
        return []
    _seen_by_the_viewer(call, "position")
    return call.sift(
        regions, [layout.side_chance(side, one.box, call.picture(one).box) for one in regions], side, must_fit=must_fit
    )


@operation("ImagePatch")
def is_at(call: Call, patch: Region, side: Side) -> bool:
    """Whether this object is in that part of the image."""
    return bool(_at(call, [patch], side))


@operation("Patches")
def at(call: Call, patches: Regions, side: Side) -> Regions:
    """Those in that part of the image."""
    return patches.narrowed(_at(call, patches, side, must_fit=call.is_referring), f"at the {side}")


def _between(call: Call, regions: list[Region], first: Region, second: Region) -> list[int]:
    if not regions:
        return []
    _seen_by_the_viewer(call, "position", *regions, first, second)
    return call.sift(regions, [layout.between_chance(one.box, first.box, second.box) for one in regions], "between")


@operation("ImagePatch")
def is_between(call: Call, patch: Region, first: Region, second: Region) -> bool:
    """Whether this object lies between the other two."""
    return bool(_between(call, [patch], first, second))


@operation("Patches")
def between(call: Call, patches: Regions, first: Region, second: Region) -> Regions:
    """Those that lie between the two."""
    return patches.narrowed(_between(call, patches, first, second), f"between {first.name} and {second.name}")


def _at_edge(call: Call, regions: Regions, edge: str) -> list[int]:
    frames = (drawings.frame_of(call.perception, call.picture(one), one.box) for one in regions)
    chances = [float(layout.touches_edge(edge, one.box, frame)) for one, frame in zip(regions, frames, strict=True)]
    return call.sift(regions, chances, edge) if regions else []


@operation("Patches")
def touching_edge(call: Call, patches: Regions, edge: Edge) -> Regions:
    """Those that touch an edge of the image or, in a diagram, of their panel."""
    return patches.narrowed(_at_edge(call, patches, edge), "at an edge")


@operation("Patches")
def clear_of_edge(call: Call, patches: Regions, edge: Edge) -> Regions:
    """Those that do not touch that edge."""
    return patches.narrowed(call.all_but(_at_edge(call, patches, edge), len(patches)), "clear of an edge")


def _ranked(call: Call, regions: Regions, keys: list[float]) -> Regions:
    ranked = regions.narrowed(sorted(range(len(regions)), key=keys.__getitem__))
    call.show(f"{len(ranked)} in order", ranked)
    return ranked


def _sorted(call: Call, regions: Regions, order: str) -> Regions:
    if not regions:
        return regions
    if order in ("nearest", "farthest"):
        _seen_by_the_viewer(call, "depth", *regions)
        _need_depth(call, regions[0])
    else:
        _seen_by_the_viewer(call, "position")
    return _ranked(call, regions, layout.order_keys(order, [one.box for one in regions], _depth_of(call, regions[0])))


def _taken(call: Call, ranked: Regions, place: int) -> Region:
    if place < 1:
        raise ProgramError("places count from 1")
    if len(ranked) < place:
        call.show("too few", ranked, kept=[])
        raise NotFoundError(f"only {len(ranked)} {ranked.name} found" if ranked else f"no {ranked.name} was found")
    call.show(f"1 of {len(ranked)}", ranked, kept=[place - 1])
    return ranked[place - 1]


@operation("Patches", style="plain")
def sorted_by(call: Call, patches: Regions, order: Order) -> Regions:
    """The same patches, starting with the leftmost, largest, nearest and so on."""
    return _sorted(call, patches, order)


@operation("Patches", style="plain")
def pick(call: Call, patches: Regions, order: Order, place: int = 1) -> Region:
    """The leftmost, largest, nearest and so on; `place=2` is the second. Raises if there are too few."""
    return _taken(call, _sorted(call, patches, order) if len(patches) >= place else patches, place)


def _by_distance(call: Call, regions: Regions, other: Region, direction: int) -> Region:
    _seen_by_the_viewer(call, "position", *regions, other)
    rest = regions.narrowed(place for place, one in enumerate(regions) if one.box != other.box)
    return _taken(call, _ranked(call, rest, [direction * layout.distance(one.box, other.box) for one in rest]), 1)


@operation("Patches", style="plain")
def nearest_to(call: Call, patches: Regions, other: Region) -> Region:
    """The one nearest to the other in the picture, never the other itself. Raises if there is none."""
    return _by_distance(call, patches, other, 1)


@operation("Patches", style="plain")
def farthest_from(call: Call, patches: Regions, other: Region) -> Region:
    """The one farthest from the other in the picture. Raises if there is none."""
    return _by_distance(call, patches, other, -1)


@operation("ImagePatch", role=DEPTH, style="plain")
def compute_depth(call: Call, patch: Region) -> float:
    """The median depth of this patch. Larger is farther; only comparisons within one image mean anything."""
    call.rests_on("depth")
    depth = _depth_of(call, patch)(patch.box)
    call.show(round(depth, 3), [patch])
    return depth
