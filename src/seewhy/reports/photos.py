"""A run's photos: from its request, or from the history once the files have gone."""

import base64
import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from seewhy.core.errors import InputError, StorageError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.media.images import Picture, frame_digest, open_picture
from seewhy.media.pages import pages_of
from seewhy.media.scenes import open_named
from seewhy.store.files import file_digest
from seewhy.store.runs import RunStore, Source, StoredRun

if TYPE_CHECKING:
    from seewhy.media.video import Video


@dataclass(frozen=True)
class Photo:
    pixels: Image.Image
    width: int
    height: int
    """The size in which boxes are given."""
    note: str = ""
    depth: bytes | None = None
    page: int = 1
    time: float | None = None
    video: "Video | None" = None
    """What it is a frame of, if that is still at hand."""


class Moment(NamedTuple):
    time: float


def page_of(result: Result) -> int | Moment:
    """Gives the page that a result's boxes are on, or in a video their frame."""
    video = result.details.get("video")
    return Moment(video["main_frame"]) if video else result.details.get("page", 1)


def page_shown(photos: Sequence[Photo]) -> int:
    return max((photo.page for photo in photos), default=1)


def at_page(picture: Picture, page: int | Moment) -> Picture:
    if isinstance(page, Moment):
        from seewhy.media.frames import frame_at

        side = max(picture.pixels.size)
        return replace(picture, pixels=frame_at(picture.video, page.time, side)) if picture.video else picture
    return pages_of(picture, page)[0].picture() if 1 < page <= picture.page_count else picture


def _as_photo(picture: Picture) -> Photo:
    return Photo(picture.pixels, picture.width, picture.height, page=picture.page or 1, video=picture.video)


def _file_state(source: Source) -> str:
    """Says what has become of a run's file. Empty if it still holds what the run saw."""
    if not source.path:
        return "was not a file"
    try:
        digest = file_digest(source.path) if os.path.isfile(source.path) else None
    except OSError:
        digest = None
    if not digest:
        return "has moved or been deleted"
    return "" if digest == source.digest else "has changed since"


def stored_photos(store: RunStore, sources: Sequence[Source], page: int | Moment = 1) -> list[Photo]:
    """The history holds only a file's first page, so another, or a frame, comes from the file if that is unchanged."""
    photos = []
    for source in sources:
        state = _file_state(source)
        if page != 1 and not state:
            photos.append(_as_photo(at_page(open_picture(source.path), page)))
            continue
        pixels = _stored(store, frame_digest(source.digest, page.time) if isinstance(page, Moment) else source.digest)
        note = f"{source.path} {state}; this is the copy that the run saw" if state and source.path else ""
        photos.append(Photo(pixels, source.width, source.height, note, store.picture(source.depth_key)))
    return photos


def _stored(store: RunStore, key: str) -> Image.Image:
    try:
        return Image.open(io.BytesIO(store.picture(key) or b"")).convert("RGB")
    except OSError:
        raise StorageError(f"this run's picture in {store.path} is damaged; ask the question again") from None


def stored_frames(store: RunStore, run: StoredRun) -> list[Photo]:
    """Gives the frames that explain a run on a video."""
    times = run.result.details["video"]["frames"] if "video" in run.result.details else []
    return [
        Photo(_stored(store, frame_digest(source.digest, time)), source.width, source.height, time=time)
        for source in run.sources
        for time in times
    ]


def request_photos(request: Request, longest_side: int | None = 1600, page: int | Moment = 1) -> list[Photo]:
    return [_as_photo(at_page(open_named(request, name, longest_side), page)) for name in request.images]


def rerun_request(store: RunStore, run: StoredRun, program: str, notify: Callable[[str], None]) -> Request:
    """Makes a request to repeat a run with another program: on its files, or their stored copies if they are gone."""
    names, copies = [], {}
    for source, given in zip(run.sources, run.result.images, strict=False):
        name = source.path or given
        names.append(name)
        if state := _file_state(source):
            if "video" in run.result.details:
                raise InputError(f"{name} {state}, and the history holds only a few of its frames")
            notify(f"{name} {state}; using the smaller copy that the history holds.")
            copies[name] = base64.b64encode(store.picture(source.digest) or b"").decode()
    task = "locate" if run.result.details["task"] == "locate" else "ask"
    return Request(run.result.question, names, task, program=program, image_data=copies)
