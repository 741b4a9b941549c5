"""The operations that hold words against what a patch shows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, iou
from seewhy.core.errors import NotFoundError
from seewhy.core.odds import sigmoid, softmax
from seewhy.execution.call import STRAINED_RELIABILITY, Call
from seewhy.execution.looks import UnaffordableError
from seewhy.execution.operation import Regions, operation
from seewhy.language import nouns
from seewhy.language.colors import EVERYDAY_WORDS, is_color
from seewhy.models.roles import MATCHER
from seewhy.operations import pose, viewpoints
from seewhy.operations.objects import members_in, salience
from seewhy.scene import attributes, bodies, objects
from seewhy.scene.written_nouns import written_fit

_LEAST_COLORED, _LEAST_DESCRIBED = 0.03, 0.005
_UNSEEN_FIT = 0.3
_WRITTEN_RELIABILITY = 0.8
_SAME_OBJECT_IOU = 0.7
_CONTRAST = 2
_PROMINENCE = 3.0
"""Of crops that fit the words alike, people mean the sure and large one."""
_LEAST_MATCH = -10.0
"""The matcher's log-odds below which a crop has nothing to do with the words."""


def _fit(call: Call, region: Region, description: str) -> float:
    if (written := written_fit(call.perception, call.picture(region), region, description)) is not None:
        call.rests_on("text", _WRITTEN_RELIABILITY)
        return written
    is_drawn = call.is_drawing(region)
    if not is_drawn and (chance := _chance_of_being(call, region, description)) is not None:
        return chance
    try:
        if not is_drawn and (chance := _chance_by_pose(call, region, description)) is not None:
            return chance
        call.rests_on("drawing" if is_drawn else "color" if is_color(description.lower()) else "description")
        return call.look(attributes.fits, region, description, cost=0 if is_drawn else 1)
    except UnaffordableError:
        return _UNSEEN_FIT


def _chance_by_pose(call: Call, region: Region, description: str) -> float | None:
    claim = bodies.claim_about(region, description)
    if not claim or (chance := call.look(bodies.chance_of, region, description)) is None:
        return None
    if claim.topic == "facing":
        viewpoints.rest_on_facing(call, region)
    else:
        pose.rest_on_pose(call)
    return chance


def _show_poses(call: Call, regions: Sequence[Region], description: str) -> None:
    """Draws the joints or the arrow on each of the step's boxes that was judged by them."""
    if call.sample.index or not {"pose", "viewpoint"} & call.trace.evidence:
        return
    for mark, region in pose.marks_of(call, regions):
        claim = bodies.claim_about(region, description)
        if claim and call.look(bodies.chance_of, region, description) is not None:
            (viewpoints.add_arrow if claim.topic == "facing" else pose.add_joints)(call, mark, region)


def _chance_of_being(call: Call, region: Region, noun: str) -> float | None:
    """Judges a found object by the noun's own set if the description is a noun, as in `where_not("cat")`."""
    meaning = nouns.meaning_of(noun, call.perception.labels()) if region.name and not is_color(noun.lower()) else None
    if not meaning or meaning.phrase or meaning.word not in nouns.singulars(nouns.cleaned(noun)):
        return None
    if meaning.scope != "same" and region.name not in meaning.labels:  # A baby elephant is no baby.
        return None
    found = call.once(
        ("objects", region.image, noun), lambda: objects.objects_of(call.perception, call.picture(region), noun), 1
    )
    call.rests_on(found.method)
    return max((one.score for one in found.ranked if iou(one.box, region.box) > _SAME_OBJECT_IOU), default=0.0)


def _fitting(call: Call, regions: Sequence[Region], description: str, *, must_fit: bool = False) -> list[int]:
    """Gives the places of the regions that fit, best first. With `must_fit`, a poor best will do."""
    if not regions:
        return []
    chances = [_fit(call, region, description) for region in regions]
    if must_fit and max(chances) >= (_LEAST_COLORED if is_color(description.lower()) else _LEAST_DESCRIBED):
        if max(chances) < 0.5:
            call.rests_on("strained", STRAINED_RELIABILITY)
        # Someone who points with words picks ones that fit their object better than the others.
        chances = [max(0.95 * (chance / max(chances)) ** _CONTRAST, chance**2) for chance in chances]
    # The matcher errs alike on every crop. Separate gambles would find someone "swimming" in any crowd.
    kept = call.sift(regions, chances, description, as_one=not must_fit, must_fit=must_fit)
    _show_poses(call, regions, description)
    return sorted(kept, key=lambda place: -chances[place])


@operation("ImagePatch", role=MATCHER)
def matches(call: Call, patch: Region, *descriptions: str) -> bool:
    """Whether this object fits every description, such as "red" or "wearing a hat"."""
    return all(_fitting(call, [patch], description) for description in descriptions)


@operation("ImagePatch", role=MATCHER)
def verify_property(call: Call, patch: Region, object_name: str, property: str) -> bool:
    """Whether the named object, which this patch shows, has the property."""
    subject = Region(patch.image, patch.box, object_name)
    if not patch.name:
        subject = max(members_in(call, patch, object_name), key=salience, default=subject)
    return bool(_fitting(call, [subject], property))


@operation("Patches", role=MATCHER)
def where(call: Call, patches: Regions, description: str) -> Regions:
    """Those that fit a description, such as "red" or "wearing a hat", best first."""
    return patches.narrowed(_fitting(call, patches, description, must_fit=call.is_referring), f"({description})")


@operation("Patches", role=MATCHER)
def where_not(call: Call, patches: Regions, description: str) -> Regions:
    """Those that do not fit a description."""
    fitting = _fitting(call, patches, description)
    return patches.narrowed(call.all_but(fitting, len(patches)), f"(not {description})")


@operation("Patches", role=MATCHER)
def all_(call: Call, patches: Regions, description: str) -> bool:
    """Whether every one fits a description. Raises if there are none."""
    if not patches:
        raise NotFoundError(f"no {patches.name} was found")
    return len(_fitting(call, patches, description)) == len(patches)


def _pick_word(call: Call, region: Region, words: list[str], chances: Array) -> str:
    place = call.sample.choose(chances.tolist(), region.image, region.box, words)
    call.show(words[place], [region], [float(chances[place])])
    return words[place]


@operation("ImagePatch", role=MATCHER)
def best_text_match(call: Call, patch: Region, option_list: list[str], prefix: str | None = None) -> str:
    """The option that describes this patch best. A prefix goes before each option."""
    are_of_pose = not prefix and all(bodies.claim_about(patch, option) for option in option_list)
    if not are_of_pose or _chance_by_pose(call, patch, option_list[0]) is None:
        call.rests_on("choice")
    return _pick_word(
        call, patch, option_list, call.look(attributes.option_probabilities, patch, option_list, prefix or "")
    )


@operation("ImagePatch", role=MATCHER)
def color(call: Call, patch: Region) -> str:
    """This object's main colour, as an everyday word."""
    call.rests_on("drawing" if call.is_drawing(patch) else "color")
    return _pick_word(call, patch, list(EVERYDAY_WORDS), call.look(attributes.color_probabilities, patch))


@operation(role=MATCHER)
def best_image_match(
    call: Call, list_patches: Regions, content: list[str] | str, return_index: bool = False
) -> Region | int | None:
    """The patch that fits the content best, or its index. None for no patches."""
    if not list_patches:
        return None
    texts = [content] if isinstance(content, str) else content
    call.rests_on("choice")
    matched = np.array([call.look(attributes.mean_match, region, texts) for region in list_patches])
    if call.is_referring:
        if matched.max() < _LEAST_MATCH:
            call.show("none fits", list_patches, [sigmoid(value) for value in matched], [])
            raise NotFoundError(f"no object was found that looks like {texts[0]!r}")
        matched = matched + _PROMINENCE * np.log([salience(region) + 1e-9 for region in list_patches])
    chances = softmax(matched).tolist()
    place = call.sample.choose(chances, texts)
    call.show(f"1 of {len(list_patches)}", list_patches, chances, [place])
    return place if return_index else list_patches[place]
