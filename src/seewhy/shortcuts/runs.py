"""The commands over stored runs and kept corrections."""

import contextlib
from collections.abc import Iterable
from functools import partial
from typing import Any

from seewhy.reports.photos import Photo, page_of, rerun_request, stored_photos
from seewhy.shortcuts.inputs import as_count, as_text
from seewhy.shortcuts.questions import attempt
from seewhy.shortcuts.results import Answer
from seewhy.shortcuts.sessions import note, release, settings_from
from seewhy.store.runs import Correction, RunStore, StoredRun
from seewhy.worker.forgetting import forget_runs


def opened_history(settings: dict[str, Any], *, to_delete: bool = False) -> contextlib.closing[RunStore]:
    if to_delete:
        release()  # This process's engine remembers the photos too.
    loaded = settings_from(settings)
    return contextlib.closing(RunStore(loaded.home, loaded.history_mb))


def _photos_of(run: StoredRun, settings: dict[str, Any]) -> list[Photo]:
    with opened_history(settings) as store:
        return stored_photos(store, run.sources, page_of(run.result))


def _as_answer(run: StoredRun, settings: dict[str, Any]) -> Answer:
    return Answer.of(run.result, partial(_photos_of, run, settings))


def history(search: str = "", *, limit: int = 20, **settings: Any) -> list[Answer]:
    """Gives the newest stored runs whose question, answer or images hold the text."""
    with opened_history(settings) as store:
        runs = store.search(as_text(search, "the search"), as_count(limit, "limit"))
    return [_as_answer(run, settings) for run in runs]


def show(run: int | None = None, **settings: Any) -> Answer:
    """Gives a stored run, or the last, with the copy of its photos that the history holds."""
    with opened_history(settings) as store:
        return _as_answer(store.get(run), settings)


def delete_runs(runs: Iterable[int], **settings: Any) -> int:
    """Deletes those runs, with what is cached about their photos."""
    with opened_history(settings, to_delete=True) as store:
        return forget_runs(store, [as_count(run, "a run's number") for run in runs])


def edit(run: int, program: str, *, keep: bool = False, **settings: Any) -> Answer:
    """Repeats a run with another program. With `keep`, that program answers its question from now on."""
    with opened_history(settings) as store:
        stored = store.get(run)
        if keep:
            stored.check_has_question()
        request = rerun_request(store, stored, as_text(program, "the program"), note)
        answer = attempt(request, settings).raise_for_error()
        if keep:
            store.keep_correction(stored.result.asked, request.task, len(request.images), program)
    return answer


def corrections(*, drop: int | None = None, **settings: Any) -> list[Correction]:
    """Lists the kept programs, after forgetting the one whose `id` is `drop`."""
    with opened_history(settings) as store:
        if drop is not None:
            store.drop_correction(drop)
        return store.corrections()
