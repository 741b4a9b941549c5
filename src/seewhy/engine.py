"""Plan, run, decide: the one path that every command takes."""

import threading
import time
from collections.abc import Callable
from typing import Any, Self

from seewhy import arbiter
from seewhy.answering import Answering
from seewhy.core.errors import (
    InputError,
    SeewhyError,
    StorageError,
)
from seewhy.core.request import Listener, Progress, Request, ignore_progress
from seewhy.core.result import Result
from seewhy.evidence.verdict import Verdict, deliberate
from seewhy.execution.sandbox.check import check_program
from seewhy.execution.sandbox.runner import Sandbox
from seewhy.installation import fingerprint
from seewhy.language import wording
from seewhy.media import scenes
from seewhy.media.images import Picture
from seewhy.models.toolbox import ModelToolbox
from seewhy.perception.asking import VlmAnswer, ask_vlm
from seewhy.perception.protocols import LLM, Toolbox
from seewhy.perception.senses import Senses
from seewhy.planning.coverage import uses_own_frame
from seewhy.planning.formatting import hand_over_program
from seewhy.planning.plan import PLANNER, Plan
from seewhy.planning.prompted import plan_with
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
        self.listener: Listener = ignore_progress
        self._lock = threading.RLock()

    def ask(self, image: Any, question: str, *, mode: str = "auto") -> Result:
        """`image` is a path, bytes, a Pillow image or a list of those. Raises `SeewhyError` if there is no answer."""
        return self.perform(scenes.request_for(image, question, mode=mode)).raise_for_error()

    def perform(self, request: Request, listener: Listener = ignore_progress, work: Work | None = None) -> Result:
        """Failures come back in the result's `error`. Other tasks pass their own `work`."""
        with self._lock:
            started = time.perf_counter()
            result, pictures = Result.for_request(request), []
            self.listener = self.toolbox.listener = listener
            self.senses.used, self.senses.failed = {}, set()
            self._cache.start_request(reuse=request.cache and self.settings.cache, keep=self.settings.history)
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
        self.listener(Progress("Planning"))
        key = ("plan", question, task, image_count)
        if self.settings.llm:
            return Plan(**self.senses.once(LLM, key, lambda llm: vars(plan_with(llm, question, task, image_count))))
        return Plan(**self.senses.once(PLANNER, key, lambda planner: vars(planner.plan(question, task, image_count))))

    def _kept_correction(self, question: str, task: str, image_count: int) -> str | None:
        try:
            return self.runs.correction_for(question, task, image_count)
        except StorageError as error:
            self.listener(Progress(f"Kept corrections were not consulted: {error}", note=True))
            return None

    def deliberate(self, program: str, pictures: list[Picture], question: str, task: str) -> Verdict:
        check_program(program)
        return deliberate(self.sandbox, self.senses, program, pictures, self.listener, question, task)

    def ask_vlm(self, question: str, pictures: list[Picture]) -> VlmAnswer:
        self.listener(Progress("Asking the VLM"))
        return ask_vlm(self.senses, [(picture, picture.box) for picture in pictures], question)

    def answer(self, request: Request, pictures: list[Picture], result: Result) -> None:
        Answering(self, request, pictures, result).run()

    def _record(self, request: Request, pictures: list[Picture], result: Result) -> None:
        has_depth = "depth" in result.models and len(pictures) == 1 and not result.error
        sources, previews = scenes.as_stored(request, pictures, self.senses.depth_map if has_depth else None)
        try:
            result.run = self.runs.add(result, sources, previews, request.group)
        except StorageError as error:
            self.listener(Progress(f"This run was not stored: {error}", note=True))

    def close(self) -> None:
        with self._lock:
            self.sandbox.close()
            self._cache.close()
            self.runs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
