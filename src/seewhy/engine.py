"""Performs requests: the one path that every command takes."""

import threading
import time
from contextlib import closing
from dataclasses import replace
from typing import Any, Self

from seewhy import plugins
from seewhy.context import RunContext, Task
from seewhy.core.errors import InputError, SeewhyError, StorageError
from seewhy.core.request import Listener, Progress, Request, ignore_progress
from seewhy.core.result import Result
from seewhy.decision.scoring import is_calibrated
from seewhy.execution.sandbox.runner import Sandbox
from seewhy.installation import fingerprint
from seewhy.media import scenes
from seewhy.media.images import Picture
from seewhy.media.unopened import decode_ahead
from seewhy.models.registry import ModelRegistry, Models
from seewhy.models.roles import DEPTH, TEXT
from seewhy.planning.lifting import lifted
from seewhy.scene.footage import Footage
from seewhy.scene.perception import Perception
from seewhy.settings import Settings
from seewhy.store.cache import Cache
from seewhy.store.runs import RunStore
from seewhy.tasks.viewing import perform_on_video

_FIRST_PAGE_ONLY = 0.5


class Engine:
    """Keeps models loaded between requests. Threads may share one; it serves them in turn."""

    def __init__(self, settings: Settings | None = None, *, models: Models | None = None, **overrides: Any) -> None:
        self.settings = settings or Settings.load(**overrides)
        self._cache = Cache(self.settings.home / "cache.db", self.settings.cache_mb, fingerprint())
        self.models = models or ModelRegistry(self.settings, self._cache)
        self.sandbox = Sandbox()
        self.runs = RunStore(self.settings.home, self.settings.history_mb)
        self._lock = threading.RLock()

    def perform(self, request: Request, listener: Listener = ignore_progress) -> Result:
        """Performs the request's task. A failure comes back in the result's `error`."""
        with self._lock:
            started = time.perf_counter()
            result, pictures = Result.for_request(request), list[Picture]()
            perception = self.perception(request, listener)
            try:
                task = _task_named(request.task)
                context = self.context(request, perception)
                pictures = context.pictures
                if request.cache and self.settings.cache:
                    decode_ahead(request.folder, request.options.get("upcoming", ()), self._cache)
                if context.footage:
                    with closing(context.footage):
                        perform_on_video(task, context, context.footage, result)
                else:
                    task.perform(context, result)
                    _name_the_page(context, result)
            except SeewhyError as error:
                result.fail(error)
            result.models = dict(perception.used)
            if perception.failed:
                result.details["failed_roles"] = sorted(perception.failed)
            if result.value is None:
                result.value = result.answer
            result.confidence = round(result.confidence, 3)
            result.details.setdefault("calibrated", is_calibrated(result.models))
            result.seconds = round(time.perf_counter() - started, 3)
            if request.record and self.settings.history and result.error_kind != InputError.kind:
                self._record(request, pictures, perception, result)
            return result

    def perception(self, request: Request | None = None, listener: Listener = ignore_progress) -> Perception:
        """Starts a request's use of the models and the cache."""
        request = request or Request()
        self._cache.start_request(reuse=request.cache and self.settings.cache, keep=self.settings.history)
        return Perception(self.models, self._cache, listener)

    def context(self, request: Request, perception: Perception | None = None) -> RunContext:
        """Opens a request's images, and gives all that a task needs."""
        perception = perception or self.perception(request)
        pictures = scenes.open_scene(request, self._cache)
        footage = Footage(perception, pictures[0].video) if pictures and pictures[0].video else None
        if footage and request.program is not None:
            request = replace(request, program=lifted(request.program))
        return RunContext(request, pictures, perception, self.sandbox, self.settings, self.runs, footage)

    def _record(self, request: Request, pictures: list[Picture], perception: Perception, result: Result) -> None:
        has_depth = DEPTH.name in result.models and len(pictures) == 1 and not (result.error or pictures[0].video)
        sources, previews = scenes.as_stored(request, pictures, perception.depth_map if has_depth else None)
        if pictures and pictures[0].video and "video" in result.details:
            previews |= scenes.frame_previews(pictures[0].video, result.details["video"]["frames"])
        try:
            result.run = self.runs.add(result, sources, previews, request.group)
        except StorageError as error:
            perception.listener(Progress(f"This run was not stored: {error}", note=True))

    def close(self) -> None:
        with self._lock:
            self.sandbox.close()
            self._cache.close()
            self.runs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _name_the_page(context: RunContext, result: Result) -> None:
    """Says which page of several an answer comes from, and owns up if objects were looked for on the first alone."""
    if not (paged := [picture for picture in context.pictures if picture.page_count > 1]):
        return
    steps = result.steps if result.source == "program" else []
    marked = [mark.get("page") for step in steps for mark in step["boxes"] if mark["box"] in result.boxes[:1]]
    if page := paged[0].page or next(filter(None, [*marked, *(step.get("page") for step in steps[::-1])]), 0):
        result.details["page"] = page
    looked = [step for step in steps if step.get("role") not in ("", TEXT.name) and step.get("method") != "text"]
    if not paged[0].page and any("page" not in step and step["operation"] != "bearer" for step in looked):
        context.note('Words were looked for on every page, but objects only on the first; say "on page 2" for another.')
        result.confidence = min(result.confidence, _FIRST_PAGE_ONLY)


def _task_named(name: str) -> Task:
    tasks: dict[str, Task] = {task.name: task for task in plugins.registered("register_tasks")}
    if name not in tasks:
        raise InputError(f"the task must be one of {', '.join(tasks)}, not {name!r}")
    return tasks[name]
