"""What a search or filter asks of each file, worked out once for all of them: plain data that survives JSON."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Query:
    wanted: str
    """In English, and without what it rules out: the words to rank by."""
    program: str | None = None
    """Decides each file. None if the planner has no program for the words."""
    is_planned: bool = False
    """Whether the program is the planner's."""
    themes: list[str] = field(default_factory=list)
    """What a whole picture must show if it is to match."""
    is_only_themes: bool = False
    has_conditions: bool = False
    """Whether the words count, negate, place or quote, which an embedding cannot follow."""
    is_description: bool = False
    """Whether they describe one picture at length, and insist on none of that."""
    written: list[str] = field(default_factory=list)
    """Text that a match must hold."""
