"""The answers that compete for a question, and the case in which they do."""

from dataclasses import dataclass
from typing import Literal

from seewhy.context import RunContext
from seewhy.core.question import Question
from seewhy.execution.outcome import Outcome
from seewhy.planning.plan import Plan
from seewhy.scene.asking import VlmAnswer


@dataclass(frozen=True)
class Case:
    """A question whose program, if it has one, has been run."""

    context: RunContext
    question: Question
    plan: Plan | None = None
    outcome: Outcome | None = None
    obstacle: str | None = None
    """Why there is no outcome."""


@dataclass(frozen=True)
class Candidate:
    source: Literal["program", "vlm"]
    answer: str
    confidence: float


@dataclass(frozen=True)
class Choice:
    chosen: Candidate
    reason: str | None = None
    """Why the program's answer was not chosen."""
    program: Candidate | None = None
    """The program's own candidate, if it passed the checks."""
    vlm: VlmAnswer | None = None
