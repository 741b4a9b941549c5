"""The boxes that may show a noun, each with its own chance, before anything is believed about how many there are."""

from dataclasses import replace

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, in_pixels, iou
from seewhy.core.detections import Detections
from seewhy.language import nouns
from seewhy.language.descriptions import separate_description
from seewhy.media.images import Picture
from seewhy.models.roles import DETECTOR, FINDER
from seewhy.scene import attributes, calibration, finding
from seewhy.scene.perception import Perception

LEAST_CHANCE = 0.02
_SAME_OBJECT_IOU = 0.8
_SAME_IN_BOTH_MODELS = 0.5
_SURE, _CERTAIN = 0.9, 0.98
_SHARE_OF_A_SMALL_THING, _SHARE_OF_THE_WHOLE = 0.03, 0.9


def _regions(found: Detections, picture: Picture, names: list[str]) -> list[Region]:
    """Turns likely detections into regions. The best stays however faint, since another model may yet vouch for it."""
    found = found[: max(int((found.scores >= LEAST_CHANCE).sum()), 1)]
    return [
        Region(0, in_pixels(box, picture.box), names[label], float(score))
        for box, label, score in zip(found.shares_xyxy, found.label_ids, found.scores, strict=True)
    ]


def _calibrated(perception: Perception, picture: Picture, *, again: bool = False) -> Detections:
    model, look = perception.model(DETECTOR), perception.detections(picture, again)
    fits, even_score = calibration.fits_of(model), model.capabilities.even_score
    key = ("calibrated", picture.digest, again)
    return perception.cache.transient(key, lambda: calibration.calibrated(look, fits, even_score, is_second=again))


def is_detector_lost(perception: Perception, picture: Picture) -> bool:
    """Tells whether the detector may be facing a great crowd: it is sure of no large thing and certain of no small."""
    found = _calibrated(perception, picture)
    bars = np.where(found.areas < _SHARE_OF_A_SMALL_THING, _CERTAIN, _SURE)
    return not ((found.scores >= bars) & (found.areas < _SHARE_OF_THE_WHOLE)).any()


def detected(perception: Perception, picture: Picture, classes: frozenset[str], *, again: bool = False) -> list[Region]:
    """Gives the detector's boxes of those classes, best first. One that may be a car or a truck is there once."""
    found, labels = _calibrated(perception, picture, again=again), perception.labels()
    found = found[np.isin(found.label_ids, [place for place, label in enumerate(labels) if label in classes])]
    if len(classes) > 1:
        found = found.without_duplicates(_SAME_OBJECT_IOU, across_labels=True)
    return _regions(found, picture, labels)


def found_by_name(perception: Perception, picture: Picture, noun: str, *, again: bool = False) -> list[Region]:
    """Gives the finder's boxes, best first, each with its chance if there is any at all."""
    model = perception.model(FINDER)
    fits, look = calibration.fits_of(model), finding.second_look if again else finding.first_look

    def find(_: object) -> Array:
        raw = look(perception, picture, noun)
        return calibration.calibrated_finds(raw, fits, model.capabilities.even_score).packed()

    table = perception.once(FINDER, ("found", picture.digest, noun, again, repr(fits)), find)
    return _regions(Detections.unpacked(table), picture, [noun])


def chance_by_name(perception: Perception, picture: Picture, noun: str) -> float:
    """Gives the finder's own chance that there is any, which its best raw score tells better than any fit."""

    def find(_: object) -> float:
        return float(finding.first_look(perception, picture, noun).scores.max(initial=0))

    best = perception.once(FINDER, ("best", picture.digest, noun), find)
    return float(calibration.around(np.array(best), perception.model(FINDER).capabilities.even_score))


def of_both_looks(first: list[Region], second: list[Region]) -> list[Region]:
    """Gives the boxes of the look that sees more, the nth scored by both looks' chance that there are at least n."""
    fuller = max((second, first), key=lambda look: (sum(region.score >= 0.5 for region in look), bool(look)))
    chances = calibration.of_both_looks(*(np.array([region.score for region in look]) for look in (first, second)))
    return [replace(region, score=float(chance)) for region, chance in zip(fuller, chances, strict=False)]


def merged(known: list[Region], others: list[Region]) -> list[Region]:
    """Adds the finder's boxes to the detector's, apart from those that the detector has too."""
    likely = [region for region in known if region.score >= 0.5]
    new = [one for one in others if all(iou(one.box, region.box) < _SAME_IN_BOTH_MODELS for region in likely)]
    rest = [one for one in known if one.score < 0.5 and all(iou(one.box, n.box) < _SAME_IN_BOTH_MODELS for n in new)]
    return sorted([*likely, *new, *rest], key=lambda region: -region.score)


def narrowed(perception: Perception, picture: Picture, member: Region, meaning: nouns.Meaning) -> Region:
    """Scores an object of a class by how well its crop fits a narrower noun, such as "kid" or "red car"."""
    is_narrower = meaning.scope == "narrower"
    chance = attributes.is_kind_of(perception, picture, member, member.name, meaning.word) if is_narrower else 1.0
    region = replace(member, name=meaning.word)
    if meaning.phrase:
        if (rest := separate_description(meaning)) is not None:
            chance *= attributes.fits(perception, picture, region, rest)
        else:
            chance *= attributes.is_kind_of(perception, picture, region, meaning.word, meaning.phrase)
    return replace(region, score=member.score * chance)
