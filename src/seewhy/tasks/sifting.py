"""Runs one program on many files, with none of the work that only explains an answer or gives its confidence.

`options["digests"]` and `options["names"]` are the files. It stops after a moment, so that matches are shown as they
are found and other commands get their turn, or once `options["enough"]` files have matched.
"""

import time
from typing import Any

from seewhy.context import RunContext
from seewhy.core.errors import InputError, NotFoundError, UnreadableError
from seewhy.core.result import Result
from seewhy.core.steps import Step
from seewhy.decision.scoring import is_settled
from seewhy.execution.looks import Looks
from seewhy.execution.outcome import Execution, Outcome, run_once
from seewhy.execution.sampling import Sample
from seewhy.execution.validation import check_program
from seewhy.media.images import Picture
from seewhy.media.unopened import known_picture
from seewhy.models.roles import MATCHER
from seewhy.scene import reading
from seewhy.scene.drawings import drawn_shapes
from seewhy.scene.emptiness import emptiness

_SECONDS_A_TURN = 1.0


def sift(context: RunContext, result: Result) -> None:
    """Gives, for each file that it reached, whether the program `holds` and that `is_settled`, or else an `error`."""
    program, options = context.request.program or "", context.request.options
    check_program(program)
    deadline, verdicts = time.monotonic() + _SECONDS_A_TURN, list[dict[str, Any]]()
    for name, digest in zip(options["names"], options["digests"], strict=True):
        verdicts.append(_verdict(context, program, name, digest))
        matches = sum(verdict.get("holds", False) for verdict in verdicts)
        if time.monotonic() > deadline or matches == options.get("enough"):
            break
    result.value = verdicts


def _verdict(context: RunContext, program: str, name: str, digest: str) -> dict[str, Any]:
    perception = context.perception
    perception.beliefs.clear()
    try:
        picture = known_picture(context.request.folder, name, digest, perception.cache)
        execution = run_once(context.sandbox, program, Looks(perception, [picture]), Sample(0))
    except (InputError, UnreadableError) as error:
        return {"error": {"kind": error.kind, "message": str(error)}}
    if isinstance(execution.error, NotFoundError):
        return {"holds": False, "is_settled": False}
    if execution.error:
        return {"error": {"kind": execution.error.kind, "message": str(execution.error)}}
    value = execution.value
    return {"holds": bool(value), "is_settled": isinstance(value, bool) and _is_settled(execution, picture)}


def _is_settled(execution: Execution, picture: Picture) -> bool:
    """Tells whether the VLM has no say. On a theme it has none, since asking it of every file takes too long."""
    if picture.page_count > 1:  # Its own request says which pages were looked at.
        return False
    if all(_is_of_whole(step, picture) for step in execution.trace.steps if step.get("role") == MATCHER.name):
        execution.trace.evidence.discard("description")
    return is_settled(Outcome(execution))


def _is_of_whole(step: Step, picture: Picture) -> bool:
    return all(not mark["name"] and tuple(mark["box"]) == picture.box for mark in step["boxes"])


def survey(context: RunContext, result: Result) -> None:
    """Takes the looks that later programs will ask for: `options["objects"]` and `options["text"]` say which.

    Gives an `error` or nothing for each file that it reached.
    """
    perception, options = context.perception, context.request.options
    deadline, outcomes = time.monotonic() + _SECONDS_A_TURN, list[dict[str, Any]]()
    for name, digest in zip(options["names"], options["digests"], strict=True):
        try:
            picture = known_picture(context.request.folder, name, digest, perception.cache)
            if options["objects"]:
                emptiness(perception, picture)
                drawn_shapes(perception, picture)
                reading.is_a_document(perception, picture)
                perception.detections(picture)
            if options["text"]:
                list(reading.layouts(perception, picture, picture.box))
            outcomes.append({})
        except (InputError, UnreadableError) as error:
            outcomes.append({"error": {"kind": error.kind, "message": str(error)}})
        if time.monotonic() > deadline:
            break
    result.value = outcomes
