"""The color command."""

import os
from typing import Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings

from ..arguments import is_color, numbers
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
    images = [] if is_color(subject) else [subject]
    if images and subject.isalnum() and not os.path.exists(subject):
        raise InputError(f"{subject} is neither a file nor a hex colour, such as '#1e90ff'")
    if box and not images:
        raise InputError("--box is a region of an image, so it cannot go with a hex colour")
    others = [color for group in against or [] for color in group.replace(",", " ").split()]
    options = {"color": subject, "box": numbers(box, "--box", 4), "against": others, "hear": hear}
    request = request_with(images, hear or f"color {subject}", task="color", options=options)
    answer(settings, request, as_json=as_json)
