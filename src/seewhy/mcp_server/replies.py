"""Results for an assistant: short enough for its context, with what it needs to judge or revise an answer."""

import base64
import json
from typing import Any

from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent

from seewhy.core.errors import InputError
from seewhy.core.steps import Step
from seewhy.media.images import preview
from seewhy.reports import trace
from seewhy.shortcuts.results import Answer

_MOST_STEPS, _MOST_BOXES_A_STEP, _MOST_BOXES = 40, 12, 200
_PICTURE_SIDE = 1280
_DETAILS = ("alternatives", "probabilities", "page", "unit", "failed_line", "line_values", "printed")


def reply(data: dict[str, Any], *more: ContentBlock, is_error: bool = False) -> CallToolResult:
    # A file's name may hold bytes that are no text, which JSON on the wire cannot carry.
    text = json.dumps(data, ensure_ascii=False).encode("utf-8", "replace").decode()
    return CallToolResult(
        content=[TextContent(text=text), *more], structured_content=json.loads(text), is_error=is_error
    )


def answer_reply(answer: Answer, *, with_steps: bool, with_picture: bool) -> CallToolResult:
    details: dict[str, Any] = dict(answer.details)
    data = {name: value for name, value in answer.to_dict().items() if name in ("error", "answer", "value", "times")}
    data |= {"confidence": None if answer.error else answer.confidence, "source": answer.source, "run": answer.run}
    data |= {name: details.get(name) for name in _DETAILS if with_steps or name != "line_values"}
    data |= {"program": answer.program, "notes": list(trace.caveats(answer))}
    if "objects" in details:
        data |= {"answer": None, "value": None, "count": len(details["objects"])}
        data |= _first("objects", details["objects"], _MOST_BOXES)
    else:
        data |= _first("boxes", answer.boxes, _MOST_BOXES)
    if with_steps:
        data |= _first("steps", list(map(_step, answer.steps)), _MOST_STEPS)
    pictures = [_picture(answer)] if with_picture and answer.error_kind != InputError.kind else []
    told = {name: value for name, value in data.items() if value not in (None, "", [], {}) or name == "value"}
    return reply(told, *pictures, is_error=bool(answer.error))


def _first(name: str, items: list[Any], most: int) -> dict[str, Any]:
    return {name: items[:most]} | ({f"{name}_not_listed": len(items) - most} if len(items) > most else {})


def _step(step: Step) -> dict[str, Any]:
    told: dict[str, Any] = {"line": step["line"], "call": trace.step_summary(step)}
    for name, is_kept in (("kept", True), ("left_out", False)):
        marks = [mark for mark in step["boxes"] if mark["kept"] is is_kept]
        listed = [{"name": mark["name"], "box": mark["box"], "score": round(mark["score"], 2)} for mark in marks]
        told |= _first(name, listed, _MOST_BOXES_A_STEP) if listed else {}
    return told


def _picture(answer: Answer) -> ImageContent:
    jpeg = preview(answer.picture(), _PICTURE_SIDE)
    return ImageContent(data=base64.b64encode(jpeg).decode(), mime_type="image/jpeg")
