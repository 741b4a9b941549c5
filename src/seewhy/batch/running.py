"""Answers the rows of a question file that its result file lacks."""

import hashlib
import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from pathlib import Path

from seewhy import __version__
from seewhy.batch.cells import AnswerLayout
from seewhy.batch.folders import with_upcoming
from seewhy.batch.matching import Slot
from seewhy.batch.questions import Row, read_questions
from seewhy.batch.results import ResultFile
from seewhy.batch.scoring import is_right
from seewhy.core.errors import InputError, ModelError, ModelSettingError, StorageError, WorkerError
from seewhy.core.result import Perform, Result
from seewhy.models.choices import Choices
from seewhy.settings import MODEL_SETTINGS, Settings
from seewhy.store.files import file_digest

AnswerRows = Callable[[Sequence[Row], str], Iterable[tuple[int, Result]]]
"""Answers rows in a mode, giving each position and result in any order."""
# A photo can be out of reach for a moment, after its bytes were hashed.
_WORTH_RETRYING = (InputError.kind, ModelError.kind, StorageError.kind, WorkerError.kind)


@dataclass
class Summary:
    rows: list[Row]
    file: ResultFile
    kept: int
    paths: Counter[str] = field(default_factory=Counter)
    labelled: int = 0
    right: int = 0

    @property
    def accuracy(self) -> float | None:
        return self.right / self.labelled if self.labelled else None

    def answered(self) -> Iterator[tuple[Row, Result]]:
        return zip(self.rows, self.file.results(), strict=True)


def by_image(rows: Iterable[Row]) -> list[Row]:
    """Rows of one image together, in the order that the images first appear."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.images), []).append(row)
    return [row for group in groups.values() for row in group]


def answer_row(perform: Perform, row: Row, mode: str, *, record: bool = True, group: str = "") -> Result:
    return refusal_of(row, mode) if row.problem else perform(row.request(mode, record=record, group=group))


def refusal_of(row: Row, mode: str) -> Result:
    return Result.for_request(row.request(mode)).fail(InputError(row.problem))


def stop_on_bad_setting(result: Result) -> Result:
    """Passes a result on, but raises for a wrong key or model name, which would fail every row alike."""
    return result.raise_for_error() if result.error_kind == ModelSettingError.kind else result


def one_by_one(perform: Perform) -> AnswerRows:
    def answer_rows(rows: Sequence[Row], mode: str) -> Iterator[tuple[int, Result]]:
        group = uuid.uuid4().hex
        for row, following in zip_longest(rows, rows[1:]):
            upcoming = following.images[:1] if following and following.images != row.images else []
            yield row.position, answer_row(with_upcoming(perform, upcoming), row, mode, group=group)

    return answer_rows


def _file_digest(path: str) -> str:
    """Hashes a file's contents. A missing file counts as empty, and a pipe is not read."""
    try:
        return file_digest(path if os.path.isfile(path) else os.devnull)
    except OSError:
        return ""


def _slots(rows: list[Row], mode: str, settings: Settings) -> list[Slot]:
    named = [getattr(settings, name) for name in MODEL_SETTINGS]
    endpoint = any(name.startswith("openai:") for name in named) and os.environ.get("OPENAI_BASE_URL")
    votes = [settings.samples] if settings.llm and settings.samples > 1 else []
    common, digest = (__version__, mode, named, endpoint, *votes), cache(_file_digest)

    def key(row: Row, row_id: object) -> str:
        digests = [digest(os.path.join(row.folder, name)) for name in row.images]
        content = (row_id, row.images, row.question, row.task, row.problem, digests, *row.choices)
        return hashlib.sha256(repr((common, content)).encode()).hexdigest()[:16]

    # Renumbering rows changes no answer, but keys that were written with the id in them hold too.
    return [
        Slot(row.position, Result.for_request(row.request(mode)), (key(row, None), key(row, row.id)), row.columns)
        for row in rows
    ]


def run_batch(
    questions: Path,
    output: Path,
    mode: str,
    settings: Settings,
    answer_rows: AnswerRows,
    on_progress: Callable[[int, int], None],
) -> Summary:
    rows = read_questions(questions)
    summary = answer_into(
        result_file(output, questions, rows, mode, settings), rows, mode, settings, answer_rows, on_progress
    )
    for row, result in summary.answered():
        summary.paths["error" if result.error else result.source or ""] += 1
        summary.labelled += row.has_label
        summary.right += row.has_label and is_right(row, result)
    return summary


def result_file(output: Path, source: Path, rows: list[Row], mode: str, settings: Settings) -> ResultFile:
    return ResultFile(output, source, _slots(rows, mode, settings), AnswerLayout())


def answer_into(
    file: ResultFile,
    rows: list[Row],
    mode: str,
    settings: Settings,
    answer_rows: AnswerRows,
    on_progress: Callable[[int, int], None],
) -> Summary:
    """Answers the rows that the file lacks, or holds an outdated result for."""
    defaults = {
        role: name for role, name in Choices(settings.home).read("roles").items() if not getattr(settings, role, "")
    }

    def is_sound(result: Result) -> bool:
        has_same_models = all(defaults.get(role, name) == name for role, name in result.models.items())
        return has_same_models and result.error_kind not in _WORTH_RETRYING

    with file.opened(is_sound):
        waiting = by_image(row for row in rows if row.position not in file)
        summary = Summary(rows, file, kept=len(rows) - len(waiting))
        done = summary.kept
        on_progress(done, len(rows))
        for position, result in answer_rows(waiting, mode) if waiting else ():
            if position not in file:
                file.put(position, stop_on_bad_setting(result), is_final="failed_roles" not in result.details)
                done += 1
                on_progress(done, len(rows))
    return summary
