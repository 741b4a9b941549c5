"""The boxes that may show a noun, each with its own chance, before anything is believed about how many there are."""

from dataclasses import replace

import numpy as np
from PIL import Image

from seewhy.core.boxes import Region, in_pixels, iou
from seewhy.core.detections import Detections
from seewhy.language import nouns
from seewhy.language.descriptions import separate_description
from seewhy.media.images import Picture
from seewhy.models.roles import DETECTOR, FINDER
from seewhy.scene import attributes, calibration
from seewhy.scene.perception import Perception

LEAST_CHANCE = 0.02
_SAME_OBJECT_IOU = 0.8
_SAME_IN_BOTH_MODELS = 0.5
_SURE_OF_SOMETHING = 0.9
_BUSY = 18


def _regions(found: Detections, picture: Picture, names: list[str]) -> list[Region]:
    """Turns likely detections into regions. The best stays however faint, since another model may yet vouch for it."""
    found = found[: max(int((found.scores >= LEAST_CHANCE).sum()), 1)]
    return [
        Region(0, in_pixels(box, picture.box), names[label], float(score))
        for box, label, score in zip(found.shares_xyxy, found.label_ids, found.scores, strict=True)
    ]


def _calibrated(perception: Perception, picture: Picture, look_count: int) -> Detections:
    model = perception.model(DETECTOR)
    fits = calibration.fits_of(model)
    looks = [perception.detections(picture, closer) for closer in (False, True)[: look_count if fits else 1]]
    key = ("calibrated", picture.digest, len(looks))
    return perception.cache.transient(key, lambda: calibration.calibrated(looks, fits, model.capabilities.even_score))


def is_detector_lost(perception: Perception, picture: Picture, classes: frozenset[str]) -> bool:
    """Tells whether the detector may be facing a great crowd, in which it sees nothing or one other thing."""
    found, labels = _calibrated(perception, picture, 1), perception.labels()
    sure = found.label_ids[found.scores >= _SURE_OF_SOMETHING]
    if len(sure) != 1 or labels[sure[0]] in classes:
        return len(sure) == 0
    return perception.cache.get(("contrast", picture.digest), lambda: _usual_contrast(picture)) >= _BUSY


def _usual_contrast(picture: Picture) -> float:
    """Gives the median spread of grey levels within the cells of a 16 by 16 grid."""
    grey = picture.pixels.convert("L").resize((192, 192), Image.Resampling.BILINEAR, reducing_gap=2)
    return float(np.median(np.asarray(grey).reshape(16, 12, 16, 12).std(axis=(1, 3))))


def detected(perception: Perception, picture: Picture, classes: frozenset[str], look_count: int = 1) -> list[Region]:
    """Gives the detector's boxes of those classes, best first. One that may be a car or a truck is there once."""
    found, labels = _calibrated(perception, picture, look_count), perception.labels()
    found = found[np.isin(found.label_ids, [place for place, label in enumerate(labels) if label in classes])]
    if len(classes) > 1:
        found = found.without_duplicates(_SAME_OBJECT_IOU, across_labels=True)
    return _regions(found, picture, labels)


def found_by_name(perception: Perception, picture: Picture, noun: str) -> list[Region]:
    """Gives the finder's boxes, best first."""
    raw, model = perception.open_detections(picture, noun), perception.model(FINDER)
    found = calibration.calibrated_finds(raw, calibration.fits_of(model), model.capabilities.even_score)
    return _regions(found, picture, [noun])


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
