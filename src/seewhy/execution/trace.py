"""What one execution of a program did, and what its answer rests on."""

from dataclasses import dataclass, field

from seewhy.core.steps import Step
from seewhy.core.text import TextLine


@dataclass
class Trace:
    steps: list[Step] = field(default_factory=list)
    evidence: set[str] = field(default_factory=set)
    """The sorts that were used, which are trusted differently."""
    reliability: float = 1.0
    """Of the least reliable step whose doubt the samples do not show."""
    whole_scene_answer: str | None = None
    """What the VLM last said of the whole scene."""
    lines_read: list[tuple[int, TextLine]] = field(default_factory=list)
    """The last `read_text`'s lines, each with its image."""
    text_read: str = ""
    """What that call gave."""

    def absorb(self, other: "Trace") -> None:
        self.steps += other.steps
        self.evidence |= other.evidence
        self.reliability = min(self.reliability, other.reliability)
