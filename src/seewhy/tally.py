"""Settles a doubtful count from all that the program and the VLM think possible, not only from their first choices.

`training/tally.py` fits the weights.
"""

import math
from collections.abc import Mapping

from seewhy import arbiter, fitted
from seewhy.core.odds import choice_probabilities
from seewhy.evidence.verdict import Verdict
from seewhy.language import wording
from seewhy.perception.asking import VlmAnswer

_SURE_ENOUGH = 0.8


def applies_to(verdict: Verdict, question: str) -> bool:
    """To things counted in a photo. On drawings, sums and differences a small VLM only guesses."""
    is_count = all(answer.isdecimal() and len(answer) < 4 for answer in verdict.readings)
    is_in_photo = verdict.reading.witness.kinds.isdisjoint({"drawing", "text", "vlm", "llm"})
    return is_count and is_in_photo and wording.answer_form(question) == "number" and not arbiter.takes_logic(question)


def is_worth_asking_vlm(verdict: Verdict) -> bool:
    return verdict.agreement < _SURE_ENOUGH or bool(verdict.in_foreground) or not arbiter.is_plain(verdict)


def features_by_count(verdict: Verdict, chances: Mapping[str, float]) -> dict[str, dict[str, float]]:
    """`chances` are the VLM's."""
    is_plain, is_rough = arbiter.is_plain(verdict), "proposals" in verdict.reading.witness.kinds
    return {
        count: {
            "vlm": math.log(chances.get(count, 0) + 0.005),
            "share": math.log(verdict.shares.get(count, 0) + 0.05) * (not is_rough),
            "distance": abs(math.log1p(int(count)) - math.log1p(int(verdict.reading.answer))) * is_plain,
            "foreground": float(count == verdict.in_foreground),
            "zero": float(count == "0"),
        }
        for count in (*chances, *verdict.readings)
    }


def settle(verdict: Verdict, other: VlmAnswer) -> arbiter.Decision:
    """The likeliest count that a reading of the program, or the VLM, gives."""
    assert other.chances
    features = features_by_count(verdict, other.chances)
    chances = choice_probabilities(fitted.load_json("tally"), features)
    # Rough regions that happen to add up to the VLM's count would be no explanation of it.
    ours = [verdict.reading.answer] if "proposals" in verdict.reading.witness.kinds else list(verdict.readings)
    best = max([*ours, other.text], key=lambda count: chances.get(count, 0))
    return arbiter.Decision(best if best in ours else None, chances[best])
