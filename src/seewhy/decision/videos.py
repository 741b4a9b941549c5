"""What the VLM may answer about a video, of which it sees only a few frames."""

from dataclasses import replace

from seewhy.core.errors import NotFoundError
from seewhy.decision.candidates import Case
from seewhy.scene.footage import Still

_ABOUT_TIME = ("first", "last", "peak", "at", "tracks")
_MOST_MOMENTS = 4


def for_the_vlm(case: Case) -> Case:
    """Gives a case about a video as one about the moment that its program reached, or else about chosen frames.

    Raises if the program asked when something happens and it never does, since the VLM would make up a time.
    """
    if not (footage := case.context.footage):
        return case
    execution = case.outcome and case.outcome.execution
    steps = [step for step in execution.trace.steps if "time" not in step] if execution else []
    if moments := [
        footage.video.tick_at(step["frames"][0]) for step in steps if step["operation"] == "at" and "frames" in step
    ]:
        return replace(
            case, context=case.context.on_stills([Still(tick, tick + 1) for tick in moments[-_MOST_MOMENTS:]])
        )
    if (
        execution
        and isinstance(execution.error, NotFoundError)
        and any(one["operation"] in _ABOUT_TIME for one in steps)
    ):
        raise NotFoundError(execution.error.reason)
    return replace(case, context=case.context.shown_to_vlm(case.question))
