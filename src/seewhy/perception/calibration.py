"""From a detector's raw boxes to the chance that each is a real object, counted once."""

import numpy as np

from seewhy import fitted
from seewhy.perception.boxes import areas, intersections, ious, without_duplicates
from seewhy.runtime.bundle import Array

_SAME_OBJECT_IOU = 0.7
_MOST_CANDIDATES = 300
_DEFAULT_THRESHOLDS = {"detector": 0.35, "finder": 0.2}
"""The raw score that counts as an even chance, for models that nothing was fitted on."""


def _logits(probabilities: Array) -> Array:
    clipped = probabilities.clip(0.01, 0.9995)
    return np.log(clipped / (1 - clipped))


def candidates(looks: list[Array]) -> tuple[Array, Array]:
    """The distinct boxes of one or two looks, best first, and the evidence for each."""
    rows = without_duplicates(np.concatenate(looks), _SAME_OBJECT_IOU)[:_MOST_CANDIDATES]
    scores, size = rows[:, 4], np.log(areas(rows) + 1e-5)
    overlap, inside = ious(rows, rows), intersections(rows, rows) / (areas(rows)[:, None] + 1e-9)
    better = np.tri(len(rows), k=-1) * scores
    same = rows[:, None, 5] == rows[None, :, 5]
    features = [
        size,
        np.minimum(size + 5.5, 0),
        (overlap * better * same).max(axis=1, initial=0),
        (inside * better * same).max(axis=1, initial=0) ** 2,
        np.minimum((inside.T**2 * better * same).sum(axis=1), 2),
        (overlap**2 * better * ~same).max(axis=1, initial=0),
        np.log1p((same * scores**4).sum(axis=1)),
    ]
    for look in looks:
        agreement = ious(rows, look) * (rows[:, None, 5] == look[None, :, 5])
        best = ((agreement > 0.5) * look[:, 4]).max(axis=1, initial=0)
        features += [_logits(best), best, (agreement * look[:, 4]).max(axis=1, initial=0)]
    return rows, np.column_stack([_logits(scores), *features])


def calibrated(looks: list[Array], model_name: str) -> Array:
    """Rows whose score is a probability."""
    weights = fitted.load_json("detectors").get(model_name)
    rows, features = candidates(looks)
    if weights:
        bias, *slopes = weights[len(looks) - 1]
        log_odds = features @ slopes + bias
    else:
        # The mean over the looks, less a penalty for repeating a better box under any label.
        repeats = (np.tril(ious(rows, rows), -1) > _SAME_OBJECT_IOU).any(axis=1) | (
            features[:, 4] > 0.9 * features[:, 9] + 0.3
        )
        log_odds = default_log_odds(features[:, 9::3].mean(axis=1), "detector") - 3 * repeats
    rows[:, 4] = 1 / (1 + np.exp(-log_odds))
    return rows[np.argsort(-rows[:, 4], kind="stable")]


def default_log_odds(scores: Array, role: str) -> Array:
    return 2 * (_logits(scores) - _logits(np.array(_DEFAULT_THRESHOLDS[role])))
