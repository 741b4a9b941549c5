"""SigLIP as the matcher."""

from pathlib import Path

import numpy as np
from PIL.Image import Image
from tokenizers import Tokenizer

from seewhy.core.arrays import Array
from seewhy.core.boxes import intersections
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.pixels import as_input


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _with_one(vectors: Array) -> Array:
    """The extra 1 picks up the bias that a text's embedding ends with."""
    return np.column_stack([_unit(vectors), np.ones(len(vectors), np.float32)])


class SiglipMatcher:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle = bundle
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        # SigLIP pools the last position, so it only works on texts padded as in its training.
        self._tokenizer.enable_truncation(bundle.facts["text_length"])
        self._tokenizer.enable_padding(length=bundle.facts["text_length"], pad_id=self._tokenizer.token_to_id("</s>"))

    def embed_image(self, image: Image) -> Array:
        return _with_one(self._bundle.run("image", as_input(image, self._bundle.facts))[0])[0]

    def embed_regions(self, image: Image, shares_xyxy: Array) -> Array:
        features = self._bundle.run("image", as_input(image, self._bundle.facts))[1]
        side = round(features.shape[1] ** 0.5)
        rows, columns = np.divmod(np.arange(side * side), side)
        cells = np.column_stack([columns, rows, columns + 1, rows + 1]) / side
        covered = intersections(shares_xyxy, cells) * side * side
        return _with_one(self._bundle.run("regions", features, (2 * np.log(covered + 1e-9)).astype(np.float32))[0])

    def embed_text(self, text: str) -> Array:
        embedding = _unit(self._bundle.run("text", np.array([self._tokenizer.encode(text).ids]))[0][0])
        return np.append(embedding * self._bundle.facts["scale"], np.float32(self._bundle.facts["bias"]))
