"""How far to trust the program and the VLM, and whose answer stands. `training/arbiter.py` fits the weights."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from seewhy import answers, fitted
from seewhy.core.odds import logit, predict
from seewhy.evidence.verdict import Verdict
from seewhy.language import wording
from seewhy.perception import reading
from seewhy.perception.asking import VlmAnswer

Features = dict[str, float]
_UNTOLD_VLM_CONFIDENCE = 0.6
"""For a VLM that gives no probabilities, and for sentences, which have no one right answer."""
_BASE_LLM_CONFIDENCE = 0.3
_LOGICAL_WORDS = {"not", "no", "neither", "and", "both", "same", "than", "exactly", "least", "most", "total"}
"""A small VLM is as sure on questions with these as on any, with less reason."""


@dataclass(frozen=True)
class Decision:
    program_answer: str | None
    """The answer of the program's reading that stands, or None if the VLM's does."""
    confidence: float


def takes_logic(question: str) -> bool:
    return bool(_LOGICAL_WORDS.intersection(wording.words(question.lower())))


def is_plain(verdict: Verdict) -> bool:
    """Whether it rests only on the sorts of evidence whose odds can be taken at face value."""
    return verdict.reading.witness.kinds <= {"detector", "drawing", "position", "text"}


def _is_compound(verdict: Verdict) -> float:
    """The VLM is at its worst on questions that take several steps."""
    return float(len(verdict.steps) > 1)


def _number_features(digits: str) -> Features:
    return {"size": math.log1p(min(int(digits[:6]), 30)), "zero": float(digits == "0")}


def program_features(verdict: Verdict, plan_probability: float) -> Features:
    answer, kinds = verdict.reading.answer, verdict.reading.witness.kinds
    agreement = logit(verdict.agreement, 0.02)
    features = {"agreement": agreement, "plain_agreement": agreement * is_plain(verdict)}
    features |= {"answering": verdict.answering - 1}
    features |= {"plan": math.log(max(plan_probability, 0.02))} | dict.fromkeys(kinds, 1.0)
    features["compound"] = _is_compound(verdict)
    if answer in ("yes", "no"):
        return features | {answer: 1.0}
    if answer.isdecimal():
        return features | {"number": 1.0} | _number_features(answer)
    return features | {"box" if verdict.reading.regions else "word": 1.0}


def vlm_features(answer: VlmAnswer) -> Features:
    form = "yes_no" if answer.form == "statement" else answer.form
    sureness = logit(answer.probability or 0.5, 0.01)
    asked = wording.words(answer.question.lower())
    logic = float(takes_logic(answer.question))
    return (_number_features(answer.text) if answer.text.isdecimal() else {}) | {
        "logic": logic,
        "logic_sureness": sureness * logic,
        "echo": float(form == "open" and answer.text in asked and "or" not in asked),
        "sureness": sureness,
        form: 1.0,
        f"{form}_sureness": sureness,
        "statement": float(answer.form == "statement"),
        "yes": float(answer.text == "yes"),
    }


def program_confidence(verdict: Verdict, plan_probability: float, *, has_own_llm: bool) -> float:
    confidence = predict(fitted.load_json("arbiter")["program"], program_features(verdict, plan_probability))
    if "llm" in verdict.reading.witness.kinds and not has_own_llm:
        return min(confidence, _BASE_LLM_CONFIDENCE)
    # Replays never doubt what `simple_query` said or what was read out, so their agreement says nothing about it.
    queries = [step["boxes"][0]["score"] for step in verdict.steps if step["operation"] == "query" and step["boxes"]]
    lines = verdict.lines_read_out
    return min([confidence, *queries, reading.sureness(lines) if lines else 1])


def vlm_confidence(answer: VlmAnswer) -> float:
    return (
        _UNTOLD_VLM_CONFIDENCE
        if answer.probability is None or answer.form == "long"
        else predict(fitted.load_json("arbiter")["vlm"], vlm_features(answer))
    )


def is_worth_asking_vlm(verdict: Verdict, plan_probability: float) -> bool:
    """Not when the program is sure, nor when the VLM would be as lost, as in a crowd."""
    weights = fitted.load_json("arbiter")
    chance_it_corrects = predict(weights["corrects"], program_features(verdict, plan_probability))
    return chance_it_corrects >= weights["worth_asking"]


def joint_features(program: float, vlm: float, verdict: Verdict, other: VlmAnswer) -> Features:
    agree = answers.normalised(verdict.reading.answer) == answers.normalised(other.text)
    is_binary = verdict.reading.answer in ("yes", "no")
    return {
        "program": logit(program),
        "vlm": logit(vlm),
        "binary": float(is_binary),
        "agree": float(agree),
        "support": verdict.shares.get(other.text, 0.0) / verdict.agreement * (not is_binary),
        "compound": _is_compound(verdict),
    }


def weigh(program: float, verdict: Verdict, other: VlmAnswer) -> Decision:
    features = joint_features(program, vlm_confidence(other), verdict, other)
    weights = fitted.load_json("arbiter")
    if features["agree"]:
        return Decision(verdict.reading.answer, predict(weights["agreed"], features))
    ours, theirs = predict(weights["program_disputed"], features), predict(weights["vlm_disputed"], features)
    return Decision(verdict.reading.answer, ours) if ours >= theirs else Decision(None, theirs)


def is_calibrated(models: Mapping[str, str]) -> bool:
    return set(models.values()) <= set(fitted.load_json("arbiter")["models"])
