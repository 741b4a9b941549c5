"""From a box to the expression that a listener would resolve to it."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from seewhy.context import RunContext
from seewhy.core.boxes import Box, Region, iou, share_inside
from seewhy.core.errors import InputError, ModelError, NotFoundError
from seewhy.core.result import Description, Result
from seewhy.language import referring
from seewhy.language.phrasing import with_article
from seewhy.media.images import Picture
from seewhy.pragmatics import rsa
from seewhy.prompts import load_prompts
from seewhy.scene import asking, attributes, objects
from seewhy.scene.emptiness import emptiness, nothing_shown
from seewhy.tasks import phrases

_RATIONALITY = 3.0
_WORTH_A_SET, _MAY_BE_MISTAKEN_FOR = 0.8, 0.1
_UNNAMED_CHANCE = 0.3
_SAME_OBJECT_IOU = 0.4


def checked_box(values: Sequence[float], picture: Picture) -> Box:
    x0, y0, x1, y1 = values
    if not (0 <= x0 < x1 <= picture.width + 1 and 0 <= y0 < y1 <= picture.height + 1):
        raise InputError(
            f"the box must be X0,Y0,X1,Y1 from the top left, inside the {picture.width}x{picture.height} image"
        )
    return x0, y0, x1, y1


def everything_in(context: RunContext, picture: Picture, pointed_at: Box | None = None) -> list[Region]:
    """Lists each kind's believed objects and its doubtful ones, best first, with their own names."""
    perception = context.perception
    anything = objects.objects_of(perception, picture, "object")
    if anything.method == "drawing":
        return anything.ranked
    names = dict.fromkeys(
        region.name
        for region in anything.boxes
        if region.score >= _WORTH_A_SET or (pointed_at and iou(region.box, pointed_at) >= _SAME_OBJECT_IOU)
    )
    sets = (objects.objects_of(perception, picture, name) for name in names)
    return sorted((region for found in sets for region in found.ranked), key=lambda region: -region.score)


def _object_at(box: Box, seen: list[Region]) -> Region | None:
    overlapping = [
        region for region in seen if iou(region.box, box) >= _SAME_OBJECT_IOU and region.score >= _MAY_BE_MISTAKEN_FOR
    ]
    return max(overlapping, key=lambda region: iou(region.box, box) * region.score**0.3, default=None)


def _its_kind(context: RunContext, picture: Picture, box: Box) -> list[Region]:
    """Lists the things like one that the detector missed, under the first name for it by which it is found again."""
    with contextlib.suppress(ModelError):
        for name, _ in asking.guesses(context.perception, picture, box, load_prompts("vlm")["kind"]):
            if name.strip() and _object_at(box, kin := objects.objects_of(context.perception, picture, name).ranked):
                return kin
    return []


def _unfound(context: RunContext, picture: Picture, box: Box, seen: list[Region]) -> Region:
    labels = [label for label in context.perception.labels() if label != "n/a"]
    chances = attributes.option_probabilities(
        context.perception, picture, Region(0, box), [with_article(label) for label in labels]
    )
    is_plain = chances.max() > 0.6 and not any(
        share_inside(box, region.box) > 0.9 and region.name == labels[chances.argmax()] for region in seen
    )
    return Region(0, box, labels[int(chances.argmax())] if is_plain else "object", _UNNAMED_CHANCE)


def _phrase_for(context: RunContext, picture: Picture, target: Region, seen: list[Region]) -> Description:
    rivals = [
        region
        for region in seen
        if region != target and target.name in (region.name, "object") and region.score >= _MAY_BE_MISTAKEN_FOR
    ]
    fits = phrases.all_fits(context.perception, picture, target.name, [replace(target, score=1.0), *rivals])
    wordings, fit = list(fits), list(fits.values())
    # The last column stands for a listener who finds that a phrase fits nothing.
    fit = [[*row, max(1 - sum(row), 0.01)] for row in fit]
    costs = referring.word_costs(wordings)
    pragmatic = rsa.speaker(fit, 1, costs=costs, rationality=_RATIONALITY)[0]
    literal = rsa.speaker(fit, 0, costs=costs)[0]
    best = max(range(len(wordings)), key=pragmatic.__getitem__)
    return {
        "phrase": wordings[best],
        "box": list(target.box),
        "success": round(rsa.listener(fit, 0)[best][0], 3),
        "literal_phrase": wordings[max(range(len(wordings)), key=literal.__getitem__)],
    }


def describe(context: RunContext, result: Result) -> None:
    picture = context.picture
    box = checked_box(context.request.options["box"], picture) if context.request.options.get("box") else None
    if empty := emptiness(context.perception, picture):
        raise NotFoundError(nothing_shown(empty))
    seen = everything_in(context, picture, box)
    if box and not _object_at(box, seen):
        seen = _its_kind(context, picture, box) or seen
    targets = (
        [_object_at(box, seen) or _unfound(context, picture, box, seen)]
        if box
        else [region for region in seen if region.score >= objects.BELIEVED]
    )
    if not targets:
        raise NotFoundError("no object was found")
    described = [_phrase_for(context, picture, target, seen) for target in targets]
    result.answer, result.source = ", ".join(entry["phrase"] for entry in described), "program"
    result.boxes = [list(target.box) for target in targets]
    result.confidence = min(entry["success"] * target.score for entry, target in zip(described, targets, strict=True))
    result.details |= {"descriptions": described, "calibrated": False}
