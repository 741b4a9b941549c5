"""Measures of raw boxes that tell a real object from a repeat, a part, a group or a mistake."""

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import intersections, ious
from seewhy.core.detections import Detections
from seewhy.core.odds import logits

Evidence = dict[str, Array]
"""Each measure, with a value for every box."""
_SAME_OBJECT_IOU = 0.7
_MOST_DETECTED, _MOST_FOUND = 300, 150
_PEERS_IN_A_GROUP = 0.8
_UNLIKE = 0.8
"""The cosine below which two of a finder's boxes have nothing in common."""


def _highest(values: Array) -> Array:
    return values.max(axis=1, initial=0)


def _inside(found: Detections) -> Array:
    """Gives the share of each row's box that lies in each column's."""
    return intersections(found.shares_xyxy, found.shares_xyxy) / (found.areas[:, None] + 1e-9)


def _shared_evidence(found: Detections) -> Evidence:
    boxes, scores, size = found.shares_xyxy, found.scores, np.log(found.areas + 1e-5)
    overlap, inside = ious(boxes, boxes), _inside(found)
    better = np.tri(len(found), k=-1) * scores
    same = found.label_ids[:, None] == found.label_ids
    best_of_kind = logits(_highest(same * scores))
    is_first = ~np.tril(same, -1).any(axis=1)
    return {
        "score": logits(scores),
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


def of_detections(look: Detections) -> tuple[Detections, Evidence]:
    """Gives the distinct boxes of a detector's look, best first, and the evidence for each."""
    found = look.without_duplicates(_SAME_OBJECT_IOU)[:_MOST_DETECTED]
    return found, _shared_evidence(found)


def of_finds(raw: Detections) -> tuple[Detections, Evidence]:
    """Gives a finder's distinct boxes, best first, and the evidence for each.

    Its scores are on another scale for each noun, so they are also taken relative to the best.
    """
    found = raw.best_first()[:_MOST_FOUND].without_duplicates(_SAME_OBJECT_IOU)
    overlap, inside = ious(found.shares_xyxy, found.shares_xyxy), _inside(found)
    relative = found.scores / found.scores.max(initial=1e-9)
    better = np.tri(len(found), k=-1) * relative
    peers = np.minimum(relative / (relative[:, None] + 1e-9), 1) ** 2
    evidence = _shared_evidence(found) | {
        "relative": relative,
        "relative_log": np.log(relative + 1e-3),
        "overlaps_relative": _highest(overlap * better),
        "inside_relative": _highest(inside**2 * better),
        "holds_relative": np.minimum((inside.T**2 * better).sum(axis=1), 2),
        "holds_peers": np.minimum((inside.T**2 * peers).sum(axis=1) - 1, 3),
    }
    if found.embeddings is None or not len(found):
        return found, evidence
    alike = ((found.embeddings @ found.embeddings.T - _UNLIKE) / (1 - _UNLIKE)).clip(0)
    example = int(np.argmax(evidence["holds_peers"] < _PEERS_IN_A_GROUP))
    twins = alike**2 * (np.maximum(inside, inside.T) < 0.3)
    return found, evidence | {
        "like_example": alike[example],
        "size_gap": np.minimum(abs(evidence["size"] - evidence["size"][example]), 3),
        "twin": _highest(twins),
        "twin_relative": _highest(twins * relative),
    }
