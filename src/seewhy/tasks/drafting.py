"""Lets a named language model revise a program that failed from its trace, and lets several programs vote."""

import json
from collections import Counter
from dataclasses import dataclass, replace

from seewhy.context import RunContext
from seewhy.core.errors import ModelError, ModelSettingError, SandboxLostError
from seewhy.core.question import Question
from seewhy.core.request import Progress
from seewhy.decision.checks import wrong_type
from seewhy.execution.outcome import Execution
from seewhy.language.answers import normalised
from seewhy.models.roles import LLM
from seewhy.planning import prompted
from seewhy.planning.lifting import lifted
from seewhy.planning.plan import Plan

_MOST_REVISIONS = 2
_LEAST_RELIABILITY = 0.7
"""A weaker model makes its program worse when it is shown the trace."""
_TRUST_IN_A_REVISION = 0.7
"""It is written to get some answer out of this very image, which a false premise would also give."""
_MOST_STEPS_TOLD, _LONGEST_STEP, _LONGEST_COMMENT = 20, 300, 100


@dataclass(frozen=True)
class _Trial:
    plan: Plan
    execution: Execution | None = None
    """None if the sandbox refused the program."""
    problem: str | None = None


def plan_on_scene(context: RunContext, question: Question, task: str) -> Plan:
    """Gives the question's plan. A named model's are first tried on the scene, to revise them and let them vote.

    `filter` and `search` run one program on every file, so theirs is left alone.
    """
    count = len(context.pictures)
    plan = context.plan(question, task, count)
    is_named = context.settings.llm and not context.kept_correction(question.text, task, count)
    return _Drafting(context, question, task).settled(plan) if is_named and context.request.task == task else plan


@dataclass(frozen=True)
class _Drafting:
    context: RunContext
    question: Question
    task: str

    def settled(self, first: Plan) -> Plan:
        may_revise = self.context.perception.model(LLM).capabilities.reliability >= _LEAST_RELIABILITY
        if not may_revise and self.context.settings.samples == 1:
            return first
        trials = [self._tried(plan) for plan in (first, *self._other_drafts())]
        if answered := [trial for trial in trials if not trial.problem]:
            return _elected(answered, len(trials))
        failed = next((trial for trial in trials if trial.execution), None)
        return first if not failed else (may_revise and self._revised(failed)) or failed.plan

    def _messages(self, draft: int = 0) -> prompted.Messages:
        setting = "video" if self.context.footage and self.task == "ask" else self.task
        return prompted.messages_for(self.question.text, setting, len(self.context.pictures), draft)

    def _written(self, messages: prompted.Messages, draft: int = 0) -> Plan | None:
        key, once = ("program", json.dumps(messages), draft), self.context.perception.once
        try:
            plan = Plan(**once(LLM, key, lambda llm: vars(prompted.write(llm, messages, draft))))
        except (ModelError, ModelSettingError) as error:  # It gave one program, and that still serves.
            self.context.note(f"No further program came: {error}")
            return None
        return replace(plan, program=lifted(plan.program)) if self.context.footage else plan

    def _other_drafts(self) -> list[Plan]:
        plans, wanted = [], self.context.settings.samples
        for draft in range(1, wanted):
            self.context.perception.listener(Progress(f"Writing program {draft + 1} of {wanted}"))
            if not (plan := self._written(self._messages(draft), draft)):
                break
            plans.append(plan)
        return plans

    def _tried(self, plan: Plan) -> _Trial:
        if plan.refused:
            return _Trial(plan, problem=plan.refused)
        is_referring, options = self.task == "locate", self.question.offered or self.question.choices
        execution = self.context.execute(plan.program, is_referring=is_referring, options=options).execution
        if execution.error:
            return _Trial(plan, execution, str(execution.error))
        if is_referring:
            return _Trial(plan, execution, None if execution.regions else "it returned no patch")
        return _Trial(plan, execution, wrong_type(execution, self.question, self.task))

    def _revised(self, failed: _Trial) -> Plan | None:
        """Gives the first revision that answers. A model that repeats a program stands by it."""
        messages, trial, seen = self._messages(), failed, {failed.plan.program}
        for _ in range(_MOST_REVISIONS):
            if not trial.execution or isinstance(trial.execution.error, SandboxLostError):
                break
            self.context.perception.listener(Progress("Revising the program"))
            messages = prompted.with_feedback(messages, trial.plan.program, trial.problem or "", _told(trial.execution))
            if not (plan := self._written(messages)) or plan.program in seen:
                break
            seen.add(plan.program)
            if not (trial := self._tried(plan)).problem:
                return _remarked(plan, f"Revised after the first try failed: {failed.problem}", _TRUST_IN_A_REVISION)
        return None


def _told(execution: Execution) -> list[str]:
    """Lists the last calls with what each gave."""
    calls = []
    for step in execution.trace.steps[-_MOST_STEPS_TOLD:]:
        facts = {"line": step["line"], "call": step["operation"], **step["arguments"], "gave": step["result"]}
        calls.append(json.dumps(facts, ensure_ascii=False)[:_LONGEST_STEP])
    return calls


def _elected(answered: list[_Trial], drafts: int) -> Plan:
    """Gives the first program with the commonest answer, trusted by its share of all the drafts."""
    answers = [normalised(trial.execution.answer) for trial in answered if trial.execution]
    answer, votes = Counter(answers).most_common(1)[0]
    plan = answered[answers.index(answer)].plan
    return plan if drafts == 1 else _remarked(plan, f"{votes} of {drafts} programs gave this answer.", votes / drafts)


def _remarked(plan: Plan, comment: str, probability: float) -> Plan:
    """Says in the program how it came about, so that wherever it is shown or stored, that is too."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in comment).split())
    return replace(plan, program=f"# {line[:_LONGEST_COMMENT]}\n{plan.program}", probability=probability)
