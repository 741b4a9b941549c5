"""A request's images: checked and opened on the way in, and previewed for the history on the way out."""

import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.language.documents import page_named
from seewhy.media import images
from seewhy.media.formats import SPOOLED
from seewhy.media.images import Picture
from seewhy.media.pages import pages_of
from seewhy.store.cache import Cache
from seewhy.store.runs import Source

if TYPE_CHECKING:
    from seewhy.core.arrays import Array
    from seewhy.media.video import Video

MAX_QUESTION_CHARACTERS = 1000
MAX_IMAGES = 16


def request_for(image: Any, question: str, **fields: Any) -> Request:
    names, data = [], {}
    for place, item in enumerate(image if isinstance(image, list | tuple) else [image], 1):
        if isinstance(item, str | Path):
            names.append(str(item))
        else:
            names.append(f"<image {place}>")
            data[names[-1]] = base64.b64encode(images.as_file_bytes(item)).decode()
    return Request(question, names, image_data=data, **fields)


def _path_of(request: Request, name: str) -> Path | None:
    given = request.image_data.get(name)
    if given is None:
        return Path(request.folder, name)
    return Path(given.removeprefix(SPOOLED)) if given.startswith(SPOOLED) else None


def image_bytes(request: Request, name: str) -> bytes:
    path = _path_of(request, name)
    return images.read_image_file(path, name) if path else base64.b64decode(request.image_data[name])


def open_named(request: Request, name: str, longest_side: int | None = images.WORKING_SIDE) -> Picture:
    if path := _path_of(request, name):
        return images.open_picture(path, longest_side, name)
    return images.decode(image_bytes(request, name), name, longest_side)


def _opened_once(request: Request, name: str, cache: Cache) -> Picture:
    if (path := _path_of(request, name)) and images.is_video_file(path):
        status = path.stat()
        key = ("video", str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return cache.transient(key, partial(open_named, request, name))
    data = image_bytes(request, name)
    return cache.transient(("picture", images.digest_of(data)), partial(images.decode, data, name))


def open_scene(request: Request, cache: Cache) -> list[Picture]:
    if len(request.images) > MAX_IMAGES:
        raise InputError(
            f"a scene has at most {MAX_IMAGES} images, not {len(request.images)}; for one answer each, use --each"
        )
    if len(request.question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the question is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters")
    if request.question.encode("utf-8", "replace").decode() != request.question:
        raise InputError("the question is not valid UTF-8 text")
    pictures = [_opened_once(request, name, cache) for name in request.images]
    if len(pictures) > 1 and (video := next((one.video for one in pictures if one.video), None)):
        raise InputError(f"{video.name}: a video or animation is a scene by itself; for one answer each, use --each")
    cache.note_photos([picture.digest for picture in pictures])
    return [_at_the_named_page(picture, request.question) for picture in pictures]


def _at_the_named_page(picture: Picture, question: str) -> Picture:
    number = page_named(question, picture.page_count) if picture.page_count > 1 else None
    return pages_of(picture, number)[0].picture() if number else picture


def as_stored(
    request: Request, pictures: list[Picture], depth_map: "Callable[[Picture], Array] | None"
) -> tuple[list[Source], dict[str, Callable[[], bytes]]]:
    sources, previews = [], dict[str, Callable[[], bytes]]()
    for name, picture in zip(request.images, pictures, strict=False):
        picture = picture if not picture.page else open_named(request, name, images.PREVIEW_SIDE)
        path = "" if name in request.image_data else str(Path(request.folder, name).absolute())
        sources.append(Source(path, picture.digest, picture.width, picture.height))
        previews[picture.digest] = partial(images.preview, picture.pixels)
        if depth_map:
            previews[sources[-1].depth_key] = partial(images.depth_preview, depth_map(picture))
    return sources, previews


def frame_previews(video: "Video", times: list[float]) -> dict[str, Callable[[], bytes]]:
    from seewhy.media.frames import frame_at

    def preview(time: float) -> bytes:
        return images.preview(frame_at(video, time, images.PREVIEW_SIDE))

    return {images.frame_digest(video.digest, time): partial(preview, time) for time in times}
