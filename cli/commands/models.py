"""The models command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings
from seewhy.worker.residents import stop_workers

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
    from seewhy.models.management import manage_models, role_table

    from ..rendering import console, table

    if (action == "calibrate") != bool(folder):
        raise InputError("models calibrate takes a folder of labelled photos, and the other actions take none")
    if action != "list":
        with Reporter() as reporter:
            if folder:
                from seewhy.calibrating import calibrate
                from seewhy.engine import Engine

                with Engine(settings) as engine:
                    findings = calibrate(engine, folder, reporter)
            else:
                findings = manage_models(settings, action, reporter)
        if action in ("upgrade", "calibrate"):
            stop_workers(settings.home)
        report_findings(findings, as_json=as_json)
    rows = role_table(settings)
    if as_json:
        print_json(rows)
    else:
        console().print(
            table(["role", "model", "status"], [(row["role"], row["model"], row["status"]) for row in rows])
        )
