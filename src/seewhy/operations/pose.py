"""The operations on a person's joints: keypoints, posture and hands."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region
from seewhy.core.errors import NotFoundError, ProgramError
from seewhy.core.poses import POSTURES, Pose, normalised
from seewhy.core.steps import Mark
from seewhy.execution.call import Call
from seewhy.execution.operation import operation
from seewhy.language.bodies import has_front, is_person, options_among
from seewhy.models.roles import POSE
from seewhy.operations.objects import members_in, salience
from seewhy.scene import attributes, bodies, skeleton

_RELIABILITY = 0.9
_FARTHEST_HOLD = 1.2
"""In lengths of the torso."""
_ANIMAL_POSTURES = ("standing", "sitting", "lying down")


def subject_of(call: Call, patch: Region, noun: str) -> Region:
    """Gives the patch if it is an object, or else the most prominent such object with a front that it shows."""
    if patch.name:
        return patch
    if not (members := [member for member in members_in(call, patch, noun) if has_front(member.name)]):
        raise NotFoundError(f"no {noun} was found")
    return max(members, key=salience)


def choose_word(call: Call, region: Region, words: Sequence[str], chances: Array) -> tuple[str, float]:
    """Picks a word by its chance. If the question's options are among the words, it is one of those."""
    allowed = options_among(words, call.looks.options) or dict(enumerate(words))
    weights = normalised(chances[list(allowed)]).tolist()
    place = call.sample.choose(weights, region.image, region.box, words)
    return list(allowed.values())[place], weights[place]


def rest_on_pose(call: Call) -> None:
    call.rests_on("pose", _RELIABILITY)


def _person(call: Call, patch: Region) -> tuple[Region, Pose]:
    person = subject_of(call, patch, "person")
    if not is_person(person.name):
        raise NotFoundError(f"only a person's joints can be found, not those of the {person.name}")
    rest_on_pose(call)
    return person, call.look(bodies.pose_of, person)


def marks_of(call: Call, regions: Sequence[Region]) -> list[tuple[Mark, Region]]:
    """Pairs the step's boxes with those of the regions that they show."""
    by_place = {(region.image, tuple(region.box)): region for region in regions}
    places = ((mark, (mark["image"], tuple(mark["box"]))) for mark in call.step["boxes"])
    return [(mark, by_place[place]) for mark, place in places if place in by_place]


def add_joints(call: Call, mark: Mark, person: Region) -> None:
    seen = call.look(bodies.pose_of, person).seen()
    mark["keypoints"] = {name: [round(at.real), round(at.imag)] for name, at in seen.items()}


@operation("ImagePatch", role=POSE)
def keypoints(call: Call, patch: Region) -> dict[str, tuple[int, int]]:
    """The (x, y) of this person's points that are seen, by COCO's names, such as "nose" and "left_wrist"."""
    person, pose = _person(call, patch)
    call.show(f"{len(pose.seen())} points", [person])
    add_joints(call, call.step["boxes"][0], person)
    return {name: (round(at.real), call.picture(person).height - round(at.imag)) for name, at in pose.seen().items()}


@operation("ImagePatch", role=POSE)
def posture(call: Call, patch: Region) -> str:
    """Whether this person or animal is "standing", "sitting", "crouching" or "lying"."""
    if patch.name and not is_person(patch.name):
        call.rests_on("description")
        chances = np.array([call.look(attributes.fits, patch, words) for words in _ANIMAL_POSTURES])
        word, chance = choose_word(call, patch, [words.split()[0] for words in _ANIMAL_POSTURES], chances)
        call.show(word, [patch], [chance])
        return word
    person, _ = _person(call, patch)
    word, chance = choose_word(call, person, POSTURES, call.look(bodies.posture_chances, person, cost=0))
    call.show(word, [person], [chance])
    add_joints(call, call.step["boxes"][0], person)
    return word


@operation("ImagePatch", role=POSE)
def raised_hands(call: Call, patch: Region) -> list[str]:
    """Which of this person's own hands, "left" and "right", are above the shoulder."""
    person, pose = _person(call, patch)
    raised = [side for side in skeleton.SIDES if call.holds(skeleton.chance_raised(pose, side), person, "raised", side)]
    call.show(" and ".join(raised) or "neither", [person])
    add_joints(call, call.step["boxes"][0], person)
    return raised


@operation("ImagePatch", role=POSE)
def hand_holding(call: Call, patch: Region, thing: Region) -> str:
    """Which of this person's own hands holds the thing: "left", "right" or "both". Raises if neither is near it."""
    if patch.image != thing.image:
        raise ProgramError("the person and the thing are in different images")
    person, pose = _person(call, patch)
    chances, reach = bodies.chances_of_hands(pose, thing)
    if reach > _FARTHEST_HOLD:
        raise NotFoundError(f"neither of the {person.name}'s hands is near the {thing.name or 'thing'}")
    word, chance = choose_word(call, person, bodies.HANDS, chances)
    call.show(word, [person, thing], [chance, thing.score])
    add_joints(call, call.step["boxes"][0], person)
    return word
