"""A run's evidence drawn on its photos."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.reports import trace
from seewhy.reports.photos import Photo, request_photos
from seewhy.store.files import as_storage_error, check_output, replacing

PALETTE = ("#ffb000", "#00c2ff", "#ff5fa2", "#4be37a", "#b491ff", "#ff7a45")
_LEFT_OUT_COLOR = "#c8c8c8"
_GAP = 8


def annotated(photos: Sequence[Photo], marks: Sequence[dict[str, Any]], *, labels: bool = True) -> Image.Image:
    """Draws the marks on the photos, side by side. Boxes that were left out are thin and grey."""
    height = max(min(photo.pixels.height for photo in photos), 360)
    widths = [max(min(round(photo.width * height / photo.height), 4 * height), 1) for photo in photos]
    sheet = Image.new("RGB", (sum(widths) + _GAP * (len(photos) - 1), height), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(max(height // 30, 12))
    thickness = max(height // (160 if labels else 45), 2)
    for index, (photo, width) in enumerate(zip(photos, widths, strict=True)):
        left = sum(widths[:index]) + _GAP * index
        sheet.paste(photo.pixels.resize((width, height)), (left, 0))
        scales = (width / photo.width, height / photo.height) * 2
        for mark in sorted((mark for mark in marks if mark["image"] == index), key=lambda mark: mark["kept"]):
            x0, y0, x1, y1 = (at * scale for at, scale in zip(mark["box"], scales, strict=True))
            color = PALETTE[mark["group"] % len(PALETTE)] if mark["kept"] else _LEFT_OUT_COLOR
            draw.rectangle((left + x0, y0, left + x1, y1), outline=color, width=thickness if mark["kept"] else 1)
            if labels:
                text = " ".join(mark["label"].split())[:60]
                corner = (max(min(left + x0 + 3, sheet.width - draw.textlength(text, font) - 3), 0), y0 + 1)
                edges = draw.textbbox(corner, text, font)
                draw.rectangle((edges[0] - 3, y0, edges[2] + 3, edges[3] + 3), fill=color)
                draw.text(corner, text, "black", font)
    return sheet


def check_picture_path(path: Path, images: list[str]) -> None:
    if not images:
        raise InputError("this run has no picture to save")
    check_output(path, images)
    _format_of(path)


def _format_of(path: Path) -> str:
    name = Image.registered_extensions().get(path.suffix.lower())
    if name is None or name not in Image.SAVE:
        raise InputError(f"{path}: end the name with .png, .jpg or .webp")
    return name


def _save(image: Image.Image, path: Path) -> None:
    with as_storage_error(path), replacing(path) as file:
        try:
            image.save(file, _format_of(path))
        except ValueError as error:
            raise InputError(f"{path}: this format cannot hold the picture ({error}); try .png") from None


def save_annotated(path: Path, result: Result, photos: Sequence[Photo]) -> None:
    _save(annotated(photos, trace.marks(result)), path)


def save_crop(path: Path, request: Request, result: Result) -> None:
    """Saves the pixels of the best box, at the photo's full size."""
    x0, y0, x1, y1 = result.boxes[0]
    _save(request_photos(request, None)[0].pixels.crop((x0, y0, x1, y1)), path)
