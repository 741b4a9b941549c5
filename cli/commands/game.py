"""The game command."""

from typing import Annotated

import typer

from seewhy.settings import Settings
from seewhy.shortcuts import requests

from ..arguments import numbers
from ..options import Hear, Json, Save, with_settings
from ..output import answer
from ..session import request_with


@with_settings("llm", "detector", "device", "cache", "worker")
def game(
    referents: Annotated[
        list[str], typer.Argument(metavar="MATRIX|COLOR...|IMAGE...", help="A table of fits, hex colours or images.")
    ],
    settings: Settings,
    hear: Hear = None,
    say: Annotated[
        str | None,
        typer.Option(metavar="REFERENT", help="Be the speaker: single out this one (a name, or a place from 1)."),
    ] = None,
    among: Annotated[
        str | None, typer.Option(metavar="NOUN", help="Play over these objects in one image, numbered from the left.")
    ] = None,
    levels: Annotated[
        int | None, typer.Option(min=0, max=1000, help="Levels of reasoning; 2 for a listener, 1 for a speaker.")
    ] = None,
    converge: Annotated[bool, typer.Option("--converge", help="Reason until nothing changes.")] = False,
    rationality: Annotated[float, typer.Option(min=0, help="How keenly the speaker picks the best words.")] = 1.0,
    prior: Annotated[str | None, typer.Option(metavar="A,B,...", help="A weight for each referent.")] = None,
    costs: Annotated[str | None, typer.Option(metavar="A,B,...", help="A cost for each utterance.")] = None,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Play a reference game as listener or speaker, literal and pragmatic side by side.

    Example: seewhy game "#00008b" "#87ceeb" "#228b22" --hear "the darker blue"
    """
    weights = {"prior": numbers(prior, "--prior"), "costs": numbers(costs, "--costs")}
    images, fields = requests.game(
        referents, hear, say, levels, converge, among=among, rationality=rationality, **weights
    )
    answer(settings, request_with(images, **fields), as_json=as_json, save=save)
