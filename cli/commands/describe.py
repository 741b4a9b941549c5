"""The describe command."""

import os
from typing import Annotated, Literal

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings
from seewhy.shortcuts import requests

from ..arguments import numbers
from ..folders import answer_each
from ..options import Box, Json, Save, with_settings
from ..output import answer
from ..session import request_with


@with_settings()
def describe(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Images, and folders to walk.")],
    settings: Settings,
    box: Box = None,
    everything: Annotated[bool, typer.Option("--all", help="Give a phrase for every object.")] = False,
    purpose: Annotated[
        Literal["alt", "caption"], typer.Option(help="Text that replaces the image, or goes beside it.")
    ] = "alt",
    context: Annotated[str, typer.Option(metavar="TEXT", help="The surrounding article.")] = "",
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Describe each image for a purpose, or give the phrase that picks out one object.

    Example: seewhy describe desk.jpg --box 170,20,410,300
    """
    fields = requests.describe(numbers(box, "--box", 4), everything, purpose, context)
    if len(images) > 1 or os.path.isdir(images[0]):
        if box or save:
            raise InputError("--box and --save are for one image, not for several or a folder")
        answer_each(settings, images, "", as_json=as_json, **fields)
    answer(settings, request_with(images, **fields), as_json=as_json, save=save)
