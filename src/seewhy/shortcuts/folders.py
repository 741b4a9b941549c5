"""The commands over many files. What they pass over is logged, and the rest go on."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from seewhy.batch import cluster, evaluation, running
from seewhy.batch.folders import of_stills, results_for
from seewhy.core.errors import InputError
from seewhy.core.query import Query
from seewhy.core.request import MODES, Request
from seewhy.library import collection, tabulating
from seewhy.library.exporting import EXPORTS
from seewhy.library.filtering import filtered
from seewhy.library.forgetting import forget_files
from seewhy.library.indexing import index_files, status_of
from seewhy.library.searching import Search
from seewhy.media.formats import IMAGE_ENDINGS
from seewhy.media.walking import MEDIA_ENDINGS, Found, find_files
from seewhy.shortcuts.inputs import PathLike, Paths, as_count, as_path, as_paths, as_text, request_about
from seewhy.shortcuts.results import Answer, FileList
from seewhy.shortcuts.runs import opened_history
from seewhy.shortcuts.sessions import ignore_counts, note, session_for, settings_from
from seewhy.worker.client import Session


class Walk:
    """The files under some paths, and all that there is to say about those that got no answer."""

    def __init__(self, paths: Paths, within: Sequence[str] = (), endings: Collection[str] = MEDIA_ENDINGS) -> None:
        self.paths = as_paths(paths)
        self.found: Found = find_files(self.paths, endings, within)
        self._notes: list[str] = []
        for problem in self.found.problems:
            self.note(problem)
        if not self.found.files:
            self.note("There are no images there.")

    def note(self, message: str) -> None:
        self._notes.append(message)
        note(message)

    def finish(self) -> list[str]:
        if summary := self.found.summary():
            self.note(summary)
        return self._notes

    def opened(
        self, session: Session, *, needs_index: bool = False
    ) -> contextlib.AbstractContextManager[collection.Collection]:
        return collection.opened(
            self.found, self.paths, session.settings, session.perform, ignore_counts, self.note, needs_index=needs_index
        )


def files(paths: Paths) -> FileList:
    """Lists the images, PDFs and videos that a command would find under those paths."""
    walk = Walk(paths)
    return FileList(walk.found.files, walk.finish())


def search(
    query: str,
    paths: Paths,
    *,
    top: int = 10,
    like: Any = (),
    text: bool = False,
    check: int | None = None,
    update: bool = True,
    **settings: Any,
) -> FileList:
    """Gives the files that fit words or an example best, best first. With `like`, the words may be empty."""
    return search_in(Walk(paths), query, session_for(settings), top, like, text, check, update)


def search_in(
    walk: Walk,
    query: str,
    session: Session,
    top: int,
    like: Any,
    text: bool,
    check: int | None = None,
    update: bool = True,
) -> FileList:
    words, example = as_text(query, "the query").strip(), request_about(() if like is None else like)
    top, check = as_count(top, "top"), None if check is None else as_count(check, "check")
    has_words = words or text or not example.images
    understood = collection.read_query(session, words, "text" if text else "search")() if has_words else Query("")
    with walk.opened(session) as opened:
        run = Search(opened, words, understood, top, check, example, update=update)
        hits = list(run.hits())
    for message in run.notes(hits):
        walk.note(message)
    return FileList([hit.name for hit in hits], walk.finish(), [hit.result.details["score"] for hit in hits])


def filter(statement: str, paths: Paths, *, invert: bool = False, mode: str = "auto", **settings: Any) -> FileList:
    """Gives the files for which a statement holds, or with `invert` does not. One with no answer is in neither."""
    walk, session = Walk(paths), session_for(settings)
    query = collection.read_query(session, as_text(statement, "the statement"), "filter", mode)()
    with walk.opened(session) as opened:
        matches = filtered(opened, query, lambda path: Request(statement, [path], "filter", mode), wanted=not invert)
        names = [name for name, _ in matches]
    return FileList(names, walk.finish())


def table(
    paths: Paths,
    questions: Mapping[str, str] | None = None,
    *,
    program: str | None = None,
    output: PathLike | None = None,
    mode: str = "auto",
    ray: str | None = None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """Gives a row for each file, with a column for each named question. With an `output`, it is written and resumes."""
    if not isinstance(questions, Mapping | None):
        raise InputError('the questions are a dict from names to words, as in {"people": "How many people?"}')
    asked = [tabulating.Column(str(name), as_text(words, "a question")) for name, words in (questions or {}).items()]
    columns, walk, session = tabulating.columns_of(asked, program, mode), Walk(paths), session_for(settings)
    with _output_or_scratch(output) as path:
        tabulation = tabulating.Tabulation(walk.found, columns, path)
        if not walk.found.files:
            return []
        tabulation.run(mode, session.settings, _answerer(session, ray), ignore_counts, walk.note)
    walk.finish()
    return tabulation.records


@contextlib.contextmanager
def _output_or_scratch(output: PathLike | None) -> Iterator[Path]:
    if output is not None:
        yield Path(as_path(output))
        return
    with tempfile.TemporaryDirectory(prefix="seewhy-") as folder:
        yield Path(folder, "answers.jsonl")


def _answerer(session: Session, ray: str | None) -> running.AnswerRows:
    return cluster.on_ray(ray, session.settings) if ray else running.one_by_one(session.perform)


def export(paths: Paths, expression: str, output: PathLike, *, format: str = "coco", **settings: Any) -> int:
    """Writes every match in every file as a `coco` or `yolo` data set, and counts them."""
    if format not in EXPORTS:
        raise InputError(f"the format must be {' or '.join(EXPORTS)}, not {format!r}")
    walk, perform = Walk(paths, endings=IMAGE_ENDINGS), session_for(settings).perform
    writer = EXPORTS[format](Path(as_path(output)), walk.paths)
    answered = results_for(
        walk.found, lambda path: request_about(path, expression, task="locate_all"), perform, ignore_counts, walk.note
    )
    if results := [result for result in of_stills(answered, walk.found) if not result.error]:
        writer.write(results)
    walk.finish()
    return sum(len(result.boxes) for result in results)


def index(
    paths: Paths, *, objects: bool = False, text: bool = False, ray: str | None = None, **settings: Any
) -> dict[str, int]:
    """Indexes files ahead of time, and counts the `files` now held, those `updated` and those `failed`."""
    walk, session = Walk(paths), session_for(settings)
    with walk.opened(session, needs_index=True) as opened:
        on_ray = cluster.performing_on_ray(ray, session.settings) if ray else None
        indexed = index_files(opened, objects=objects, text=text, on_ray=on_ray)
    walk.finish()
    return dict(vars(indexed))


def index_status(paths: Paths = (), **settings: Any) -> dict[str, int | str]:
    """Says what the index holds of those paths, or of all."""
    return status_of(as_paths(paths), settings_from(settings))


def forget(paths: Paths, **settings: Any) -> int:
    """Removes all that is stored about the files under those paths, and counts those that were indexed."""
    if not (names := as_paths(paths)):
        raise InputError("give the folders to forget")
    with opened_history(settings, to_delete=True) as store:
        return forget_files(store, names).files


def run_batch(
    file: PathLike, output: PathLike | None = None, *, mode: str = "auto", ray: str | None = None, **settings: Any
) -> list[Answer]:
    """Answers a file of questions, in its order. A row's failure is in its `error`. With an `output`, it resumes."""
    session = session_for(settings)
    with _output_or_scratch(output) as path:
        source, answer_rows = Path(as_path(file)), _answerer(session, ray)
        summary = running.run_batch(source, path, mode, session.settings, answer_rows, ignore_counts)
        return [Answer.to(row.request(mode), result) for row, result in summary.answered()]


def evaluate(files: Paths, *, mode: str | None = None, **settings: Any) -> dict[str, Any]:
    """Scores question files that have answers, and gives what `seewhy eval --json` prints."""
    paths, perform = list(map(Path, as_paths(files))), session_for(settings).perform
    suites = evaluation.evaluate(paths, [mode] if mode else MODES, perform, ignore_counts)
    confidence = evaluation.confidence_scores(suites, mode or "auto")
    return {"suites": [suite.scores() for suite in suites], "confidence": confidence}
