"""A body's keypoints, and the ways in which it may be turned."""

from dataclasses import dataclass

import numpy as np

from seewhy.core.arrays import Array

_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
KEYPOINT_NAMES = ("nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right")))
"""COCO's, in its order. Left and right are the person's own."""
MIRRORED_KEYPOINTS = [0, *(place + (1 if place % 2 else -1) for place in range(1, len(KEYPOINT_NAMES)))]
POSTURES = ("standing", "sitting", "crouching", "lying")
ANGLES = np.radians(np.arange(0, 360, 15))
"""Clockwise as seen from above: 0 is away from the camera, and a quarter turn is the viewer's right.

A `bearing` is a probability for each of these.
"""
SEEN = 0.35
"""The chance from which a keypoint is given."""


@dataclass(frozen=True, eq=False)
class Pose:
    keypoints: Array
    """A row for each of `KEYPOINT_NAMES`: x and y from the top left, and the chance that it is seen."""
    body: Array | None = None
    """The bearing of the chest or front, if the model tells."""
    head: Array | None = None
    postures: Array | None = None
    """A probability for each of `POSTURES`, if the model tells."""

    def point(self, name: str) -> complex:
        return complex(*self.keypoints[KEYPOINT_NAMES.index(name), :2])

    def chance_seen(self, name: str) -> float:
        return float(self.keypoints[KEYPOINT_NAMES.index(name), 2])

    def seen(self) -> dict[str, complex]:
        return {name: self.point(name) for name in KEYPOINT_NAMES if self.chance_seen(name) >= SEEN}


def around(angle: float, concentration: float) -> Array:
    """Gives a bearing that gathers about an angle."""
    return normalised(np.exp(concentration * (np.cos(ANGLES - angle) - 1)))


def normalised(weights: Array) -> Array:
    return (weights + 1e-12) / (weights + 1e-12).sum(axis=-1, keepdims=True)


def mirrored(bearing: Array) -> Array:
    return np.roll(bearing[..., ::-1], 1, axis=-1)


def eighths(bearing: Array) -> Array:
    """Gives the chance of each of the eight directions, clockwise from 0."""
    return np.roll(bearing, 1).reshape(8, -1).sum(axis=1)
