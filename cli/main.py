"""The entry point. Commands import what they need when they run, so that starting stays quick."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from seewhy import __version__
from seewhy.errors import SeewhyError

from . import asking, batches, chat, inspecting, language, upkeep

_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Ask": {
        "ask": asking.ask,
        "chat": chat.chat,
        "filter": batches.filter_images,
        "batch": batches.batch,
        "eval": batches.evaluate,
    },
    "See why": {
        "show": inspecting.show,
        "edit": inspecting.edit,
        "history": inspecting.history,
        "corrections": inspecting.corrections,
    },
    "Programs": {"plan": asking.plan, "check": asking.check, "run": asking.run},
    "Point and describe": {
        "locate": asking.locate,
        "describe": language.describe,
        "classify": language.classify,
        "color": language.color,
        "game": language.game,
    },
    "Set-up": {"models": upkeep.models, "doctor": upkeep.doctor, "worker": upkeep.worker},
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
    """Typer has no option whose value is optional, so a bare `--ray` is given one."""
    following = [*arguments[1:], ""]
    return [
        "--ray=local"
        if argument == "--ray" and not (after in ("auto", "local") or after.rpartition(":")[2].isdecimal())
        else argument
        for argument, after in zip(arguments, following, strict=False)
    ]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        build_app()(_with_ray_address(sys.argv[1:]))
    except (SeewhyError, OSError) as error:
        from seewhy.records import Result

        from .output import exit_status, print_json
        from .progress import note

        if "--json" in sys.argv and isinstance(error, SeewhyError):
            print_json(Result().fail(error).to_dict())
        note(f"seewhy: {error}")
        sys.exit(exit_status(getattr(error, "kind", "")))
