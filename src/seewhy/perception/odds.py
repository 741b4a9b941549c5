"""Probabilities and log-odds."""

import math
from collections.abc import Mapping


def sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(-min(max(log_odds, -30), 30)))


def logit(probability: float, limit: float = 1e-3) -> float:
    clipped = min(max(probability, limit), 1 - limit)
    return math.log(clipped / (1 - clipped))


def predict(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """A logistic regression's probability. Features that it was not fitted on count for nothing."""
    return sigmoid(weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in features.items()))
