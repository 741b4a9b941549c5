"""The operations on which way things face, and on where others are in their own frame."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from seewhy.api.terms import Way
from seewhy.core.arrays import Array
from seewhy.core.boxes import Region
from seewhy.core.errors import NotFoundError, OutOfReachError, ProgramError
from seewhy.core.poses import ANGLES, eighths, mirrored
from seewhy.core.steps import Mark
from seewhy.execution.call import STRAINED_RELIABILITY, Call, mark_of
from seewhy.execution.operation import Regions, operation
from seewhy.language.bodies import DIRECTIONS, FACINGS, has_front, is_person
from seewhy.models.roles import POSE
from seewhy.operations.objects import members_in, salience
from seewhy.operations.pose import choose_word, marks_of, subject_of
from seewhy.scene import bodies, viewpoints

RELATIONS = {"facing": (1, 0.6, 0, 0, 0, 0, 0, 0.6), "facing away from": (0, 0, 0, 0.8, 1, 0.8, 0, 0)}
"""How well the relation holds for another object in each of `DIRECTIONS`."""
_OF_PEOPLE, _OF_THINGS = 0.9, 0.7
"""The reliability of a facing."""


def rest_on_facing(call: Call, region: Region) -> None:
    call.rests_on("viewpoint", _OF_PEOPLE if is_person(region.name) else _OF_THINGS)


def _bearing(call: Call, region: Region) -> Array:
    if not has_front(region.name):
        raise NotFoundError(f"the {region.name} has no front")
    if call.is_drawing(region):
        raise OutOfReachError("the shapes of a flat drawing face no way")
    rest_on_facing(call, region)
    return call.look(bodies.bearing_of, region)


def add_arrow(call: Call, mark: Mark, region: Region) -> None:
    mark["facing_degrees"] = round(math.degrees(np.angle(_bearing(call, region) @ np.exp(1j * ANGLES)))) % 360


def show_facings(call: Call, regions: Sequence[Region]) -> None:
    """Puts an arrow on each of the step's boxes, which are of these regions, each judged in its own frame."""
    for mark, region in marks_of(call, list(filter(_has_own_frame, regions))):
        add_arrow(call, mark, region)
        call.step["frame"] = f"the {region.name}" if len(regions) == 1 else f"each {region.name}"


def _show_origin(call: Call, viewer: Region) -> None:
    if _has_own_frame(viewer):
        call.step["frame"] = f"the {viewer.name}"
        call.step["origin"] = mark_of(viewer, kept=True)
        add_arrow(call, call.step["origin"], viewer)


def _has_own_frame(region: Region) -> bool:
    return bool(region.name) and has_front(region.name)


def _way_faced(call: Call, patch: Region, words: Sequence[str]) -> str:
    subject = subject_of(call, patch, "object")
    word, chance = choose_word(call, subject, words, eighths(_bearing(call, subject)))
    call.show(word, [subject], [chance])
    show_facings(call, [subject])
    call.step["frame"] = "viewer"
    return word


@operation("ImagePatch", role=POSE)
def facing(call: Call, patch: Region) -> str:
    """Which way this faces: "toward" the camera, "away", the viewer's "left" or "right", or like "toward-left"."""
    return _way_faced(call, patch, FACINGS)


@operation("ImagePatch", role=POSE)
def heading(call: Call, patch: Region) -> str:
    """The same with the camera's view as the front: "front" (away), "back", "left", "right", or like "front-left"."""
    return _way_faced(call, patch, DIRECTIONS)


def _directions(call: Call, viewer: Region, target: Region) -> Array:
    """Gives the chance of each of `DIRECTIONS`. Without a front of its own, a thing has the viewer's words."""
    if viewer.image != target.image:
        raise ProgramError("patches of different images have no spatial relation")
    if _has_own_frame(viewer):
        _bearing(call, viewer)
        return eighths(call.look(viewpoints.bearing_from, viewer, target, cost=0))
    call.rests_on("depth")
    call.step["frame"] = "viewer"
    return eighths(np.roll(mirrored(call.look(viewpoints.bearing_between, viewer, target, cost=0)), len(ANGLES) // 2))


def chance_of_relation(call: Call, relation: str, viewer: Region, target: Region) -> float:
    return float(_directions(call, viewer, target) @ RELATIONS[relation]) if _has_own_frame(viewer) else 0.0


def _another(call: Call, viewer: Region) -> Region:
    """Gives the most prominent other of the viewer's kind, for words that fit the viewer best but cannot mean it."""
    noun = "person" if is_person(viewer.name) else viewer.name or "object"
    whole = Region(viewer.image, call.picture(viewer).box)
    if not (others := [one for one in members_in(call, whole, noun) if one.box != viewer.box]):
        raise NotFoundError(f"no other {noun} was found")
    call.rests_on("strained", STRAINED_RELIABILITY)
    return max(others, key=salience)


@operation("ImagePatch", role=POSE)
def direction_from(call: Call, patch: Region, viewer: Region) -> str:
    """Where this is for the viewer, in its own frame: "front", "back", "left", "right", or like "front-left"."""
    if patch.box == viewer.box and patch.image == viewer.image:
        patch = _another(call, viewer)
    word, chance = choose_word(call, patch, DIRECTIONS, _directions(call, viewer, patch))
    call.show(word, [patch], [chance])
    _show_origin(call, viewer)
    return word


def _on_side(call: Call, regions: list[Region], other: Region, way: str, *, must_fit: bool = False) -> list[int]:
    if not regions:
        return []
    is_that_way = [way in direction for direction in DIRECTIONS]
    chances = [float(_directions(call, other, one) @ is_that_way) * (one.box != other.box) for one in regions]
    kept = call.sift(regions, chances, way, other.box, must_fit=must_fit)
    _show_origin(call, other)
    return kept


@operation("ImagePatch", role=POSE)
def is_on_side_of(call: Call, patch: Region, other: Region, way: Way) -> bool:
    """Whether this is on the other's own left or right, or at its front or back. Diagonals count for both."""
    return bool(_on_side(call, [patch], other, way))


@operation("Patches", role=POSE)
def on_side_of(call: Call, patches: Regions, other: Region, way: Way) -> Regions:
    """Those on the other's own left or right, or at its front or back."""
    kept = _on_side(call, patches, other, way, must_fit=call.is_referring)
    return patches.narrowed(kept, f"at the {other.name}'s {way}")
