"""Self-contained HTML pages: one run in detail, and a gallery of many."""

import base64
import hashlib
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.core.steps import Step
from seewhy.media.images import open_picture, preview
from seewhy.reports import timeline, trace
from seewhy.reports.labels import placed
from seewhy.reports.marks import (
    CONSIDERED_COLOR,
    PALETTE,
    Mark,
    Place,
    marked,
    marks_and_origin,
    on_page,
    shapes_by_place,
)
from seewhy.reports.photos import Moment, Photo, at_page, page_of, page_shown
from seewhy.reports.shapes import svg_path
from seewhy.store.files import as_storage_error, check_output, replacing

_FOLDER = Path(__file__).parent
_THUMBNAIL_WH, _CROP_SIDE, _MOST_CROPS = (300, 220), 128, 12
_CARDS_AT_ONCE, _LONGEST_LABEL, _MOST_NAMED = 64, 40, 6
_LETTER_WIDTH, _LABEL_HEIGHT = 0.62, 1.25
"""Of the labels' monospaced font, as shares of its size."""
_LOW_CONFIDENCE = 0.6
_DOCTYPE = b"<!doctype html"


@dataclass(frozen=True)
class Card:
    result: Result
    folder: str
    expected: str = ""
    is_right: bool | None = None


class _Thumbnail(NamedTuple):
    number: int
    width: int
    height: int
    source: str
    """Empty if an earlier card holds it."""


def _outlines(marks: Sequence[Mark], image: int, size: Photo | _Thumbnail, font: float) -> Iterator[tuple[Any, ...]]:
    """Yields each mark of an image with its box, its label and where that goes, in hundredths of the image's width.

    A label's size, `font`, is in the same unit, so labels stay apart at any size of the page.
    """
    shown = [mark for mark in marks if mark.image == image]
    boxes = [[100 * at / size.width for at in mark.box] for mark in shown]
    texts = [" ".join(mark.label.split())[:_LONGEST_LABEL] for mark in shown]
    sizes = [((len(text) + 0.6) * _LETTER_WIDTH * font * bool(text), _LABEL_HEIGHT * font) for text in texts]
    return zip(shown, boxes, texts, placed(boxes, sizes, (100, 100 * size.height / size.width)), strict=True)


def _line_marks(steps: Sequence[Step], page: int) -> list[Mark]:
    """Gives the boxes of one line's steps, each with its score, and its name unless there are many."""
    is_named = sum(len(step["boxes"]) for step in steps) <= _MOST_NAMED
    shapes = shapes_by_place(steps, page)
    marks = {
        (box["image"], *box["box"]): Mark(
            box["image"],
            tuple(box["box"]),
            f"{box['name'] * is_named} {box['score']:.2f}",
            PALETTE[(step["line"] or 0) % len(PALETTE)] if box["kept"] else CONSIDERED_COLOR,
            shapes[Place(box["image"], tuple(box["box"]))],
        )
        for step in steps
        for box in marks_and_origin(step, page)
    }
    return list(marks.values())


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _crop(photo: Photo, box: list[float]) -> str:
    scale = photo.pixels.width / photo.width
    x0, y0, x1, y1 = (round(at * scale) for at in box)
    return _data_url(preview(photo.pixels.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1))), _CROP_SIDE))


def _write(template: str, path: Path, **values: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (_FOLDER / "page.js").read_text("utf-8")
    values |= {"script": script, "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}
    parts = environment.get_template(template).generate(
        trace=trace, marked=marked, outlines=_outlines, svg_path=svg_path, considered_colour=CONSIDERED_COLOR, **values
    )
    with as_storage_error(path), replacing(path) as file:
        file.writelines(part.encode("utf-8", "replace") for part in parts)


def check_page_path(path: Path, inputs: list[str]) -> None:
    """Refuses to overwrite an input or a file that is no web page.

    A forgotten file name makes `--html` take the next argument, such as a question file.
    """
    check_output(path, inputs)
    if path.suffix.lower() not in (".html", ".htm") and path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if file.read(len(_DOCTYPE)).lower() != _DOCTYPE:
                raise InputError(f"{path} exists and is not a web page; choose another name for --html")


def write_run_page(path: Path, result: Result, photos: list[Photo], frames: Sequence[Photo] = ()) -> None:
    sources = [_data_url(preview(photo.pixels)) for photo in photos]
    _write(
        "run.html",
        path,
        result=result,
        photos=photos,
        sources=sources,
        frames=frames,
        timeline=timeline,
        preview=preview,
        data_url=_data_url,
        crop=_crop,
        line_marks=_line_marks,
        on_page=on_page,
        page=page_shown(photos),
        most_crops=_MOST_CROPS,
    )


def write_gallery(path: Path, title: str, cards: Iterable[Card]) -> None:
    """Writes a page of cards. Each photo or page is embedded once, in the first card that shows it."""
    _write("gallery.html", path, title=title, cards=_with_thumbnails(cards), low_confidence=_LOW_CONFIDENCE)


def _with_thumbnails(cards: Iterable[Card]) -> Iterator[tuple[Card, list[_Thumbnail | None]]]:
    known: dict[tuple[Path, int | Moment], _Thumbnail | None] = {}
    waiting = iter(cards)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        while some := list(islice(waiting, _CARDS_AT_ONCE)):
            files = [[(Path(card.folder, name), page_of(card.result)) for name in card.result.images] for card in some]
            new = list(dict.fromkeys(file for shown in files for file in shown if file not in known))
            known.update(zip(new, pool.map(_thumbnail, new, range(len(known), len(known) + len(new))), strict=True))
            for card, shown in zip(some, files, strict=True):
                thumbnails = []
                for file in shown:
                    thumbnails.append(thumbnail := known[file])
                    known[file] = thumbnail and thumbnail._replace(source="")
                yield card, thumbnails


def _thumbnail(file: tuple[Path, int | Moment], number: int) -> _Thumbnail | None:
    try:
        picture = at_page(open_picture(file[0], 2 * max(_THUMBNAIL_WH)), file[1])
    except InputError:
        return None
    picture.pixels.thumbnail(_THUMBNAIL_WH, Image.Resampling.BILINEAR)
    picture.pixels.save(jpeg := io.BytesIO(), "JPEG", quality=65, optimize=True)
    return _Thumbnail(number, picture.width, picture.height, _data_url(jpeg.getvalue()))
