"""Self-contained HTML pages: one run in detail, and a gallery of many."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.media.images import open_picture, preview
from seewhy.reports import trace
from seewhy.reports.photos import Photo
from seewhy.reports.pictures import PALETTE
from seewhy.store.files import as_storage_error, check_output, replacing

_FOLDER = Path(__file__).parent
_THUMBNAIL_SIDE, _CROP_SIDE, _MOST_CROPS = 320, 128, 12
_LOW_CONFIDENCE = 0.6
_DOCTYPE = b"<!doctype html"


@dataclass(frozen=True)
class Card:
    result: Result
    folder: str
    expected: str = ""
    is_right: bool | None = None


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
    parts = environment.get_template(template).generate(trace=trace, palette=PALETTE, **values)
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


def write_run_page(path: Path, result: Result, photos: list[Photo]) -> None:
    sources = [_data_url(preview(photo.pixels)) for photo in photos]
    _write(
        "run.html",
        path,
        result=result,
        photos=photos,
        sources=sources,
        data_url=_data_url,
        crop=_crop,
        most_crops=_MOST_CROPS,
    )


def write_gallery(path: Path, title: str, cards: Iterable[Card]) -> None:
    """Writes a page of cards. Each photo is embedded once, as a style that all its cards share."""
    known: dict[Path, dict[str, Any] | None] = {}

    def thumbnails(card: Card) -> Iterator[dict[str, Any] | None]:
        for file in (Path(card.folder, name) for name in card.result.images):
            if file in known:
                yield known[file]
                continue
            try:
                picture = open_picture(file, 2 * _THUMBNAIL_SIDE)
            except InputError:
                yield known.setdefault(file, None)
            else:
                entry = known[file] = {"number": len(known), "width": picture.width, "height": picture.height}
                yield entry | {"source": _data_url(preview(picture.pixels, _THUMBNAIL_SIDE))}

    _write("gallery.html", path, title=title, cards=cards, thumbnails=thumbnails, low_confidence=_LOW_CONFIDENCE)
