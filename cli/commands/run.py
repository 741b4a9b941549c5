"""The run command."""

import os
from typing import Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings
from seewhy.shortcuts import requests

from ..arguments import read_program
from ..folders import answer_each
from ..options import Explain, Json, ProgramFile, Save, with_settings
from ..output import answer
from ..session import request_with


@with_settings()
def run(
    program: ProgramFile,
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")],
    settings: Settings,
    each: Annotated[
        bool, typer.Option("--each", help="Run on each image or folder's images, not on one scene.")
    ] = False,
    question: Annotated[str, typer.Option(metavar="TEXT", help="For a video's program that takes one.")] = "",
    choices: Annotated[str | None, typer.Option(metavar="A,B,C", help="Answer with one of these.")] = None,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Run a saved or hand-written program. A failure is an error, not a fallback.

    Example: seewhy run cars.py street.jpg
    """
    source = read_program(program)
    fields: requests.Fields = {"program": source, "options": requests.offering(choices)}
    if each:
        from seewhy.execution.validation import check_program

        if explain or save:
            raise InputError("--explain and --save show one answer, so they cannot go with --each")
        check_program(source)
        answer_each(settings, images, question, as_json=as_json, **fields)
    if folder := next((name for name in images if name and os.path.isdir(name)), None):
        raise InputError(f"{folder}: is a folder, not an image; add --each to run on each image in it")
    answer(settings, request_with(images, question, **fields), as_json=as_json, explain=explain, save=save)
