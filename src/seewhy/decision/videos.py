"""What the VLM may answer about a video, of which it sees only a few frames."""

from dataclasses import replace

from seewhy.core.errors import NotFoundError
from seewhy.decision.candidates import Case

_ABOUT_TIME = ("first", "last", "peak", "at", "tracks")


def for_the_vlm(case: Case) -> Case:
    """Gives a case about a video as one about its chosen frames. Any other comes back as it is.

    Raises if the program asked when something happens and it never does, since the VLM would make up a time.
    """
    if case.context.footage and case.outcome and isinstance(error := case.outcome.execution.error, NotFoundError):
        steps = case.outcome.execution.trace.steps
        if any(step["operation"] in _ABOUT_TIME and "time" not in step for step in steps):
            raise NotFoundError(error.reason)
    return replace(case, context=case.context.shown_to_vlm(case.question))
