"""The history command."""

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.reports.trace import title

from ..history_store import open_history
from ..options import Json
from ..output import print_json
from ..progress import note

if TYPE_CHECKING:
    from seewhy.store.runs import RunStore, StoredRun


def history(
    search: Annotated[str, typer.Argument(help="Only runs whose question, answer or images hold this.")] = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10**9, help="How many to list.")] = 20,
    group: Annotated[
        int | None, typer.Option(metavar="RUN", help="List the runs of the command that made this one.")
    ] = None,
    ungrouped: Annotated[bool, typer.Option("--all", help="List each run of a command over many files.")] = False,
    delete: Annotated[list[int] | None, typer.Option(metavar="RUN", help="Delete that run; may be repeated.")] = None,
    delete_group: Annotated[
        list[int] | None, typer.Option(metavar="RUN", help="Delete every run of the command that made this one.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Delete every run.")] = False,
    as_json: Json = False,
) -> None:
    """List, search and delete stored runs. A command over many files is one entry.

    Example: seewhy history dogs
    """
    with closing(open_history()) as store:
        if not (delete or delete_group or clear):
            is_flat = ungrouped or group is not None
            runs = store.search(search, limit, group) if is_flat else store.entries(search, limit)
            _list(runs, "No run matches." if search else "There are no stored runs yet.", as_json=as_json)
        elif search or group is not None or (clear and (delete or delete_group)):
            raise InputError(
                "give runs to --delete or --delete-group, or --clear for all; none takes a search or --group"
            )
        elif clear:
            _clear(store)
        else:
            _delete(store, delete or [], delete_group or [])


def _clear(store: "RunStore") -> None:
    from seewhy.worker.forgetting import forget_everything

    cleared = forget_everything(store)
    if cleared.set_aside:
        note(f"The history was damaged, so a new one starts. The old one is kept as {cleared.set_aside}")
        note("It may still hold questions and photos; a second --clear deletes it.")
        return
    note(f"Runs deleted: {cleared.runs:,}")
    for path in cleared.removed:
        note(f"Deleted {path}")
    if store.corrections():
        note("Kept corrections still hold their questions; `seewhy corrections` lists and drops them.")


def _delete(store: "RunStore", runs: list[int], whole_groups: list[int]) -> None:
    from seewhy.worker.forgetting import forget_runs

    chosen = {*runs, *(member for run in whole_groups for member in store.group_of(run))}
    left = {member for run in runs for member in store.group_of(run)} - chosen
    note(f"Runs deleted: {forget_runs(store, sorted(chosen)):,}")
    if left:
        note(f"Runs left from the same command: {len(left):,}; --delete-group {max(left)} deletes its group.")


def _list(runs: "list[StoredRun]", if_none: str, *, as_json: bool) -> None:
    if as_json:
        for run in runs:
            group = {"group_runs": run.count} if run.count > 1 else {}
            print_json(run.result.to_dict() | {"details": run.result.details | group})
    elif not runs:
        note(if_none)
    else:
        from ..rendering import console, table

        console().print(table(["run", "when", "image", "question", "answer", "by"], list(map(_history_row, runs))))
        if group_run := next((run.result.run for run in runs if run.count > 1), None):
            note(f"A group shows its last run; `seewhy history --group {group_run}` lists the others.")


def _history_row(run: "StoredRun") -> list[object]:
    result = run.result
    when = time.strftime("%m-%d %H:%M", time.localtime(run.created))
    question = title(result)[:80]
    if run.count > 1:
        return [result.run, when, f"({run.count:,} runs)", question, "", ""]
    names = ", ".join(Path(name).name for name in result.images)
    return [result.run, when, names[:24], question, (result.answer or "")[:40], result.source or "error"]
