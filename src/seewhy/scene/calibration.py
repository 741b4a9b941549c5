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
"""A logistic regression's weights for one look, and then for two."""
_RELABELLED_IOU = 0.85
_NOT_COUNTED = 0.3
_SHARES_OF_THE_BEST = (0.3, 0.5)
"""The range that an unfitted finder's threshold keeps to for further boxes, since each noun has its own scale."""
_PEERS_IN_A_GROUP = 1.5


def fits_of(model: Assigned) -> Fits | None:
    """Gives the fits from the user's own labels, or else those that ship for the model."""
    return model.calibration or fitted.load_json("detectors").get(model.name)


def _around(scores: Array, even_score: float) -> Array:
    return sigmoids(2 * (logits(scores) - logit(even_score)))


def calibrated(looks: list[Detections], fits: Fits | None, even_score: float) -> Detections:
    """Gives a detector's distinct boxes, each scored by the chance that it is real.

    Without fits only the first look counts: no fixed rule for merging two did better than one.
    """
    found, evidence = measures.of_detections(looks if fits else looks[:1])
    chances = sigmoids(log_odds_from(evidence, fits[len(looks) - 1])) if fits else _around(found.scores, even_score)
    # A truck that is less surely also a car is one vehicle.
    is_relabelled = (np.tril(ious(found.shares_xyxy, found.shares_xyxy), -1) > _RELABELLED_IOU).any(axis=1)
    return found.rescored(np.where(is_relabelled, chances.clip(max=_NOT_COUNTED), chances))


def calibrated_finds(raw: Detections, fits: Fits | None, even_score: float) -> Detections:
    """Gives a finder's distinct boxes. The best has the chance that there is any; the others, that they are more."""
    found, evidence = measures.of_finds(raw)
    if fits:
        return found.rescored(sigmoids(log_odds_from(evidence, fits[0])))
    further = np.clip(even_score, *(share * found.scores.max(initial=0) for share in _SHARES_OF_THE_BEST))
    chances = np.where(evidence["first"], _around(found.scores, even_score), _around(found.scores, float(further)))
    is_surplus = (evidence["holds_peers"] > _PEERS_IN_A_GROUP) | (evidence["overlaps_relative"] > 0.3)
    return found.rescored(np.where(is_surplus, chances.clip(max=_NOT_COUNTED), chances))
