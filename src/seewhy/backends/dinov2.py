"""Our linear head on DINOv2, as the depth estimator."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seewhy import fitted
from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.models.backend import Backend
from seewhy.models.roles import DEPTH
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input, size_with_area

_PATCH = 14
_AREA = 900 * _PATCH**2


def export_dinov2(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    model = recipes.pretrained("Dinov2Model", source)

    def features(pixels: Any) -> Tensors:
        states = model(pixel_values=pixels, output_hidden_states=True).hidden_states
        return (torch.cat([model.layernorm(states[layer])[0, 1:] for layer in (6, 8, 10, 12)], -1),)

    return Built(
        {"features": Graph(recipes.Network(model, features), recipes.smooth_images((280, 364), (336, 252)))},
        facts=recipes.preprocessing_of(source),
    )


class Dinov2Depth:
    """A linear head, fitted by `training/depth.py`, from DINOv2's patch features to log depth."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def features(self, image: Image.Image) -> Array:
        width, height = size_with_area(image, _AREA, _PATCH)
        features = self._bundle.run("features", as_input(image, self._bundle.facts, (width, height)))[0]
        return (features - features.mean(axis=0)).reshape(height // _PATCH, width // _PATCH, -1)

    def estimate(self, image: Image.Image) -> Array:
        return np.exp(self.features(image) @ np.array(fitted.load_json("depth_head"), np.float32))


BACKEND = Backend(
    DEPTH,
    lambda source: Dinov2Depth(source.bundle(export_dinov2)),
    known_answers.puts_the_astronaut_in_front,
    defaults={"facebook/dinov2-small": 20},
)
