"""Options that several commands share, and the session that they set up."""

import base64
import contextlib
import functools
import inspect
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from seewhy.errors import InputError

if TYPE_CHECKING:
    from seewhy.records import Request
    from seewhy.settings import Settings
    from seewhy.worker.client import Session

    from .progress import Reporter

Mode = Annotated[Literal["auto", "program", "vlm"], typer.Option(help="Which path answers.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the annotated picture.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained page.")]
Explain = Annotated[bool, typer.Option("--explain", help="Show each line beside what it found.")]
Box = Annotated[str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="A region, in pixels from the top left.")]

_PANEL = "Models and settings"
_MODEL_HELP = {
    "llm": "Plan with this hub name, folder or openai:NAME.",
    "vlm": "A hub name, folder or openai:NAME.",
    "detector": "A hub name, folder or .pt file.",
    "depth": "A hub name or folder.",
    "device": "auto, cpu, cuda, cuda:N or mps.",
}
_SWITCH_HELP = {"cache": "Neither use nor keep cached results.", "worker": "Load the models in this process."}


def with_settings(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command flags for those settings (or all), and passes it the `settings` that result."""
    chosen = names or (*_MODEL_HELP, *_SWITCH_HELP)

    def flag(name: str) -> inspect.Parameter:
        is_switch = name in _SWITCH_HELP
        option = typer.Option(
            f"--no-{name}" if is_switch else f"--{name}",
            metavar=None if is_switch else "NAME",
            help=(_SWITCH_HELP | _MODEL_HELP)[name],
            rich_help_panel=_PANEL,
        )
        annotation = Annotated[bool, option] if is_switch else Annotated[str | None, option]
        return inspect.Parameter(
            f"set_{name}", inspect.Parameter.KEYWORD_ONLY, default=False if is_switch else None, annotation=annotation
        )

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command, assigned=("__name__", "__doc__"))
        def wrapper(**arguments: Any) -> None:
            from seewhy.settings import Settings

            given = {name: arguments.pop(f"set_{name}") for name in chosen}
            flags = {
                name: (False if value else None) if name in _SWITCH_HELP else value for name, value in given.items()
            }
            command(settings=Settings.load(**flags), **arguments)

        parameters = [
            parameter for name, parameter in inspect.signature(command).parameters.items() if name != "settings"
        ]
        parameters += map(flag, chosen)
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


@contextlib.contextmanager
def session_for(settings: "Settings") -> Iterator[tuple["Session", "Reporter"]]:
    from seewhy.worker.client import Session

    from .progress import Reporter

    with Reporter() as reporter, Session(settings, reporter) as session:
        yield session, reporter


def request_with(images: Sequence[str], question: str = "", **fields: Any) -> "Request":
    """Standard input and pipes exist only in this process, so their bytes travel with the request."""
    from seewhy.records import Request

    data = {}
    for name in dict.fromkeys(images):
        if name == "-":
            if sys.stdin.isatty():
                raise InputError("-: pipe an image to standard input")
            data[name] = sys.stdin.buffer.read(1 << 30)
        elif name.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/")) or (
            os.path.exists(name) and stat.S_ISFIFO(os.stat(name).st_mode)
        ):
            data[name] = Path(name).read_bytes()
    return Request(
        question,
        list(images),
        image_data={name: base64.b64encode(content).decode() for name, content in data.items()},
        **fields,
    )


def numbers(text: str | None, option: str, count: int | None = None) -> list[float] | None:
    if text is None:
        return None
    try:
        values = [float(part) for part in text.strip("[]() ").split(",")]
    except ValueError:
        values = []
    if not values or (count and len(values) != count):
        raise InputError(f"{option} takes {count or 'some'} numbers separated by commas, not {text!r}")
    return values
