"""The doctor command."""

from typing import Annotated

import typer

from seewhy.settings import Settings
from seewhy.worker.residents import stop_workers

from ..findings import report_findings
from ..options import MODEL_FLAGS, Json, with_settings
from ..progress import note


@with_settings(*MODEL_FLAGS, despite_bad_file=True)
def doctor(
    settings: Settings,
    repair: Annotated[bool, typer.Option("--repair", help="Set damaged files aside, to start new ones.")] = False,
    as_json: Json = False,
) -> None:
    """Check the installation, and say which sandbox guards are active.

    Example: seewhy doctor
    """
    from seewhy.doctor import diagnose, set_damaged_files_aside

    if repair:
        stop_workers(settings.home)
        for change in set_damaged_files_aside(settings):
            note(change)
    report_findings(diagnose(settings), as_json=as_json)
