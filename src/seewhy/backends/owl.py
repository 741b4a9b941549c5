"""OWL-ViT and OWLv2, as the finder."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.core.boxes import corners_from_centres
from seewhy.core.detections import Detections
from seewhy.core.odds import sigmoids
from seewhy.models.backend import Backend, Capabilities, architecture
from seewhy.models.roles import FINDER
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input, padded_to_square


def export_owl(source: Path) -> Built:
    import torch
    import transformers

    from seewhy.runtime import recipes

    model = recipes.pretrained("AutoModelForZeroShotObjectDetection", source)
    kind = model.config.model_type
    clip = getattr(model, kind)
    head, side = model.class_head, model.config.vision_config.image_size
    length = model.config.text_config.max_position_embeddings

    def see(pixels: Any) -> Tensors:
        grid = model.image_embedder(pixels)[0]
        features = grid.flatten(1, 2)
        classes = torch.nn.functional.normalize(head.dense0(features), dim=-1)
        scale = head.elu(head.logit_scale(features)) + 1
        # With a 1 after the text's embedding, one product gives (similarity + shift) * scale.
        return model.box_predictor(features, grid)[0], (torch.cat([classes, head.logit_shift(features)], -1) * scale)[0]

    def read(tokens: Any) -> Tensors:
        pooled = clip.text_model(input_ids=tokens).pooler_output
        return (torch.nn.functional.normalize(clip.text_projection(pooled), dim=-1),)

    graphs = {
        "image": Graph(recipes.Network(model, see), recipes.smooth_images((side, side)), eight_bit_weights=True),
        "text": Graph(recipes.Network(model, read), [(torch.arange(1, length + 1)[None],)]),
    }
    tokenizer = transformers.AutoTokenizer.from_pretrained(source).backend_tokenizer.to_str()
    facts = {"text_length": length, "tokenizer": tokenizer, "pads": kind == "owlv2"}
    return Built(graphs, facts=recipes.preprocessing_of(source) | facts)


class OwlFinder:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._tokenizer = Tokenizer.from_str(bundle.facts["tokenizer"])
        self._tokenizer.enable_truncation(bundle.facts["text_length"])
        self._tokenizer.enable_padding(length=bundle.facts["text_length"], pad_id=0)
        self._embed = lru_cache(maxsize=256)(self._embedding_of)

    def _embedding_of(self, name: str) -> Array:
        tokens = np.array([self._tokenizer.encode(f"a photo of a {name}").ids])
        return np.append(self._bundle.run("text", tokens)[0][0], np.float32(1))

    def encode(self, image: Image.Image) -> Array:
        """Gives a row for each candidate: its centre box, then the weights that score it for a text."""
        facts, extent = self._bundle.facts, np.ones(2)
        if facts["pads"]:
            image, frame = padded_to_square(image, facts["size"][0], 0, centred=False)
            extent = frame[2:]
        boxes, classes = self._bundle.run("image", as_input(image, facts))
        return np.column_stack([boxes / np.tile(extent, 2), classes]).astype(np.float16)

    def find(self, encoded: Array, name: str) -> Detections:
        boxes, classes = np.hsplit(encoded.astype(np.float32), [4])
        directions = classes[:, :-1] / np.linalg.norm(classes[:, :-1], axis=1, keepdims=True)
        found = Detections.of(corners_from_centres(boxes).clip(0, 1), sigmoids(classes @ self._embed(name)))
        return replace(found, embeddings=directions)[found.areas > 0].best_first()


BACKEND = Backend(
    FINDER,
    lambda source: OwlFinder(source.bundle(export_owl)),
    known_answers.finds_the_spoon,
    defaults={"google/owlvit-base-patch32": 10, "google/owlv2-base-patch16-ensemble": 20},
    accepts=lambda name, files: architecture(files) in ("owlv2", "owlvit"),
    capabilities=Capabilities(even_score=0.1),
)
