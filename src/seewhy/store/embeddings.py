"""One model's embeddings of whole pictures, held in memory so that comparing all of them is one product."""

import contextlib
from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.errors import StorageError
from seewhy.store.index import FRAME_MARK, Index

STORED_TYPE = "<f2"
_BLOCK_ROWS = 4096
"""The matrix grows by blocks, so that it is never copied."""
_PRODUCTS_KEPT = 8


def with_whole_videos(vectors: dict[str, Array]) -> dict[str, Array]:
    """Adds, for each video whose frames are among the embeddings, their mean."""
    frames: dict[str, list[Array]] = {}
    for digest, vector in vectors.items():
        video, _, time = digest.partition(FRAME_MARK)
        if time:
            frames.setdefault(video, []).append(vector)
    return vectors | {video: np.mean(some, axis=0) for video, some in frames.items()}


class Embeddings:
    """With no index, it holds only what it is given."""

    def __init__(self, model: str, index: Index | None) -> None:
        self.model, self._index = model, index
        self._rows: dict[str, int] = {}
        self._frames: dict[str, dict[float, int]] = {}
        """For each video, the row of the frame at each time."""
        self._blocks: list[Array] = []
        self._products: dict[bytes, Array] = {}
        self._last_loaded = 0

    def catch_up(self) -> None:
        """Loads what the index has gained, also from other processes."""
        with contextlib.suppress(StorageError):
            while self._index and (rows := self._index.vectors_after(self._last_loaded, self.model, _BLOCK_ROWS)):
                vectors = np.frombuffer(b"".join(row[2] for row in rows), STORED_TYPE).reshape(len(rows), -1)
                self._hold([row[1] for row in rows], vectors.astype(np.float32))
                self._last_loaded = rows[-1][0]

    def _hold(self, digests: Sequence[str], vectors: Array | Sequence[Array]) -> None:
        for digest, vector in zip(digests, vectors, strict=True):
            block, row = divmod(self._rows.setdefault(digest, len(self._rows)), _BLOCK_ROWS)
            if block == len(self._blocks):
                self._blocks.append(np.zeros((_BLOCK_ROWS, len(vector)), np.float32))
            self._blocks[block][row] = vector
            video, _, time = digest.partition(FRAME_MARK)
            if time:
                self._frames.setdefault(video, {})[float(time)] = self._rows[digest]

    def __contains__(self, digest: str) -> bool:
        return digest in self._rows

    def get(self, digest: str) -> Array | None:
        """Gives one picture's embedding, without loading the others."""
        if digest in self._rows:
            block, row = divmod(self._rows[digest], _BLOCK_ROWS)
            return self._blocks[block][row]
        with contextlib.suppress(StorageError):
            if self._index and (stored := self._index.vector(digest, self.model)):
                return np.frombuffer(stored, STORED_TYPE).astype(np.float32)
        return None

    def add(self, vectors: Mapping[str, Array]) -> None:
        self._hold(list(vectors), list(vectors.values()))

    def keep(self, vectors: Mapping[str, Array]) -> None:
        """Puts the embeddings of indexed files in the index."""
        if self._index and any(map(self._index.holds, vectors)):
            stored = ((digest, vector.astype(STORED_TYPE).tobytes()) for digest, vector in vectors.items())
            self._index.keep_vectors(self.model, stored)

    def rows_of(self, digests: Sequence[str]) -> Array:
        """Gives each picture's place in `products`, or -1 if it has no embedding."""
        return np.fromiter(map(self._rows.get, digests, repeat(-1)), int, len(digests))

    def products(self, direction: Array) -> Array:
        """Multiplies every embedding by a vector, and ends with a NaN. A video gets its best frame's product."""
        products = np.append(self._plain_products(direction), np.nan)
        for video, time in self.best_times(direction).items():
            products[self._rows[video]] = products[self._frames[video][time]]
        return products

    def best_times(self, direction: Array) -> dict[str, float]:
        """Gives the time of each video's frame with the highest product."""
        products = self._plain_products(direction)
        whole = ((video, rows) for video, rows in self._frames.items() if video in self._rows)
        return {video: list(rows)[products[list(rows.values())].argmax()] for video, rows in whole}

    def _plain_products(self, direction: Array) -> Array:
        """The last few vectors' products are reused."""
        key = direction.tobytes()
        parts = [known := self._products.pop(key, np.empty(0, np.float32))]
        for start in range(len(known) // _BLOCK_ROWS * _BLOCK_ROWS, len(self._rows), _BLOCK_ROWS):
            new = slice(max(len(known) - start, 0), len(self._rows) - start)
            parts.append(self._blocks[start // _BLOCK_ROWS][new] @ direction.astype(np.float32))
        self._products = dict(list(self._products.items())[-_PRODUCTS_KEPT:]) | {key: np.concatenate(parts)}
        return self._products[key]
