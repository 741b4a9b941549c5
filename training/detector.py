"""Fit the chance that a detector's box is a real object, on the tune photos: python -m training.detector DATA."""

import sys
from pathlib import Path

from seewhy import Engine, fitted
from seewhy.media.images import open_picture
from seewhy.models.roles import DETECTOR
from seewhy.scene.fitting import Example, fit_detector, right_counts
from training.common import coco_photos, save


def fit(engine: Engine, data: Path) -> None:
    perception, examples = engine.perception(), []
    labels, model = perception.labels(), perception.model(DETECTOR)
    for path, truths in coco_photos(data, "tune").items():
        picture = open_picture(path)
        examples.append(Example([perception.detections(picture, closer) for closer in (False, True)], truths))
    fits, total = fit_detector(examples, labels, labels), sum(len(example.counts) for example in examples)
    for name, option in (("fitted", fits), ("at its makers' threshold", None)):
        right = right_counts(examples, labels, option, model.capabilities.even_score)
        print(f"{name}: {right} of {total} counts right")
    save("detectors", fitted.load_json("detectors") | {model.name: fits})


if __name__ == "__main__":
    with Engine() as shared:
        fit(shared, Path(sys.argv[1]))
