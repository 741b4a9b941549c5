"""Prints a result plainly, as JSON or for a terminal, and ends with the exit status that it calls for."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from seewhy.errors import InputError, ModelSettingError
from seewhy.reports.trace import printable

from .progress import note

if TYPE_CHECKING:
    from seewhy.records import Request, Result
    from seewhy.reports.pictures import Photo


def exit_status(kind: str) -> int:
    return 2 if kind in (InputError.kind, ModelSettingError.kind) else 1


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def end_on_error(result: "Result") -> None:
    if result.error:
        note(f"seewhy: {result.error['message']}")
        raise typer.Exit(exit_status(result.error["kind"]))


def save_annotated(path: Path, result: "Result", photos: "list[Photo]") -> None:
    from seewhy.reports import pictures, trace

    if not photos:
        raise InputError("this run has no picture to save")
    pictures.refuse_overwriting(path, result.images)
    pictures.save_picture(pictures.annotated(photos, trace.marks(result)), path)


def present(
    request: "Request", result: "Result", *, as_json: bool, explain: bool = False, save: Path | None = None
) -> None:
    photos = []
    if (explain or save) and exit_status((result.error or {}).get("kind", "")) != 2:
        from seewhy.reports.pictures import request_photos

        photos = request_photos(request)
    if as_json:
        print_json(result.to_dict())
    elif (explain and photos) or (sys.stdout.isatty() and not result.error):
        from . import rendering

        rendering.show_result(result, photos, explain=explain)
    elif not result.error:
        print(printable(result.answer))
        if result.fallback_reason:
            note(f"The VLM answered because {result.fallback_reason}.")
        if result.details.get("ambiguous"):
            note(f"{len(result.boxes)} objects match; this is the likeliest.")
    if save and photos:
        save_annotated(save, result, photos)
    end_on_error(result)
