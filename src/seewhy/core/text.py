"""Text as a reader gives it: plain data that survives JSON."""

from typing import NotRequired, TypedDict

from seewhy.core.boxes import Box


class TextLine(TypedDict):
    text: str
    """Empty for writing that the reader sees and cannot read."""
    score: float
    box: Box
    words: NotRequired[list[Box]]
    """A box for each part of `text.split()`, if the reader tells."""
