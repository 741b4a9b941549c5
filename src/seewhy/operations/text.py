"""The operations that read."""

from __future__ import annotations

from seewhy.core.boxes import Region
from seewhy.core.errors import NotFoundError
from seewhy.execution.call import Call
from seewhy.execution.operation import operation
from seewhy.models.roles import TEXT, TextLine
from seewhy.scene import reading

_SURELY_WRITTEN = 0.9


def _lines(call: Call, patch: Region, *, closer: bool = False) -> list[TextLine]:
    call.rests_on("text")
    return reading.lines_in(call.perception, call.picture(patch), patch.box, closer)


def _show(call: Call, result: str, patch: Region, lines: list[TextLine]) -> None:
    call.show(result, [Region(patch.image, line["box"], line["text"], line["score"]) for line in lines])


@operation("ImagePatch", role=TEXT, style="found")
def read_text(call: Call, patch: Region) -> str:
    """The text written in this patch, in reading order. Raises if none can be read."""
    lines = max(_lines(call, patch), _lines(call, patch, closer=True), key=reading.letters_surely_read)
    text = " ".join(line["text"] for line in lines)
    _show(call, text, patch, lines)
    if not text:
        raise NotFoundError("no text could be read")
    call.trace.lines_read = [(patch.image, line) for line in lines]
    return text


@operation("ImagePatch", role=TEXT, style="found")
def says(call: Call, patch: Region, text: str) -> bool:
    """Whether these words are written in this patch, ignoring case and punctuation."""
    lines = _lines(call, patch)
    chance = reading.chance_written(lines, text)
    if chance < _SURELY_WRITTEN:
        closer = _lines(call, patch, closer=True)
        if (closer_chance := reading.chance_written(closer, text)) >= chance:
            lines, chance = closer, closer_chance
    is_written = call.holds(chance, patch, "says", text)
    _show(call, "yes" if is_written else "no", patch, lines)
    return is_written
