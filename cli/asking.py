"""ask, plan, check, run and locate."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from seewhy.errors import InputError, RefusedError

from .options import Explain, Json, Mode, Save, request_with, session_for, with_settings

if TYPE_CHECKING:
    from seewhy.records import Request, Result
    from seewhy.settings import Settings

ProgramFile = Annotated[str, typer.Argument(metavar="PROGRAM.py", help="A program; - reads standard input.")]


def performed(settings: "Settings", request: "Request") -> "Result":
    with session_for(settings) as (session, _):
        return session.perform(request)


def read_program(name: str) -> str:
    from importlib.util import decode_source

    try:
        with open(sys.stdin.fileno() if name == "-" else name, "rb") as file:
            return decode_source(file.read(1 << 20))
    except OSError as error:
        raise InputError(f"{name}: {(error.strerror or 'cannot be read').lower()}") from None
    except (ValueError, SyntaxError):
        raise InputError(f"{name}: not Python text in UTF-8") from None


@with_settings()
def ask(
    words: Annotated[
        list[str],
        typer.Argument(metavar="IMAGE... QUESTION", help="Images (- reads standard input), then the question."),
    ],
    settings: "Settings",
    mode: Mode = "auto",
    each: Annotated[
        bool, typer.Option("--each", help="Answer for each image or folder's images, not as one scene.")
    ] = False,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Answer a question about an image. A statement gets yes or no.

    Example: seewhy ask photo.jpg "Are there more cups than plates?"
    """
    from .output import present

    *images, question = words
    if not images:
        raise InputError('give an image and then a question: seewhy ask photo.jpg "How many cups?"')
    if question.lower().endswith((".jpg", ".jpeg", ".png", ".heic", ".webp")) and Path(question).is_file():
        raise InputError(f"the question comes last, but {question} is a file")
    if each:
        from .batches import ask_each

        if explain or save:
            raise InputError("--explain and --save show one answer, so they cannot go with --each")
        ask_each(settings, images, question, mode, as_json=as_json)
        return
    request = request_with(images, question, mode=mode)
    present(request, performed(settings, request), as_json=as_json, explain=explain, save=save)


@with_settings("llm", "device", "cache", "worker")
def plan(
    question: str,
    settings: "Settings",
    images: Annotated[int, typer.Option(min=1, max=16, help="How many images the scene has.")] = 1,
    task: Annotated[Literal["ask", "locate"], typer.Option(help="What the program is for.")] = "ask",
    as_json: Json = False,
) -> None:
    """Print the program for a question, without running it.

    Example: seewhy plan "How many red cars are there?" > cars.py
    """
    from seewhy.reports.trace import printable

    from .output import end_on_error, print_json

    result = performed(
        settings, request_with([], question, task="plan", options={"task": task, "images": images}, record=False)
    )
    if as_json:
        print_json(result.to_dict())
    elif result.program and not result.error:
        if sys.stdout.isatty():
            from . import rendering

            rendering.console().print(rendering.highlighted(result.program))
        else:
            print(printable(result.program, keep_lines=True), end="")
    end_on_error(result)


def check(program: ProgramFile, as_json: Json = False) -> None:
    """Say whether the sandbox accepts a program. Runs nothing.

    Example: seewhy check cars.py
    """
    from seewhy.records import Result
    from seewhy.sandbox.check import check_program

    from .output import end_on_error, print_json

    result = Result(program=read_program(program))
    try:
        check_program(result.program or "")
    except RefusedError as error:
        result.fail(error)
    if as_json:
        print_json(result.to_dict())
    elif not result.error:
        print("ok")
    end_on_error(result)


@with_settings()
def run(
    program: ProgramFile,
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")],
    settings: "Settings",
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Run a saved or hand-written program. A failure is an error, not a fallback.

    Example: seewhy run cars.py street.jpg
    """
    from .output import present

    request = request_with(images, program=read_program(program))
    present(request, performed(settings, request), as_json=as_json, explain=explain, save=save)


@with_settings()
def locate(
    image: str,
    expression: str,
    settings: "Settings",
    crop: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the object's pixels.")] = None,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Find the object that an expression means, as X0, Y0, X1, Y1 from the top left.

    Example: seewhy locate team.jpg "the leftmost person wearing sunglasses"
    """
    from .output import present

    request = request_with([image], expression, task="locate")
    result = performed(settings, request)
    if crop and result.boxes:
        from seewhy.reports import pictures

        pictures.refuse_overwriting(crop, [image])
        x0, y0, x1, y1 = result.boxes[0]
        pictures.save_picture(pictures.request_photos(request, None)[0].pixels.crop((x0, y0, x1, y1)), crop)
    present(request, result, as_json=as_json, explain=explain, save=save)
