"""Which files seewhy reads, going by their names and sizes. Imports no image library."""

import os
from pathlib import Path

from seewhy.core.errors import InputError

MAX_FILE_BYTES = 1 << 30
MAX_PAGES = 1000
SPOOLED = "file:"
"""In a request's `image_data`, starts the path of a temporary file that holds what was too large to embed."""


def _endings(words: str) -> frozenset[str]:
    return frozenset(f".{word}" for word in words.split())


TWIN_ENDINGS = _endings("jpg jpeg jpe heic heif hif")
"""What cameras write beside a RAW file, under the same name."""
RAW_ENDINGS = _endings(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw"
)
IMAGE_ENDINGS = (
    TWIN_ENDINGS
    | RAW_ENDINGS
    | _endings("jfif mpo png apng webp gif bmp tif tiff avif jp2 j2k jpf jpx ppm pgm pbm pnm ico psd qoi pdf")
)
"""Of what is read as an image, which includes PDF."""


def ending_of(path: str | Path) -> str:
    """Gives a file's ending in lower case, with its dot; empty if there is none."""
    return os.path.splitext(path)[1].lower()


def has_image_suffix(path: str) -> bool:
    return ending_of(path) in IMAGE_ENDINGS


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: the file is larger than the limit of {MAX_FILE_BYTES >> 30} GB")
