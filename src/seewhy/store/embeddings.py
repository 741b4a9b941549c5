"""One model's embeddings of whole pictures, held in memory so that comparing all of them is one product."""

import contextlib
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.errors import StorageError
from seewhy.store.index import Index

STORED_TYPE = "<f2"
_BLOCK_ROWS = 4096
"""The matrix grows by blocks, so that it is never copied."""


class Embeddings:
    """With no index, it holds only what it is given."""

    def __init__(self, model: str, index: Index | None) -> None:
        self.model, self._index = model, index
        self._rows: dict[str, int] = {}
        self._blocks: list[Array] = []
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
        if self._index and (kept := [digest for digest in vectors if self._index.holds(digest)]):
            self._index.keep_vectors(self.model, ((one, vectors[one].astype(STORED_TYPE).tobytes()) for one in kept))

    def mapped(self, digests: Sequence[str], function: Callable[[Array], Array]) -> Array:
        """Applies a function that gives a number for each row to those embeddings. NaN stands for a missing one."""
        rows = np.array([self._rows.get(digest, -1) for digest in digests], int)
        values = np.full(len(self._rows) + 1, np.nan, np.float32)
        is_wanted = np.zeros(len(self._blocks) * _BLOCK_ROWS, bool)
        is_wanted[rows[rows >= 0]] = True
        for number, block in enumerate(self._blocks):
            start = number * _BLOCK_ROWS
            if len(wanted := np.flatnonzero(is_wanted[start : start + _BLOCK_ROWS])):
                is_most = len(wanted) > _BLOCK_ROWS // 4  # Picking rows out would then cost more than it saves.
                values[start + wanted] = function(block)[wanted] if is_most else function(block[wanted])
        return values[rows]
