"""Whether an answer is right, and how sure a score is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from seewhy.batch.questions import Row
from seewhy.core.boxes import iou
from seewhy.core.errors import NotFoundError
from seewhy.core.result import Result
from seewhy.language.answers import normalised, true_as_yes

_RESAMPLES = 2000
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def is_right(row: Row, result: Result) -> bool:
    """Scores a result against its row's label.

    An error is wrong, except that finding nothing is right where the label says that nothing matches.
    """
    if row.task == "locate" and row.box is None:
        return result.error_kind == NotFoundError.kind
    if result.error:
        return False
    if row.task == "locate" and row.box:
        return bool(result.boxes) and iou(result.boxes[0], row.box) >= 0.5
    given = {normalised(result.answer or "")}
    if isinstance(result.value, bool):  # The answer may be in the asker's language.
        given.add("yes" if result.value else "no")
    elif isinstance(result.value, int):  # Or be an estimate, "about 140".
        given.add(str(result.value))
    return any(
        ours == true_as_yes(text) or _is_near(ours, text, row.tolerance)
        for text in map(normalised, row.answers)
        for ours in given
    )


def _is_near(given: str, expected: str, tolerance: float) -> bool:
    if not tolerance or not all(re.fullmatch(r"-?\d+(\.\d+)?", text) for text in (given, expected)):
        return False
    # In decimals, so that an answer just at the limit is right.
    return abs(Decimal(given) - Decimal(expected)) <= Decimal(str(tolerance)) * abs(Decimal(expected))


def mean_by_photo(values: Sequence[float], rows: Sequence[Row]) -> Estimate:
    """The mean, with a 95% interval from resampling photos, since rows about one photo are not independent."""
    _, photos = np.unique([row.images[0] if row.images else "" for row in rows], return_inverse=True)
    sums, counts = np.bincount(photos, values), np.bincount(photos)
    generator = np.random.default_rng(0)
    means = [
        sums[drawn].sum() / counts[drawn].sum()
        for drawn in (generator.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    ]
    return Estimate(float(np.mean(values)), *np.percentile(means, [2.5, 97.5]).tolist())


def calibration_error(confidences: Sequence[float], rights: Sequence[bool]) -> float:
    bins = np.minimum((np.array(confidences) * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, np.array(confidences) - np.array(rights))).sum() / len(rights))


def surest_third(confidences: Sequence[float], rights: Sequence[bool]) -> float:
    surest = np.argsort(-np.array(confidences), kind="stable")[: max(len(rights) // 3, 1)]
    return float(np.array(rights)[surest].mean())
