"""plan, check and run."""

import sys
from typing import Annotated, Literal

import typer

from seewhy.core.errors import RefusedError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.reports.trace import printable
from seewhy.settings import Settings

from .arguments import check_words, read_program
from .carrying import performed, request_with
from .options import Explain, Json, Save, with_settings
from .output import answer, end_on_error, print_json

ProgramFile = Annotated[str, typer.Argument(metavar="PROGRAM.py", help="A program; - reads standard input.")]


@with_settings("llm", "device", "cache", "worker")
def plan(
    question: str,
    settings: Settings,
    images: Annotated[int, typer.Option(min=1, max=16, help="How many images the scene has.")] = 1,
    task: Annotated[Literal["ask", "locate"], typer.Option(help="What the program is for.")] = "ask",
    as_json: Json = False,
) -> None:
    """Print the program for a question, without running it.

    Example: seewhy plan "How many red cars are there?" > cars.py
    """
    check_words(question, [], 'plan "QUESTION"')
    result = performed(settings, Request(question, task="plan", options={"task": task, "images": images}, record=False))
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
    from seewhy.execution.sandbox.check import check_program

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
    settings: Settings,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Run a saved or hand-written program. A failure is an error, not a fallback.

    Example: seewhy run cars.py street.jpg
    """
    request = request_with(images, program=read_program(program))
    answer(settings, request, as_json=as_json, explain=explain, save=save)
