"""The commands that look after the installation."""

from pathlib import Path
from typing import Any

from seewhy import doctor
from seewhy.core.errors import InputError
from seewhy.core.request import Listener
from seewhy.models import management
from seewhy.models.management import Finding
from seewhy.settings import Settings
from seewhy.shortcuts.inputs import PathLike, as_path
from seewhy.shortcuts.sessions import note_progress, release, settings_from
from seewhy.worker.residents import stop_workers


def list_models(**settings: Any) -> list[dict[str, str]]:
    """Says which model fills each role. It loads and downloads nothing."""
    return management.role_table(settings_from(settings))


def manage_models(action: str, **settings: Any) -> list[Finding]:
    """Does `fetch`, `upgrade` or `check` to every role's model, and reports on each."""
    if action not in ("fetch", "upgrade", "check"):
        raise InputError(f"the action must be fetch, upgrade or check, not {action!r}")
    return act_on_models(settings_from(settings), action, None, note_progress)


def calibrate(folder: PathLike, **settings: Any) -> list[Finding]:
    """Fits the detector's scores on a folder of photos with COCO or YOLO labels."""
    return act_on_models(settings_from(settings), "calibrate", Path(as_path(folder)), note_progress)


def act_on_models(settings: Settings, action: str, folder: Path | None, listener: Listener) -> list[Finding]:
    if folder:
        from seewhy import calibrating
        from seewhy.engine import Engine

        with Engine(settings) as engine:
            findings = calibrating.calibrate(engine, folder, listener)
    else:
        findings = management.manage_models(settings, action, listener)
    if action in ("upgrade", "calibrate"):  # What is loaded is out of date.
        release()
        stop_workers(settings.home)
    return findings


def diagnose(**settings: Any) -> list[Finding]:
    """Checks the installation, as `seewhy doctor` does."""
    return doctor.diagnose(settings_from(settings))


def unload(**settings: Any) -> None:
    """Frees the models of this process and of the workers. The next call loads them again."""
    release()
    stop_workers(settings_from(settings).home)
