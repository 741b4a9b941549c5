"""The bundled planner: SmolLM2 with our adapter, decoding under the grammar."""

import heapq
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from seewhy.core.errors import ModelError, RefusedError
from seewhy.core.odds import softmax
from seewhy.execution.validation import check_program
from seewhy.language import wording
from seewhy.language.nouns import known_words
from seewhy.planning.bundled import coverage, writing
from seewhy.planning.bundled.grammar import grammar_for
from seewhy.planning.bundled.lookahead import Lookahead, likely_copies
from seewhy.planning.bundled.notation import HAND_OVER, from_model_text, prompt_for
from seewhy.planning.formatting import as_program, hand_over_program
from seewhy.planning.plan import Plan
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.decoder import Decoder

_MOST_WORDS, _MOST_TOKENS = 48, 110
_ATTEMPTS = 3
_LEAST_PROBABILITY = 0.02
_LEAST_FAMILIAR = 0.4


Branch = tuple[float, list[int]]
"""The surprise and tokens of a decision not taken, kept in case the likeliest plan is found wanting."""


class BundledPlanner:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._decoder = Decoder(bundle, source)
        self._end = self._decoder.tokenizer.token_to_id("<|im_end|>")
        self._vocabulary = LLTokenizer((source / "tokenizer.json").read_text("utf-8"), eos_token=self._end, slices=[])

    def plan(self, question: str, task: str, image_count: int) -> Plan:
        text = wording.normalise(question)
        reason, probability = _beyond_planning(text), 1.0
        if task == "ask" and coverage.uses_own_frame(text):
            reason = "the question is about an object's own left, right or facing, which boxes cannot tell"
        if not reason:
            reason = "the planner could not put the question into a program"
            for attempt, (written, probability) in enumerate(self._expressions(text, task, image_count)):
                if written == HAND_OVER:
                    reason = (
                        reason if attempt else "the question needs more than finding, counting, comparing or reading"
                    )
                    break
                expression = writing.completed(question, written)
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
        reader = Lookahead(
            self._decoder,
            self._decoder.encode(prompt_for(question, task, image_count)),
            *likely_copies(question, self._decoder.encode),
        )
        branches: list[Branch] = [(0.0, [])]
        for _ in range(_ATTEMPTS):
            if branches and (finished := self._complete(reader, start.deep_copy(), branches)):
                yield finished

    def _complete(self, reader: Lookahead, matcher: LLMatcher, branches: list[Branch]) -> tuple[str, float] | None:
        surprise, tokens = heapq.heappop(branches)
        matcher.consume_tokens(tokens)
        while not matcher.is_stopped() and len(tokens) < _MOST_TOKENS:
            chosen = matcher.compute_ff_tokens()
            if not chosen:
                allowed = np.flatnonzero(np.frombuffer(matcher.compute_logit_bias(), np.uint8))
                if not len(allowed):
                    return None
                probabilities = softmax(
                    self._decoder.embeddings[allowed].astype(np.float32) @ reader.hidden_after(tokens)
                )
                best, *rest = np.argsort(-probabilities)[:3]
                for place in rest:
                    if probabilities[place] * math.exp(-surprise) >= _LEAST_PROBABILITY:
                        heapq.heappush(
                            branches, (surprise - math.log(probabilities[place]), [*tokens, int(allowed[place])])
                        )
                surprise -= math.log(probabilities[best])
                chosen = [int(allowed[best])]
            tokens += chosen
            matcher.consume_tokens(chosen)
        if matcher.is_error() or not matcher.is_stopped():
            return None
        return from_model_text(self._decoder.tokenizer.decode(tokens)), math.exp(-surprise)


def _is_english(question: str) -> bool:
    letters = [letter for letter in question if letter.isalpha()]
    if not letters or sum(letter.isascii() for letter in letters) < 0.8 * len(letters):
        return False
    # One or two strange words may be a name or a typo.
    familiar = [word in known_words() for word in wording.words(question) if len(word) > 2 and word.isalpha()]
    return len(familiar) < 3 or sum(familiar) >= _LEAST_FAMILIAR * len(familiar)


def _beyond_planning(question: str) -> str | None:
    if not _is_english(question):
        return "the planner reads only English"
    if len(wording.words(question)) > _MOST_WORDS:
        return f"the planner reads at most {_MOST_WORDS} words"
    return None
