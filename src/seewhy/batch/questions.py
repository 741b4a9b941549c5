"""Reads a question file into rows."""

import ast
import contextlib
import json
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from seewhy.batch.headings import column_of, distinct, headings_by_column, is_header, plain
from seewhy.batch.image_cells import image_paths, listed_texts
from seewhy.batch.tables import cell_text, listed, read_table, read_text
from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.language import choices
from seewhy.media.formats import has_image_suffix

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
    tolerance: float = 0.0
    """The relative error at which a number still counts as right."""
    columns: dict[str, Any] = field(default_factory=dict)
    """All but the id, image and question, as the file gives them."""
    choices: list[str] = field(default_factory=list)

    @property
    def expected(self) -> str:
        return " or ".join(self.answers) or str(self.box or "nothing")

    def request(self, mode: str, *, record: bool = True, group: str = "") -> Request:
        """Makes the row's request. It holds no labels, so the system never sees them."""
        request = Request(self.question, self.images, self.task, mode, folder=self.folder, id=self.id)
        return replace(request, options={"choices": self.choices} if self.choices else {}, record=record, group=group)


def _table_records(path: Path) -> Iterator[tuple[str, Any]]:
    header, lines = read_table(path, is_header, "an image and a question column")
    as_text = {header.index(heading) for heading in headings_by_column(header, str(path)).values()}
    used = [
        place
        for place, heading in enumerate(header)
        if heading or any(cells[place] != "" for _, cells in lines if place < len(cells))
    ]
    names = distinct(header[place] or f"column_{place + 1}" for place in used)
    for line, cells in lines:
        if any(cells[len(header) :]):
            advice = "put quotes around text that holds the separator"
            yield f"line {line}", InputError(f"{len(cells)} cells under {len(header)} headings; {advice}")
        else:
            padded = [*cells, *[""] * (len(header) - len(cells))]
            values = (cell_text(padded[place]) if place in as_text else padded[place] for place in used)
            yield f"line {line}", dict(zip(names, values, strict=True))


def _json_records(path: Path) -> Iterator[tuple[str, Any]]:
    text = read_text(path)
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        first = text.lstrip().partition("\n")[0].strip()
        if path.suffix.lower() == ".json" and not (first.startswith("{") and first.endswith("}")):
            raise InputError(f"{path}: not valid JSON ({error})") from None
        return _json_lines(text)
    if isinstance(whole, dict) and not is_header(list(whole)):
        lists = [
            value
            for value in whole.values()
            if isinstance(value, list) and any(isinstance(item, dict) for item in value)
        ]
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
    items = value if isinstance(value, list) else (isinstance(value, str) and listed_texts(value)) or [value]
    return [text for item in items if item is not None and (text := cell_text(item))]


def _choices(value: Any) -> list[str]:
    """Reads a list, an object's values or a typed list. ViperGPT's files hold one word there, which is no choice."""
    if isinstance(value, str) and value.strip().startswith(("[", "{")):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, MemoryError):
            value = ast.literal_eval(value.strip())
    if isinstance(value, dict):
        value = list(value.values())
    items = _answers(value) if isinstance(value, list) else choices.split(cell_text(value or "").strip("[]"))
    return list(choices.checked(items)) if len({item.strip().casefold() for item in items} - {""}) > 1 else []


def _tolerance(value: Any) -> float:
    text = unicodedata.normalize("NFKC", cell_text(value or "")).replace(",", ".")
    if text.lower() in ("", "-", "na", "n/a", "#n/a", "nan", *_NULLS):
        return 0.0
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share < 1:
        raise InputError(f"the tolerance must be a share under 1, such as 0.05 or 5%, not {text[:40]!r}")
    return share


def _without_nan(value: Any) -> Any:
    """Replaces NaN and infinities with None. pandas writes a missing value as NaN, which is not JSON."""
    if isinstance(value, list):
        return list(map(_without_nan, value))
    if isinstance(value, dict):
        return {name: _without_nan(item) for name, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _asked(record: dict[str, Any], headings: dict[str, str], base: str) -> dict[str, Any]:
    """The fields of a `Row` that say what is asked and what is right."""
    fields = {column: record[heading] for column, heading in headings.items()}
    question, task = fields.get("question"), cell_text(fields.get("task") or "ask").lower()
    if missing := [column for column in ("question", "image") if column not in fields]:
        raise InputError(f"the {missing[0]} is missing; found {listed(list(record))}")
    if not isinstance(question, str) or not question.strip():
        raise InputError("the question is missing")
    if task not in ("ask", "locate"):
        raise InputError(f"the task must be ask or locate, not {task[:40]!r}")
    # ViperGPT keeps its photos in images/ beside the file.
    folders = ["images", ""] if "imagename" in map(plain, record) else [""]
    answers, box = _answers(fields.get("answer")), _box(fields.get("box"))
    says_nothing_matches = "box" in fields and cell_text(fields["box"]).lower() in _NULLS
    return {
        "images": image_paths(fields["image"], folders, base),
        "question": unicodedata.normalize("NFC", question.strip()),
        "task": task,
        "answers": answers,
        "choices": _choices(fields.get("choices")) if task == "ask" else [],
        "box": box,
        "tolerance": _tolerance(fields.get("tolerance")) if answers else 0.0,
        "has_label": bool(box or says_nothing_matches) if task == "locate" else bool(answers),
        "kind": cell_text(fields.get("kind") or ""),
    }


def _row(record: Any, position: int, base: str, where: str) -> Row:
    """Turns a record into a row. One that cannot be asked gets a `problem`, and still has its id and columns."""
    row = Row(position, base)
    try:
        if isinstance(record, InputError):
            raise record
        if not isinstance(record, dict):
            raise InputError("not an object with an image and a question")
        record, headings = _without_nan(record), headings_by_column(record, "this row")
        own = [headings.get(column) for column in ("id", "image", "question")]
        # The proper name comes before an alias, unless it is blank.
        ids = (record[name] for name in (own[0], *record) if name and column_of(name) == "id" and record[name] != "")
        row = replace(row, id=next(ids, None), columns={name: record[name] for name in record if name not in own})
        return replace(row, **_asked(record, headings, base))
    except InputError as error:
        return replace(row, problem=f"{where}: {error}")
    except RecursionError:
        return replace(row, problem=f"{where}: nested too deeply")


def read_questions(path: Path) -> list[Row]:
    """Reads a file's rows. A row that cannot be read has a `problem`; a file that cannot be read raises."""
    if has_image_suffix(path.name):
        raise InputError(f"{path} is an image, not a file of questions; to ask about it, use seewhy ask")
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    records, base = _json_records(path) if is_json else _table_records(path), str(path.absolute().parent)
    rows = [_row(record, place, base, f"{path.name}, {where}") for place, (where, record) in enumerate(records, 1)]
    if all(row.problem for row in rows):
        raise InputError(rows[0].problem if rows else f"{path}: there are no questions in it")
    return rows
