"""Runs a program in every world, and reports the answer that most of them give."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from seewhy import answers
from seewhy.core.boxes import Region
from seewhy.core.errors import NotFoundError, OutOfReachError, ProgramError
from seewhy.core.request import Listener
from seewhy.evidence.arguments import checked_region
from seewhy.evidence.calls import answer_call
from seewhy.evidence.expectations import favoured
from seewhy.evidence.inquiry import Inquiry, UnaffordableError
from seewhy.evidence.witness import Witness
from seewhy.evidence.worlds import WORLD_COUNT, World
from seewhy.execution.sandbox.runner import Returned, Sandbox
from seewhy.language import wording
from seewhy.media.images import Picture
from seewhy.perception.senses import Senses

Steps = list[dict[str, Any]]
_LIKELIEST_WORLD_VOTES = 2
_SURE_ENOUGH = 0.75
"""Below this agreement, the detector looks again."""
_LEAST_ANSWERING = 0.25
"""The share of worlds that must find what the program presupposes."""
_REPLAY_SECONDS = 1.5


@dataclass
class Reading:
    """How the program went in one world."""

    witness: Witness
    returned: Returned | None = None
    answer: str = ""
    regions: list[Region] = field(default_factory=list)
    error: ProgramError | None = None


@dataclass
class Verdict:
    reading: Reading
    """The likeliest reading that gives the answer, or the one that failed."""
    steps: Steps
    shares: dict[str, float] = field(default_factory=dict)
    """Each answer's share of the worlds that answered, largest first."""
    answering: float = 0.0
    readings: dict[str, Reading] = field(default_factory=dict)
    """The likeliest reading that gives each answer."""
    in_foreground: str = ""
    """The count without small objects in the background, if that is another."""

    def giving(self, answer: str) -> "Verdict":
        reading = self.readings[answer]
        return replace(self, reading=reading, steps=_with_costs(reading.witness.steps, self.steps, max))

    @property
    def agreement(self) -> float:
        return self.shares.get(self.reading.answer, 0.0)

    @property
    def lines_read_out(self) -> list[dict[str, Any]]:
        """The lines of text, if the answer is just what was read."""
        match self.steps:
            case [*_, {"operation": "read", "result": result, "boxes": lines}] if result == self.reading.answer:
                return [line | {"text": line["name"]} for line in lines]
        return []

    @property
    def only_asked_the_vlm(self) -> bool:
        match self.steps:
            case [{"whole_scene": True, "result": result}] | [{"method": "vlm", "result": result}]:
                return bool(result == self.reading.answer)
        return False


def _read(sandbox: Sandbox, program: str, inquiry: Inquiry, world: World) -> Reading:
    reading = Reading(Witness(inquiry, world))
    try:
        sizes = [(picture.width, picture.height) for picture in inquiry.pictures]
        reading.returned = sandbox.run(program, sizes, partial(answer_call, reading.witness))
        value = reading.returned.value
        reading.regions = [
            checked_region(item, inquiry.pictures)
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, dict)
        ]
        reading.answer = answers.rendered(value)
        finds = [step for step in reading.witness.steps if step["operation"] == "find"]
        if (
            reading.answer == "0"
            and "proposals" in reading.witness.kinds
            and all(any(box["kept"] for box in step["boxes"]) for step in finds)
        ):
            raise OutOfReachError("the matcher's rough regions are no ground for a count of 0")
    except ProgramError as error:
        reading.error = error
    return reading


def _poll(sandbox: Sandbox, program: str, inquiry: Inquiry, question: str) -> Verdict:
    first = _read(sandbox, program, inquiry, World(0))
    readings = [first] * _LIKELIEST_WORLD_VOTES
    if first.witness.world.met_doubt and (not first.error or isinstance(first.error, NotFoundError)):
        seconds = 0.0
        for index in range(1, WORLD_COUNT):
            readings.append(_read(sandbox, program, inquiry, World(index)))
            returned, error = readings[-1].returned, readings[-1].error
            seconds += returned.seconds if returned else _REPLAY_SECONDS * (error is not None and error.kind == "limit")
            if seconds >= _REPLAY_SECONDS:
                break
    heard = [reading for reading in readings if not isinstance(reading.error, UnaffordableError)]
    answered = [reading for reading in heard if not reading.error]
    answering = len(answered) / len(heard)
    if first.error and answering < _LEAST_ANSWERING:
        if isinstance(first.error, NotFoundError) and inquiry.referring and "proposals" in first.witness.kinds:
            first.error = OutOfReachError("the matcher's rough regions are no ground for finding nothing")
        return Verdict(first, first.witness.steps)
    votes: defaultdict[str, float] = defaultdict(float)
    likeliest: dict[str, Reading] = {}
    for reading in sorted(answered, key=lambda reading: reading.witness.world.surprise):
        votes[reading.answer] += reading.witness.world.weight
        likeliest.setdefault(reading.answer, reading)
    for answer, odds in zip(list(votes), favoured(program, list(votes), question), strict=True):
        votes[answer] *= odds
    shares = {
        answer: votes[answer] / sum(votes.values()) for answer in sorted(votes, key=lambda answer: -votes[answer])
    }
    verdict = Verdict(first, first.witness.steps, shares, answering, likeliest).giving(next(iter(shares)))
    if verdict.reading.witness.world.met_background and wording.answer_form(question) == "number":
        near = _read(sandbox, program, inquiry, World(0, foreground_only=True))
        if not near.error and near.answer != verdict.reading.answer:
            verdict.in_foreground, verdict.readings[near.answer] = near.answer, near
    return verdict


def _with_costs(steps: Steps, earlier: Steps, combine: Callable[[float, float], float]) -> Steps:
    """Steps that repeat earlier ones take over the time that those spent in the models."""
    costed = list(steps)
    for place, (step, before) in enumerate(zip(steps, earlier, strict=False)):
        if (step["line"], step["operation"]) == (before["line"], before["operation"]):
            costed[place] = step | {
                "seconds": round(combine(step["seconds"], before["seconds"]), 4),
                "cached": step["cached"] and before["cached"],
            }
    return costed


def deliberate(
    sandbox: Sandbox,
    senses: Senses,
    program: str,
    pictures: Sequence[Picture],
    listener: Listener,
    question: str,
    task: str,
) -> Verdict:
    def poll(closer: bool) -> Verdict:
        return _poll(
            sandbox, program, Inquiry(senses, pictures, listener, closer=closer, referring=task == "locate"), question
        )

    verdict = poll(closer=False)
    error = verdict.reading.error
    is_doubtful = isinstance(error, NotFoundError) if error else verdict.agreement * verdict.answering < _SURE_ENOUGH
    # A second look helps where the doubt is the detector's. Other evidence would have to be gathered anew.
    kinds = verdict.reading.witness.kinds
    if is_doubtful and "detector" in kinds and kinds <= {"detector", "position", "contact", "depth"}:
        earlier = verdict.steps
        verdict = poll(closer=True)
        verdict.steps = _with_costs(verdict.steps, earlier, operator.add)
    return verdict
