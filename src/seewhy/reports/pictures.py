"""A run's photos, and its evidence drawn on them."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from seewhy.errors import InputError, StorageError
from seewhy.images import decode, digest_of, open_picture, read_image_file
from seewhy.records import Request
from seewhy.store.runs import RunStore, Source, StoredRun

PALETTE = ("#ffb000", "#00c2ff", "#ff5fa2", "#4be37a", "#b491ff", "#ff7a45")
_GAP = 8


@dataclass(frozen=True)
class Photo:
    pixels: Image.Image
    width: int
    height: int
    """The size in which boxes are given."""
    note: str = ""
    depth: bytes | None = None


def file_state(source: Source) -> str:
    """Empty if the file still holds what the run saw."""
    if not source.path:
        return "was not a file"
    try:
        return (
            "" if digest_of(read_image_file(Path(source.path), source.path)) == source.digest else "has changed since"
        )
    except InputError:
        return "has moved or been deleted"


def stored_photos(store: RunStore, sources: Sequence[Source]) -> list[Photo]:
    photos = []
    for source in sources:
        state = file_state(source)
        pixels = Image.open(io.BytesIO(store.picture(source.digest) or b"")).convert("RGB")
        note = f"{source.path} {state}; this is the copy that the run saw" if state and source.path else ""
        photos.append(Photo(pixels, source.width, source.height, note, store.picture(source.depth_key)))
    return photos


def request_photos(request: Request, longest_side: int | None = 1600) -> list[Photo]:
    pictures = [
        decode(base64.b64decode(request.image_data[name]), name, longest_side)
        if name in request.image_data
        else open_picture(Path(request.folder, name), longest_side)
        for name in request.images
    ]
    return [Photo(picture.pixels, picture.width, picture.height) for picture in pictures]


def annotated(photos: Sequence[Photo], marks: Sequence[dict[str, Any]], *, labels: bool = True) -> Image.Image:
    """The photos side by side. Boxes that were left out are thin and grey."""
    height = max(min(photo.pixels.height for photo in photos), 360)
    widths = [max(min(round(photo.width * height / photo.height), 4 * height), 1) for photo in photos]
    sheet = Image.new("RGB", (sum(widths) + _GAP * (len(photos) - 1), height), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(max(height // 30, 12))
    for index, (photo, width) in enumerate(zip(photos, widths, strict=True)):
        left = sum(widths[:index]) + _GAP * index
        sheet.paste(photo.pixels.resize((width, height)), (left, 0))
        for mark in sorted((mark for mark in marks if mark["image"] == index), key=lambda mark: mark["kept"]):
            x0, y0, x1, y1 = (
                at * scale
                for at, scale in zip(mark["box"], (width / photo.width, height / photo.height) * 2, strict=True)
            )
            colour = PALETTE[mark["group"] % len(PALETTE)] if mark["kept"] else "#c8c8c8"
            draw.rectangle(
                (left + x0, y0, left + x1, y1),
                outline=colour,
                width=max(height // (160 if labels else 45), 2) if mark["kept"] else 1,
            )
            if labels:
                text = " ".join(mark["label"].split())[:60]
                corner = (max(min(left + x0 + 3, sheet.width - draw.textlength(text, font) - 3), 0), y0 + 1)
                edges = draw.textbbox(corner, text, font)
                draw.rectangle((edges[0] - 3, y0, edges[2] + 3, edges[3] + 3), fill=colour)
                draw.text(corner, text, "black", font)
    return sheet


def refuse_overwriting(output: Path, inputs: Sequence[str]) -> None:
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs if name):
        raise InputError(f"{output} is one of the inputs; choose another name")


def save_picture(image: Image.Image, path: Path) -> None:
    try:
        image.save(path)
    except (ValueError, KeyError):
        raise InputError(f"{path}: end the name with .png, .jpg or .webp") from None
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from None


def rerun_request(store: RunStore, run: StoredRun, program: str, notify: Callable[[str], None]) -> Request:
    """The run again with another program: on its files, or on their stored copies where they are gone."""
    names, copies = [], {}
    for place, source in enumerate(run.sources):
        names.append(source.path or run.result.images[place])
        if state := file_state(source):
            notify(f"{names[-1]} {state}; using the smaller copy that the history holds.")
            copies[names[-1]] = base64.b64encode(store.picture(source.digest) or b"").decode()
    task = "locate" if run.result.details["task"] == "locate" else "ask"
    return Request(run.result.question, names, task, program=program, image_data=copies)
