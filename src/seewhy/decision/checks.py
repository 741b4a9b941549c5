"""The checks that a planned program's outcome must pass. Each gives the reason why it fails, or None."""

from collections.abc import Callable

from seewhy.core.question import Question
from seewhy.decision.candidates import Case
from seewhy.execution.outcome import Execution, Outcome
from seewhy.language import answers, choices, parsing
from seewhy.scene import reading

_LEAST_SURENESS = 0.5


def wrong_type(execution: Execution, question: Question, task: str) -> str | None:
    """Says so if what a program returned cannot answer the question."""
    wanted = "yes or no" * (not isinstance(execution.value, bool)) if task == "filter" else _wanted(execution, question)
    return f"it returned {execution.answer[:40]!r} where the question calls for {wanted}" if wanted else None


def _wanted(execution: Execution, question: Question) -> str:
    value = execution.value
    if execution.regions:
        return "words"
    if question.offered:
        return "one of the choices" * (choices.meant_by(execution.answer, question.offered) is None)
    # A list answers several questions in one, and a word may be one of the options.
    if isinstance(value, list) or (isinstance(value, str) and question.has_options):
        return ""
    if question.form == "number":
        return "a number" * (not answers.is_number(execution.answer))
    if question.form == "yes_no":
        return "yes or no" * (not isinstance(value, bool))
    return "words" * (isinstance(value, bool) and question.asks_what)


def _failed(case: Case, outcome: Outcome) -> str | None:
    error = outcome.execution.error
    if error and error.kind not in ("program", "limit"):
        return error.reason
    failure = error or wrong_type(outcome.execution, case.question, case.context.request.task)
    return f"the program failed: {failure}" if failure else None


def _only_passed_on(_: Case, outcome: Outcome) -> str | None:
    trace = outcome.execution.trace
    is_echo = len(trace.steps) == 1 and trace.whole_scene_answer == outcome.execution.answer
    return "the program only passes the question on" if is_echo else None


def _judged_one_of_two(case: Case, outcome: Outcome) -> str | None:
    judged = [len(step["boxes"]) for step in outcome.execution.trace.steps if step["operation"] == "all"]
    is_unfounded = judged == [1] and outcome.execution.value is True and parsing.speaks_of_two(case.question)
    return "only one was found where the question speaks of both" if is_unfounded else None


def _read_the_wrong_text(case: Case, outcome: Outcome) -> str | None:
    """Rejects an answer that is simply all the text that was read, if that text is doubtful or does not fit."""
    if not (lines := outcome.execution.lines_read_out):
        return None
    if case.question.asks_the_time and not answers.has_clock_time(outcome.execution.answer):
        return "the text that was read gives no time"
    # Of a page, the VLM would give only a few words.
    if reading.fill_a_page(lines, case.context.pictures[outcome.execution.trace.lines_read[0][0]]):
        return None
    if reading.sureness(lines) < _LEAST_SURENESS:
        return "the text reader was unsure of what it read"
    return None


CHECKS: tuple[Callable[[Case, Outcome], str | None], ...] = (
    _failed,
    _only_passed_on,
    _judged_one_of_two,
    _read_the_wrong_text,
)
