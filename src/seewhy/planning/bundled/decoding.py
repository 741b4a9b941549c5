"""Gives what the planner's model would write after a prompt, the likeliest first."""

import heapq
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from seewhy import fitted
from seewhy.core.errors import ModelError
from seewhy.core.odds import softmax
from seewhy.language import nouns, wording
from seewhy.planning.bundled.lookahead import Lookahead
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.decoder import Decoder

_MOST_TOKENS = 120
_TOKENS_TRIED = 12
_LEAST_PROBABILITY = 0.03

Branch = tuple[float, list[int]]
"""The surprise and tokens of a decision not taken."""


class Writer:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._decoder = Decoder(bundle, source)
        self._end = self._decoder.tokenizer.token_to_id("<|im_end|>")
        self._tokenizer = LLTokenizer((source / "tokenizer.json").read_text("utf-8"), eos_token=self._end, slices=[])
        self._habits = fitted.load_json("planner")
        self._common = frozenset(self._habits["common"])
        self._embeddings = self._decoder.embeddings[self._habits["tokens"]].astype(np.float32)
        self._matchers: dict[str, LLMatcher] = {}

    def texts(self, prompt: str, grammar: str) -> Iterator[tuple[str, float]]:
        """Yields the greedy text and its probability, then those that depart from it where it was least sure."""
        if grammar not in self._matchers:
            self._matchers[grammar] = LLMatcher(self._tokenizer, grammar, log_level=0)
        if self._matchers[grammar].is_error():
            raise ModelError(f"the planner's grammar failed: {self._matchers[grammar].get_error().splitlines()[0]}")
        tokens = self._decoder.encode(prompt)
        reader = Lookahead(self._decoder, tokens, self._common, self._habits["usual"])
        # It was trained to choose among the tokens of known plans and those of its prompt.
        forms = (form for word in wording.words(prompt) for form in nouns.singulars(word))
        extra = sorted({*tokens, *self._decoder.encode(f" {' '.join(forms)}")}.difference(self._habits["tokens"]))
        choices = np.array(self._habits["tokens"] + extra), self._decoder.embeddings[extra].astype(np.float32)
        branches: list[Branch] = [(0.0, [])]
        while branches:
            if finished := self._complete(reader, self._matchers[grammar].deep_copy(), choices, branches):
                yield finished

    def _complete(
        self, reader: Lookahead, matcher: LLMatcher, choices: tuple[np.ndarray, np.ndarray], branches: list[Branch]
    ) -> tuple[str, float] | None:
        (surprise, tokens), (ids, extra) = heapq.heappop(branches), choices
        matcher.consume_tokens([token for token in tokens if token != self._end])

        def is_allowed(token: int) -> bool:
            return matcher.is_accepting() if token == self._end else matcher.validate_tokens([token]) == 1

        while tokens[-1:] != [self._end]:
            hidden = reader.hidden_after(tokens)
            chances = softmax(np.concatenate([self._embeddings @ hidden, extra @ hidden]))
            likeliest = sorted(np.argpartition(-chances, _TOKENS_TRIED)[:_TOKENS_TRIED], key=lambda at: -chances[at])
            allowed = (
                (surprise - math.log(chances[at] + 1e-30), int(ids[at])) for at in likeliest if is_allowed(int(ids[at]))
            )
            best = next(allowed, None)
            if best is None or len(tokens) >= _MOST_TOKENS:
                return None
            if best[0] - surprise > _LEAST_PROBABILITY:
                for cost, token in allowed:
                    if math.exp(-cost) < _LEAST_PROBABILITY:
                        break
                    heapq.heappush(branches, (cost, [*tokens, token]))
            surprise, tokens = best[0], [*tokens, best[1]]
            if best[1] != self._end:
                matcher.consume_tokens(tokens[-1:])
        return self._decoder.tokenizer.decode(tokens[:-1]), math.exp(-surprise)
