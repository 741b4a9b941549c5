"""Depth estimators. Both give maps in which larger is farther."""

import math

import numpy as np
from PIL.Image import Image

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.pixels import as_input, size_with_area

_PATCH = 14
_AREA = 900 * _PATCH**2


class TransformersDepth:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def estimate(self, image: Image) -> Array:
        facts = self._bundle.facts
        size = size_with_area(image, math.prod(facts["size"]), facts["patch"]) if "patch" in facts else None
        predicted = self._bundle.run("depth", as_input(image, facts, size))[0]
        if not facts["inverse"]:
            return predicted
        # Inverse depth is zero for the sky, hence the offset.
        return 1 / (predicted.clip(0) / max(float(predicted.max()), 1e-6) + 0.02)


class Dinov2Depth:
    """A linear head, fitted by `training/depth.py`, from DINOv2's patch features to log depth."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def features(self, image: Image) -> Array:
        width, height = size_with_area(image, _AREA, _PATCH)
        features = self._bundle.run("features", as_input(image, self._bundle.facts, (width, height)))[0]
        return (features - features.mean(axis=0)).reshape(height // _PATCH, width // _PATCH, -1)

    def estimate(self, image: Image) -> Array:
        return np.exp(self.features(image) @ np.array(fitted.load_json("depth_head"), np.float32))
