"""On a document, chooses between the planned program, its other drafts, and asking the page's words."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from seewhy.context import RunContext
from seewhy.core.errors import ModelError
from seewhy.core.question import Question
from seewhy.decision.candidates import Case
from seewhy.decision.checks import wrong_type
from seewhy.documents import groups
from seewhy.language import asked, labels
from seewhy.language.answers import normalised
from seewhy.language.documents import ESSENTIALS
from seewhy.planning.bundled import readings
from seewhy.planning.formatting import as_program
from seewhy.planning.plan import Plan
from seewhy.scene import reading
from seewhy.scene.graphics import is_illustrated
from seewhy.scene.page_answers import is_worded

_DOUBTFUL, _LIKELY, _SURE = 0.4, 0.6, 0.8


def case_on_any_page(context: RunContext, question: Question, plan: Plan, as_planned: Callable[[], Case]) -> Case:
    """Gives the planned case, unless the pictures are documents and another reading of them is better."""
    if not _is_about_documents(context, question, plan):
        return as_planned()
    if context.kept_correction(question.text, "ask", len(context.pictures)):
        return as_planned()
    if tallied := _tallied(context, question):
        return tallied
    if not plan.obstacle and _leaves_words_out(plan.program, question):
        return _with_all_its_words(context, question, as_planned)
    if not _answers(planned := as_planned()):
        return _in_its_place(context, question, plan) or planned
    if readings.only_reads(plan.program):
        sureness = (
            _sureness(planned) if readings.labels_looked_up(plan.program) else min(_sureness(planned), plan.trust)
        )
        is_settled = question.is_binary or sureness >= _SURE or _looks_up_an_essential(plan.program)
        return (not is_settled and _asked(context, question, max(sureness, _LIKELY))) or _in_cents(planned)
    if _only_saw_the_word(planned):
        return _asked(context, question, _LIKELY) or _at_most(planned, _DOUBTFUL)
    if question.is_binary and _judged_a_word(planned):
        return _asked(context, question, _LIKELY) or planned
    if _found_nothing(planned) and (confirmed := _asked(context, question, _LIKELY)) and _said(confirmed) == "yes":
        return confirmed
    return (_may_miss_the_point(planned) and _asked(context, question, _LIKELY)) or planned


def _is_about_documents(context: RunContext, question: Question, plan: Plan) -> bool:
    """Tells by the pictures' looks, or by their text if that will be read anyway."""
    will_be_read = question.is_about_text if plan.obstacle else readings.only_reads(plan.program)
    tells = reading.reads_as_a_document if will_be_read else reading.is_a_document
    with suppress(ModelError):
        return all(tells(context.perception, picture) for picture in context.pictures)
    return False


def _tallied(context: RunContext, question: Question) -> Case | None:
    """Counts or adds up a table's rows, if the question names a value that several of them share."""
    tally = not question.is_binary and asked.tally_asked(question.plain)
    if not (tally and _is_one_worded_document(context)):
        return None
    layout = next(reading.layouts(context.perception, context.picture, context.picture.box))
    expression = groups.tally_for(layout, asked.asked_in(question.stem), tally)
    return _drafted(context, question, [(as_program(expression, 1), _LIKELY)]) if expression else None


def _leaves_words_out(program: str, question: Question) -> bool:
    named = readings.labels_looked_up(program)
    return named is not None and not asked.says_no_more(question.plain, *named)


def _looks_up_an_essential(program: str) -> bool:
    """Tells whether it only reads what a page's layout tells better than its words do, such as the issuer."""
    return [labels.concept_of(label) in ESSENTIALS for label in readings.labels_looked_up(program) or ()] == [True]


def _in_its_place(context: RunContext, question: Question, plan: Plan) -> Case | None:
    """Tries the drafts that look up just what is asked, then the whole question, then the other drafts."""
    whole = [
        (program, probability)
        for program, probability in plan.readings
        if readings.labels_looked_up(program) and not _leaves_words_out(program, question)
    ]
    if asked.is_for_a_lists_length(question.plain):
        whole.append((as_program("len(scene.read_labels())", 1), _LIKELY))
    others = [draft for draft in plan.readings if draft not in whole]
    # A label that is not on the page makes it likely that the answer is not either.
    least = _LIKELY if not plan.obstacle and readings.labels_looked_up(plan.program) else 0.0
    return _drafted(context, question, whole) or _asked(context, question, least) or _drafted(context, question, others)


def _answers(case: Case) -> bool:
    execution = case.outcome and case.outcome.execution
    if not execution or execution.error or wrong_type(execution, case.question, case.context.request.task):
        return False
    return not asked.asked_in(case.question.stem).rules_out(execution.answer)


def _sureness(case: Case) -> float:
    return case.outcome.execution.trace.reliability if case.outcome else 0.0


def _said(case: Case) -> str:
    return normalised(case.outcome.execution.answer) if case.outcome else ""


def _at_most(case: Case, sureness: float) -> Case:
    if case.outcome:
        case.outcome.execution.trace.reliability = min(_sureness(case), sureness)
    return case


def _in_cents(case: Case) -> Case:
    """Writes 57.5 as 57.50, if it was worked out from amounts that are all written with two decimals."""
    assert case.outcome and case.plan
    execution = case.outcome.execution
    read = [str(step.get("result")) for step in execution.trace.steps]
    are_amounts = all(re.search(r"\d[.,]\d\d(?![\d%])", one) for one in read)
    is_a_sum = "return round(sum(" in case.plan.program
    if not (are_amounts and re.fullmatch(r"-?\d+(?:\.\d)?" if is_a_sum else r"-?\d+\.\d", execution.answer)):
        return case
    answer = f"{float(execution.answer):.2f}"
    shares = {answer: case.outcome.agreement}
    return replace(case, outcome=replace(case.outcome, execution=replace(execution, answer=answer), shares=shares))


def _only_saw_the_word(planned: Case) -> bool:
    """Tells whether a program said yes because a thing is named, though more was asked: "Must I bring a laptop?"."""
    assert planned.outcome
    execution = planned.outcome.execution
    named = [
        str(step["arguments"].get("object_name")) for step in execution.trace.steps if step["operation"] == "exists"
    ]
    is_by_name = execution.trace.evidence == {"text"} and len(named) == len(execution.trace.steps)
    return execution.value is True and is_by_name and not asked.says_no_more(planned.question.plain, *named)


def _judged_a_word(planned: Case) -> bool:
    """Tells whether a program found a noun as a word, and tested a description of it by the words around."""
    assert planned.outcome
    trace = planned.outcome.execution.trace
    return trace.evidence == {"text"} and any(step["operation"] == "matches" for step in trace.steps)


def _found_nothing(planned: Case) -> bool:
    """Tells whether a program said no after looking for objects, which the page may name in other words."""
    assert planned.outcome
    execution = planned.outcome.execution
    return execution.value is False and "text" not in execution.trace.evidence


def _may_miss_the_point(planned: Case) -> bool:
    """Tells whether a program looked for objects on a page, or read all of it out, where a value may be wanted."""
    assert planned.outcome
    execution = planned.outcome.execution
    if execution.lines_read_out:
        return not asked.is_for_all_the_text(planned.question.plain)
    question, evidence = planned.question, execution.trace.evidence
    if question.form == "number":
        if evidence == {"text"} and asked.is_for_a_sum(question.plain) and _places_found(planned) > 1:
            return False
        counted_several = "text" not in evidence and type(execution.value) is int and execution.value > 1
        return not (counted_several and all(map(is_illustrated, planned.context.pictures)))
    return not question.is_binary and evidence != {"text"}


def _places_found(case: Case) -> int:
    assert case.outcome
    return sum(len(step["boxes"]) for step in case.outcome.execution.trace.steps)


def _with_all_its_words(context: RunContext, question: Question, as_planned: Callable[[], Case]) -> Case:
    """Prefers the whole question to a lookup whose label leaves some of its words out."""
    whole = _asked(context, question)
    if whole and _sureness(whole) >= _LIKELY:
        return whole
    planned = as_planned()
    if not _answers(planned):
        return whole or planned
    if not _may_be_asked(context, question):
        return planned
    if whole and _said(whole) == _said(planned):
        return max(whole, _at_most(planned, _SURE), key=_sureness)
    return whole or _at_most(planned, _DOUBTFUL)


def _may_be_asked(context: RunContext, question: Question) -> bool:
    is_short = question.form != "long" or asked.is_for_a_reason(question.plain)
    is_for_words = is_short and not (question.offered or asked.is_about_looks(question.plain))
    if question.is_binary and asked.states_a_figure(question.plain):
        return False
    return is_for_words and not asked.takes_reckoning(question.plain) and _is_one_worded_document(context)


def _is_one_worded_document(context: RunContext) -> bool:
    with suppress(ModelError):
        return len(context.pictures) == 1 and is_worded(context.perception, context.picture)
    return False


def _asked(context: RunContext, question: Question, least: float = 0.0) -> Case | None:
    if not _may_be_asked(context, question):
        return None
    call = "confirms" if question.is_binary else "read_answer"
    with suppress(ModelError):
        case = _run(context, question, Plan(as_program(f"scene.{call}({question.stem.strip()!r})", 1)))
        # A VLM that the user has named is likely to be the better reader of a doubtful page.
        least = max(least, _SURE if context.settings.vlm else _LIKELY * (question.form == "long"))
        return case if _answers(case) and _sureness(case) >= least else None
    return None


def _run(context: RunContext, question: Question, plan: Plan) -> Case:
    return Case(context, question, plan, context.execute(plan.program))


def _drafted(context: RunContext, question: Question, drafts: list[tuple[str, float]]) -> Case | None:
    """Takes the likeliest of the planner's doubtful drafts that finds what it looks for."""
    for program, probability in drafts:
        if _answers(case := _run(context, question, Plan(program, probability))):
            return _at_most(_in_cents(case), _DOUBTFUL + probability / 2)
    return None
