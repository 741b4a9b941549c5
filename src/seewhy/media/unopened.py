"""Pictures of files whose digest is known, which are decoded only if a model has yet to see them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from seewhy.core.errors import InputError
from seewhy.media.images import WORKING_SIDE, Picture, decode, read_image_file
from seewhy.store.cache import Cache


def open_known(folder: str, name: str, digest: str, longest_side: int = WORKING_SIDE) -> Picture:
    picture = decode(read_image_file(Path(folder, name), name), name, longest_side)
    if picture.digest != digest:
        raise InputError(f"{name}: the file changed while it was being read")
    return picture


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
    source = picture.source
    return [picture.width, picture.height, source and [source.page_count, source.is_a_document]]


def known_picture(folder: str, name: str, digest: str, results: Cache) -> Picture:
    results.note_photos([digest])
    opened = cache(lambda: open_known(folder, name, digest))
    width, height, source = results.get(("size", digest), lambda: _outline(opened()))
    picture = object.__new__(_Unopened)
    vars(picture).update(digest=digest, width=width, height=height, _open=opened)
    vars(picture).update(source=source and _UnopenedSource(opened, *source))
    return picture
