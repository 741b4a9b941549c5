"""A run's evidence drawn on its photos."""

import contextlib
import math
import textwrap
from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps

from seewhy.core.errors import InputError
from seewhy.core.masks import RunLengths, from_run_lengths
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.media.images import open_picture
from seewhy.reports import trace
from seewhy.reports.labels import placed
from seewhy.reports.marks import CONSIDERED_COLOR, PALETTE, Mark, marked
from seewhy.reports.photos import Moment, Photo, page_of, page_shown, request_photos
from seewhy.store.files import as_storage_error, check_output, replacing

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont
_GAP = 8
_TINT = 0.4
_TRANSPARENT_FORMATS = ("PNG", "WEBP", "TIFF", "AVIF")
_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")
_LEAST_WIDTH, _MOST_LINES, _MOST_KEYS, _LONGEST_LABEL = 480, 3, 24, 48
_CELL, _CELLS_A_ROW = (256, 192), 5
PAPER, INK, QUIET_INK = "#1e2127", "white", "#b8bec9"


@cache
def font_of_size(size: int) -> Font:
    """Takes a font of the system if there is one, since Pillow's own has few letters."""
    for name in _FONTS:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def annotated(photos: Sequence[Photo], marks: Sequence[Mark], *, labels: bool = True) -> Image.Image:
    """Draws the marks on the photos, side by side. Boxes that were only considered are thin, grey and dashed."""
    height = max(min(photo.pixels.height for photo in photos), 360)
    widths = [max(min(round(photo.width * height / photo.height), 4 * height), 1) for photo in photos]
    sheet = Image.new("RGB", (sum(widths) + _GAP * (len(photos) - 1), height), PAPER)
    draw, boxes = ImageDraw.Draw(sheet), list[list[float]]()
    lefts = [sum(widths[:index]) + _GAP * index for index in range(len(photos))]
    for photo, width, left in zip(photos, widths, lefts, strict=True):
        sheet.paste(photo.pixels.resize((width, height)), (left, 0))
    crowding = 1 if len(marks) < 40 else 2
    thickness = max(height // (200 * crowding if labels else 45), 2 // crowding)
    for mark in marks:
        photo, left = photos[mark.image], lefts[mark.image]
        scales = (widths[mark.image] / photo.width, height / photo.height) * 2
        x0, y0, x1, y1 = (at * scale for at, scale in zip(mark.box, scales, strict=True))
        boxes.append(box := [left + x0, y0, left + x1, y1])
        _draw_shapes(sheet, mark, scales[:2], left, max(thickness, 2))
        if mark.kept:
            draw.rectangle(box, outline=mark.color, width=thickness)
        else:
            _dashed(draw, box, max(height // 500, 1))
    if labels:
        _draw_labels(sheet, marks, boxes, max(round(min(sheet.size) / (10 + 20 * crowding)), 10))
    return sheet


def _draw_shapes(sheet: Image.Image, mark: Mark, scales: Sequence[float], left: int, thickness: int) -> None:
    rings, lines = (
        [[(left + x * scales[0], y * scales[1]) for x, y in path] for path in paths] for paths in mark.shapes
    )
    if rings and mark.kept:
        area = Image.new("1", sheet.size)
        for ring in rings:
            ImageDraw.Draw(inside := Image.new("1", sheet.size)).polygon(ring, 1)
            area = ImageChops.logical_xor(area, inside)
        sheet.paste(mark.color, mask=area.convert("L").point(lambda level: level * _TINT))
    draw = ImageDraw.Draw(sheet)
    for ring in rings:
        draw.line([*ring, ring[0]], mark.color, max(thickness // 2, 1))
    for color, width in (("black", thickness + 3), (mark.color, thickness + 1)):
        for line in lines:
            draw.line(line, color, width, "curve")


def _dashed(draw: ImageDraw.ImageDraw, box: Sequence[float], thickness: int) -> None:
    """Draws light dashes on a dark line, which shows on any background."""
    x0, y0, x1, y1 = map(round, box)
    draw.rectangle((x0, y0, x1, y1), outline="#303030", width=thickness)
    dash, inset = 5 * thickness, thickness - 1
    for x in range(x0, x1, 2 * dash):
        for y in (y0, y1 - inset):
            draw.rectangle((x, y, min(x + dash, x1), y + inset), CONSIDERED_COLOR)
    for y in range(y0, y1, 2 * dash):
        for x in (x0, x1 - inset):
            draw.rectangle((x, y, x + inset, min(y + dash, y1)), CONSIDERED_COLOR)


def _draw_labels(sheet: Image.Image, marks: Sequence[Mark], boxes: Sequence[Sequence[float]], size: int) -> None:
    draw, font = ImageDraw.Draw(sheet), font_of_size(size)
    texts = [trace.printable(mark.label)[:_LONGEST_LABEL] for mark in marks]
    sizes = [(font.getlength(text) + size / 2 if text else 0, 1.25 * size) for text in texts]
    for mark, text, place in zip(marks, texts, placed(boxes, sizes, sheet.size), strict=True):
        if place:
            draw.rectangle((*place[:2], place[2] - 1, place[3] - 1), fill=mark.color)
            draw.text(((place[0] + place[2]) / 2, (place[1] + place[3]) / 2), text, "black", font, "mm")


def explained(result: Result, photos: Sequence[Photo]) -> Image.Image:
    """Puts the question and answer above the marked photos, and a legend below."""
    evidence = marked(result, page_shown(photos))
    answer = result.error["message"] if result.error else trace.headline(result)
    source = "" if result.error else trace.provenance(result)
    return framed(annotated(photos, evidence.marks), result.asked, answer, source, evidence.legend)


def framed(
    picture: Image.Image, question: str, answer: str, source: str, keys: Sequence[tuple[str, str]]
) -> Image.Image:
    """Puts three texts above a picture, and below it each colour with its meaning."""
    width = max(picture.width, _LEAST_WIDTH)
    size = max(min(width // 36, picture.height // 20), 14)
    above = [(question, size, INK), (answer, round(1.3 * size), INK)]
    above += [(source, round(0.8 * size), QUIET_INK)] if source else []
    bands = [_heading(above, width, size // 2), picture, _legend(keys[:_MOST_KEYS], width, size)]
    sheet, top = Image.new("RGB", (width, sum(band.height for band in bands)), PAPER), 0
    for band in bands:
        sheet.paste(band, ((width - band.width) // 2, top))
        top += band.height
    return sheet


def _wrapped(text: str, font: Font, width: float, most_lines: int) -> list[str]:
    shown = trace.printable(" ".join(text.split()))[:1000]
    letters = int(len(shown) * width / max(font.getlength(shown), 1))
    while True:
        lines = textwrap.wrap(shown, max(letters, 4), max_lines=most_lines, placeholder=" …")
        if letters <= 4 or all(font.getlength(line) <= width for line in lines):
            return lines
        letters -= 1 + letters // 20


def _heading(texts: Sequence[tuple[str, int, str]], width: int, margin: int) -> Image.Image:
    lines = [
        (line, size, color)
        for text, size, color in texts
        for line in _wrapped(text, font_of_size(size), width - 2 * margin, _MOST_LINES)
    ]
    band = Image.new("RGB", (width, sum(round(1.3 * size) for _, size, _ in lines) + 2 * margin), PAPER)
    top = margin
    for line, size, color in lines:
        ImageDraw.Draw(band).text((margin, top), line, color, font_of_size(size))
        top += round(1.3 * size)
    return band


def _legend(keys: Sequence[tuple[str, str]], width: int, size: int) -> Image.Image:
    font, margin, row_height = font_of_size(round(0.9 * size)), size // 2, round(1.5 * size)
    band = Image.new("RGB", (width, row_height * len(keys) + 2 * margin), PAPER)
    draw, left, top = ImageDraw.Draw(band), float(margin), margin
    for color, meaning in keys:
        text = "".join(_wrapped(meaning, font, width - 3 * size, 1))
        length = 1.4 * size + font.getlength(text)
        if left > margin and left + length > width - margin:
            left, top = margin, top + row_height
        swatch = (left, top + size // 4, left + size, top + size // 4 + size)
        if color == CONSIDERED_COLOR:
            _dashed(draw, swatch, 1)
        else:
            draw.rectangle(swatch, color)
        draw.text((left + 1.4 * size, top + row_height / 2), text, INK, font, "lm")
        left += length + size
    return band.crop((0, 0, width, top + row_height + margin if keys else 0))


def contact_sheet(names: Sequence[str]) -> Image.Image:
    """Lays thumbnails of files out in rows, numbered. One that cannot be opened leaves a gap."""
    columns, (width, height) = min(len(names), _CELLS_A_ROW), _CELL
    sheet = Image.new("RGB", (columns * width, math.ceil(len(names) / columns) * height), PAPER)
    boxes = []
    for number, name in enumerate(names):
        left, top = number % columns * width, number // columns * height
        boxes.append((left, top, left + width, top + height))
        with contextlib.suppress(InputError):
            pixels = open_picture(name, 2 * width).pixels
            sheet.paste(ImageOps.pad(pixels, (width - 4, height - 4), color=PAPER), (left + 2, top + 2))
    _draw_labels(sheet, [Mark(0, box, str(number), PALETTE[0]) for number, box in enumerate(boxes, 1)], boxes, 20)
    return sheet


def check_picture_path(path: Path, images: list[str]) -> None:
    if not images:
        raise InputError("this run has no picture to save")
    check_output(path, images)
    _format_of(path)


def check_cutout_path(path: Path, images: list[str]) -> None:
    check_picture_path(path, images)
    if _format_of(path) not in _TRANSPARENT_FORMATS:
        raise InputError(f"{path}: this format has no transparency; end the name with .png or .webp")


def _format_of(path: Path) -> str:
    name = Image.registered_extensions().get(path.suffix.lower())
    if name is None or name not in Image.SAVE:
        raise InputError(f"{path}: end the name with .png, .jpg or .webp")
    return name


def save_picture(image: Image.Image, path: Path) -> None:
    with as_storage_error(path), replacing(path) as file:
        try:
            image.save(file, _format_of(path))
        except ValueError as error:
            raise InputError(f"{path}: this format cannot hold the picture ({error}); try .png") from None


def save_annotated(path: Path, result: Result, photos: Sequence[Photo]) -> None:
    save_picture(explained(result, photos), path)


def save_crop(path: Path, request: Request, result: Result) -> None:
    """Saves the pixels of the best box, at the photo's full size."""
    photo = request_photos(request, None, page_of(result))[0]
    x0, y0, x1, y1 = (round(at * photo.pixels.width / photo.width) for at in result.boxes[0])
    save_picture(photo.pixels.crop((x0, y0, x1, y1)), path)


def mask_picture(masks: Sequence[RunLengths]) -> Image.Image:
    """Gives the masks together, in white on black."""
    return Image.fromarray(reduce(np.logical_or, map(from_run_lengths, masks))).convert("L")


def cutout_picture(request: Request, masks: Sequence[RunLengths], page: int | Moment = 1) -> Image.Image:
    """Gives what the masks hold on transparency. The rest is blacked out too, so that no file carries it unseen."""
    pixels = request_photos(request, None, page)[0].pixels
    cutout = Image.new("RGBA", pixels.size)
    cutout.paste(pixels, mask=mask_picture(masks).resize(pixels.size, Image.Resampling.NEAREST))
    return cutout
