"""The models command."""

from typing import Annotated, Literal

import typer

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
        Literal["list", "fetch", "upgrade", "check"],
        typer.Argument(help="fetch gets all for offline use; upgrade tries better ones."),
    ] = "list",
    as_json: Json = False,
) -> None:
    """Show which model fills each role; fetch, upgrade or check them.

    Example: seewhy models fetch
    """
    from seewhy.models.management import manage_models, role_table

    from ..rendering import console, table

    if action != "list":
        with Reporter() as reporter:
            findings = manage_models(settings, action, reporter)
        if action == "upgrade":
            stop_workers(settings.home)
        report_findings(findings, as_json=as_json)
    rows = role_table(settings)
    if as_json:
        print_json(rows)
    else:
        console().print(
            table(["role", "model", "status"], [(row["role"], row["model"], row["status"]) for row in rows])
        )
