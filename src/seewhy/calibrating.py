"""`models calibrate`: fits the detector's scores on the user's own labelled photos."""

import random
from dataclasses import replace
from pathlib import Path

from seewhy.core.errors import InputError
from seewhy.core.request import Listener, Progress
from seewhy.engine import Engine
from seewhy.language import nouns
from seewhy.media.images import open_picture
from seewhy.media.labels import Labelled, read_labels
from seewhy.models.choices import Choices
from seewhy.models.management import Finding
from seewhy.models.roles import DETECTOR
from seewhy.scene.calibration import fits_of
from seewhy.scene.fitting import Example, fit_detector, right_counts

_FEWEST_PHOTOS, _FEWEST_BOXES, _MOST_PHOTOS = 10, 50, 1000
_FOLDS = 4


def calibrate(engine: Engine, folder: Path, listener: Listener) -> list[Finding]:
    """Fits the detector on a folder, and keeps the fit unless it counts held-out photos worse than before."""
    perception = engine.perception(listener=listener)
    labels, model = perception.labels(), perception.model(DETECTOR)
    photos, unknown = _in_the_detectors_words(read_labels(folder, labels), labels)
    findings = [Finding("passed over", f"classes that the detector lacks: {', '.join(unknown)}")] if unknown else []
    if len(photos) < _FEWEST_PHOTOS or (box_count := sum(map(len, photos.values()))) < _FEWEST_BOXES:
        lacking = f"; it has no class for {', '.join(unknown)}" if unknown else ""
        needed = f"at least {_FEWEST_BOXES} boxes of the detector's classes on {_FEWEST_PHOTOS} photos"
        raise InputError(f"{folder}: calibrating takes {needed}{lacking}")
    examples, chosen = [], random.Random(0).sample(sorted(photos), min(len(photos), _MOST_PHOTOS))
    for number, path in enumerate(chosen, 1):
        listener(Progress(f"Looking at photo {number} of {len(chosen)}"))
        picture = open_picture(path)
        examples.append(Example([perception.detections(picture, closer) for closer in (False, True)], photos[path]))
    findings.append(Finding("labels", f"{box_count} boxes on {len(photos)} photos, of which {len(chosen)} were used"))

    labelled, even_score = {box.name for boxes in photos.values() for box in boxes}, model.capabilities.even_score
    before, after = right_counts(examples, labels, fits_of(model), even_score), 0
    for fold in range(_FOLDS):
        others = [example for place, example in enumerate(examples) if place % _FOLDS != fold]
        after += right_counts(examples[fold::_FOLDS], labels, fit_detector(others, labels, labelled), even_score)
    total = sum(len(example.counts) for example in examples)
    findings.append(Finding("exact counts", f"{before} of {total} before; {after} on photos held out of the new fit"))
    if after <= before or not (fits := fit_detector(examples, labels, labelled)):
        return [*findings, Finding(model.name, "stays as it was, since the new fit is no better")]
    Choices(engine.settings.home).record("calibrations", model.weights_name, fits)
    return [*findings, Finding(model.name, "now uses the new fit")]


def _in_the_detectors_words(photos: Labelled, labels: list[str]) -> tuple[Labelled, list[str]]:
    """Renames the boxes to the detector's classes, and lists the names that mean none of them."""
    meanings = {box.name: nouns.meaning_of(box.name, labels) for boxes in photos.values() for box in boxes}
    classes = {
        name: meaning.shared_name
        for name, meaning in meanings.items()
        if meaning and meaning.scope == "same" and len(meaning.labels) == 1 and not meaning.phrase
    }
    renamed = {
        path: [replace(box, name=classes[box.name]) for box in boxes if box.name in classes]
        for path, boxes in photos.items()
    }
    return renamed, sorted(meanings.keys() - classes.keys())
