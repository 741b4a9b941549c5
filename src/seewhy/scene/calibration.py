"""From a detector's or finder's raw boxes to the chance that each is a real object, counted once."""

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import intersections, ious
from seewhy.core.detections import Detections
from seewhy.core.odds import log_odds_from, sigmoids
from seewhy.models.registry import Assigned

Evidence = dict[str, Array]
"""Each measure, with a value for every box."""
_SAME_OBJECT_IOU = 0.7
_MOST_CANDIDATES = 300
_RELABELLED = 0.85
RELATIVE_MEASURES = ("relative", "overlaps_relative", "inside_relative", "holds_relative", "holds_peers")


def _logits(probabilities: Array) -> Array:
    clipped = probabilities.clip(0.001, 0.9995)
    return np.log(clipped / (1 - clipped))


def _highest(values: Array) -> Array:
    return values.max(axis=1, initial=0)


def candidates(looks: list[Detections]) -> tuple[Detections, Evidence]:
    """The distinct boxes of one or two looks, best first, and the evidence for each."""
    found = Detections.joined(looks).without_duplicates(_SAME_OBJECT_IOU)[:_MOST_CANDIDATES]
    boxes, scores, size = found.shares_xyxy, found.scores, np.log(found.areas + 1e-5)
    overlap, inside = ious(boxes, boxes), intersections(boxes, boxes) / (found.areas[:, None] + 1e-9)
    better = np.tri(len(found), k=-1) * scores
    same = found.label_ids[:, None] == found.label_ids
    best_of_kind = _logits(_highest(same * scores))
    is_first = ~np.tril(same, -1).any(axis=1)
    evidence = {
        "bias": np.ones(len(found)),
        "score": _logits(scores),
        "size": size,
        "tiny": np.minimum(size + 5.5, 0),
        "at_edge": ((boxes[:, :2] < 0.01) | (boxes[:, 2:] > 0.99)).any(axis=1),
        "overlaps_better": _highest(overlap * better * same),
        "inside_better": _highest(inside * better * same) ** 2,
        "holds_better": np.minimum((inside.T**2 * better * same).sum(axis=1), 2),
        "other_label": _highest(overlap**2 * better * ~same),
        "crowd": np.log1p((same * scores**4).sum(axis=1)),
        "best_of_kind": best_of_kind,
        "first": is_first,
        "first_score": is_first * best_of_kind,
    }
    # A finder's scores are on another scale for each noun, so the same measures are taken relative to its best.
    relative = better / scores.max(initial=1e-6)
    evidence |= {
        "relative": scores / scores.max(initial=1e-6),
        "overlaps_relative": _highest(overlap * relative),
        "inside_relative": _highest(inside**2 * relative),
        "holds_relative": np.minimum((inside.T**2 * relative).sum(axis=1), 2),
        "holds_peers": np.minimum(
            (inside.T**2 * np.minimum(scores / (scores[:, None] + 1e-9), 1) ** 2).sum(axis=1) - 1, 3
        ),
    }
    for number, look in enumerate(looks):
        agreement = ious(boxes, look.shares_xyxy) * (found.label_ids[:, None] == look.label_ids)
        support = _highest((agreement > 0.5) * look.scores)
        evidence[f"support_{number}"] = support
        evidence[f"support_odds_{number}"] = _logits(support)
        evidence[f"close_support_{number}"] = _highest(agreement * look.scores)
    return found, evidence


def _unfitted_log_odds(found: Detections, evidence: Evidence, look_count: int, even_score: float) -> Array:
    """The mean score over the looks, less a penalty for repeating a better box under any label."""
    # A look's support may come from a better box nearby, which must not lift this one.
    scores = np.mean([np.minimum(evidence[f"support_{number}"], found.scores) for number in range(look_count)], axis=0)
    is_relabelled = (np.tril(ious(found.shares_xyxy, found.shares_xyxy), -1) > _SAME_OBJECT_IOU).any(axis=1)
    is_part = evidence["inside_better"] > 0.9 * found.scores + 0.3
    return _default_log_odds(scores, even_score) - 3 * (is_relabelled | is_part)


def calibrated(looks: list[Detections], model: Assigned) -> Detections:
    """Gives the looks' distinct boxes, each scored by the chance that it is real."""
    found, evidence = candidates(looks)
    if fits := fitted.load_json("detectors").get(model.name):
        chances = sigmoids(log_odds_from(evidence, fits[len(looks) - 1]))
        # A dog that is less surely also a cat is one animal.
        return found.rescored(np.where(evidence["other_label"] > _RELABELLED, chances.clip(max=0.45), chances))
    return found.rescored(sigmoids(_unfitted_log_odds(found, evidence, len(looks), model.capabilities.even_score)))


def _default_log_odds(scores: Array, even_score: float) -> Array:
    return 2 * (_logits(scores) - _logits(np.array(even_score)))
