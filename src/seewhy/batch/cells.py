"""A result as one row of a CSV file or spreadsheet, and back."""

import hashlib
import json
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, Protocol

from seewhy.batch.headings import distinct
from seewhy.core.result import Result

_ASKED = ("id", "image", "images", "question")


class Layout(Protocol):
    """The columns that a command writes, before those that it carries from its input."""

    @property
    def columns(self) -> Sequence[str]: ...

    def cells(self, result: Result) -> dict[str, Any]: ...

    def result(self, cells: dict[str, Any]) -> Result:
        """Rebuilds a result from its cells: text from CSV, and text, numbers or booleans from a spreadsheet."""


class AnswerLayout:
    _OPTIONAL = ("answer", "source", "fallback_reason", "program")
    _PLAIN = ("id", "question", "confidence", "seconds", "run", *_OPTIONAL)
    columns = (
        *("id", "images", "question", "answer", "source", "confidence", "fallback_reason", "boxes", "error"),
        *("seconds", "run", "program", "models"),
    )

    def cells(self, result: Result) -> dict[str, Any]:
        return {name: getattr(result, name) for name in self._PLAIN} | {
            "images": "|".join(result.images),
            "boxes": result.boxes or None,
            "error": result.error and f"{result.error['kind']}: {result.error['message']}",
            "models": result.models,
        }

    def result(self, cells: dict[str, Any]) -> Result:
        texts = {name: str(value) for name, value in cells.items()}
        kind, _, message = texts["error"].partition(": ")
        optional: dict[str, Any] = {name: texts[name] or None for name in self._OPTIONAL}
        return Result(
            **optional,
            run=int(texts["run"]) if texts["run"] else None,
            id=None if cells["id"] == "" else cells["id"],
            question=texts["question"],
            images=texts["images"].split("|") if texts["images"] else [],
            confidence=float(texts["confidence"]),
            seconds=float(texts["seconds"]),
            boxes=json.loads(texts["boxes"] or "[]"),
            error={"kind": kind, "message": message} if kind else None,
            models=json.loads(texts["models"]),
        )


def storable(text: str) -> str:
    return text.replace("\0", "").encode("utf-8", "replace").decode()


def as_cell(value: Any) -> str | float:
    if isinstance(value, list | dict):
        return storable(json.dumps(value, ensure_ascii=False))
    return "" if value is None else storable(value) if isinstance(value, str) else value


def _signature(headings: Sequence[Any]) -> str | None:
    return hashlib.sha256(json.dumps(list(headings)).encode()).hexdigest()[:8] if headings else None


class Table:
    """A layout's columns, then `row`, then the carried columns under names that clash with none of those."""

    def __init__(self, layout: Layout, carried: Sequence[str]) -> None:
        self._layout, self._carried = layout, carried
        self.own = [*layout.columns, "row"]
        names = [f"input_{name}" if name.casefold() in self.own else storable(name) for name in carried]
        self._headings = distinct(names, self.own)
        self.header = [*self.own, *self._headings]
        self._signature = _signature(self._headings)

    def cells(self, result: Result) -> list[str | float]:
        # The signature tells a column that was carried from one that a user added, which rewriting would lose.
        mark = result.details["row"] | ({"columns": self._signature} if self._signature else {})
        own = self._layout.cells(result) | {"row": json.dumps(mark)}
        carried: dict[str, Any] = result.details.get("columns", {})
        return list(map(as_cell, [*(own[name] for name in self.own), *map(carried.get, self._carried)]))

    def opening(self, blank: Result) -> list[Any]:
        """The first cells of a row, which are known before it is answered."""
        cells = self._layout.cells(blank)
        return [cells[name] for name in takewhile(_ASKED.__contains__, self._layout.columns)]

    def result(self, header: list[Any], cells: Sequence[Any]) -> Result:
        """Rebuilds a row's result. `header` is the file's, whose carried columns may be those of an earlier run."""
        count = len(self.own)
        own = dict(zip(self.own, cells[:count], strict=True))
        result, mark = self._layout.result(own), json.loads(own["row"])
        if header[:count] != self.own or mark.pop("columns", None) != _signature(header[count:]):
            raise ValueError("the columns have been changed")
        names = self._carried if header == self.header else header[count:]
        result.details |= {"row": mark, "columns": dict(zip(names, cells[count:], strict=True))}
        return result
