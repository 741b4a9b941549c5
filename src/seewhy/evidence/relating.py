"""The calls about where regions are: beside each other, in the frame and in depth."""

from functools import partial

from seewhy.core.boxes import Region
from seewhy.core.errors import OutOfReachError, ProgramError
from seewhy.evidence.witness import Witness
from seewhy.perception import drawings, layout


def _depth_of(witness: Witness, region: Region) -> layout.Depth:
    return partial(witness.senses.depth, witness.picture(region))


def relate(witness: Witness, regions: list[Region], relation: str, others: list[Region]) -> list[int]:
    is_flat = witness.is_drawing(regions[0])
    if is_flat and relation in layout.DEPTH_RELATIONS:
        raise OutOfReachError("a flat drawing has no depth")
    witness.kinds.add(layout.evidence_for(relation))
    witness.step["frame"] = "viewer"

    def chance(a: Region, b: Region) -> float:
        if a.image != b.image:
            raise ProgramError("patches of different images have no spatial relation")
        return (
            0.0
            if a.box == b.box
            else layout.relation_chance(relation, a.box, b.box, None if is_flat else _depth_of(witness, a))
        )

    chances = [max((chance(region, other) for other in others), default=0.0) for region in regions]
    return witness.sift(regions, chances, relation, [other.name for other in others[:1]])


def at(witness: Witness, regions: list[Region], side: str) -> list[int]:
    witness.kinds.add("position")
    witness.step["frame"] = "viewer"
    return witness.sift(
        regions, [layout.side_chance(side, region.box, witness.picture(region).box) for region in regions], side
    )


def edge(witness: Witness, regions: list[Region], edge: str) -> list[int]:
    frames = [drawings.frame_of(witness.senses, witness.picture(region), region.box) for region in regions]
    return witness.sift(
        regions,
        [float(layout.touches_edge(edge, r.box, frame)) for r, frame in zip(regions, frames, strict=True)],
        edge,
    )


def order(witness: Witness, regions: list[Region], order: str) -> list[int]:
    witness.kinds.add("depth" if order in ("nearest", "farthest") else "position")
    witness.step["frame"] = "viewer"
    keys = layout.order_keys(order, [region.box for region in regions], _depth_of(witness, regions[0]))
    places = sorted(range(len(regions)), key=keys.__getitem__)
    witness.show(f"{len(places)} in order", [regions[place] for place in places])
    return places


def depth(witness: Witness, region: Region) -> float:
    witness.kinds.add("depth")
    depth = _depth_of(witness, region)(region.box)
    witness.show(round(depth, 3), [region])
    return depth
