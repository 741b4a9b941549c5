"""The locate command."""

from pathlib import Path
from typing import Annotated

import typer

from seewhy.settings import Settings

from ..arguments import check_words
from ..options import Explain, Json, Save, with_settings
from ..output import answer
from ..session import request_with


@with_settings()
def locate(
    image: str,
    expression: str,
    settings: Settings,
    crop: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the object's pixels.")] = None,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Find the object that an expression means, as X0, Y0, X1, Y1 from the top left.

    Example: seewhy locate team.jpg "the leftmost person wearing sunglasses"
    """
    check_words(expression, [image], 'locate IMAGE "EXPRESSION"')
    request = request_with([image], expression, task="locate")
    answer(settings, request, as_json=as_json, explain=explain, save=save, crop=crop)
