"""Answers a question: plans it, runs the program, and fills in the result from what `choose` decides."""

import re
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from seewhy.context import RunContext
from seewhy.core.errors import InputError, ModelError, NotFoundError, ProgramError, RefusedError, SandboxLostError
from seewhy.core.question import Question
from seewhy.core.request import MODES
from seewhy.core.result import Alternative, Result
from seewhy.core.steps import Step
from seewhy.decision import scoring
from seewhy.decision.candidates import Candidate, Case
from seewhy.decision.checks import wrong_type
from seewhy.decision.choosing import choose
from seewhy.execution.outcome import Outcome
from seewhy.language import answers, choices
from seewhy.language.comparisons import answer_for_copies
from seewhy.language.parsing import as_statement, parse
from seewhy.planning.plan import Plan
from seewhy.planning.requirements import returns_a_truth
from seewhy.scene.sameness import are_copies
from seewhy.tasks.drafting import plan_on_scene
from seewhy.tasks.page_questions import case_on_any_page
from seewhy.tasks.understanding import understood

_MOST_ALTERNATIVES = 5
_CALLS_GIVING_A_WAY = ("facing", "heading", "direction_from", "hand_holding")
_GIVES_A_SIDE = r'return "(?:left|right|top|bottom|above|below)" if \w+\.is_(?:at|related)\('
_SURE_OF_COPIES = 0.98


def ask(context: RunContext, result: Result) -> None:
    given = context.request.options.get("choices")
    offered = () if given is None else choices.checked(given)
    with question_of(context, result) as understood_question:
        question = parse(understood_question.text, offered)
        answer(context, question, result)
        said = result.answer or ""
    if result.source == "program" and question.form == "number" and len(context.pictures) == 1:
        result.boxes = _boxes_counted(result.steps, result.value)
    if question.offered:  # In the asker's own spelling, whatever the question's language.
        result.answer = choices.meant_by(said, question.offered)
        if result.answer is None:
            raise ProgramError(f"the answer, {said[:40]!r}, is none of the choices")
        if not question.is_binary and result.answer != said:
            result.value = answers.value_of(result.answer, question.form)


def _boxes_counted(steps: list[Step], count: object) -> list[list[float]]:
    """Gives all the boxes that were found, or those that a last step kept of them, if the answer is their number."""
    searches = [step for step in steps if step["operation"] == "find"]
    counting = searches if searches[-1:] == steps[-1:] else steps[-1:]
    kept = [mark["box"] for step in counting if "time" not in step for mark in step["boxes"] if mark["kept"]]
    return kept if len(kept) == count else []


def holds(context: RunContext, result: Result) -> None:
    """Answers yes or no for `filter`, whatever the wording."""
    with question_of(context, result) as question:
        check_is_statement(question)
        answer(context, as_claim(context, question), result)


def check_is_statement(question: Question) -> None:
    if not question.is_binary and (question.form == "number" or question.is_asked):
        raise InputError(f"filter needs a statement or a yes/no question; for {question.text!r} use ask --each")


def as_claim(context: RunContext, question: Question) -> Question:
    """Takes a bare phrase as it is if its program says yes or no, and otherwise makes a sentence of it."""
    if question.is_binary:
        return question
    if context.request.mode != "vlm" and context.request.program is None:
        with suppress(ModelError):
            plan = context.plan(question, "ask", len(context.pictures) or 1)
            if not plan.obstacle and returns_a_truth(plan.program):
                return replace(question, form="statement")
    return parse(as_statement(question.text))


def plan_only(context: RunContext, result: Result) -> None:
    task, image_count = context.request.options["task"], context.request.options["images"]
    with understood(context, result, task, image_count) as question:
        plan = context.plan(question, task, image_count)
        result.program, result.confidence, result.fallback_reason = plan.program, plan.probability, plan.handed_over
    if plan.refused:
        raise RefusedError(plan.obstacle or "")
    result.source = "vlm" if plan.handed_over else "program"


def question_of(context: RunContext, result: Result, task: str = "ask") -> AbstractContextManager[Question]:
    """Checks a request about a scene, and gives its question as understood."""
    request = context.request
    if not context.pictures:
        raise InputError("there is no image to look at")
    if request.mode not in MODES:
        raise InputError(f"the mode must be one of {', '.join(MODES)}, not {request.mode!r}")
    if request.program is None and not request.question.strip():
        raise InputError("the question is empty")
    return understood(context, result, task, len(context.pictures))


def answer(context: RunContext, question: Question, result: Result) -> None:
    request = context.request
    if request.mode == "program" or (request.program is not None and request.mode == "auto"):
        plan = plan_for(context, question, "ask", result)
        outcome = run_or_fail(context, plan, result, options=_options(question))
        if request.program is None and (mismatch := wrong_type(outcome.execution, question, request.task)):
            raise ProgramError(mismatch)
        take_program_answer(scoring.program_candidate(outcome, plan), outcome, result)
        return
    if request.mode == "auto" and (same := _answer_for_copies(context, question)):
        result.answer, result.source, result.confidence = same, "program", _SURE_OF_COPIES
        result.value = answers.value_of(same, question.form)
        return
    case = Case(context, question) if request.mode == "vlm" else case_for(context, question)
    result.program = case.plan.program if case.plan else None
    if case.outcome:
        _record_steps(context, case.outcome, result)
    choice = choose(case)
    result.fallback_reason = choice.reason
    if choice.program and choice.vlm:
        result.details["vlm_answer"] = choice.vlm.text
    if case.outcome and choice.chosen.source == "program":
        take_program_answer(choice.chosen, case.outcome, result)
        return
    if choice.program:
        result.details["program_answer"] = choice.program.answer
    result.answer, result.source, result.confidence = choice.chosen.answer, "vlm", choice.chosen.confidence
    result.value = answers.value_of(choice.chosen.answer, question.form)


def _answer_for_copies(context: RunContext, question: Question) -> str | None:
    """Compares the pixels if a question asks how its images differ, since a VLM always finds that they do."""
    same = answer_for_copies(question) if len(context.pictures) > 1 else None
    is_allowed = same and (not question.offered or choices.meant_by(same, question.offered))
    return same if is_allowed and are_copies(context.pictures) else None


def _options(question: Question) -> tuple[str, ...]:
    return question.offered or question.choices


def case_for(context: RunContext, question: Question) -> Case:
    """Plans the question and runs its program, as far as that goes."""
    context.sandbox.prepare()
    try:
        plan = plan_on_scene(context, question, "ask")
    except ModelError as error:
        return Case(context, question, obstacle=str(error))
    return case_on_any_page(context, question, plan, lambda: _as_planned(context, question, plan))


def _as_planned(context: RunContext, question: Question, plan: Plan) -> Case:
    if plan.obstacle:
        return Case(context, question, plan, obstacle=plan.obstacle)
    case = Case(context, question, plan, outcome := context.execute(plan.program, options=_options(question)))
    is_missing = isinstance(outcome.execution.error, NotFoundError)
    return (is_missing and _granting(context, question, plan)) or case


def _granting(context: RunContext, question: Question, plan: Plan) -> Case | None:
    """Takes faint boxes for what the question presupposes, if it only asks where: a small VLM is at chance on that.

    Asked which way, which side or which hand, it also takes whatever fits the words best.
    """
    asks_a_way = not question.is_binary and any(f".{name}(" in plan.program for name in _CALLS_GIVING_A_WAY)
    asks_a_way |= bool(re.search(_GIVES_A_SIDE, plan.program))
    outcome = context.execute(plan.program, is_referring=asks_a_way, grants_premises=True, options=_options(question))
    is_about_places = asks_a_way or ("position" in outcome.execution.trace.evidence and scoring.is_settled(outcome))
    return Case(context, question, plan, outcome) if is_about_places and not outcome.execution.error else None


def plan_for(context: RunContext, question: Question, task: str, result: Result) -> Plan:
    """Gives the request's own program, or a planned one."""
    context.sandbox.prepare()
    given = context.request.program
    plan = plan_on_scene(context, question, task) if given is None else Plan(given)
    result.program = plan.program
    if plan.refused:
        raise RefusedError(plan.obstacle or "")
    return plan


def run_or_fail(
    context: RunContext, plan: Plan, result: Result, *, is_referring: bool = False, options: tuple[str, ...] = ()
) -> Outcome:
    outcome = context.execute(plan.program, is_referring=is_referring, options=options)
    _record_steps(context, outcome, result)
    if outcome.execution.error:
        raise outcome.execution.error
    return outcome


def _record_steps(context: RunContext, outcome: Outcome, result: Result) -> None:
    result.steps = outcome.execution.trace.steps
    if error := outcome.execution.error:
        result.details["failed_line"] = error.line
    if isinstance(error, SandboxLostError):
        context.perception.failed.add("sandbox")


def take_program_answer(chosen: Candidate, outcome: Outcome, result: Result) -> None:
    execution = outcome.execution
    assert execution.returned
    result.answer, result.source, result.confidence = chosen.answer, "program", chosen.confidence
    result.value = execution.value
    rivals = {answer: share for answer, share in outcome.shares.items() if answer != chosen.answer}
    result.boxes = [list(region.box) for region in execution.regions]
    alternatives = [Alternative(answer=answer, share=round(share, 2)) for answer, share in rivals.items()]
    result.details["alternatives"] = alternatives[:_MOST_ALTERNATIVES]
    if scoring.is_estimate(outcome) and chosen.answer == execution.answer:
        result.answer, result.details["alternatives"] = answers.roughly(chosen.answer), []
    result.details["line_values"] = execution.returned.line_values
    result.details["printed"] = execution.returned.printed
    if execution.returned.is_a_time:
        result.details["unit"] = "s"
