"""From an expression to a box, and from a box to an expression. Each reasons about the other side."""

from collections.abc import Sequence
from dataclasses import replace

from seewhy.core.boxes import Box, Region, iou, share_inside
from seewhy.core.errors import InputError, NotFoundError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.engine import Engine
from seewhy.media.images import Picture
from seewhy.perception import attributes, drawings, objects
from seewhy.pragmatics import rsa
from seewhy.tasks import phrases

_RIVAL_SHARE = 0.2
_RATIONALITY = 3.0
_WORTH_DESCRIBING, _MAY_BE_MISTAKEN_FOR = 0.5, 0.1


def locate(engine: Engine, request: Request, pictures: list[Picture], result: Result) -> None:
    try:
        engine.answer(request, pictures, result)
    except NotFoundError as error:
        raise NotFoundError(f"nothing matches: {error.reason}") from None
    rivals = result.details["alternatives"]
    if len(result.boxes) < 2 or not rivals or rivals[0]["share"] < _RIVAL_SHARE:
        return
    shares = [1 - sum(rival["share"] for rival in rivals), *(rival["share"] for rival in rivals)]
    boxes = result.boxes[: len(shares)]
    # Of several matches, the speaker more likely meant one that had no handier description.
    others = phrases.position_fits("one", [Region(0, (x0, y0, x1, y1)) for x0, y0, x1, y1 in boxes])
    del others["the one"]
    fit = [[share / max(shares) for share in shares], *others.values()]
    chances = rsa.listener(fit, 2, prior=shares, costs=[0, *(1 + cost for cost in phrases.word_costs(list(others)))])[0]
    ranked = sorted(range(len(boxes)), key=lambda place: -chances[place])
    result.boxes = [boxes[place] for place in ranked]
    result.answer = str(result.boxes[0])
    result.confidence = min(result.confidence, chances[ranked[0]])
    result.details["alternatives"] = [
        {"answer": str(boxes[place]), "share": round(chances[place], 2)} for place in ranked[1:]
    ]
    result.details["ambiguous"] = True


def checked_box(values: Sequence[float], picture: Picture) -> Box:
    x0, y0, x1, y1 = values
    if not (0 <= x0 < x1 <= picture.width + 1 and 0 <= y0 < y1 <= picture.height + 1):
        raise InputError(
            f"the box must be X0,Y0,X1,Y1 from the top left, inside the {picture.width}x{picture.height} image"
        )
    return x0, y0, x1, y1


def everything_in(engine: Engine, picture: Picture) -> list[Region]:
    """Each object with its own name, best first."""
    if shapes := drawings.drawn_shapes(engine.senses, picture):
        return [Region(0, shape.box, shape.kind) for shape in shapes if shape.kind not in ("panel", "other")]
    return objects.find(engine.senses, picture, Region(0, picture.box), "object", True).regions


def _object_at(engine: Engine, picture: Picture, box: Box, seen: list[Region]) -> Region:
    overlapping = [region for region in seen if iou(region.box, box) >= 0.4 and region.score >= _MAY_BE_MISTAKEN_FOR]
    if overlapping:
        return max(overlapping, key=lambda region: iou(region.box, box) * region.score**0.3)
    labels = [label for label in engine.senses.labels() if label != "n/a"]
    chances = attributes.option_probabilities(
        engine.senses, picture, Region(0, box), [f"a {label}" for label in labels]
    )
    is_plain = chances.max() > 0.6 and not any(
        share_inside(box, region.box) > 0.9 and region.name == labels[chances.argmax()] for region in seen
    )
    return Region(0, box, labels[int(chances.argmax())] if is_plain else "object", 0.5)


def _phrase_for(engine: Engine, picture: Picture, target: Region, seen: list[Region]) -> dict[str, object]:
    rivals = [
        region
        for region in seen
        if region != target and target.name in (region.name, "object") and region.score >= _MAY_BE_MISTAKEN_FOR
    ]
    fits = phrases.all_fits(engine.senses, picture, target.name, [replace(target, score=1.0), *rivals])
    wordings, fit = list(fits), list(fits.values())
    # The last column stands for a listener who finds that a phrase fits nothing.
    fit = [[*row, max(1 - sum(row), 0.01)] for row in fit]
    costs = phrases.word_costs(wordings)
    pragmatic = rsa.speaker(fit, 1, costs=costs, rationality=_RATIONALITY)[0]
    literal = rsa.speaker(fit, 0, costs=costs)[0]
    best = max(range(len(wordings)), key=pragmatic.__getitem__)
    return {
        "phrase": wordings[best],
        "box": list(target.box),
        "success": round(rsa.listener(fit, 0)[best][0], 3),
        "literal_phrase": wordings[max(range(len(wordings)), key=literal.__getitem__)],
    }


def describe(engine: Engine, request: Request, pictures: list[Picture], result: Result) -> None:
    [picture] = pictures
    box = checked_box(request.options["box"], picture) if request.options.get("box") else None
    seen = everything_in(engine, picture)
    targets = (
        [_object_at(engine, picture, box, seen)]
        if box
        else [region for region in seen if region.score >= _WORTH_DESCRIBING]
    )
    if not targets:
        raise NotFoundError("no object was found")
    described = [_phrase_for(engine, picture, target, seen) for target in targets]
    result.answer, result.source = ", ".join(str(entry["phrase"]) for entry in described), "program"
    result.boxes = [list(target.box) for target in targets]
    result.confidence = min(float(str(entry["success"])) for entry in described)
    result.details |= {"descriptions": described, "calibrated": False}
