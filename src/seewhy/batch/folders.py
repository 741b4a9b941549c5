"""Finds the images under files and folders."""

import os
from collections.abc import Iterator, Sequence

from seewhy.errors import InputError

IMAGE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".webp",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".avif",
    ".heic",
    ".heif",
    ".mpo",
    ".jp2",
    ".ppm",
    ".pgm",
)


def images_under(paths: Sequence[str]) -> Iterator[str]:
    """In name order. Hidden files and folders are passed over, as are files that are not images by their ending."""
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
    for path in paths:
        # A lone file is tried whatever its name; among several, as from `*`, the name decides.
        if not os.path.isdir(path) and (
            len(paths) == 1 or path.lower().endswith(IMAGE_SUFFIXES) or not os.path.splitext(path)[1]
        ):
            yield path
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            files = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
            yield from (file for file in files if file.lower().endswith(IMAGE_SUFFIXES) and os.path.isfile(file))
