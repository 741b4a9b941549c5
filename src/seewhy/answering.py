"""Decides who answers one request, the program or the VLM, and fills in its result."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from seewhy import arbiter, objections, tally
from seewhy.core.errors import (
    InputError,
    ModelError,
    ModelSettingError,
    NotFoundError,
    OutOfReachError,
    ProgramError,
    RefusedError,
)
from seewhy.core.request import MODES, Progress, Request
from seewhy.core.result import Result
from seewhy.evidence.verdict import Verdict
from seewhy.media.images import Picture
from seewhy.perception.asking import VlmAnswer
from seewhy.perception.premises import false_premise
from seewhy.perception.protocols import VLM
from seewhy.planning.formatting import hand_over_program
from seewhy.planning.plan import Plan

if TYPE_CHECKING:
    from seewhy.engine import Engine

_SURELY_THERE = 0.7
"""If fewer worlds find what the program presupposes, it may have taken a faint box on trust."""


@dataclass
class Answering:
    engine: "Engine"
    request: Request
    pictures: list[Picture]
    result: Result

    def run(self) -> None:
        request = self.request
        if not self.pictures:
            raise InputError("there is no image to look at")
        if request.mode not in MODES:
            raise InputError(f"the mode must be one of {', '.join(MODES)}, not {request.mode!r}")
        if request.program is None and not request.question.strip():
            raise InputError("the question is empty")
        if request.mode == "vlm":
            if request.task == "locate":
                raise ModelError("the VLM gives no boxes")
            self._take_vlm_answer(self._ask_vlm(), None)
        elif request.mode == "auto" and request.program is None and request.task == "ask":
            if reason := self._try_program():
                self._fall_back(reason)
        else:
            self._run_program(self._plan())

    def _plan(self) -> Plan:
        self.engine.sandbox.prepare()
        if self.request.program is None:
            plan = self.engine.plan(self.request.question, self.request.task, len(self.pictures))
        else:
            plan = Plan(self.request.program)
        self.result.program = plan.program
        if plan.refused:
            raise RefusedError(f"no valid program came: {plan.refused}")
        return plan

    def _run_program(self, plan: Plan) -> Verdict:
        request, result = self.request, self.result
        try:
            verdict = self.engine.deliberate(plan.program, self.pictures, request.question, request.task)
            result.steps = verdict.steps
            if verdict.reading.error:
                raise verdict.reading.error
        except ProgramError as error:
            is_planned_locate = request.task == "locate" and request.program is None and not plan.handed_over
            if is_planned_locate and isinstance(error, OutOfReachError):
                return self._locate_by_matching(error.reason)
            result.details["failed_line"] = error.line
            raise
        if request.program is None:
            objections.check_type(verdict, request)
        _take_program_answer(verdict, result)
        result.confidence = arbiter.program_confidence(verdict, plan.trust, has_own_llm=bool(self.engine.settings.llm))
        return verdict

    def _locate_by_matching(self, failure: str) -> Verdict:
        """The VLM gives no boxes, so the fallback is the object that best matches the whole expression."""
        self.result.details["first_attempt"] = {"program": self.result.program, "failure": failure}
        self.result.program = hand_over_program(self.request.question, "locate", 1)
        return self._run_program(Plan(self.result.program, handed_over=failure))

    def _try_program(self) -> str | None:
        """Returns the reason to ask the VLM instead, if there is one."""
        try:
            plan = self._plan()
            if plan.handed_over:
                return plan.handed_over
            verdict = self._run_program(plan)
        except ModelSettingError:
            raise
        except ModelError as error:
            return str(error)
        except ProgramError as error:
            return f"the program failed: {error}" if error.kind in ("program", "limit") else error.reason
        if verdict.only_asked_the_vlm:
            if name := verdict.steps[0]["arguments"].get("name"):
                return f"no detector here can tell whether there is any {name!r}"
            return "the program only passes the question on"
        if reason := objections.to_reading(verdict, self.request.question, self.pictures):
            return reason
        if verdict.answering < _SURELY_THERE and (absent := self._false_premise()):
            return f"no {absent[0]} was found"
        is_count = tally.applies_to(verdict, self.request.question)
        if tally.is_worth_asking_vlm(verdict) if is_count else arbiter.is_worth_asking_vlm(verdict, plan.trust):
            self._get_second_opinion(verdict, is_count=is_count)
        return None

    def _get_second_opinion(self, verdict: Verdict, *, is_count: bool) -> None:
        result = self.result
        try:
            other = self._ask_vlm()
        except ModelSettingError:
            raise
        except ModelError as error:
            self.engine.listener(Progress(f"The VLM could not give a second opinion: {error}", note=True))
            return
        decision = (
            tally.settle(verdict, other)
            if is_count and other.chances
            else arbiter.weigh(result.confidence, verdict, other)
        )
        result.details["vlm_answer"] = other.text
        if decision.program_answer is None:
            result.details["program_answer"] = result.answer
            self._take_vlm_answer(
                other, f"the program was unsure of its answer, {result.answer!r}, and the VLM was surer"
            )
        elif decision.program_answer != result.answer:
            chosen = verdict.giving(decision.program_answer)
            result.steps = chosen.steps
            _take_program_answer(chosen, result)
        result.confidence = decision.confidence

    def _fall_back(self, reason: str) -> None:
        self.result.fallback_reason = reason
        earlier_failure = f"; it was asked because {reason}" if self.engine.senses.failed - {VLM} else ""
        try:
            answer = self._ask_vlm()
        except ModelError as error:
            raise type(error)(f"{error}{earlier_failure}") from None
        # Only the small VLMs, which are those that give probabilities, need holding to what is there.
        may_be_invented = answer.probability is not None and answer.text not in ("no", "0")
        if may_be_invented and (absent := self._false_premise()):
            noun, sureness = absent
            reason = f"neither the detector nor the VLM sees the {noun} that the question takes for granted"
            if answer.form not in ("yes_no", "statement"):
                raise NotFoundError(reason)
            answer = replace(answer, text="no", probability=sureness)
        self._take_vlm_answer(answer, reason)

    def _false_premise(self) -> tuple[str, float] | None:
        if len(self.pictures) > 1:
            return None
        try:
            return false_premise(self.engine.senses, self.pictures[0], self.request.question)
        except ModelSettingError:
            raise
        except ModelError:
            return None

    def _ask_vlm(self) -> VlmAnswer:
        return self.engine.ask_vlm(self.request.question, self.pictures)

    def _take_vlm_answer(self, answer: VlmAnswer, reason: str | None) -> None:
        result = self.result
        result.answer, result.source, result.fallback_reason = answer.text, "vlm", reason
        result.confidence, result.boxes = arbiter.vlm_confidence(answer), []
        result.details.pop("alternatives", None)


def _take_program_answer(verdict: Verdict, result: Result) -> None:
    reading = verdict.reading
    assert reading.returned
    result.answer, result.source = reading.answer, "program"
    rivals = [
        {"answer": answer, "share": round(share, 2)}
        for answer, share in verdict.shares.items()
        if answer != reading.answer
    ]
    regions = reading.regions
    if len(regions) == 1:
        others = (verdict.readings[str(rival["answer"])].regions for rival in rivals)
        regions = regions + [found[0] for found in others if len(found) == 1]
    result.boxes = [list(region.box) for region in regions]
    result.details |= {
        "alternatives": rivals[:5],
        "line_values": reading.returned.line_values,
        "printed": reading.returned.printed,
    }
