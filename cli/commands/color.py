"""The color command."""

from typing import Annotated

import typer

from seewhy.settings import Settings
from seewhy.shortcuts import requests

from ..arguments import numbers
from ..options import Box, Hear, Json, with_settings
from ..output import answer
from ..session import request_with


@with_settings("worker")
def color(
    subject: Annotated[str, typer.Argument(metavar="COLOR|IMAGE", help="A hex colour, or an image.")],
    settings: Settings,
    box: Box = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="COLORS", help="Name what sets it apart from these.")
    ] = None,
    hear: Hear = None,
    as_json: Json = False,
) -> None:
    """Name a colour, an image or a region.

    Example: seewhy color "#1e90ff" --against "#000080,#40e0d0"
    """
    images, fields = requests.color(subject, numbers(box, "--box", 4), against or [], hear)
    answer(settings, request_with(images, **fields), as_json=as_json)
