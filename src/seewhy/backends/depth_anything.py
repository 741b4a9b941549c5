"""Depth Anything, and any other transformers depth estimator."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.models.backend import Backend, architecture
from seewhy.models.roles import DEPTH
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input, size_with_area

_FARTHEST_TO_NEAREST = 7
"""The median over everyday photos by the DINOv2 head, whose depths the spatial relations were set on."""


def export_depth(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    model = recipes.pretrained("AutoModelForDepthEstimation", source)
    config, facts = model.config, recipes.preprocessing_of(source)
    is_metric = getattr(config, "depth_estimation_type", "") == "metric" or config.model_type in ("zoedepth", "glpn")
    facts["inverse"] = not is_metric
    if config.model_type != "depth_anything":
        network = recipes.Network(model, lambda pixels: (model(pixel_values=pixels).predicted_depth[0],))
        return Built({"depth": Graph(network, recipes.smooth_images(facts["size"][::-1]))}, facts=facts)
    head, patch = model.head, config.patch_size

    def at_any_size(pixels: Any) -> Tensors:
        """Predicts depth at the input's size. The head is spelt out, as its own forward fixes the size when traced."""
        size = pixels.shape[2:]
        fused = model.neck(model.backbone(pixels).feature_maps, size[0] // patch, size[1] // patch)[head.head_in_index]
        hidden = torch.nn.functional.interpolate(head.conv1(fused), size, mode="bilinear", align_corners=True)
        return (head.activation2(head.conv3(head.activation1(head.conv2(hidden))))[0, 0] * head.max_depth,)

    examples = recipes.smooth_images((20 * patch, 26 * patch), (25 * patch, 19 * patch))
    return Built({"depth": Graph(recipes.Network(model, at_any_size), examples)}, facts=facts | {"patch": patch})


class TransformersDepth:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def estimate(self, image: Image.Image) -> Array:
        facts = self._bundle.facts
        size = size_with_area(image, math.prod(facts["size"]), facts["patch"]) if "patch" in facts else None
        predicted = self._bundle.run("depth", as_input(image, facts, size))[0]
        return as_depth(predicted) if facts["inverse"] else predicted


def as_depth(inverse: Array) -> Array:
    """Turns inverse depth of unknown scale and shift into depth whose ratios depend on neither.

    The shift cannot be recovered, so every scene is taken to be as deep as a usual one.
    """
    nearness = (inverse - inverse.min()) / max(float(np.ptp(inverse)), 1e-6)
    return 1 / (1 + (_FARTHEST_TO_NEAREST - 1) * nearness)


BACKEND = Backend(
    DEPTH,
    lambda source: TransformersDepth(source.bundle(export_depth)),
    known_answers.puts_the_astronaut_in_front,
    defaults={"depth-anything/Depth-Anything-V2-Small-hf": 10},
    accepts=lambda name, files: bool(architecture(files)),
)
