"""Fit the chance that a detector's box is a real object, on the tune photos: python -m training.detector DATA."""

import sys
from pathlib import Path

from seewhy import Engine, fitted
from seewhy.core.boxes import in_pixels, iou, share_inside
from seewhy.core.odds import log_odds_from
from seewhy.media.images import open_picture
from seewhy.models.roles import DETECTOR
from seewhy.scene.calibration import RELATIVE_MEASURES, candidates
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
            result.append(
                None if any(t.is_crowd and t.name == name and share_inside(box, t.box) > 0.5 for t in truths) else False
            )
    return result


def fit(engine: Engine, photos: dict[Path, list[CocoObject]], look_count: int) -> dict[str, float]:
    perception = engine.perception()
    labels = perception.labels()
    examples, truth, counts = [], [], []
    for path, objects in photos.items():
        picture = open_picture(path)
        looks = [perception.detections(picture, closer) for closer in (False, True)[:look_count]]
        found, evidence = candidates(looks)
        marks = outcomes(
            [
                (labels[label], in_pixels(box, picture.box))
                for label, box in zip(found.label_ids, found.shares_xyxy, strict=True)
            ],
            objects,
        )
        for place, mark in enumerate(marks):
            if mark is not None:
                examples.append(
                    {
                        name: values[place]
                        for name, values in evidence.items()
                        if name not in ("bias", *RELATIVE_MEASURES)
                    }
                )
                truth.append(mark)
        for name in {thing.name for thing in objects} - {thing.name for thing in objects if thing.is_crowd}:
            counts.append(
                (evidence, found.label_ids == labels.index(name), sum(thing.name == name for thing in objects))
            )
    weights = fit_logistic(examples, truth)

    # A box that sits badly on its object still counts it, so the odds are adjusted to give the most right counts.
    def adjusted(scale: float, shift: float) -> dict[str, float]:
        return {name: round(weight * scale + shift * (name == "bias"), 4) for name, weight in weights.items()}

    def right_counts(option: dict[str, float]) -> int:
        return sum(
            (log_odds_from(evidence, option)[of_kind] >= 0).sum() == count for evidence, of_kind, count in counts
        )

    best = max((adjusted(scale, shift) for scale in (1, 1.25, 1.5) for shift in (0, 0.25, 0.5, 0.75)), key=right_counts)
    print(f"{look_count} looks: {len(truth)} boxes; {right_counts(best)} of {len(counts)} counts right")
    return best


def main(data: Path) -> None:
    with Engine() as engine:
        fits = [fit(engine, coco_photos(data, "tune"), look_count) for look_count in (1, 2)]
        save("detectors", fitted.load_json("detectors") | {engine.perception().model(DETECTOR).name: fits})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
