"""From a detector's or finder's raw boxes to the chance that each is a real object, counted once."""

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import ious
from seewhy.core.detections import Detections
from seewhy.core.odds import log_odds_from, logit, logits, sigmoids
from seewhy.models.registry import Assigned
from seewhy.scene import evidence as measures

Fits = list[dict[str, float]]
"""A logistic regression's weights for the first look and, if it has its own, for the second."""
_RELABELLED_IOU = 0.85
_NOT_COUNTED = 0.3
_SHARES_OF_THE_BEST = (0.3, 0.5)
"""The range that an unfitted finder's threshold keeps to, since each noun has its own scale."""
_PEERS_IN_A_GROUP = 1.5
_WEIGHT_OF_THE_SURER_LOOK = 0.75
"""A look misses an object more often than it invents one."""
_UNSEEN = 0.005


def fits_of(model: Assigned) -> Fits | None:
    """Gives the fits from the user's own labels, or else those that ship for the model."""
    return model.calibration or fitted.load_json("detectors").get(model.name)


def around(scores: Array, even_score: float) -> Array:
    """Turns raw scores into chances, with no fit but the score at which a box is as likely real as not."""
    return sigmoids(2 * (logits(scores) - logit(even_score)))


def calibrated(look: Detections, fits: Fits | None, even_score: float, *, is_second: bool = False) -> Detections:
    """Gives a detector's distinct boxes, each scored by the chance that it is real."""
    found, evidence = measures.of_detections(look)
    weights = fits and fits[-1 if is_second else 0]
    chances = sigmoids(log_odds_from(evidence, weights)) if weights else around(found.scores, even_score)
    # A truck that is less surely also a car is one vehicle.
    is_relabelled = (np.tril(ious(found.shares_xyxy, found.shares_xyxy), -1) > _RELABELLED_IOU).any(axis=1)
    return found.rescored(np.where(is_relabelled, chances.clip(max=_NOT_COUNTED), chances))


def calibrated_finds(raw: Detections, fits: Fits | None, even_score: float) -> Detections:
    """Gives a finder's distinct boxes, each scored by the chance that it is real if there is any at all."""
    found, evidence = measures.of_finds(raw)
    if fits:
        return found.rescored(sigmoids(log_odds_from(evidence, fits[0])))
    threshold = np.clip(even_score, *(share * found.scores.max(initial=0) for share in _SHARES_OF_THE_BEST))
    chances = around(found.scores, float(threshold))
    is_surplus = (evidence["holds_peers"] > _PEERS_IN_A_GROUP) | (evidence["overlaps_relative"] > 0.3)
    return found.rescored(np.where(is_surplus, chances.clip(max=_NOT_COUNTED), chances))


def of_both_looks(first: Array, second: Array) -> Array:
    """Weighs two looks' chances, each best first, into the chances that there are at least one, two and so on.

    Ranks are paired and not boxes, since two looks often agree on a count while they draw its boxes differently.
    """
    length = max(len(first), len(second))
    both = logits(np.array([np.pad(one, (0, length - len(one)), constant_values=_UNSEEN) for one in (first, second)]))
    return sigmoids(_WEIGHT_OF_THE_SURER_LOOK * both.max(axis=0) + (1 - _WEIGHT_OF_THE_SURER_LOOK) * both.min(axis=0))
