"""models, doctor and worker."""

from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

from seewhy.settings import Settings, default_home
from seewhy.worker.residents import residents, stop_workers

from .options import Json, with_settings
from .output import print_json
from .progress import Reporter, note

if TYPE_CHECKING:
    from seewhy.models.upkeep import Finding

_MODEL_FLAGS = ("llm", "vlm", "detector", "depth", "device")


def _report(findings: "list[Finding]", *, as_json: bool) -> NoReturn:
    from .rendering import console, table, text

    if as_json:
        print_json([vars(finding) for finding in findings])
    else:
        rows = [
            (text("ok", "green") if finding.ok else text("FAIL", "bold red"), finding.subject, finding.detail)
            for finding in findings
        ]
        console().print(table(["", "", ""], rows))
    raise typer.Exit(0 if all(finding.ok for finding in findings) else 1)


@with_settings(*_MODEL_FLAGS)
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
    from seewhy.models.upkeep import role_table, tend_models

    from .rendering import console, table

    if action != "list":
        with Reporter() as reporter:
            findings = tend_models(settings, action, reporter)
        if action == "upgrade":
            stop_workers(settings.home)
        _report(findings, as_json=as_json)
    rows = role_table(settings)
    if as_json:
        print_json(rows)
    else:
        console().print(
            table(["role", "model", "status"], [(row["role"], row["model"], row["status"]) for row in rows])
        )


@with_settings(*_MODEL_FLAGS, despite_bad_file=True)
def doctor(
    settings: Settings,
    repair: Annotated[bool, typer.Option("--repair", help="Set damaged files aside, to start new ones.")] = False,
    as_json: Json = False,
) -> None:
    """Check the installation, and say which sandbox guards are active.

    Example: seewhy doctor
    """
    from seewhy.models.upkeep import diagnose, set_damaged_files_aside

    if repair:
        stop_workers(settings.home)
        for change in set_damaged_files_aside(settings):
            note(change)
    _report(diagnose(settings), as_json=as_json)


def worker(action: Annotated[Literal["status", "stop"], typer.Argument()] = "status") -> None:
    """Show or stop the processes that keep the models loaded.

    Example: seewhy worker stop
    """
    if action == "stop":
        print("stopped" if stop_workers(default_home()) else "not running")
    else:
        lines = [f"running as process {resident.pid}" for resident in residents(default_home())]
        print("\n".join(lines) or "not running")
