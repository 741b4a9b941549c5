"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from seewhy.core.errors import InputError
from seewhy.settings import ConfigError, Settings

Mode = Annotated[Literal["auto", "program", "vlm"], typer.Option(help="Which path answers.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the annotated picture.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained page.")]
Explain = Annotated[bool, typer.Option("--explain", help="Show each line beside what it found.")]
Box = Annotated[str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="A region, in pixels from the top left.")]
Run = Annotated[int | None, typer.Argument(help="A run's number; the last by default.")]
Hear = Annotated[str | None, typer.Option(metavar="WORDS", help="Be the listener: which one do these words mean?")]
Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Images, and folders to walk.")]
Null = Annotated[bool, typer.Option("--null", "-0", help="End each path with NUL, for xargs -0.")]
Ray = Annotated[str | None, typer.Option(metavar="[ADDRESS]", help="Run on Ray: a local one, or that cluster.")]
ProgramFile = Annotated[str, typer.Argument(metavar="PROGRAM.py", help="A program; - reads standard input.")]

MODEL_FLAGS = ("llm", "vlm", "detector", "depth", "device")
_PANEL = "Models and settings"
_MODEL_HELP = {
    "llm": "Plan with this hub name, folder or openai:NAME.",
    "vlm": "A hub name, folder or openai:NAME.",
    "detector": "A hub name, folder or .pt file.",
    "depth": "A hub name or folder.",
    "device": "auto, cpu, cuda, cuda:N or mps.",
}
_SAMPLES_HELP = "Let this many programs from --llm vote."
_SWITCH_HELP = {"cache": "Neither use nor keep cached results.", "worker": "Load the models in this process."}


def _flag(name: str) -> inspect.Parameter:
    annotation: Any
    if name in _SWITCH_HELP:
        annotation = Annotated[bool, typer.Option(f"--no-{name}", help=_SWITCH_HELP[name], rich_help_panel=_PANEL)]
    elif name == "samples":
        annotation = Annotated[int | None, typer.Option("--samples", help=_SAMPLES_HELP, rich_help_panel=_PANEL)]
    else:
        option = typer.Option(f"--{name}", metavar="NAME", help=_MODEL_HELP[name], rich_help_panel=_PANEL)
        annotation = Annotated[str | None, option]
    default = False if name in _SWITCH_HELP else None
    return inspect.Parameter(f"set_{name}", inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_settings(*names: str, despite_bad_file: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command flags for those settings (or all), and passes it the `settings` that result."""
    chosen = names or (*_MODEL_HELP, "samples", *_SWITCH_HELP)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command, assigned=("__name__", "__doc__"))
        def wrapper(**arguments: Any) -> None:
            given = {name: arguments.pop(f"set_{name}") for name in chosen}
            values = {name: value for name, value in given.items() if name not in _SWITCH_HELP}
            switched_off = {name: False for name in _SWITCH_HELP if given.get(name)}
            try:
                settings = Settings.load(**values, **switched_off)
            except ConfigError:
                if not despite_bad_file:
                    raise
                settings = Settings.load(use_file=False, **values, **switched_off)
            if given.get("samples") and not settings.llm:
                raise InputError("--samples needs a model that writes the programs; name one with --llm")
            command(settings=settings, **arguments)

        own = inspect.signature(command).parameters.values()
        parameters = [*(parameter for parameter in own if parameter.name != "settings"), *map(_flag, chosen)]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate
