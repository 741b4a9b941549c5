"""history, show, edit and corrections."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seewhy.errors import InputError, RefusedError

from .options import Html, Json, Save, with_settings

if TYPE_CHECKING:
    from seewhy.settings import Settings
    from seewhy.store.runs import RunStore, StoredRun

Run = Annotated[int | None, typer.Argument(help="A run's number; the last by default.")]


def _store() -> "RunStore":
    from seewhy.settings import Settings
    from seewhy.store.runs import RunStore

    settings = Settings.load()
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
    from .output import print_json
    from .progress import note

    if delete or clear:
        if search or (delete and clear):
            raise InputError("give runs to --delete, or --clear for all; neither takes a search")
        note(f"Runs deleted: {_store().delete(delete or None):,}")
        return
    runs = _store().search(search, limit)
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

    from . import output

    store = _store()
    stored = store.get(run)
    photos = pictures.stored_photos(store, stored.sources)
    for path in filter(None, (html, save)):
        pictures.refuse_overwriting(path, [source.path for source in stored.sources])
    if html:
        from seewhy.reports.pages import write_run_page

        write_run_page(html, stored.result, photos)
    if save:
        output.save_annotated(save, stored.result, photos)
    if as_json:
        output.print_json(stored.result.to_dict())
    elif not (html or save):
        from . import rendering

        rendering.show_result(stored.result, photos, explain=True)
        if stored.result.error:
            rendering.console().print(rendering.text(stored.result.error["message"], "red"))


def _edited(program: str) -> str:
    """Opens the editor, again after each refusal for as long as the user wants."""
    import os
    import shlex
    import subprocess
    import tempfile

    from seewhy.sandbox.check import check_program

    from .asking import read_program
    from .progress import note

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    descriptor, name = tempfile.mkstemp(".py", "seewhy-")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(program)
    while True:
        try:
            subprocess.run([*shlex.split(editor, posix=os.name != "nt"), name], check=True)
        except (OSError, ValueError, subprocess.CalledProcessError):
            raise InputError(
                f"the editor {editor!r} failed; set EDITOR to one that works. The program is in {name}"
            ) from None
        edited = read_program(name)
        try:
            check_program(edited)
        except RefusedError as error:
            note(f"seewhy: {error}")
            if error.line:
                note(f"{error.line:>4} | {[*edited.splitlines(), ''][error.line - 1]}")
            if sys.stdin.isatty() and typer.confirm("Edit again?", default=True, err=True):
                continue
            note(f"Your edit is in {name}")
            raise typer.Exit(1) from None
        os.unlink(name)
        return edited


@with_settings()
def edit(
    settings: "Settings",
    run: Run = None,
    keep: Annotated[
        bool | None, typer.Option("--keep/--no-keep", help="Use the edited program for this question from now on.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Open a run's program in $EDITOR, rerun it, and show what changed.

    Example: seewhy edit 12 --keep
    """
    import difflib

    from seewhy.reports.pictures import rerun_request

    from . import output, rendering
    from .asking import performed
    from .progress import note

    store = _store()
    stored = store.get(run)
    before = stored.result
    if not before.program:
        raise InputError(f"run {before.run} has no program to edit")
    program = _edited(before.program)
    request = rerun_request(store, stored, program, note)
    after = performed(settings, request)
    if as_json:
        output.print_json(after.to_dict())
    else:
        for line in list(difflib.unified_diff(before.program.splitlines(), program.splitlines(), n=0, lineterm=""))[2:]:
            if not line.startswith("@@"):
                rendering.console().print(rendering.text(line, "green" if line.startswith("+") else "red"))
        rendering.show_result(after, explain=True)
        if not after.error:
            change = (
                f"is still {after.answer}"
                if after.answer == before.answer
                else f"changed from {before.answer} to {after.answer}"
            )
            rendering.console().print(rendering.text(f"The answer {change}.", "bold"))
    output.end_on_error(after)
    if keep is None and before.question and program != before.program and sys.stdin.isatty():
        keep = typer.confirm("Keep this program for this question?", err=True)
    if keep:
        if not before.question:
            raise InputError("the run has no question to keep the program for")
        store.keep_correction(before.question, request.task, len(request.images), program)
        note("Kept. `seewhy corrections` lists and drops kept programs.")


def corrections(
    drop: Annotated[int | None, typer.Option(metavar="NUMBER", help="Forget that correction.")] = None,
    as_json: Json = False,
) -> None:
    """List or drop the programs kept with `edit`.

    Example: seewhy corrections --drop 1
    """
    from . import output, rendering
    from .progress import note

    if drop is not None:
        _store().drop_correction(drop)
        return
    kept = _store().corrections()
    if not kept:
        note("No correction is kept.")
    for correction in kept:
        if as_json:
            output.print_json(vars(correction))
        else:
            heading = rendering.text(f"{correction.id}: {correction.question}", "bold")
            rendering.console().print(heading, rendering.highlighted(correction.program), "", sep="\n")
