"""A run's photos: from its request, or from the history once the files have gone."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from seewhy.core.errors import InputError, StorageError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.media.images import Picture, decode, digest_of, open_picture, read_image_file
from seewhy.media.pages import pages_of
from seewhy.media.scenes import image_bytes
from seewhy.store.runs import RunStore, Source, StoredRun


@dataclass(frozen=True)
class Photo:
    pixels: Image.Image
    width: int
    height: int
    """The size in which boxes are given."""
    note: str = ""
    depth: bytes | None = None
    page: int = 1


def page_of(result: Result) -> int:
    """Gives the page that a result's boxes are on."""
    return result.details.get("page", 1)


def page_shown(photos: Sequence[Photo]) -> int:
    return max((photo.page for photo in photos), default=1)


def at_page(picture: Picture, page: int) -> Picture:
    return pages_of(picture, page)[0].picture() if 1 < page <= picture.page_count else picture


def _as_photo(picture: Picture) -> Photo:
    return Photo(picture.pixels, picture.width, picture.height, page=picture.page or 1)


def _file_state(source: Source) -> str:
    """Says what has become of a run's file. Empty if it still holds what the run saw."""
    if not source.path:
        return "was not a file"
    try:
        digest = digest_of(read_image_file(Path(source.path), source.path))
    except InputError:
        return "has moved or been deleted"
    return "" if digest == source.digest else "has changed since"


def stored_photos(store: RunStore, sources: Sequence[Source], page: int = 1) -> list[Photo]:
    """The history holds only a file's first page, so another comes from the file if that is unchanged."""
    photos = []
    for source in sources:
        state = _file_state(source)
        if page > 1 and not state:
            photos.append(_as_photo(at_page(open_picture(source.path), page)))
            continue
        try:
            pixels = Image.open(io.BytesIO(store.picture(source.digest) or b"")).convert("RGB")
        except OSError:
            raise StorageError(f"this run's picture in {store.path} is damaged; ask the question again") from None
        note = f"{source.path} {state}; this is the copy that the run saw" if state and source.path else ""
        photos.append(Photo(pixels, source.width, source.height, note, store.picture(source.depth_key)))
    return photos


def request_photos(request: Request, longest_side: int | None = 1600, page: int = 1) -> list[Photo]:
    pictures = [decode(image_bytes(request, name), name, longest_side) for name in request.images]
    return [_as_photo(at_page(picture, page)) for picture in pictures]


def rerun_request(store: RunStore, run: StoredRun, program: str, notify: Callable[[str], None]) -> Request:
    """Makes a request to repeat a run with another program: on its files, or their stored copies if they are gone."""
    names, copies = [], {}
    for source, given in zip(run.sources, run.result.images, strict=False):
        name = source.path or given
        names.append(name)
        if state := _file_state(source):
            notify(f"{name} {state}; using the smaller copy that the history holds.")
            copies[name] = base64.b64encode(store.picture(source.digest) or b"").decode()
    task = "locate" if run.result.details["task"] == "locate" else "ask"
    return Request(run.result.question, names, task, program=program, image_data=copies)
