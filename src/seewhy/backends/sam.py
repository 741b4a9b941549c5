"""SAM 2, as the segmenter."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.models.backend import Backend, architecture
from seewhy.models.roles import SEGMENTER
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input

_SIDE = 768
"""It was trained on 1024, which takes twice as long and outlines no better."""
_LENIENCE = 1.0
"""Added to its log-odds, since its masks stop a little short of where people draw the edge."""
_CORNERS, _POINT, _PADDING = (2, 3), 1, -1
"""The labels that tell SAM what each point of a prompt is."""


def export_sam(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    model = recipes.pretrained("Sam2Model", source)
    prompts, decoder = model.prompt_encoder, model.mask_decoder
    prompts.image_embedding_size = (_SIDE // 16, _SIDE // 16)
    model.backbone_feature_sizes = [(_SIDE // stride, _SIDE // stride) for stride in (4, 8, 16)]
    decoder.register_buffer("places", model.get_image_wide_positional_embeddings())
    # These two make the decoder give all four of its masks.
    decoder.dynamic_multimask_via_stability = True
    decoder._dynamic_multimask_via_stability = lambda masks, qualities: (masks, qualities)

    def decode(fine: Any, middle: Any, coarse: Any, shares: Any, labels: Any) -> Tensors:
        points = prompts._embed_points(shares[None, None] * prompts.input_image_size, labels[None, None], pad=False)
        no_mask = prompts.no_mask_embed.weight.reshape(1, -1, 1, 1)
        masks, qualities, *_ = decoder(coarse, decoder.places, points, no_mask, False, [fine, middle])
        return masks[0, 0], qualities[0, 0]

    def encode(pixels: Any) -> Tensors:
        return tuple(level.contiguous() for level in model.get_image_embeddings(pixels))

    images = recipes.smooth_images((_SIDE, _SIDE))
    encoded, shares = encode(*images[0]), torch.tensor([[0.2, 0.2], [0.7, 0.8], [0.0, 0.0]])
    examples = [
        (*encoded, shares, torch.tensor([*_CORNERS, _PADDING])),
        (*encoded, shares[1:], torch.tensor([_POINT, _PADDING])),
    ]
    graphs = {
        "encode": Graph(recipes.Network(model, encode), images),
        "decode": Graph(recipes.Network(model, decode), examples),
    }
    return Built(graphs, facts=recipes.preprocessing_of(source) | {"size": [_SIDE, _SIDE]})


class SamSegmenter:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def encode_for_masks(self, image: Image.Image) -> list[Array]:
        return self._bundle.run("encode", as_input(image, self._bundle.facts, smooth=True))

    def _decode(self, encoded: Sequence[Array], shares: Sequence[float], labels: Sequence[int]) -> list[Array]:
        points = np.array([*shares, 0, 0], np.float32).reshape(-1, 2)
        return self._bundle.run("decode", *encoded, points, np.array([*labels, _PADDING], np.int64))

    def mask_in(self, encoded: Sequence[Array], shares: Box) -> Array:
        masks, _ = self._decode(encoded, shares, _CORNERS)
        return masks[0] + _LENIENCE

    def masks_at(self, encoded: Sequence[Array], shares: tuple[float, float]) -> list[tuple[Array, float]]:
        masks, qualities = self._decode(encoded, shares, [_POINT])
        return list(zip(masks[1:], qualities[1:].tolist(), strict=True))


BACKEND = Backend(
    SEGMENTER,
    lambda source: SamSegmenter(source.bundle(export_sam)),
    known_answers.outlines_the_astronaut,
    defaults={"facebook/sam2.1-hiera-tiny": 10},
    accepts=lambda name, files: architecture(files).startswith("sam2"),
)
