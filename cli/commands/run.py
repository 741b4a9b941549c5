"""The run command."""

from typing import Annotated

import typer

from seewhy.settings import Settings

from ..arguments import read_program
from ..options import Explain, Json, ProgramFile, Save, with_settings
from ..output import answer
from ..session import request_with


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
