"""Reads guessed tokens along with known ones, so that each right guess saves a pass through the model."""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from operator import eq

import numpy as np

from seewhy.core.arrays import Array
from seewhy.runtime.decoder import Decoder, State

CONTEXT_LENGTHS = (5, 3, 2, 1)
RARE = -1
_LONGEST_GUESS = 5


def contexts(tokens: Sequence[int], common: Collection[int]) -> list[str]:
    """Names the last few tokens, the longest run first, with those particular to one question blanked out."""
    symbols = [str(token if token in common else RARE) for token in tokens[-CONTEXT_LENGTHS[0] :]]
    return [" ".join(symbols[-length:]) for length in CONTEXT_LENGTHS]


class Lookahead:
    """Guesses come from what usually follows in a plan. They change the time taken, never the plan."""

    def __init__(self, decoder: Decoder, prompt: list[int], common: Collection[int], usual: Mapping[str, int]) -> None:
        self._decoder, self._prompt, self._common, self._usual = decoder, prompt, common, usual
        self._read: list[int] = []
        self._state: State | None = None

    def hidden_after(self, tokens: list[int]) -> Array:
        wanted = self._prompt + tokens
        known = sum(takewhile(bool, map(eq, self._read, wanted)))
        if known < len(wanted) or not self._state:
            self._read = wanted + self._guess(tokens)
            kept = self._state and State(self._state.past[:, :, :known], self._state.hidden[:known])
            state = self._decoder.read(kept, self._read[known:])
            self._state = State(state.past, np.concatenate([kept.hidden, state.hidden])) if kept else state
        return self._state.hidden[len(wanted) - 1]

    def _guess(self, written: list[int]) -> list[int]:
        tokens = list(written)
        while len(tokens) < len(written) + _LONGEST_GUESS:
            known = (self._usual[context] for context in contexts(tokens, self._common) if context in self._usual)
            if (guess := next(known, RARE)) == RARE:
                break
            tokens.append(guess)
        return tokens[len(written) :]
