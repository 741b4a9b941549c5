"""The confined process. It speaks one JSON object a line on its standard streams."""

import json
import math
import os
import reprlib
import sys
import traceback
from functools import cache
from typing import Any

from seewhy.api.channel import CHANNEL, Image
from seewhy.api.moments import Seconds
from seewhy.api.patches import ImagePatch
from seewhy.api.tracks import Track
from seewhy.api.video import Times, VideoSegment
from seewhy.core.errors import LimitError, NotFoundError, ProgramError
from seewhy.execution.sandbox import limits
from seewhy.execution.sandbox.confine import confine
from seewhy.execution.sandbox.namespace import Notes, fresh_namespace
from seewhy.execution.sandbox.policy import ENTRY_POINT, FILENAME, compile_program

_compiled = cache(compile_program)


def _send(message: dict[str, Any]) -> None:
    line = json.dumps(message, allow_nan=False)
    if len(line) >= limits.MESSAGE_BYTES:
        raise LimitError("the program passed more data than the limit allows")
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def _receive() -> dict[str, Any]:
    line = sys.stdin.buffer.readline()
    if not line:
        os._exit(0)
    return json.loads(line)


def _program_line(frames: Any) -> int | None:
    return next((line for frame, line in frames if frame.f_code.co_filename == FILENAME), None)


def _perceive(operation: str, given: list[Any], named: dict[str, Any]) -> dict[str, Any]:
    line = _program_line(traceback.walk_stack(sys._getframe()))
    _send({"type": "call", "operation": operation, "given": given, "named": named, "line": line})
    reply = _receive()
    if "missing" in reply:
        raise NotFoundError(reply["missing"])
    if "error" in reply:
        raise ProgramError(reply["error"])
    return reply


def _plain(value: Any) -> Any:
    """A returned value as JSON: a patch becomes its region."""
    if isinstance(value, ImagePatch):
        return value._region()
    if isinstance(value, float) and not math.isfinite(value):
        raise ProgramError(f"the program returned {value}, which is no answer")
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple | set | Times):
        return [_plain(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    if isinstance(value, dict):
        return {"entries": {str(key): _plain(item) for key, item in value.items()}}
    raise ProgramError(f"the program returned a {type(value).__name__}, which is no answer")


def _shown(value: Any) -> str:
    """Writes a line's value briefly. Empty for patches, which the steps show better."""
    first = value[0] if isinstance(value, list) and value else value
    try:
        return "" if isinstance(first, ImagePatch | Track | Times | VideoSegment) else reprlib.repr(value)
    except ValueError:
        return "a very large number"


def _failure(error: BaseException) -> dict[str, Any]:
    line = _program_line(reversed(list(traceback.walk_tb(error.__traceback__))))
    if isinstance(error, MemoryError):
        error = LimitError(f"the program needed more than {limits.MEMORY_BYTES >> 20} MB of memory")
    elif isinstance(error, RecursionError):
        error = LimitError("the program recursed too deeply")
    elif not isinstance(error, ProgramError):
        error = ProgramError(f"{type(error).__name__}: {error}")
    return {
        "type": "failed",
        "kind": error.kind,
        "message": " ".join(error.reason[:300].split()),
        "line": error.line or line,
    }


def _answer(entry: Any, images: list[Image], video: dict[str, Any] | None) -> Any:
    """Calls the program. ViperGPT's programs for video also take the choices and question, and may add their notes."""
    if not video:
        return entry(images if len(images) > 1 else images[0])
    value = entry(*(images[0], video["options"], video["question"])[: entry.__code__.co_argcount])
    has_notes = isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[1], dict)
    return value[0] if has_notes and entry.__code__.co_argcount > 1 else value


def _run(source: str, sizes: list[list[int]], stubs: list[tuple[str, str]], video: dict[str, Any] | None) -> None:
    notes = Notes()
    images = [Image(index, width, height, clip=video) for index, (width, height) in enumerate(sizes)]
    try:
        namespace = fresh_namespace(notes, stubs)
        exec(_compiled(source), namespace)
        answer = _answer(namespace[ENTRY_POINT], images, video)
        returned = {"type": "returned", "value": _plain(answer), "is_a_time": isinstance(answer, Seconds)}
        values = {line: text for line, seen in notes.values.items() if (text := _shown(seen))}
        _send({**returned, "values": values, "printed": notes.printed})
    except BaseException as error:
        notes.values.clear()
        _send(_failure(error))


def main() -> None:
    # Nothing can be imported once the guards are up, and `ast` needs this for names outside ASCII.
    import unicodedata  # noqa: F401

    CHANNEL.set(_perceive)
    _send({"type": "ready", "guards": confine()})
    while True:
        request = _receive()
        _run(request["source"], request["sizes"], request["stubs"], request["video"])
