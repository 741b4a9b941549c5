"""What a planner gives."""

from dataclasses import dataclass, field
from typing import Protocol

from seewhy.models.roles import Role


@dataclass(frozen=True)
class Plan:
    program: str
    probability: float = 1.0
    """The chance that the program says what the question does."""
    handed_over: str | None = None
    """Why the program only passes the question on, if it does."""
    refused: str | None = None
    """Why the sandbox does not accept the program, if it does not."""
    readings: list[tuple[str, float]] = field(default_factory=list)
    """Other drafts that only read, each with its probability. On a document they beat a small VLM."""

    @property
    def obstacle(self) -> str | None:
        """Why the program is not worth running when the VLM can answer instead."""
        return f"no valid program came: {self.refused}" if self.refused else self.handed_over

    @property
    def trust(self) -> float:
        """The plan's probability, or a low one if the planner handed the question over."""
        return 0.1 if self.handed_over else self.probability


class Planner(Protocol):
    def plan(self, question: str, task: str, image_count: int) -> Plan: ...

    def standing_alone(self, question: str, earlier_question: str, earlier_answer: str) -> str:
        """Rewrites a follow-up so that it needs no earlier turn. Any other question comes back as it is."""


PLANNER = Role[Planner]("planner", "writes programs")
