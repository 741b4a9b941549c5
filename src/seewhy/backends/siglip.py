"""SigLIP, as the matcher."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.models.backend import Backend
from seewhy.models.roles import MATCHER
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input


def export_siglip(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    model = recipes.pretrained("SiglipModel", source)
    vision = model.vision_model
    side = model.config.vision_config.image_size
    length = model.config.text_config.max_position_embeddings

    def see(pixels: Any) -> Tensors:
        return (vision(pixels).pooler_output,)

    graphs = {
        "image": Graph(recipes.Network(vision, see), recipes.smooth_images((side, side)), eight_bit_weights=True),
        "text": Graph(
            recipes.Network(model.text_model, lambda tokens: (model.text_model(input_ids=tokens).pooler_output,)),
            [(torch.arange(1, length + 1)[None],)],
            eight_bit_weights=True,
        ),
    }
    facts = {"scale": float(model.logit_scale.exp()), "bias": float(model.logit_bias), "text_length": length}
    return Built(graphs, facts=recipes.preprocessing_of(source) | facts)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _with_one(vectors: Array) -> Array:
    """Scales vectors to unit length and appends a 1, which picks up the bias that a text's embedding ends with."""
    return np.column_stack([_unit(vectors), np.ones(len(vectors), np.float32)])


class SiglipMatcher:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle = bundle
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        # SigLIP pools the last position, so it only works on texts padded as in its training.
        self._tokenizer.enable_truncation(bundle.facts["text_length"])
        self._tokenizer.enable_padding(length=bundle.facts["text_length"], pad_id=self._tokenizer.token_to_id("</s>"))

    def embed_image(self, image: Image.Image) -> Array:
        return _with_one(self._bundle.run("image", as_input(image, self._bundle.facts))[0])[0]

    def embed_images(self, images: Iterable[Image.Image]) -> list[Array]:
        inputs = (as_input(image, self._bundle.facts) for image in images)
        return [_with_one(output)[0] for output in self._bundle.run_each("image", inputs)]

    def embed_text(self, text: str) -> Array:
        embedding = _unit(self._bundle.run("text", np.array([self._tokenizer.encode(text).ids]))[0][0])
        return np.append(embedding * self._bundle.facts["scale"], np.float32(self._bundle.facts["bias"]))


BACKEND = Backend(
    MATCHER,
    lambda source: SiglipMatcher(source.bundle(export_siglip), source.files.path),
    known_answers.matches_the_cat,
    defaults={"google/siglip-base-patch16-224": 10},
)
