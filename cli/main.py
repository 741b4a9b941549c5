"""The entry point. Commands import what is slow to load when they run, so that starting stays quick."""

import os
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated

import typer

from seewhy import __version__
from seewhy.core.errors import SeewhyError
from seewhy.core.result import Result

from .commands import (
    ask,
    batch,
    chat,
    check,
    classify,
    color,
    corrections,
    describe,
    doctor,
    edit,
    game,
    history,
    index,
    locate,
    models,
    plan,
    run,
    search,
    show,
    table,
    worker,
)
from .commands import eval as eval_command
from .commands import filter as filter_command
from .output import exit_status, print_json
from .progress import note

_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Ask": {
        "ask": ask.ask,
        "chat": chat.chat,
        "batch": batch.batch,
        "eval": eval_command.evaluate,
    },
    "Folders": {
        "search": search.search,
        "filter": filter_command.filter_images,
        "table": table.table,
        "index": index.index,
    },
    "See why": {
        "show": show.show,
        "edit": edit.edit,
        "history": history.history,
        "corrections": corrections.corrections,
    },
    "Programs": {"plan": plan.plan, "check": check.check, "run": run.run},
    "Point and describe": {
        "locate": locate.locate,
        "describe": describe.describe,
        "classify": classify.classify,
        "color": color.color,
        "game": game.game,
    },
    "Set-up": {"models": models.models, "doctor": doctor.doctor, "worker": worker.worker},
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"seewhy {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Answer questions about images with small programs that you can inspect.

    Example: seewhy ask photo.jpg "How many people are wearing hats?"
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="seewhy",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for panel, commands in _COMMANDS.items():
        for name, command in commands.items():
            app.command(name, rich_help_panel=panel)(command)
    return app


def _with_ray_address(arguments: list[str]) -> list[str]:
    """Gives a bare `--ray` the value `local`, since Typer has no option whose value is optional."""

    def is_address(word: str) -> bool:
        return word in ("auto", "local") or word.rpartition(":")[2].isdecimal()

    return [
        "--ray=local" if argument == "--ray" and not is_address(following) else argument
        for argument, following in pairwise([*arguments, ""])
    ]


def _run() -> None:
    try:
        build_app()(_with_ray_address(sys.argv[1:]))
    except SeewhyError as error:
        if "--json" in sys.argv:
            print_json(Result().fail(error).to_dict())
        note(f"seewhy: {error}")
        sys.exit(exit_status(error.kind))
    finally:
        sys.stdout.flush()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _run()
    except OSError as error:
        # Python would try the unwritten output again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            place = f"{error.filename}: " if error.filename else ""
            note(f"seewhy: {place}{error.strerror or error}")
        sys.exit(1)
