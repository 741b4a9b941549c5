"""history and show."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings

from .options import Html, Json, Save
from .output import print_json
from .progress import note

if TYPE_CHECKING:
    from seewhy.store.runs import RunStore, StoredRun

Run = Annotated[int | None, typer.Argument(help="A run's number; the last by default.")]


def open_history(settings: Settings) -> "RunStore":
    from seewhy.store.runs import RunStore

    return RunStore(settings.home, settings.history_mb)


def history(
    search: Annotated[str, typer.Argument(help="Only runs whose question, answer or images hold this.")] = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10**9, help="How many to list.")] = 20,
    delete: Annotated[list[int] | None, typer.Option(metavar="RUN", help="Delete that run; may be repeated.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Delete every run.")] = False,
    as_json: Json = False,
) -> None:
    """List, search and delete stored runs.

    Example: seewhy history dogs
    """
    store = open_history(Settings.load())
    if delete or clear:
        if search or (delete and clear):
            raise InputError("give runs to --delete, or --clear for all; neither takes a search")
        note(f"Runs deleted: {store.delete(delete or None):,}")
        return
    runs = store.search(search, limit)
    if as_json:
        for run in runs:
            print_json(run.result.to_dict())
    elif not runs:
        note("No run matches." if search else "There are no stored runs yet.")
    else:
        from .rendering import console, table

        console().print(table(["run", "when", "image", "question", "answer", "by"], list(map(_history_row, runs))))


def _history_row(run: "StoredRun") -> list[object]:
    result = run.result
    when = time.strftime("%m-%d %H:%M", time.localtime(run.created))
    names = ", ".join(Path(name).name for name in result.images)
    return [
        result.run,
        when,
        names[:24],
        (result.question or result.details["task"])[:80],
        (result.answer or "")[:40],
        result.source or "error",
    ]


def show(run: Run = None, html: Html = None, save: Save = None, as_json: Json = False) -> None:
    """Show a stored run: each program line beside what it found.

    Example: seewhy show --html why.html
    """
    from seewhy.reports import pictures
    from seewhy.reports.photos import stored_photos

    store = open_history(Settings.load())
    stored = store.get(run)
    photos, inputs = stored_photos(store, stored.sources), [source.path for source in stored.sources]
    if html:
        from seewhy.reports import pages

        pages.check_page_path(html, inputs)
        pages.write_run_page(html, stored.result, photos)
    if save:
        pictures.check_picture_path(save, inputs)
        pictures.save_annotated(save, stored.result, photos)
    if as_json:
        print_json(stored.result.to_dict())
    elif not (html or save):
        from . import rendering

        rendering.show_result(stored.result, photos, explain=True)
        if stored.result.error:
            rendering.console().print(rendering.text(stored.result.error["message"], "red"))
