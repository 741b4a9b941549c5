"""From a detector's raw boxes to the chance that each is a real object, counted once."""

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import areas, intersections, ious, without_duplicates
from seewhy.core.odds import sigmoids

Evidence = dict[str, Array]
"""Each measure, with a value for every box."""
_SAME_OBJECT_IOU = 0.7
_MOST_CANDIDATES = 300
_DEFAULT_THRESHOLDS = {"detector": 0.35, "finder": 0.2}
"""The raw score that counts as an even chance, for models that nothing was fitted on."""


def _logits(probabilities: Array) -> Array:
    clipped = probabilities.clip(0.01, 0.9995)
    return np.log(clipped / (1 - clipped))


def _highest(values: Array) -> Array:
    return values.max(axis=1, initial=0)


def candidates(looks: list[Array]) -> tuple[Array, Evidence]:
    """The distinct boxes of one or two looks, best first, and the evidence for each."""
    rows = without_duplicates(np.concatenate(looks), _SAME_OBJECT_IOU)[:_MOST_CANDIDATES]
    scores, size = rows[:, 4], np.log(areas(rows) + 1e-5)
    overlap, inside = ious(rows, rows), intersections(rows, rows) / (areas(rows)[:, None] + 1e-9)
    better = np.tri(len(rows), k=-1) * scores
    same = rows[:, None, 5] == rows[None, :, 5]
    best_of_kind = _logits(_highest(same * scores))
    is_first = ~np.tril(same, -1).any(axis=1)
    evidence = {
        "bias": np.ones(len(rows)),
        "score": _logits(scores),
        "size": size,
        "tiny": np.minimum(size + 5.5, 0),
        "at_edge": ((rows[:, :2] < 0.01) | (rows[:, 2:4] > 0.99)).any(axis=1),
        "overlaps_better": _highest(overlap * better * same),
        "inside_better": _highest(inside * better * same) ** 2,
        "holds_better": np.minimum((inside.T**2 * better * same).sum(axis=1), 2),
        "other_label": _highest(overlap**2 * better * ~same),
        "crowd": np.log1p((same * scores**4).sum(axis=1)),
        "best_of_kind": best_of_kind,
        "first": is_first,
        "first_score": is_first * best_of_kind,
    }
    for number, look in enumerate(looks):
        agreement = ious(rows, look) * (rows[:, None, 5] == look[None, :, 5])
        support = _highest((agreement > 0.5) * look[:, 4])
        evidence[f"support_{number}"] = support
        evidence[f"support_odds_{number}"] = _logits(support)
        evidence[f"close_support_{number}"] = _highest(agreement * look[:, 4])
    return rows, evidence


def log_odds_from(evidence: Evidence, weights: dict[str, float]) -> Array:
    return np.sum([evidence[name] * weight for name, weight in weights.items()], axis=0)


def _unfitted_log_odds(rows: Array, evidence: Evidence, look_count: int) -> Array:
    """The mean score over the looks, less a penalty for repeating a better box under any label."""
    # A look's support may come from a better box nearby, which must not lift this one.
    scores = np.mean([np.minimum(evidence[f"support_{number}"], rows[:, 4]) for number in range(look_count)], axis=0)
    is_relabelled = (np.tril(ious(rows, rows), -1) > _SAME_OBJECT_IOU).any(axis=1)
    is_part = evidence["inside_better"] > 0.9 * rows[:, 4] + 0.3
    return default_log_odds(scores, "detector") - 3 * (is_relabelled | is_part)


def calibrated(looks: list[Array], model_name: str) -> Array:
    """Rows whose score is a probability."""
    fits = fitted.load_json("detectors").get(model_name)
    rows, evidence = candidates(looks)
    log_odds = log_odds_from(evidence, fits[len(looks) - 1]) if fits else _unfitted_log_odds(rows, evidence, len(looks))
    rows[:, 4] = sigmoids(log_odds)
    return rows[np.argsort(-rows[:, 4], kind="stable")]


def default_log_odds(scores: Array, role: str) -> Array:
    return 2 * (_logits(scores) - _logits(np.array(_DEFAULT_THRESHOLDS[role])))
