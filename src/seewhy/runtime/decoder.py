"""Steps a small language model, for the planner and the VLM alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from seewhy.core.arrays import Array
from seewhy.core.odds import softmax
from seewhy.runtime.bundle import Bundle


@dataclass(frozen=True)
class State:
    """Everything read so far. It is never changed, so many continuations can share one."""

    past: Array
    hidden: Array
    """A row for each token of the latest pass."""


class Decoder:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle = bundle
        self.embeddings = bundle.array("embeddings")
        self._frequencies = np.tile(bundle.array("frequencies"), 2)
        self.tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))

    def encode(self, text: str, *, markup: bool = False) -> list[int]:
        """Tokenises a text. Unless it is our own `markup`, anything that looks like a special token stays text."""
        self.tokenizer.encode_special_tokens = not markup
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def read(self, state: State | None, *parts: Sequence[int] | Array) -> State:
        """Reads tokens, and arrays of ready embeddings, in one pass."""
        hidden = np.concatenate(
            [part if isinstance(part, np.ndarray) else self.embeddings[list(part)] for part in parts], dtype=np.float32
        )
        past = state.past if state else np.zeros(self._bundle.facts["past_shape"], np.float32)
        old, new = past.shape[2], len(hidden)
        angles = np.arange(old, old + new, dtype=np.float32)[None, :, None] * self._frequencies
        mask = np.triu(np.full((1, 1, new, old + new), -1e4, np.float32), old + 1)
        outputs, added = self._bundle.run("step", hidden[None], np.cos(angles), np.sin(angles), mask, past)
        return State(np.concatenate([past, added], axis=2), outputs)

    def next_token_probabilities(self, state: State) -> Array:
        return softmax(self._bundle.run("head", state.hidden[-1:])[0][0])

    def continue_greedily(self, state: State, limit: int, stop: Collection[str]) -> tuple[str, float]:
        """The likeliest text up to a special token or one in `stop`, and its probability."""
        special = {token for token, added in self.tokenizer.get_added_tokens_decoder().items() if added.special}
        tokens: list[int] = []
        probability = 1.0
        while len(tokens) < limit:
            probabilities = self.next_token_probabilities(state)
            token = int(probabilities.argmax())
            if token in special or (tokens and self.tokenizer.decode([token]) in stop):
                break
            tokens.append(token)
            probability *= float(probabilities[token])
            state = self.read(state, [token])
        return self.tokenizer.decode(tokens).strip(), probability
