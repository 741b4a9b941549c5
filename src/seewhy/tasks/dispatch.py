"""Routes a request to its task."""

from functools import partial

from seewhy.core.errors import RefusedError
from seewhy.core.request import Listener, Request, ignore_progress
from seewhy.core.result import Result
from seewhy.engine import Engine
from seewhy.media.images import Picture
from seewhy.tasks import caption, classify, color, game, referring, statements


def _plan(engine: Engine, request: Request, _: list[Picture], result: Result) -> None:
    plan = engine.plan(request.question, request.options["task"], request.options["images"])
    result.program, result.confidence, result.fallback_reason = plan.program, plan.probability, plan.handed_over
    if plan.refused:
        raise RefusedError(f"no valid program came: {plan.refused}")
    result.source = "vlm" if plan.handed_over else "program"


_TASKS = {
    "plan": _plan,
    "filter": statements.holds,
    "locate": referring.locate,
    "describe": referring.describe,
    "caption": caption.caption,
    "classify": classify.classify,
    "color": color.name_or_hear,
    "game": game.play,
}


def perform(engine: Engine, request: Request, listener: Listener = ignore_progress) -> Result:
    work = _TASKS.get(request.task)
    return engine.perform(request, listener, partial(work, engine) if work else None)
