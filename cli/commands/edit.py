"""The edit command."""

import os
import shlex
import subprocess
import sys
import tempfile
from typing import Annotated

import typer

from seewhy.core.errors import InputError, RefusedError
from seewhy.settings import Settings

from ..arguments import read_program
from ..history_store import open_history
from ..options import Json, Run, with_settings
from ..output import end_on_error, print_json
from ..progress import note
from ..session import performed


def _open_editor(name: str) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), name], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        advice = f"set EDITOR to one that works. The program is in {name}"
        raise InputError(f"the editor {editor!r} failed; {advice}") from None


def _edited(program: str) -> str:
    """Opens the editor, again after each refusal for as long as the user wants."""
    from seewhy.execution.validation import check_program

    descriptor, name = tempfile.mkstemp(".py", "seewhy-")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(program)
    while True:
        _open_editor(name)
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
    settings: Settings,
    run: Run = None,
    keep: Annotated[
        bool | None, typer.Option("--keep/--no-keep", help="Use the edited program for this question from now on.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Open a run's program in $EDITOR, rerun it, and show what changed.

    Example: seewhy edit 12 --keep
    """
    from seewhy.reports.photos import rerun_request

    from .. import rendering

    store = open_history(settings)
    stored = store.get(run)
    before = stored.result
    if not before.program:
        raise InputError(f"run {before.run} has no program to edit")
    if keep:
        stored.check_has_question()
    program = _edited(before.program)
    request = rerun_request(store, stored, program, note)
    after = performed(settings, request)
    if as_json:
        print_json(after.to_dict())
    else:
        rendering.show_change(before, program, after)
    end_on_error(after)
    if keep is None and before.question and program != before.program and sys.stdin.isatty():
        keep = typer.confirm("Keep this program for this question?", err=True)
    if keep:
        store.keep_correction(before.asked, request.task, len(request.images), program)
        note("Kept. `seewhy corrections` lists and drops kept programs.")
