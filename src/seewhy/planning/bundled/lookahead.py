"""Reads guessed tokens along with known ones, so that each right guess saves a pass through the model."""

from collections.abc import Callable, Collection, Sequence
from itertools import takewhile
from operator import eq

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.language import wording
from seewhy.planning.bundled.coverage import content_words
from seewhy.runtime.decoder import Decoder, State

COPIED, DIGIT = "copied", "digit"
CONTEXT_LENGTHS = (4, 2)
_LONGEST_GUESS = 7


def likely_copies(question: str, encode: Callable[[str], list[int]]) -> tuple[list[int], list[int]]:
    """The first tokens of the question's content words, and of its numbers."""
    nouns = [encode(f" {word}")[0] for word in wording.words(question) if word in content_words()]
    return nouns, [encode(str(number))[0] for number in sorted(wording.numbers_in(question), reverse=True)]


def symbols(tokens: Sequence[int], nouns: Collection[int], digits: Collection[int]) -> list[str]:
    """The tokens with what is particular to one question blanked out, and a run of copied words as one."""
    named = [COPIED if token in nouns else DIGIT if token in digits else str(token) for token in tokens]
    return [name for name, before in zip(named, ["", *named], strict=False) if name != before or name != COPIED]


class Lookahead:
    """Guesses come from what usually follows in a plan. They change the time taken, never the plan."""

    def __init__(self, decoder: Decoder, prompt: list[int], nouns: list[int], digits: list[int]) -> None:
        self._decoder, self._prompt, self._nouns, self._digits = decoder, prompt, nouns, digits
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
        usual, tokens = fitted.load_json("words")["continuations"], list(written)
        while len(tokens) < len(written) + _LONGEST_GUESS:
            context = symbols(tokens, self._nouns, self._digits)
            following = next(filter(None, (usual.get(" ".join(context[-length:])) for length in CONTEXT_LENGTHS)), None)
            pool = {COPIED: self._nouns, DIGIT: self._digits}.get(following or "")
            guess = following and (
                int(following) if pool is None else next((token for token in pool if token not in tokens), None)
            )
            if not guess:
                break
            tokens.append(guess)
        return tokens[len(written) :]
