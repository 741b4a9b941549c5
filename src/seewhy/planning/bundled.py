"""The bundled planner: SmolLM2 with our adapter, decoding under the grammar."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from seewhy import wording
from seewhy.errors import ModelError, RefusedError
from seewhy.planning import coverage
from seewhy.planning.formatting import as_program, hand_over_program
from seewhy.planning.grammar import grammar_for
from seewhy.planning.notation import HAND_OVER, from_model_text, prompt_for
from seewhy.planning.plan import Plan
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.decoder import Decoder, State, softmax
from seewhy.sandbox.check import check_program

_MOST_WORDS, _MOST_TOKENS = 48, 110
_ATTEMPTS = 3
_LEAST_PROBABILITY = 0.02


@dataclass(order=True)
class _Branch:
    """A decision not taken, kept in case the likeliest plan is found wanting."""

    surprise: float
    tokens: list[int] = field(compare=False)
    unread: list[int] = field(compare=False)
    state: State | None = field(compare=False)


class BundledPlanner:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._decoder = Decoder(bundle, source)
        self._end = self._decoder.tokenizer.token_to_id("<|im_end|>")
        self._vocabulary = LLTokenizer((source / "tokenizer.json").read_text("utf-8"), eos_token=self._end, slices=[])

    def plan(self, question: str, task: str, image_count: int) -> Plan:
        text = wording.normalise(question)
        reason, probability = _beyond_planning(text), 1.0
        if not reason:
            reason = "the planner could not put the question into a program"
            for attempt, (expression, probability) in enumerate(self._expressions(text, task, image_count)):
                if expression == HAND_OVER:
                    reason = (
                        reason if attempt else "the question needs more than finding, counting, comparing or reading"
                    )
                    break
                if missing := coverage.left_out(text, expression):
                    reason = reason if attempt else f"the planned program left out {' '.join(missing)!r}"
                    continue
                program = as_program(expression, image_count)
                try:
                    check_program(program)
                except RefusedError:
                    continue
                return Plan(program, probability)
        return Plan(hand_over_program(question, task, image_count), probability, reason)

    def _expressions(self, question: str, task: str, image_count: int) -> Iterator[tuple[str, float]]:
        """The greedy expression, then those that depart from it where it was least sure."""
        start = LLMatcher(self._vocabulary, grammar_for(question, task, image_count), log_level=0)
        if start.is_error():
            raise ModelError(f"the planner's grammar failed: {start.get_error().splitlines()[0]}")
        branches = [_Branch(0.0, [], self._decoder.encode(prompt_for(question, task, image_count)), None)]
        for _ in range(_ATTEMPTS):
            if branches and (finished := self._complete(heapq.heappop(branches), start.deep_copy(), branches)):
                yield finished

    def _complete(self, branch: _Branch, matcher: LLMatcher, others: list[_Branch]) -> tuple[str, float] | None:
        surprise, tokens, unread, state = branch.surprise, list(branch.tokens), branch.unread, branch.state
        matcher.consume_tokens(tokens)
        while not matcher.is_stopped() and len(tokens) < _MOST_TOKENS:
            # What the grammar forces is read in the same pass as the token before it.
            forced = matcher.compute_ff_tokens()
            matcher.consume_tokens(forced)
            tokens += forced
            if matcher.is_stopped():
                break
            state = self._decoder.read(state, unread + forced)
            allowed = np.flatnonzero(np.frombuffer(matcher.compute_logit_bias(), np.uint8))
            if not len(allowed):
                return None
            probabilities = softmax(self._decoder.embeddings[allowed].astype(np.float32) @ state.hidden[0])
            best, *rest = np.argsort(-probabilities)[:3]
            for place in rest:
                if probabilities[place] * math.exp(-surprise) >= _LEAST_PROBABILITY:
                    other = int(allowed[place])
                    heapq.heappush(
                        others, _Branch(surprise - math.log(probabilities[place]), [*tokens, other], [other], state)
                    )
            surprise -= math.log(probabilities[best])
            unread = [int(allowed[best])]
            tokens += unread
            matcher.consume_tokens(unread)
        if matcher.is_error() or not matcher.is_stopped():
            return None
        return from_model_text(self._decoder.tokenizer.decode(tokens)), math.exp(-surprise)


def _beyond_planning(question: str) -> str | None:
    letters = [letter for letter in question if letter.isalpha()]
    if not letters or sum(letter.isascii() for letter in letters) < 0.8 * len(letters):
        return "the planner reads only English"
    if len(wording.words(question)) > _MOST_WORDS:
        return f"the planner reads at most {_MOST_WORDS} words"
    return None
