"""Probabilities and log-odds."""

import math
from collections.abc import Mapping

import numpy as np

from seewhy.core.arrays import Array


def sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(-min(max(log_odds, -30), 30)))


def sigmoids(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds.clip(-30, 30)))


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def logit(probability: float, limit: float = 1e-3) -> float:
    clipped = min(max(probability, limit), 1 - limit)
    return math.log(clipped / (1 - clipped))


def logits(probabilities: Array) -> Array:
    clipped = probabilities.clip(0.001, 0.9995)
    return np.log(clipped / (1 - clipped))


def predict(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """A logistic regression's probability. Features that it was not fitted on count for nothing."""
    return sigmoid(weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in features.items()))


def log_odds_from(evidence: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    """Weighs measures that have a value for each of several options."""
    return weights.get("bias", 0) + np.sum([values * weights.get(name, 0) for name, values in evidence.items()], axis=0)
