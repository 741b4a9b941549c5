"""Finds the images under files and folders."""

import os
from collections.abc import Iterator, Sequence

from seewhy.core.errors import InputError, ModelSettingError
from seewhy.core.result import Result

_IMAGE_SUFFIXES = "jpg jpeg jpe jfif png webp gif bmp tif tiff avif heic heif mpo jp2 ppm pgm"


def has_image_suffix(path: str) -> bool:
    return os.path.splitext(path)[1][1:].lower() in _IMAGE_SUFFIXES.split()


def images_under(paths: Sequence[str]) -> Iterator[str]:
    """In name order. Hidden files and folders are passed over, as are files that are not images by their ending."""
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
    for path in paths:
        # A lone file is tried whatever its name; among several, as from `*`, the name decides.
        is_wanted = len(paths) == 1 or has_image_suffix(path) or not os.path.splitext(path)[1]
        if is_wanted and not os.path.isdir(path):
            yield path
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            files = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
            yield from (file for file in files if has_image_suffix(file) and os.path.isfile(file))


def failure_of(result: Result) -> str | None:
    """What went wrong with this image. Raises what would go wrong with every image alike."""
    if not result.error:
        return None
    image, message = result.images[0], result.error["message"]
    if result.error_kind == InputError.kind and message.startswith(f"{image}: "):
        return message
    if result.error_kind in (InputError.kind, ModelSettingError.kind):
        result.raise_for_error()
    return f"{image}: {message}"
