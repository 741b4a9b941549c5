"""The ask command."""

import os
from typing import Annotated, Any

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings
from seewhy.shortcuts import requests

from ..arguments import check_words
from ..folders import answer_each
from ..options import Explain, Json, Mode, Save, with_settings
from ..output import answer
from ..session import request_with


@with_settings()
def ask(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="IMAGE... QUESTION", help="Images or a video (- reads standard input), then the question."
        ),
    ],
    settings: Settings,
    mode: Mode = "auto",
    each: Annotated[
        bool, typer.Option("--each", help="Answer for each image or folder's images, not as one scene.")
    ] = False,
    choices: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="Answer with one of these; | separates ones with commas.")
    ] = None,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Answer a question about an image or a video. A statement gets yes or no.

    Example: seewhy ask photo.jpg "Are there more cups than plates?"
    """
    *images, question = words
    if not images:
        raise InputError('give an image and then a question: seewhy ask photo.jpg "How many cups?"')
    check_words(question, images, 'ask IMAGE... "QUESTION"')
    fields: dict[str, Any] = {"mode": mode, "options": requests.offering(choices)}
    if each:
        if explain or save:
            raise InputError("--explain and --save show one answer, so they cannot go with --each")
        answer_each(settings, images, question, as_json=as_json, **fields)
    if folder := next((name for name in images if name and os.path.isdir(name)), None):
        raise InputError(f"{folder}: is a folder, not an image; add --each to answer for each image in it")
    answer(settings, request_with(images, question, **fields), as_json=as_json, explain=explain, save=save)
