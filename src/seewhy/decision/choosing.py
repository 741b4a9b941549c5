"""The one place that decides who answers a question: the program or the VLM."""

from dataclasses import replace

from seewhy.core.errors import ModelError, NotFoundError
from seewhy.decision import scoring, videos
from seewhy.decision.candidates import Candidate, Case, Choice
from seewhy.decision.checks import CHECKS
from seewhy.language.descriptions import fits_an_empty_image
from seewhy.models.roles import VLM
from seewhy.scene import page_hints, premises
from seewhy.scene.asking import VlmAnswer
from seewhy.scene.emptiness import emptiness, nothing_shown

_UNWRITTEN = 0.2
"""The most confidence in a small VLM's own arithmetic."""


def choose(case: Case, *, always_ask: bool = False) -> Choice:
    """Chooses the answer. With `always_ask`, as in training, the VLM is heard wherever it may compete."""
    if not (case.plan and case.outcome):
        return _fall_back(case, case.obstacle)
    outcome = case.outcome
    if failure := next(filter(None, (check(case, outcome) for check in CHECKS)), None):
        return _fall_back(case, failure)
    program = scoring.program_candidate(outcome, case.plan, case.question)
    if scoring.is_settled(outcome):
        return Choice(program, program=program)
    try:
        model = case.context.perception.model(VLM)
        is_worth_asking = always_ask or scoring.is_worth_asking_vlm(program, outcome, case.plan, model)
        if not (is_worth_asking and scoring.may_dispute(model, case.question, outcome)):
            return Choice(program, program=program)
        other = case.context.ask_vlm(case.question)
    except ModelError as error:
        case.context.note(f"The VLM could not give a second opinion: {error}")
        return Choice(program, program=program)
    chosen = scoring.weigh(program, scoring.vlm_candidate(other, model), outcome, model)
    reason = f"the program was unsure of its answer, {program.answer!r}, and the VLM was surer"
    return Choice(chosen, reason if chosen.source == "vlm" else None, program, other)


def _fall_back(case: Case, reason: str | None) -> Choice:
    case = videos.for_the_vlm(case)
    context, question = case.context, case.question
    earlier_failure = f"; it was asked because {reason}" if context.perception.failed - {VLM.name} else ""
    try:
        answer = context.ask_vlm(question)
    except ModelError as error:
        raise ModelError(f"{error}{earlier_failure}") from None
    model = context.perception.model(VLM)
    if reason and not fits_an_empty_image(question, answer.text) and (empty := _emptiness(case)):
        if not question.is_binary:
            raise NotFoundError(nothing_shown(empty))
        reason, answer = nothing_shown(empty), replace(answer, text="no")
    must_choose = question.offered and not question.is_binary
    may_be_invented = (
        reason and model.capabilities.is_suggestible and answer.text not in ("no", "0") and not must_choose
    )
    if may_be_invented and (absent := premises.false_premise(context.perception, context.pictures, question)):
        noun, sureness = absent
        reason = f"no model sees the {noun} that the question takes for granted"
        if not question.is_binary:
            raise NotFoundError(reason)
        answer = VlmAnswer(question, "no", sureness)
    chosen = scoring.vlm_candidate(answer, model)
    return Choice(_held_to_the_page(case, chosen, reason) if reason else chosen, reason, vlm=answer)


def _held_to_the_page(case: Case, chosen: Candidate, reason: str) -> Candidate:
    """Spells the VLM's answer as the document does. A small VLM may not give a figure or name that it lacks."""
    perception = case.context.perception
    try:
        checked = page_hints.checked(perception, case.context.pictures, case.question, chosen.answer)
    except ModelError:
        return chosen
    if not (checked.is_unwritten and perception.model(VLM).capabilities.is_suggestible):
        return replace(chosen, answer=checked.text)
    if not checked.may_be_reckoned:
        raise NotFoundError(f"{reason}, and the VLM's answer, {chosen.answer!r}, is not written on the page")
    return replace(chosen, confidence=min(chosen.confidence, _UNWRITTEN))


def _emptiness(case: Case) -> str:
    kinds = [emptiness(case.context.perception, picture) for picture in case.context.pictures]
    return kinds[0] if all(kinds) else ""
