"""Plan, run, decide: the one path that every command takes."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from seewhy import arbiter, scenes, wording
from seewhy.errors import (
    InputError,
    ModelError,
    ModelSettingError,
    NotFoundError,
    OutOfReachError,
    ProgramError,
    RefusedError,
    SeewhyError,
    StorageError,
)
from seewhy.evidence.verdict import Verdict, deliberate
from seewhy.images import Picture
from seewhy.installation import fingerprint
from seewhy.models.toolbox import ModelToolbox
from seewhy.perception.asking import VlmAnswer, ask_vlm
from seewhy.perception.premises import false_premise
from seewhy.perception.protocols import LLM, VLM, Toolbox
from seewhy.perception.senses import Senses
from seewhy.planning.coverage import uses_own_frame
from seewhy.planning.formatting import hand_over_program
from seewhy.planning.plan import PLANNER, Plan
from seewhy.planning.prompted import plan_with
from seewhy.records import MODES, Listener, Progress, Request, Result, ignore_progress
from seewhy.sandbox.check import check_program
from seewhy.sandbox.runner import Sandbox
from seewhy.settings import Settings
from seewhy.store.cache import Cache
from seewhy.store.runs import RunStore

Work = Callable[[Request, list[Picture], Result], None]
"""Fills in the result of a request whose images have been opened."""


class Engine:
    """Keeps models loaded between requests. Threads may share one; it serves them in turn."""

    def __init__(self, settings: Settings | None = None, *, toolbox: Toolbox | None = None, **overrides: Any) -> None:
        self.settings = settings or Settings.load(**overrides)
        self._cache = Cache(self.settings.home / "cache.db", self.settings.cache_mb, fingerprint())
        self.toolbox = toolbox or ModelToolbox(self.settings, self._cache)
        self.senses = Senses(self.toolbox, self._cache)
        self.sandbox = Sandbox()
        self.runs = RunStore(self.settings.home, self.settings.history_mb)
        self._listener: Listener = ignore_progress
        self._lock = threading.RLock()

    def ask(self, image: Any, question: str, *, mode: str = "auto") -> Result:
        """`image` is a path, bytes, a Pillow image or a list of those. Raises `SeewhyError` if there is no answer."""
        return self.perform(scenes.request_for(image, question, mode=mode)).raise_for_error()

    def perform(self, request: Request, listener: Listener = ignore_progress, work: Work | None = None) -> Result:
        """Failures come back in the result's `error`. Other tasks pass their own `work`."""
        with self._lock:
            started = time.perf_counter()
            result, pictures = Result.for_request(request), []
            self._listener = self.toolbox.listener = listener
            self.senses.used, self.senses.failed = {}, set()
            self._cache.start_request(reuse=request.cache and self.settings.cache)
            try:
                pictures = scenes.open_scene(request, self._cache)
                (work or self.answer)(request, pictures, result)
            except SeewhyError as error:
                result.fail(error)
            result.models = dict(self.senses.used)
            if self.senses.failed:
                result.details["failed_roles"] = sorted(self.senses.failed)
            result.confidence = round(result.confidence, 3)
            result.details.setdefault("calibrated", arbiter.is_calibrated(result.models))
            result.seconds = round(time.perf_counter() - started, 3)
            if request.record and self.settings.history and (result.error or {}).get("kind") != InputError.kind:
                self._record(request, pictures, result)
            return result

    def plan(self, question: str, task: str, image_count: int) -> Plan:
        if not question.strip():
            raise InputError("the question is empty")
        if task not in ("ask", "locate"):
            raise InputError(f"the task must be ask or locate, not {task!r}")
        if task == "locate" and image_count != 1:
            raise InputError("locate takes one image")
        if kept := self._kept_correction(question, task, image_count):
            return Plan(kept)
        if task == "ask" and uses_own_frame(wording.normalise(question)):
            reason = "the question is about an object's own left, right or facing, which boxes cannot tell"
            return Plan(hand_over_program(question, task, image_count), handed_over=reason)
        self._listener(Progress("Planning"))
        key = ("plan", question, task, image_count)
        if self.settings.llm:
            return Plan(**self.senses.once(LLM, key, lambda llm: vars(plan_with(llm, question, task, image_count))))
        return Plan(**self.senses.once(PLANNER, key, lambda planner: vars(planner.plan(question, task, image_count))))

    def _kept_correction(self, question: str, task: str, image_count: int) -> str | None:
        try:
            return self.runs.correction_for(question, task, image_count)
        except StorageError as error:
            self._listener(Progress(f"Kept corrections were not consulted: {error}", note=True))
            return None

    def deliberate(self, program: str, pictures: list[Picture], question: str, task: str) -> Verdict:
        check_program(program)
        form = "locate" if task == "locate" else wording.answer_form(question)
        return deliberate(self.sandbox, self.senses, program, pictures, self._listener, form)

    def ask_vlm(self, question: str, pictures: list[Picture]) -> VlmAnswer:
        self._listener(Progress("Asking the VLM"))
        return ask_vlm(self.senses, [(picture, picture.box) for picture in pictures], question)

    def answer(self, request: Request, pictures: list[Picture], result: Result) -> None:
        if not pictures:
            raise InputError("there is no image to look at")
        if request.mode not in MODES:
            raise InputError(f"the mode must be one of {', '.join(MODES)}, not {request.mode!r}")
        if request.program is None and not request.question.strip():
            raise InputError("the question is empty")
        if request.mode == "vlm":
            if request.task == "locate":
                raise ModelError("the VLM gives no boxes")
            self._take_vlm_answer(self.ask_vlm(request.question, pictures), None, result)
            return
        may_fall_back = request.mode == "auto" and request.program is None and request.task == "ask"
        try:
            reason = self._answer_by_program(request, pictures, result, may_fall_back=may_fall_back)
        except (ProgramError, ModelError) as error:
            result.details["failed_line"] = getattr(error, "line", None)
            if not may_fall_back or isinstance(error, ModelSettingError):
                raise
            reason = _reason_in(error)
        if reason:
            self._fall_back(request.question, pictures, reason, result)

    def _fall_back(self, question: str, pictures: list[Picture], reason: str, result: Result) -> None:
        result.fallback_reason = reason
        earlier_failure = f"; it was asked because {reason}" if self.senses.failed - {VLM} else ""
        try:
            answer = self.ask_vlm(question, pictures)
        except ModelError as error:
            raise type(error)(f"{error}{earlier_failure}") from None
        # Only the small VLMs, which are those that give probabilities, need holding to what is there.
        may_be_made_up = len(pictures) == 1 and answer.probability and answer.text not in ("no", "0")
        if may_be_made_up and (absent := self._false_premise(question, pictures[0])):
            noun, sureness = absent
            reason = f"neither the detector nor the VLM sees the {noun} that the question takes for granted"
            if answer.form not in ("yes_no", "statement"):
                raise NotFoundError(reason)
            answer = replace(answer, text="no", probability=sureness)
        self._take_vlm_answer(answer, reason, result)

    def _false_premise(self, question: str, picture: Picture) -> tuple[str, float] | None:
        try:
            return false_premise(self.senses, picture, question)
        except ModelSettingError:
            raise
        except ModelError:
            return None

    def _answer_by_program(
        self, request: Request, pictures: list[Picture], result: Result, *, may_fall_back: bool
    ) -> str | None:
        """Returns the reason to ask the VLM instead, if there is one."""
        self.sandbox.prepare()
        plan = (
            self.plan(request.question, request.task, len(pictures))
            if request.program is None
            else Plan(request.program)
        )
        result.program = plan.program
        if plan.refused:
            raise RefusedError(f"no valid program came: {plan.refused}")
        if plan.handed_over and may_fall_back:
            return plan.handed_over
        verdict = self.deliberate(plan.program, pictures, request.question, request.task)
        if isinstance(verdict.reading.error, OutOfReachError) and request.task == "locate" and request.program is None:
            # The VLM gives no boxes, so the fallback is the object that best matches the whole expression.
            result.details["first_attempt"] = {"program": plan.program, "failure": verdict.reading.error.reason}
            plan = Plan(hand_over_program(request.question, "locate", 1), handed_over=verdict.reading.error.reason)
            result.program, verdict = plan.program, self.deliberate(plan.program, pictures, request.question, "locate")
        result.steps = verdict.steps
        if verdict.reading.error:
            raise verdict.reading.error
        if request.program is None:
            _check_type(verdict, request)
        _take_program_answer(verdict, result)
        result.confidence = arbiter.program_confidence(verdict, plan.trust, has_own_llm=bool(self.settings.llm))
        if not may_fall_back:
            return None
        if verdict.only_asked_the_vlm:
            name = verdict.steps[0]["arguments"].get("name")
            return (
                f"no detector here can tell whether there is any {name!r}"
                if name
                else "the program only passes the question on"
            )
        if arbiter.is_worth_asking_vlm(verdict, plan.trust):
            self._get_second_opinion(request.question, pictures, verdict, result)
        return None

    def _get_second_opinion(self, question: str, pictures: list[Picture], verdict: Verdict, result: Result) -> None:
        try:
            other = self.ask_vlm(question, pictures)
        except ModelSettingError:
            raise
        except ModelError as error:
            self._listener(Progress(f"The VLM could not give a second opinion: {error}", note=True))
            return
        decision = arbiter.weigh(result.confidence, verdict, other)
        result.details["vlm_answer"] = other.text
        if not decision.program_wins:
            result.details["program_answer"] = result.answer
            self._take_vlm_answer(
                other, f"the program was unsure of its answer, {result.answer!r}, and the VLM was surer", result
            )
        result.confidence = decision.confidence

    @staticmethod
    def _take_vlm_answer(answer: VlmAnswer, reason: str | None, result: Result) -> None:
        result.answer, result.source, result.fallback_reason = answer.text, "vlm", reason
        result.confidence, result.boxes = arbiter.vlm_confidence(answer), []
        result.details.pop("alternatives", None)

    def _record(self, request: Request, pictures: list[Picture], result: Result) -> None:
        has_depth = "depth" in result.models and len(pictures) == 1 and not result.error
        sources, previews = scenes.as_stored(request, pictures, self.senses.depth_map if has_depth else None)
        try:
            result.run = self.runs.add(result, sources, previews)
        except StorageError as error:
            self._listener(Progress(f"This run was not stored: {error}", note=True))

    def close(self) -> None:
        with self._lock:
            self.sandbox.close()
            self._cache.close()
            self.runs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _reason_in(error: ProgramError | ModelError) -> str:
    if error.kind in ("program", "limit"):
        return f"the program failed: {error}"
    return error.reason if isinstance(error, ProgramError) else str(error)


def _check_type(verdict: Verdict, request: Request) -> None:
    answer, form = verdict.reading.answer, wording.answer_form(request.question)
    if request.task == "locate":
        wanted = "" if verdict.reading.regions else "a patch"
    elif form == "number":
        wanted = "" if answer.lstrip("-").replace(".", "", 1).isdecimal() else "a number"
    elif form == "open":
        wanted = "words" * bool(verdict.reading.regions)
    else:
        wanted = "" if answer.lower() in ("yes", "no") else "yes or no"
    if wanted:
        raise ProgramError(f"it returned {answer[:40]!r} where the question calls for {wanted}")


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
        regions = regions + [
            found[0] for rival in rivals if len(found := verdict.rivals.get(str(rival["answer"]), [])) == 1
        ]
    result.boxes = [list(region.box) for region in regions]
    result.details |= {
        "alternatives": rivals[:5],
        "line_values": reading.returned.line_values,
        "printed": reading.returned.printed,
    }
