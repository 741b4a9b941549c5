"""The entry point. Only the command that is run is imported and built, so that starting stays quick."""

import atexit
import gc
import os
import sys
from collections.abc import Container
from importlib import import_module
from itertools import pairwise
from typing import Annotated

import typer

from seewhy import __version__
from seewhy.core.errors import SeewhyError
from seewhy.core.result import Result

from .output import exit_status, print_json
from .parsing import Command, Group
from .progress import note

_PANELS = {
    "Ask": ("ask", "chat", "batch", "eval"),
    "Folders": ("search", "filter", "table", "index"),
    "See why": ("show", "edit", "history", "corrections"),
    "Programs": ("plan", "check", "run", "mcp"),
    "Point and describe": ("locate", "describe", "classify", "color", "game", "route"),
    "Set-up": ("models", "doctor", "worker"),
}
_COMMANDS = {name: panel for panel, names in _PANELS.items() for name in names}
"""Each is in the module of its name in `commands/`, as a function of that name or a Typer `app` of subcommands."""
_RENAMED = {"eval": "evaluate", "filter": "filter_images"}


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


def build_app(wanted: Container[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="seewhy",
        cls=Group,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name, panel in _COMMANDS.items():
        if name not in wanted:
            continue
        module = import_module(f".commands.{name}", __package__)
        if subcommands := getattr(module, "app", None):
            for subcommand in subcommands.registered_commands:
                subcommand.cls = Command
            app.add_typer(subcommands, name=name, cls=Group, rich_help_panel=panel)
        else:
            app.command(name, cls=Command, rich_help_panel=panel)(getattr(module, _RENAMED.get(name, name)))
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
    arguments = _with_ray_address(sys.argv[1:])
    try:
        build_app(_COMMANDS.keys() & arguments[:1] or _COMMANDS)(arguments)
    except SeewhyError as error:
        if "--json" in sys.argv:
            print_json(Result().fail(error).to_dict())
        note(f"seewhy: {error}")
        sys.exit(exit_status(error.kind))
    finally:
        sys.stdout.flush()


def main() -> None:
    atexit.register(gc.freeze)  # Python's last collections free nothing that the process's end would not.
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
