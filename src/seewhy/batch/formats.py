"""A result as one record of a JSON Lines or CSV file, and back."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Protocol

from seewhy.core.result import Result


class Format(Protocol):
    header: bytes

    def encode(self, result: Result) -> bytes: ...

    def decode(self, record: bytes) -> Result:
        """Raises `ValueError`, `TypeError` or `LookupError` for a record that is not a result."""

    def records(self, file: BinaryIO) -> Iterator[bytes]:
        """Whole records only: one that was cut off is left out."""

    def is_cut_off(self, rest: bytes, blanks: Iterable[Result], *, is_first: bool) -> bool:
        """Whether what follows the whole records is the start of a record for one of these rows."""


def _begin_alike(first: bytes, second: bytes) -> bool:
    return first.startswith(second) or second.startswith(first)


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True


class JsonLines:
    header = b""
    _RUN = re.compile(rb'\{"run": (null|\d+), "id": ')

    def encode(self, result: Result) -> bytes:
        return json.dumps(result.to_dict()).encode() + b"\n"

    def decode(self, record: bytes) -> Result:
        return Result(**json.loads(record))

    def records(self, file: BinaryIO) -> Iterator[bytes]:
        return (line for line in file if line.endswith(b"\n"))

    def is_cut_off(self, rest: bytes, blanks: Iterable[Result], *, is_first: bool) -> bool:
        rest = rest.rstrip(b"\0")  # A power cut can leave zeros in place of the last bytes.
        if not (run := self._RUN.match(rest)):
            # So little is a sign of a record only after other records.
            is_opening = b'{"run": null, "id": '.startswith(re.sub(rb"\d+", b"null", rest))
            return is_opening and not is_first
        if _is_json(rest) and b'"row": {"file": ' not in rest:  # Such as what `ask --json` printed.
            return False
        openings = (self.encode(blank).partition(b'"id": ')[2].partition(b'"answer": ')[0] for blank in blanks)
        return any(_begin_alike(rest[run.end() :], opening) for opening in openings)


def _inert(value: Any) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    text = "" if value is None else str(value).replace("\0", "")
    is_risky = re.match(r"\s*[=+\-@＝＋－＠]|[\t\r']", text) and not re.fullmatch(r"-\d+(\.\d+)?", text)
    return f"'{text}" if is_risky else text


def _csv_line(cells: Iterable[Any]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerow(map(_inert, cells))
    return buffer.getvalue().encode("utf-8", "replace")


class Csv:
    _PLAIN = ("id", "question", "answer", "source", "confidence", "fallback_reason", "seconds", "run", "program")
    _COLUMNS = (
        *("id", "images", "question", "answer", "source", "confidence", "fallback_reason", "boxes", "error"),
        *("seconds", "run", "program", "models", "row"),
    )
    # The byte-order mark makes Excel read the file as UTF-8.
    header = f"\ufeff{','.join(_COLUMNS)}\r\n".encode()

    def encode(self, result: Result) -> bytes:
        cells = {name: getattr(result, name) for name in self._PLAIN} | {
            "images": "|".join(result.images),
            "boxes": json.dumps(result.boxes) if result.boxes else "",
            "error": result.error and f"{result.error['kind']}: {result.error['message']}",
            "models": json.dumps(result.models),
            "row": json.dumps(result.details["row"]),
        }
        return _csv_line(cells[name] for name in self._COLUMNS)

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

    def is_cut_off(self, rest: bytes, blanks: Iterable[Result], *, is_first: bool) -> bool:
        openings = (_csv_line([blank.id, "|".join(blank.images), blank.question, ""]) for blank in blanks)
        return any(_begin_alike(rest.rstrip(b"\0"), opening.removesuffix(b"\r\n")) for opening in openings)
