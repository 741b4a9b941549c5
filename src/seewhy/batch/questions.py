"""Reads a question file into rows."""

import json
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seewhy.batch.folders import has_image_suffix
from seewhy.batch.tables import cell_text, read_table, read_text
from seewhy.core.errors import InputError
from seewhy.core.request import Request

_ALIASES = {"query": "question", "images": "image", "image_name": "image", "image_path": "image", "sample_id": "id"}
_COLUMNS = ("image", "question", "id", "task", "answer", "box", "kind")
_NULLS = ("null", "none")


@dataclass(frozen=True)
class Row:
    position: int
    folder: str
    id: Any = None
    images: list[str] = field(default_factory=list)
    question: str = ""
    task: str = "ask"
    answers: list[str] = field(default_factory=list)
    box: list[float] | None = None
    has_label: bool = False
    kind: str = ""
    problem: str | None = None

    @property
    def expected(self) -> str:
        return " or ".join(self.answers) or str(self.box or "nothing")

    def request(self, mode: str, *, record: bool = True) -> Request:
        """Without the labels: the system never sees them."""
        return Request(self.question, self.images, self.task, mode, folder=self.folder, id=self.id, record=record)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _column(name: str) -> str:
    return _ALIASES.get(_plain(name), _plain(name))


def _columns(names: Iterable[str], where: str) -> list[str]:
    """An alias yields to a column that has the proper name."""
    plain = list(map(_plain, names))
    columns = [name if _column(name) in plain else _column(name) for name in plain]
    for column in _COLUMNS:
        if columns.count(column) > 1:
            raise InputError(f"{where}: two columns give the {column}; rename one")
    return columns


def _table_records(path: Path) -> Iterator[tuple[str, Any]]:
    header, lines = read_table(
        path, lambda cells: {"image", "question"} <= set(map(_column, cells)), "an image and a question column"
    )
    _columns(header, str(path))
    for line, cells in lines:
        if any(cells[len(header) :]):
            advice = "put quotes around text that holds the separator"
            yield f"line {line}", InputError(f"{len(cells)} cells under {len(header)} headings; {advice}")
        else:
            yield f"line {line}", dict(zip(header, cells, strict=False))


def _json_records(path: Path) -> Iterator[tuple[str, Any]]:
    text = read_text(path)
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        first = text.lstrip().partition("\n")[0].strip()
        if path.suffix.lower() == ".json" and not (first.startswith("{") and first.endswith("}")):
            raise InputError(f"{path}: not valid JSON ({error})") from None
        return _json_lines(text)
    if isinstance(whole, dict) and "question" not in map(_column, whole):
        lists = [value for value in whole.values() if isinstance(value, list)]
        whole = lists[0] if len(lists) == 1 else whole
    items = whole if isinstance(whole, list) else [whole]
    return ((f"item {place}", item) for place, item in enumerate(items, 1))


def _json_lines(text: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                yield f"line {number}", json.loads(line)
        except (ValueError, RecursionError) as error:
            yield f"line {number}", InputError(f"not valid JSON ({getattr(error, 'msg', 'nested too deeply')})")


def _located(name: str, folders: list[str], base: str) -> str:
    """The path as it is on this disk, whichever system's slashes and accents it was typed with."""
    slashed = os.path.expanduser(name.replace("\\", "/"))
    spellings = [name, slashed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)]
    paths = [os.path.join(folder, spelling) for folder in folders for spelling in spellings]
    return next((path for path in paths if os.path.exists(os.path.join(base, path))), paths[1])


def _image_names(value: Any, base: str) -> list[str]:
    if isinstance(value, str) and not os.path.exists(os.path.join(base, value)):
        is_list = value.startswith("[") and value.endswith("]")
        value = re.findall(r"""["']([^"']+)["']""", value) if is_list else value.split("|")
    names = value if isinstance(value, list) else [value]
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError("the image is missing")
    if any(re.search("[\0\ud800-\udc7f\udd00-\udfff]", name) for name in names):
        raise InputError("the image's name holds a character that no file name can")
    return [name.strip() for name in names]


def _box(value: Any) -> list[float] | None:
    if cell_text(value).lower() in ("", *_NULLS):
        return None
    parts = value if isinstance(value, list) else re.split(r"[\s,;]+", str(value).strip("[]() "))
    try:
        box = list(map(float, parts))
    except (TypeError, ValueError, OverflowError):
        box = []
    if len(box) != 4 or not all(map(math.isfinite, box)):
        raise InputError(f"the box must be four numbers, not {str(value)[:60]!r}")
    return box


def _answers(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for item in items if item is not None and (text := cell_text(item))]


def _row(record: Any, position: int, base: str) -> Row:
    if isinstance(record, InputError):
        raise record
    if not isinstance(record, dict):
        raise InputError("not an object with an image and a question")
    fields = dict(zip(_columns(record, "this row"), record.values(), strict=True))
    question, task = fields.get("question"), cell_text(fields.get("task") or "ask").lower()
    if not isinstance(question, str) or not question.strip():
        raise InputError("the question is missing")
    if task not in ("ask", "locate"):
        raise InputError(f"the task must be ask or locate, not {task[:40]!r}")
    # ViperGPT keeps its photos in images/ beside the file.
    folders = ["images", ""] if "image_name" in map(_plain, record) else [""]
    images = [_located(name, folders, base) for name in _image_names(fields.get("image"), base)]
    answers, box = _answers(fields.get("answer")), _box(fields.get("box"))
    says_nothing_matches = "box" in fields and cell_text(fields["box"]).lower() in _NULLS
    return Row(
        position,
        base,
        id=_id(record),
        images=images,
        question=unicodedata.normalize("NFC", question.strip()),
        task=task,
        answers=answers,
        box=box,
        has_label=bool(box or says_nothing_matches) if task == "locate" else bool(answers),
        kind=cell_text(fields.get("kind") or ""),
    )


def _id(record: Any) -> Any:
    """Also of a record that is not a valid row. The proper name comes before an alias."""
    if not isinstance(record, dict):
        return None
    names = sorted((name for name in record if _column(name) == "id"), key=lambda name: _plain(name) != "id")
    value = next((record[name] for name in names if record[name] != ""), None)
    # pandas writes a missing value as NaN, which is not JSON.
    return None if isinstance(value, float) and not math.isfinite(value) else value


def read_questions(path: Path) -> list[Row]:
    """A row that cannot be read has a `problem`; a file that cannot be read raises."""
    if has_image_suffix(path.name):
        raise InputError(f"{path} is an image, not a file of questions; to ask about it, use seewhy ask")
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    rows, base = [], str(path.absolute().parent)
    for position, (where, record) in enumerate(_json_records(path) if is_json else _table_records(path), 1):
        try:
            rows.append(_row(record, position, base))
        except InputError as error:
            rows.append(Row(position, base, _id(record), problem=f"{path.name}, {where}: {error}"))
    if all(row.problem for row in rows):
        raise InputError(rows[0].problem if rows else f"{path}: there are no questions in it")
    return rows
