"""Fits the chance that a detector's box is a real object, on photos with labelled boxes."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, iou, share_inside
from seewhy.core.detections import Detections
from seewhy.core.odds import log_odds_from
from seewhy.media.labels import LabelledBox
from seewhy.scene import evidence as measures
from seewhy.scene.calibration import Fits, calibrated, of_both_looks

_SAME_OBJECT_IOU = 0.4
_SCALES, _SHIFTS = (1, 1.25, 1.5), (0, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Example:
    """A detector's two looks at a photo, and the photo's true boxes."""

    looks: list[Detections]
    truths: list[LabelledBox]

    @property
    def counts(self) -> dict[str, int]:
        crowded = {truth.name for truth in self.truths if truth.is_crowd}
        return Counter(truth.name for truth in self.truths if truth.name not in crowded)


def fit_logistic(
    rows: Sequence[Mapping[str, float]],
    labels: Sequence[bool],
    strength: float = 1.0,
    weights: Sequence[float] | Array | None = None,
) -> dict[str, float]:
    """Gives weights for `seewhy.core.odds.predict`."""
    names = sorted({name for row in rows for name in row})
    matrix = np.array([[row.get(name, 0.0) for name in names] for row in rows])
    model = LogisticRegression(C=1 / strength, max_iter=5000).fit(matrix, labels, sample_weight=weights)
    bias = {"bias": round(float(model.intercept_[0]), 4)}
    return bias | dict(zip(names, model.coef_[0].round(4).tolist(), strict=True))


def outcomes(boxes: Sequence[tuple[str, Box]], truths: Sequence[LabelledBox]) -> list[bool | None]:
    """Best first, each box claims an object, so that a second box on it is wrong. None inside a labelled crowd."""
    free, marks = [truth for truth in truths if not truth.is_crowd], list[bool | None]()
    for name, box in boxes:
        best = max((one for one in free if one.name == name), key=lambda one: iou(one.shares, box), default=None)
        if best and iou(best.shares, box) >= _SAME_OBJECT_IOU:
            free.remove(best)
            marks.append(True)
        else:
            crowds = (one for one in truths if one.is_crowd and one.name == name)
            marks.append(None if any(share_inside(box, crowd.shares) > 0.5 for crowd in crowds) else False)
    return marks


def fit_detector(examples: Sequence[Example], labels: list[str], labelled: Collection[str]) -> Fits | None:
    """Fits on the boxes of the labelled classes. None if they are all right, or all wrong."""
    fits = []
    for look in range(2):
        rows, truth, counts = [], [], []
        for example in examples:
            found, evidence = measures.of_detections(example.looks[look])
            names = [labels[label] for label in found.label_ids]
            for place, mark in enumerate(outcomes(list(zip(names, found.shares_xyxy, strict=True)), example.truths)):
                if mark is not None and names[place] in labelled:
                    rows.append({name: values[place] for name, values in evidence.items()})
                    truth.append(mark)
            counts += [(evidence, np.isin(names, name), count) for name, count in example.counts.items()]
        if len(set(truth)) < 2:
            return None
        fits.append(_best_for_counting(fit_logistic(rows, truth), counts))
    return fits


def _best_for_counting(
    weights: dict[str, float], counts: list[tuple[measures.Evidence, Array, int]]
) -> dict[str, float]:
    """Adjusts the odds to give the most right counts, since a box that sits badly on its object still counts it."""
    options = (
        {name: round(weight * scale + shift * (name == "bias"), 4) for name, weight in weights.items()}
        for scale in _SCALES
        for shift in _SHIFTS
    )
    return max(
        options,
        key=lambda option: sum(
            (log_odds_from(evidence, option)[of_kind] >= 0).sum() == count for evidence, of_kind, count in counts
        ),
    )


def right_counts(examples: Sequence[Example], labels: list[str], fits: Fits | None, even_score: float) -> int:
    """Tells how many of the photos' classes two looks count exactly."""
    right = 0
    for example in examples:
        looks = [calibrated(look, fits, even_score, is_second=place > 0) for place, look in enumerate(example.looks)]
        for name, count in example.counts.items():
            chances = of_both_looks(*(look.scores[np.array(labels)[look.label_ids] == name] for look in looks))
            right += int((chances >= 0.5).sum() == count)
    return right
