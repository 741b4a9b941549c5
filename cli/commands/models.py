"""The models command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings

from ..findings import report_findings
from ..options import MODEL_FLAGS, Json, with_settings
from ..output import print_json
from ..progress import Reporter


@with_settings(*MODEL_FLAGS)
def models(
    settings: Settings,
    action: Annotated[
        Literal["list", "fetch", "upgrade", "check", "calibrate"],
        typer.Argument(help="fetch gets all for offline use; upgrade tries better ones."),
    ] = "list",
    folder: Annotated[Path | None, typer.Argument(help="For calibrate: photos with COCO or YOLO labels.")] = None,
    as_json: Json = False,
) -> None:
    """Show which model fills each role; fetch, upgrade or check them, or calibrate the detector.

    Example: seewhy models fetch
    """
    from seewhy.models.management import role_table

    from ..rendering import console, table

    if (action == "calibrate") != bool(folder):
        raise InputError("models calibrate takes a folder of labelled photos, and the other actions take none")
    if action != "list":
        from seewhy.shortcuts.set_up import act_on_models

        with Reporter() as reporter:
            findings = act_on_models(settings, action, folder, reporter)
        report_findings(findings, as_json=as_json)
    rows = role_table(settings)
    if as_json:
        print_json(rows)
    else:
        console().print(
            table(["role", "model", "status"], [(row["role"], row["model"], row["status"]) for row in rows])
        )
