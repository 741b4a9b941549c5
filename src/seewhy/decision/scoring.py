"""How far to trust a program and the VLM. `training/scoring.py` fits the weights."""

import math
from collections.abc import Mapping
from dataclasses import replace

from seewhy import fitted
from seewhy.core.odds import logit, predict
from seewhy.core.question import Question
from seewhy.decision.candidates import Candidate
from seewhy.execution.outcome import Outcome
from seewhy.language import answers
from seewhy.language.choices import meant_by
from seewhy.models.registry import Assigned
from seewhy.models.roles import ANSWERER, VLM
from seewhy.planning.plan import Plan
from seewhy.scene import reading
from seewhy.scene.asking import VlmAnswer

Features = dict[str, float]
_BELIEFS = {"detector", "narrower", "wider", "finder", "drawing", "position", "text", "crowd", "assumed"}
_BEYOND_A_SMALL_VLM = {"mask", "pose", "viewpoint"}
_LEAST_ESTIMATE, _NEAR_ENOUGH = 20, 0.15
_SENTENCE_CONFIDENCE = 0.6
"""A sentence has no one right answer, so its probability says little."""


def _weights(name: str) -> dict[str, float]:
    return fitted.load_json("scoring")[name]


def is_calibrated(models: Mapping[str, str]) -> bool:
    return set(models.values()) <= set(_weights("models"))


def is_fitted_on(model: Assigned) -> bool:
    return model.name in _weights("models")


def is_settled(outcome: Outcome) -> bool:
    """Tells whether an outcome rests only on beliefs about objects, places and words, which no VLM may override."""
    evidence = outcome.execution.trace.evidence
    return evidence <= _BELIEFS or "video" in evidence  # The VLM sees only a few of a video's frames.


def may_dispute(model: Assigned, question: Question, outcome: Outcome) -> bool:
    """Tells whether a VLM has a say against the program's evidence.

    A small one is at chance on bodies and viewpoints, and agrees that any word in sight is written on anything.
    """
    beyond_it = _BEYOND_A_SMALL_VLM | ({"text"} if question.is_binary else set())
    return not (model.capabilities.is_suggestible and outcome.execution.trace.evidence & beyond_it)


def is_estimate(outcome: Outcome) -> bool:
    """Tells whether the answer counts a crowd, and so is only about right."""
    value = outcome.execution.value
    return "crowd" in outcome.execution.trace.evidence and type(value) is int and value >= _LEAST_ESTIMATE


def _share_near_the_estimate(outcome: Outcome) -> float:
    estimate = int(outcome.execution.answer)
    counts = {int(answer): share for answer, share in outcome.shares.items() if answer.isdecimal()}
    return sum(share for count, share in counts.items() if abs(count - estimate) <= _NEAR_ENOUGH * estimate)


def _is_compound(outcome: Outcome) -> float:
    return float(len(outcome.execution.trace.steps) > 1)


def _number_features(digits: str) -> Features:
    return {"size": math.log1p(min(int(digits[:6]), 30)), "zero": float(digits == "0")}


def program_features(outcome: Outcome, plan: Plan) -> Features:
    answer, agreement = outcome.execution.answer, logit(outcome.agreement, 0.02)
    features = dict.fromkeys(outcome.execution.trace.evidence, 1.0) | {
        "agreement": agreement,
        "plain_agreement": agreement * is_settled(outcome),
        "plan": math.log(max(plan.trust, 0.02)),
        "compound": _is_compound(outcome),
    }
    if answer in ("yes", "no"):
        return features | {answer: 1.0}
    if answer.isdecimal():
        return features | {"number": 1.0} | _number_features(answer)
    return features | {"box" if outcome.execution.regions else "word": 1.0}


def vlm_features(answer: VlmAnswer) -> Features:
    question = answer.question
    form, sureness = "yes_no" if question.is_binary else question.form, logit(answer.probability or 0.5, 0.01)
    has_choices = not question.is_binary and bool(question.offered or question.choices)
    traits = {
        "choice" if has_choices else form: True,
        "logic": question.takes_logic,
        "direction": answers.is_direction(answer.text),
    }
    features = {name: 1.0 for name in traits if traits[name]}
    features |= {f"{name}_sureness": sureness for name in features}
    if has_choices:
        features["options"] = math.log(min(len(question.offered or question.choices), 4) / 2)
    if ANSWERER.name in answer.opinions and VLM.name in answer.opinions:
        features |= {"both": 1.0, "least_sure": logit(min(answer.opinions.values()), 0.01)}
    return (features | (_number_features(answer.text) if answer.text.isdecimal() else {})) | {
        "echo": float(form == "open" and not has_choices and answers.is_echo(answer.text, question.text)),
        "sureness": sureness,
        "statement": float(question.form == "statement"),
        "yes": float(answer.text == "yes"),
    }


def program_candidate(outcome: Outcome, plan: Plan, question: Question | None = None) -> Candidate:
    """Gives the program's answer, as one of the question's choices if it has any but yes and no."""
    execution = outcome.execution
    chosen = question and not question.is_binary and meant_by(execution.answer, question.offered)
    # Samples never doubt what was read out, so their agreement says nothing about it.
    as_read = reading.sureness(lines) if (lines := execution.lines_read_out) else 1.0
    confidence = predict(_weights("program"), program_features(outcome, plan))
    if is_estimate(outcome):
        confidence = _share_near_the_estimate(outcome) * plan.trust
    return Candidate(
        "program", chosen or execution.answer, min(confidence * outcome.answering, execution.trace.reliability, as_read)
    )


def vlm_candidate(answer: VlmAnswer, model: Assigned) -> Candidate:
    if answer.opinions:
        return Candidate("vlm", answer.text, predict(_weights("consulted"), vlm_features(answer)))
    if not is_fitted_on(model):
        return Candidate("vlm", answer.text, model.capabilities.reliability)
    is_sentence = answer.question.form == "long"
    return Candidate(
        "vlm", answer.text, _SENTENCE_CONFIDENCE if is_sentence else predict(_weights("vlm"), vlm_features(answer))
    )


def is_worth_asking_vlm(program: Candidate, outcome: Outcome, plan: Plan, model: Assigned) -> bool:
    """Tells whether the VLM may well correct the program: not if that is sure, nor if the VLM would be as lost."""
    if not is_fitted_on(model):
        return model.capabilities.reliability > program.confidence
    return predict(_weights("corrects"), program_features(outcome, plan)) >= fitted.load_json("scoring")["worth_asking"]


def joint_features(program: Candidate, vlm: Candidate, outcome: Outcome) -> Features:
    is_binary = program.answer in ("yes", "no")
    return {
        "program": logit(program.confidence),
        "vlm": logit(vlm.confidence),
        "binary": float(is_binary),
        "agree": float(answers.normalised(program.answer) == answers.normalised(vlm.answer)),
        "support": outcome.shares.get(vlm.answer, 0.0) / outcome.agreement * (not is_binary),
        "compound": _is_compound(outcome),
    }


def weigh(program: Candidate, vlm: Candidate, outcome: Outcome, model: Assigned) -> Candidate:
    """Gives the likelier of the two answers, with its confidence in the light of the other."""
    features = joint_features(program, vlm, outcome)
    if not is_fitted_on(model):
        surer = max(program, vlm, key=lambda candidate: candidate.confidence)
        return replace(program, confidence=surer.confidence) if features["agree"] else surer
    if features["agree"]:
        return replace(program, confidence=predict(_weights("agreed"), features))
    rescored = (
        replace(one, confidence=predict(_weights(f"{one.source}_disputed"), features)) for one in (program, vlm)
    )
    return max(rescored, key=lambda candidate: candidate.confidence)
