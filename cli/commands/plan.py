"""The plan command."""

import sys
from typing import Annotated, Literal

import typer

from seewhy.reports.trace import printable
from seewhy.settings import Settings
from seewhy.shortcuts import requests

from ..arguments import check_words
from ..options import Json, with_settings
from ..output import end_on_error, print_json
from ..session import performed


@with_settings("llm", "device", "cache", "worker")
def plan(
    question: str,
    settings: Settings,
    images: Annotated[int, typer.Option(min=1, max=16, help="How many images the scene has.")] = 1,
    task: Annotated[Literal["ask", "locate"], typer.Option(help="What the program is for.")] = "ask",
    video: Annotated[bool, typer.Option("--video", help="The question is about a video.")] = False,
    as_json: Json = False,
) -> None:
    """Print the program for a question, without running it.

    Example: seewhy plan "How many red cars are there?" > cars.py
    """
    check_words(question, [], 'plan "QUESTION"')
    result = performed(settings, requests.plan(question, task, images, video))
    if as_json:
        print_json(result.to_dict())
    elif result.program and not result.error:
        if sys.stdout.isatty():
            from .. import rendering

            rendering.console().print(rendering.highlighted(result.program))
        else:
            print(printable(result.program, keep_lines=True), end="")
    end_on_error(result)
