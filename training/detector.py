"""Fit the chance that a detector's box is a real object, on the tune photos: python -m training.detector DATA."""

import sys
from pathlib import Path

import numpy as np

from seewhy import Engine, fitted
from seewhy.images import open_picture
from seewhy.perception.boxes import in_pixels, iou, share_inside
from seewhy.perception.calibration import candidates
from training.common import CocoObject, coco_photos, fit_logistic, save


def outcomes(boxes: list[tuple[str, tuple[float, ...]]], truths: list[CocoObject]) -> list[bool | None]:
    """Best first, each box claims an object, so that a second box on it is wrong. None inside a labelled crowd."""
    free, result = [truth for truth in truths if not truth.is_crowd], []
    for name, box in boxes:
        best = max((truth for truth in free if truth.name == name), key=lambda truth: iou(truth.box, box), default=None)
        if best and iou(best.box, box) >= 0.4:
            free.remove(best)
            result.append(True)
        else:
            result.append(None if any(t.is_crowd and t.name == name and share_inside(box, t.box) > 0.5 for t in truths) else False)
    return result


def main(data: Path) -> None:
    with Engine() as engine:
        labels, fits = engine.senses.labels(), []
        for look_count in (1, 2):
            evidence, truth = [], []
            for path, objects in coco_photos(data, "tune").items():
                picture = open_picture(path)
                rows, features = candidates([engine.senses.detections(picture, closer) for closer in (False, True)[:look_count]])
                marks = outcomes([(labels[int(row[5])], in_pixels(row, picture.box)) for row in rows], objects)
                evidence += [{f"{place:02}": value for place, value in enumerate(row)} for row, mark in zip(features, marks, strict=True) if mark is not None]
                truth += [mark for mark in marks if mark is not None]
            fits.append(list(fit_logistic(evidence, truth).values()))
            print(f"{look_count} looks: {len(truth)} boxes, {np.sum(truth)} right; weights {fits[-1]}")
        save("detectors", fitted.load_json("detectors") | {engine.toolbox.name("detector"): fits}, None)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
