"""Runs one program on many files, with none of the work that only explains an answer or gives its confidence.

A turn ends after a moment, so that matches are shown as they are found and other commands get theirs, or once
`options["enough"]` files have matched.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from seewhy.context import RunContext
from seewhy.core.errors import InputError, NotFoundError, SeewhyError, UnreadableError
from seewhy.core.result import Result
from seewhy.core.steps import Step
from seewhy.decision.scoring import is_settled
from seewhy.execution.looks import Looks
from seewhy.execution.outcome import Execution, Outcome, run_once
from seewhy.execution.sampling import Sample
from seewhy.execution.validation import check_program
from seewhy.media.images import Picture
from seewhy.media.unopened import files_of, known_picture
from seewhy.models.roles import MATCHER
from seewhy.scene import reading
from seewhy.scene.drawings import drawn_shapes
from seewhy.scene.objects import objects_of
from seewhy.scene.perception import Perception

_SECONDS_A_TURN = 1.0
Entry = dict[str, Any]


def _entries(context: RunContext, examine: Callable[[Picture], Entry]) -> list[Entry]:
    """Gives what `examine` says of each file that this turn reaches, or else its `error`, or that it `is_video`."""
    perception, files = context.perception, files_of(context.request)
    deadline, entries, matches = time.monotonic() + _SECONDS_A_TURN, list[Entry](), 0
    for place, file in enumerate(files, 1):
        upcoming = [following.name for following in files[place : place + 1]]
        perception.beliefs.clear()
        try:
            picture = known_picture(file, perception.cache, upcoming)
            entries.append(examine(picture) if picture else {"is_video": True})
        except (InputError, UnreadableError) as error:
            entries.append(_failure(error))
        matches += entries[-1].get("holds", False)
        if time.monotonic() > deadline or matches == context.request.options.get("enough"):
            break
    return entries


def _failure(error: SeewhyError) -> Entry:
    return {"error": {"kind": error.kind, "message": str(error)}}


def sift(context: RunContext, result: Result) -> None:
    """Says of each file whether the program `holds`, and whether that `is_settled`."""
    check_program(program := context.request.program or "")
    result.value = _entries(context, partial(_verdict, context, program))


def _verdict(context: RunContext, program: str, picture: Picture) -> Entry:
    execution = run_once(context.sandbox, program, Looks(context.perception, [picture]), Sample(0))
    if isinstance(execution.error, NotFoundError):
        return {"holds": False, "is_settled": False}
    if execution.error:
        return _failure(execution.error)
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
    """Takes the looks that later programs will ask for: `options["objects"]` and `options["text"]` say which."""
    perception, options = context.perception, context.request.options

    def examine(picture: Picture) -> Entry:
        if options["objects"]:
            _settle_classes(perception, picture)
        if options["text"]:
            list(reading.layouts(perception, picture, picture.box))
        return {}

    with perception.cache.surveying():
        result.value = _entries(context, examine)


def _settle_classes(perception: Perception, picture: Picture) -> None:
    """Counts each of the detector's classes that may be there, so that no later question about one needs a model."""
    drawn_shapes(perception, picture)
    labels = perception.labels()
    for name in ("object", *{labels[label] for label in perception.detections(picture).label_ids}):
        _ = objects_of(perception, picture, name).members
