"""Which files seewhy reads, going by their names and sizes. Imports no image library."""

import os
from pathlib import Path

from seewhy.core.errors import InputError

MAX_FILE_BYTES = 1 << 30
MAX_VIDEO_BYTES = 16 << 30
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
VIDEO_ENDINGS = _endings("mp4 m4v mov qt 3gp webm mkv avi")
_STILL_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1", b"avif", b"avis", b"crx ")
"""Of files that are laid out like an MP4 but hold a photo."""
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
    return ending_of(path) in IMAGE_ENDINGS | VIDEO_ENDINGS


def is_video(head: bytes) -> bool:
    """Tells by a file's first bytes whether it is an MP4, MOV, WebM, Matroska or AVI file."""
    if head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
        return head[8:12] not in _STILL_BRANDS
    return head.startswith(b"\x1aE\xdf\xa3") or (head.startswith(b"RIFF") and head[8:12] == b"AVI ")


def check_size(size: int, name: str, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(f"{name}: the file is larger than the limit of {limit >> 30} GB")
