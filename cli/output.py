"""Prints a result plainly, as JSON or for a terminal, and ends with the exit status that it calls for."""

import json
import sys
import threading
from pathlib import Path

import typer

from seewhy.core.errors import InputError, ModelSettingError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.reports.trace import caveats, printable
from seewhy.settings import Settings

from .progress import note
from .session import performed

_USAGE_ERRORS = (InputError.kind, ModelSettingError.kind)


def exit_status(kind: str | None) -> int:
    return 2 if kind in _USAGE_ERRORS else 1


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def end_on_error(result: Result) -> None:
    if result.error:
        note(f"seewhy: {result.error['message']}")
        raise typer.Exit(exit_status(result.error_kind))


def _load_rendering() -> None:
    from . import rendering

    rendering.highlighted("pass")


def answer(
    settings: Settings,
    request: Request,
    *,
    as_json: bool,
    explain: bool = False,
    save: Path | None = None,
    crop: Path | None = None,
) -> Result:
    """Performs a request and presents its result. Only what is asked for is imported, to keep a plain answer quick."""
    if explain or save or crop:
        from seewhy.reports import pictures, saving
        from seewhy.reports.photos import page_of, request_photos

        if save:
            saving.check_save_path(save, request.images)
        if crop:
            pictures.check_picture_path(crop, request.images)
    if not as_json and (explain or sys.stdout.isatty()) and settings.worker:
        # Rich and its highlighter are slow to load, and this process is idle while the worker answers.
        threading.Thread(target=_load_rendering).start()
    result = performed(settings, request)
    is_shown = (explain or save) and result.error_kind not in _USAGE_ERRORS
    photos = request_photos(request, page=page_of(result)) if is_shown else []
    if as_json:
        print_json(result.to_dict())
    elif (explain and photos) or (sys.stdout.isatty() and not result.error):
        from . import rendering

        rendering.show_result(result, photos, explain=explain)
    elif not result.error:
        print(printable(result.answer, keep_lines=True), flush=True)
        for caveat in caveats(result):
            note(caveat)
    if save and photos:
        saving.save(save, result, photos)
    if crop and result.boxes:
        pictures.save_crop(crop, request, result)
    end_on_error(result)
    return result
