"""Decodes the files of a long run at the best time: only if a model has yet to see them, and then ahead of it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.media.formats import RAW_ENDINGS, TWIN_ENDINGS, ending_of
from seewhy.media.images import WORKING_SIDE, Picture, decode, digest_of, is_video_file, open_picture, read_image_file
from seewhy.store.cache import Cache

_MOST_BYTES_AHEAD = 64 << 20
_PHOTO_ENDINGS = {*TWIN_ENDINGS, *RAW_ENDINGS, ".png", ".webp", ".avif"}


class KnownFile(NamedTuple):
    folder: str
    name: str
    digest: str

    def open(self, longest_side: int = WORKING_SIDE) -> Picture:
        picture = open_picture(Path(self.folder, self.name), longest_side, self.name)
        if picture.digest != self.digest:
            raise InputError(f"{self.name}: the file changed while it was being read")
        return picture


def files_of(request: Request) -> list[KnownFile]:
    """Gives the files of a request about many, which are its `options["names"]` and `options["digests"]`."""
    options = request.options
    return [KnownFile(request.folder, *file) for file in zip(options["names"], options["digests"], strict=True)]


def decode_ahead(folder: str, names: Sequence[str], results: Cache) -> None:
    """Starts to decode the photos that will be needed next, so that this overlaps with the models' work."""
    for name in names:
        with suppress(InputError, OSError, ValueError):
            path = Path(folder, name)
            if ending_of(name) in _PHOTO_ENDINGS and path.is_file() and path.stat().st_size <= _MOST_BYTES_AHEAD:
                data = read_image_file(path, name)
                results.anticipate(("picture", digest_of(data)), partial(decode, data, name))


class _Unopened(Picture):
    _open: Callable[[], Picture]

    @cached_property
    def pixels(self) -> Any:
        return self._open().pixels


@dataclass
class _UnopenedSource:
    open: Callable[[], Picture]
    page_count: int
    is_a_document: bool

    def __getattr__(self, name: str) -> Any:
        return getattr(self.open().source, name)


def _outline(picture: Picture) -> list[Any]:
    if picture.video:
        return []
    source = picture.source
    return [picture.width, picture.height, source and [source.page_count, source.is_a_document]]


def known_picture(file: KnownFile, results: Cache, upcoming: Sequence[str] = ()) -> Picture | None:
    """Gives a picture that is decoded when its pixels are first needed. The upcoming file's then likely are too.

    None for a video or an animation, which no one picture stands for.
    """

    @cache
    def opened() -> Picture:
        picture = results.transient(("picture", file.digest), file.open)
        decode_ahead(file.folder, upcoming, results)
        return picture

    def outlined() -> list[Any]:
        return [] if is_video_file(Path(file.folder, file.name)) else _outline(opened())

    results.note_photos([file.digest])
    if not (outline := results.get(("size", file.digest), outlined)):
        return None
    width, height, source = outline
    picture = object.__new__(_Unopened)
    vars(picture).update(digest=file.digest, width=width, height=height, _open=opened)
    vars(picture).update(source=source and _UnopenedSource(opened, *source))
    return picture
