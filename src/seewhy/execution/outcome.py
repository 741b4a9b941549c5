"""Runs a program on what the models believe, and then on variations of that to see how sure its answer is."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from seewhy.core.boxes import Region
from seewhy.core.errors import LimitError, ProgramError, RefusedError
from seewhy.core.result import Value
from seewhy.core.text import TextLine
from seewhy.execution.arguments import checked_region
from seewhy.execution.dispatch import serve
from seewhy.execution.looks import Looks, UnaffordableError
from seewhy.execution.operation import stubs
from seewhy.execution.rendering import as_value, rendered
from seewhy.execution.sampling import SAMPLE_COUNT, Sample
from seewhy.execution.sandbox.runner import Returned, Sandbox
from seewhy.execution.trace import Trace
from seewhy.execution.validation import check_program
from seewhy.execution.watching import Watcher

_VARIATION_SECONDS = 1.5
_SAME_TIME_SECONDS = 1.0


@dataclass
class Execution:
    """How the program went in one sample."""

    sample: Sample
    trace: Trace = field(default_factory=Trace)
    returned: Returned | None = None
    answer: str = ""
    regions: list[Region] = field(default_factory=list)
    error: ProgramError | None = None

    @property
    def value(self) -> Value:
        return as_value(self.returned and self.returned.value)

    @property
    def lines_read_out(self) -> list[TextLine]:
        """The lines of text, if the answer is just what was read."""
        return [line for _, line in self.trace.lines_read] if self.answer == self.trace.text_read else []


@dataclass(frozen=True)
class Outcome:
    execution: Execution
    """The one that gives the answer and its steps."""
    shares: dict[str, float] = field(default_factory=dict)
    """Each answer's share of the samples that answered, largest first."""
    answering: float = 0.0
    """The share of the samples that found what the program presupposes."""
    regions: dict[str, list[Region]] = field(default_factory=dict)
    """The patches that each answer consists of."""

    @property
    def agreement(self) -> float:
        return self.shares.get(self.execution.answer, 0.0)


def execute(sandbox: Sandbox, program: str, looks: Looks) -> Outcome:
    """Runs a program. Its failure comes back in the execution's `error`."""
    try:
        check_program(program)
    except RefusedError as error:
        return Outcome(Execution(Sample(0), error=error))
    believed = run_once(sandbox, program, looks, Sample(0))
    if believed.error:
        return Outcome(believed)
    heard = [believed, *(_variations(sandbox, program, looks) if believed.sample.met_doubt else ())]
    answered = [execution for execution in heard if not execution.error]
    votes = Counter(believed.answer if _is_as_good(one, believed) else one.answer for one in answered)
    return Outcome(
        believed,
        {answer: count / len(answered) for answer, count in votes.most_common()},
        len(answered) / len(heard),
        {execution.answer: execution.regions for execution in answered},
    )


def _is_as_good(variation: Execution, believed: Execution) -> bool:
    """Tells whether both give a time, and nearly the same one."""
    values = [one.value for one in (variation, believed) if one.returned and one.returned.is_a_time]
    times = [value for value in values if isinstance(value, float)]
    return len(times) == 2 and abs(times[0] - times[1]) <= _SAME_TIME_SECONDS


def _variations(sandbox: Sandbox, program: str, looks: Looks) -> list[Execution]:
    executions, seconds = [], 0.0
    for index in range(1, SAMPLE_COUNT):
        execution = run_once(sandbox, program, looks, Sample(index))
        if not isinstance(execution.error, UnaffordableError):
            executions.append(execution)
        seconds += execution.returned.seconds if execution.returned else 0
        if seconds >= _VARIATION_SECONDS or isinstance(execution.error, LimitError):
            break
    return executions


def run_once(sandbox: Sandbox, program: str, looks: Looks, sample: Sample) -> Execution:
    execution = Execution(sample)
    try:
        execution.returned = _returned(sandbox, program, looks, sample, execution.trace)
        value = execution.returned.value
        items = value if isinstance(value, list) else [value]
        patches = [item for item in items if isinstance(item, dict) and "entries" not in item]
        execution.regions = [checked_region(item, looks.pictures) for item in patches]
        execution.answer = rendered(value)
    except ProgramError as error:
        execution.error = error
    return execution


def _returned(sandbox: Sandbox, program: str, looks: Looks, sample: Sample, trace: Trace) -> Returned:
    if not (reel := looks.reel):
        sizes = [(picture.width, picture.height) for picture in looks.pictures]
        return sandbox.run(program, sizes, stubs(), partial(serve, looks, sample, trace))
    sample.has_one_bar, size = True, (reel.footage.video.width, reel.footage.video.height)
    return sandbox.run(program, [size], stubs(), Watcher(looks, reel, sample, trace).serve, reel.facts(looks.options))
