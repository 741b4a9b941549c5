"""MiniLM's unit vectors for words and sentences, which lie close together for a text and its translation."""

from collections.abc import Callable, Sequence

import numpy as np
from tokenizers import Tokenizer

from seewhy.core.arrays import Array

_BATCH, _MOST_TOKENS = 256, 128


def padded_length(length: int) -> int:
    """OpenVINO keeps kernels for every shape that it has met, so there must be few."""
    return length + -length % 4 if length < 16 else length + -length % 8


class Meanings:
    def __init__(self, tokenizer: Tokenizer, table: Array, encode: Callable[[Array, Array], Array]) -> None:
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer, self._table, self._encode = tokenizer, table, encode

    def of(self, texts: Sequence[str]) -> Array:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length = sorted(range(len(texts)), key=lambda place: len(tokens[place]))
        vectors = np.zeros((len(texts), self._table.shape[1]), np.float32)
        for start in range(0, len(texts), _BATCH):
            places = by_length[start : start + _BATCH]
            lengths = np.array([len(tokens[place]) for place in places])
            present = np.arange(padded_length(lengths[-1])) < lengths[:, None]
            padded = np.zeros(present.shape, np.int64)
            padded[present] = np.concatenate([tokens[place] for place in places])
            vectors[places] = self._encode(self._table[padded].astype(np.float32), present.astype(np.float32))
        return vectors
