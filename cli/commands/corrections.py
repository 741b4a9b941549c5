"""The corrections command."""

from typing import Annotated

import typer

from ..history_store import open_history
from ..options import Json
from ..output import print_json
from ..progress import note


def corrections(
    drop: Annotated[int | None, typer.Option(metavar="NUMBER", help="Forget that correction.")] = None,
    as_json: Json = False,
) -> None:
    """List or drop the programs kept with `edit`.

    Example: seewhy corrections --drop 1
    """
    from .. import rendering

    store = open_history()
    if drop is not None:
        store.drop_correction(drop)
        return
    kept = store.corrections()
    if not kept:
        note("No correction is kept.")
    for correction in kept:
        if as_json:
            print_json(vars(correction))
        else:
            heading = rendering.text(f"{correction.id}: {correction.question}", "bold")
            rendering.console().print(heading, rendering.highlighted(correction.program), "", sep="\n")
