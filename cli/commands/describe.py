"""The describe command."""

from typing import Annotated, Literal

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings

from ..arguments import numbers
from ..options import Box, Json, Save, with_settings
from ..output import answer
from ..session import request_with


@with_settings()
def describe(
    image: str,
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
    """Describe an image for a purpose, or give the phrase that picks out one object.

    Example: seewhy describe desk.jpg --box 170,20,410,300
    """
    if box and everything:
        raise InputError("give --box or --all, not both")
    options = {"box": numbers(box, "--box", 4), "purpose": purpose, "context": context}
    request = request_with([image], task="describe" if box or everything else "caption", options=options)
    answer(settings, request, as_json=as_json, save=save)
