"""The game command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings

from ..arguments import is_color, numbers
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
    if hear and say:
        raise InputError("give --hear or --say, not both")
    options: dict[str, Any] = {"hear": hear, "say": say, "among": among, "rationality": rationality}
    options |= {"prior": numbers(prior, "--prior"), "costs": numbers(costs, "--costs")}
    if converge or levels is not None:
        options["depth"] = None if converge else levels
    images = []
    if all(map(is_color, referents)):
        options["colors"] = referents
    elif len(referents) == 1 and Path(referents[0]).suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx", ".ods"):
        from seewhy.batch.tables import read_matrix

        options["matrix"] = read_matrix(Path(referents[0]))
    else:
        images = referents
    request = request_with(images, hear or (f"say {say}" if say else ""), task="game", options=options)
    answer(settings, request, as_json=as_json, save=save)
