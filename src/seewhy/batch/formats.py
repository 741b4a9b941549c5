"""A result as one record of a JSON Lines or CSV file, and back."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, Protocol

from seewhy.records import Result


class Format(Protocol):
    header: bytes
    opening: bytes
    """How a file of this format begins."""

    def encode(self, result: Result) -> bytes: ...

    def decode(self, record: bytes) -> Result:
        """Raises `ValueError`, `TypeError` or `LookupError` for a record that is not a result."""

    def records(self, file: BinaryIO) -> Iterator[bytes]:
        """Whole records only: one that was cut off is left out."""


class JsonLines:
    header, opening = b"", b'{"run": '

    def encode(self, result: Result) -> bytes:
        return json.dumps(result.to_dict()).encode() + b"\n"

    def decode(self, record: bytes) -> Result:
        return Result(**json.loads(record))

    def records(self, file: BinaryIO) -> Iterator[bytes]:
        return (line for line in file if line.endswith(b"\n"))


def _inert(value: Any) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    text = "" if value is None else str(value).replace("\0", "")
    return (
        f"'{text}"
        if re.match(r"\s*[=+\-@＝＋－＠]|[\t\r']", text) and not re.fullmatch(r"-\d+(\.\d+)?", text)
        else text
    )


class Csv:
    _PLAIN = ("id", "question", "answer", "source", "confidence", "fallback_reason", "seconds", "run", "program")
    _COLUMNS = ("id", "images", *_PLAIN[1:6], "boxes", "error", *_PLAIN[6:], "models", "row")
    # The byte-order mark makes Excel read the file as UTF-8.
    header = opening = f"\ufeff{','.join(_COLUMNS)}\r\n".encode()

    def encode(self, result: Result) -> bytes:
        cells = {name: getattr(result, name) for name in self._PLAIN} | {
            "images": "|".join(result.images),
            "boxes": json.dumps(result.boxes) if result.boxes else "",
            "error": result.error and f"{result.error['kind']}: {result.error['message']}",
            "models": json.dumps(result.models),
            "row": json.dumps(result.details["row"]),
        }
        buffer = io.StringIO()
        csv.writer(buffer).writerow(_inert(cells[name]) for name in self._COLUMNS)
        return buffer.getvalue().encode("utf-8", "replace")

    def decode(self, record: bytes) -> Result:
        [values] = csv.reader(io.StringIO(record.decode(), newline=""))
        cells = dict(zip(self._COLUMNS, (value.removeprefix("'") for value in values), strict=True))
        kind, _, message = cells["error"].partition(": ")
        plain: dict[str, Any] = {name: cells[name] or None for name in self._PLAIN}
        plain.update(question=cells["question"], confidence=float(cells["confidence"]), seconds=float(cells["seconds"]))
        return Result(
            **plain,
            images=cells["images"].split("|"),
            boxes=json.loads(cells["boxes"] or "[]"),
            error={"kind": kind, "message": message} if kind else None,
            models=json.loads(cells["models"]),
            details={"row": json.loads(cells["row"])},
        )

    def records(self, file: BinaryIO) -> Iterator[bytes]:
        record = b""
        for line in file:
            record += line
            if record.endswith(b"\n") and record.count(b'"') % 2 == 0:
                yield record
                record = b""
