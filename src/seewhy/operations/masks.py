"""The operations on objects' outlines: true area, share of the picture and overlap."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, area, share_inside
from seewhy.core.errors import ProgramError
from seewhy.core.masks import polygons
from seewhy.core.odds import sigmoid
from seewhy.execution.call import Call
from seewhy.execution.operation import operation
from seewhy.language import nouns
from seewhy.language.colors import colors_in, is_color
from seewhy.language.regions import BACKGROUND, kinds_of_region
from seewhy.media.images import Picture
from seewhy.models.roles import SEGMENTER
from seewhy.operations.objects import members_in
from seewhy.operations.pose import marks_of
from seewhy.scene import outlines, regions
from seewhy.scene.perception import Perception

_RELIABILITY, _REGION_RELIABILITY = 0.85, 0.6
_LEAST_OVERLAP = 0.02
_WIDEST_CONTACT = 0.012
"""As a share of the picture's longer side."""


def _outline(perception: Perception, picture: Picture, region: Region) -> Array:
    if not region.name and region.box == picture.box:
        return outlines.box_mask(picture, region.box)
    return outlines.mask_of(perception, picture, region.box)


def _mask(call: Call, region: Region) -> Array:
    call.rests_on("mask")
    return call.look(_outline, region)


def _show(call: Call, result: object, shown: Sequence[Region], masks: Sequence[Array]) -> None:
    call.show(result, shown)
    if call.sample.index == 0:
        for mark, region, mask in zip(call.step["boxes"], shown, masks, strict=True):
            mark["outline"] = polygons(mask, call.picture(region).box[2:])


def chance_of_overlap(call: Call, a: Region, b: Region) -> float:
    """Gives the chance that either object hides a part of the other."""
    if not share_inside(a.box, b.box):
        return 0.0
    first, second = _mask(call, a), _mask(call, b)
    covered = max(outlines.covered_share(first, second), outlines.covered_share(second, first))
    return sigmoid(200 * (covered - _LEAST_OVERLAP))


def chance_of_meeting(call: Call, a: Region, b: Region) -> float:
    """Gives the chance that two objects' outlines meet in the picture."""
    gap = outlines.gap(call.look(_outline, a), call.look(_outline, b))
    return sigmoid(400 * (_WIDEST_CONTACT - gap))


def show_outlines(call: Call, shown: Sequence[Region]) -> None:
    """Puts its outline on each of the step's boxes that is one of these."""
    for mark, region in marks_of(call, shown) if call.sample.index == 0 else ():
        mark["outline"] = polygons(call.look(_outline, region), call.picture(region).box[2:])


@operation("ImagePatch", role=SEGMENTER, reliability=_RELIABILITY, style="plain")
def mask_area(call: Call, patch: Region) -> int:
    """The number of pixels inside this object's outline; `area` is that of its box."""
    mask = _mask(call, patch)
    pixels = round(float(mask.mean()) * area(call.picture(patch).box))
    _show(call, pixels, [patch], [mask])
    return pixels


@operation("ImagePatch", role=SEGMENTER, reliability=_RELIABILITY, style="plain")
def share(call: Call, patch: Region) -> float:
    """The share of the image, from 0 to 1, that this object takes up."""
    mask = _mask(call, patch)
    _show(call, f"{mask.mean():.1%}", [patch], [mask])
    return round(float(mask.mean()), 4)


@operation("ImagePatch", role=SEGMENTER, reliability=_RELIABILITY, style="plain")
def covered_by(call: Call, patch: Region, other: Region) -> float:
    """The share of this object's outline, from 0 to 1, that the other takes up."""
    if patch.image != other.image:
        raise ProgramError("patches of different images cannot cover each other")
    masks = _mask(call, patch), _mask(call, other)
    covered = outlines.covered_share(*masks)
    _show(call, f"{covered:.1%}", [patch, other], masks)
    return round(covered, 4)


def _region_mask(call: Call, patch: Region, kinds: list[str]) -> Array:
    picture = call.picture(patch)
    call.rests_on("mask", _REGION_RELIABILITY)
    key = ("region", patch.image, *kinds)
    parts, chances = call.once(key, lambda: regions.parts_and_chances(call.perception, picture, kinds), 1)
    held = [call.holds(chance, patch, *kinds, number) for number, chance in enumerate(chances)]
    return regions.enlarged(np.array(held)[parts], outlines.measuring_size(picture))


def _everything_named(call: Call, patch: Region, name: str) -> Array:
    """Gives the mask of a colour, of a kind of region, or of all the objects of a noun."""
    picture, noun = call.picture(patch), nouns.cleaned(name)
    size = outlines.measuring_size(picture)
    if is_color(noun):
        call.rests_on("mask", _REGION_RELIABILITY)
        words = call.once(("pixel colours", patch.image), lambda: regions.color_words(picture, size), 0)
        return np.isin(words, colors_in(noun))
    if noun == BACKGROUND:
        call.rests_on("mask", _REGION_RELIABILITY)
        return ~_everything_named(call, patch, "object")
    if (kinds := kinds_of_region(noun)) and not call.is_drawing(patch):
        return _region_mask(call, patch, kinds)
    members = members_in(call, patch, name)
    if not members and call.step["method"] == "finder":  # It finds only things with a shape, unlike smoke or ice.
        return _region_mask(call, patch, [noun])
    call.rests_on("mask")
    return np.any([np.zeros(size[::-1], bool), *(_mask(call, member) for member in members)], axis=0)


@operation("ImagePatch", role=SEGMENTER, reliability=_RELIABILITY, style="found")
def share_of(call: Call, patch: Region, name: str) -> float:
    """The share of this patch, from 0 to 1, that shows such objects, a region such as "sky", or a colour."""
    picture = call.picture(patch)
    whole = _mask(call, patch) if patch.name else outlines.box_mask(picture, patch.box)
    mask = _everything_named(call, patch, name) & whole
    covered = float(mask.sum() / whole.sum())
    shown = [Region(patch.image, outlines.box_around(picture, mask), name)] if mask.any() else []
    _show(call, f"{covered:.1%}", shown, [mask] * len(shown))
    return round(covered, 4)
