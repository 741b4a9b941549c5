"""From a file to upright sRGB pixels."""

import hashlib
import io
import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from seewhy.core.errors import InputError
from seewhy.core.text import TextLine
from seewhy.media.formats import (
    MAX_FILE_BYTES,
    MAX_PAGES,
    MAX_VIDEO_BYTES,
    RAW_ENDINGS,
    check_size,
    ending_of,
    is_video,
)
from seewhy.media.srgb import to_srgb
from seewhy.store.files import file_digest

if TYPE_CHECKING:
    from seewhy.media.video import Video

MAX_PIXELS = 260_000_000
WORKING_SIDE = 2048
"""Models see nothing larger, so larger photos are shrunk as they are decoded."""
PREVIEW_SIDE = 800
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JPEG2000", "PPM", "ICO", "PSD", "QOI")
_ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
_RAW_TAGS = (ExifTags.Base.DNGVersion, ExifTags.Base.SubIFDs)
_REDUCED_COPY = 1
"""The bit of a TIFF frame's NewSubfileType that marks a thumbnail."""


class Source(Protocol):
    """A file that holds more than a picture's pixels: further pages, finer detail or text. Pages count from 1."""

    page_count: int
    is_a_document: bool
    """Whether it is a PDF, or has several pages."""

    def size(self, number: int) -> tuple[int, int]: ...

    def render(self, number: int, longest_side: int) -> Image.Image: ...

    def text_layer(self, number: int) -> tuple[list[TextLine], bool]: ...


@dataclass(frozen=True, eq=False)
class Picture:
    digest: str
    width: int
    height: int
    """The upright size of the file, in which all boxes are given. `pixels` may be smaller."""
    pixels: Image.Image
    """Of the first page or frame, if there are several."""
    source: Source | None = None
    page: int = 0
    """The page's number, if the picture stands for just one of its file's pages."""
    video: "Video | None" = None
    is_glanced: bool = False
    """Whether it is one of many like frames, which stand in for the second looks that a photo gets."""

    @property
    def page_count(self) -> int:
        return self.source.page_count if self.source else 1

    @property
    def box(self) -> tuple[int, int, int, int]:
        return (0, 0, self.width, self.height)

    def crop(self, box: Sequence[float], margin: float = 0.0) -> Image.Image:
        """Cuts out the box and a share of its size around it, at least a pixel."""
        across, down = self.pixels.width / self.width, self.pixels.height / self.height
        pad_x, pad_y = (box[2] - box[0]) * margin, (box[3] - box[1]) * margin
        x0 = min(max(int((box[0] - pad_x) * across), 0), self.pixels.width - 1)
        y0 = min(max(int((box[1] - pad_y) * down), 0), self.pixels.height - 1)
        x1 = min(max(math.ceil((box[2] + pad_x) * across), x0 + 1), self.pixels.width)
        y1 = min(max(math.ceil((box[3] + pad_y) * down), y0 + 1), self.pixels.height)
        return self.pixels.crop((x0, y0, x1, y1))


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def frame_digest(video_digest: str, time: float) -> str:
    return f"{video_digest}@{time:.1f}"


def read_image_file(path: Path, name: str) -> bytes:
    if not name:
        raise InputError("an image's name is empty")
    try:
        check_size(path.stat().st_size, name)
        with path.open("rb") as file:
            data = file.read(-1 if path.is_file() else MAX_FILE_BYTES + 1)
        check_size(len(data), name)
        return data
    except FileNotFoundError:
        hint = "; seewhy reads files, so download it first" if name.startswith(("http://", "https://")) else ""
        raise InputError(f"{name}: no such file{hint}") from None
    except IsADirectoryError:
        raise InputError(f"{name}: is a folder, not an image") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read ({getattr(error, 'strerror', error)})") from None


def is_video_file(path: Path) -> bool:
    """Tells whether a path holds a video, which is read as a stream and never as a whole."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return is_video(file.read(12))
    return False


def open_picture(path: str | Path, longest_side: int | None = WORKING_SIDE, name: str | None = None) -> Picture:
    file, name = Path(path), str(path) if name is None else name
    if not is_video_file(file):
        return decode(read_image_file(file, name), name, longest_side)
    check_size(file.stat().st_size, name, MAX_VIDEO_BYTES)
    return _decode_video(file, name, file_digest(os.fsencode(file)), longest_side)


def decode(data: bytes, name: str, longest_side: int | None = WORKING_SIDE) -> Picture:
    if not data:
        raise InputError(f"{name}: the file is empty")
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    # Pillow refuses at twice its own limit, which is below the size of a 200-megapixel photo.
    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)
    if b"%PDF-" in data[: 1024 if ending_of(name) == ".pdf" else 5]:
        return _decode_pdf(data, name, longest_side)
    if is_video(data[:12]) or _is_animated(data):
        return _decode_video(data, name, digest_of(data), longest_side)
    with _as_input_error(name):
        if raw := _may_be_raw(data, name) and _decode_raw(data, name, longest_side):
            return raw
        size, pixels = _decode(data, longest_side)
        frames = _Frames(data, name)
    return Picture(digest_of(data), *size, pixels, frames if frames.page_count > 1 or pixels.size != size else None)


def _is_animated(data: bytes) -> bool:
    with (
        suppress(InputError),
        _as_input_error(""),
        Image.open(io.BytesIO(data), formats=_ANIMATED_FORMATS) as image,
    ):
        return getattr(image, "is_animated", False)
    return False


def _decode_video(file: Path | bytes, name: str, digest: str, longest_side: int | None) -> Picture:
    from seewhy.media.frames import frame_at
    from seewhy.media.video import open_video

    video = open_video(file, name, digest)
    return Picture(digest, video.width, video.height, frame_at(video, 0, longest_side), video=video)


def _check_page_count(count: int, name: str) -> None:
    if count > MAX_PAGES:
        raise InputError(f"{name}: the file has more than the limit of {MAX_PAGES:,} pages")


def _decode_pdf(data: bytes, name: str, longest_side: int | None) -> Picture:
    from seewhy.media.pdf import Pdf

    source = Pdf(data, name)
    _check_page_count(source.page_count, name)
    size = source.size(1)
    return Picture(digest_of(data), *size, source.render(1, min(max(size), longest_side or 4 * WORKING_SIDE)), source)


class _Frames:
    """An image file as a `Source`. Only a TIFF's frames are pages."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            self._pages = [(0, _upright_size(image))]
            for frame in range(1, getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
                image.seek(frame)
                if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & _REDUCED_COPY:
                    self._pages.append((frame, _upright_size(image)))
                    _check_page_count(len(self._pages), name)
        self.page_count = len(self._pages)
        self.is_a_document = self.page_count > 1

    def size(self, number: int) -> tuple[int, int]:
        return self._pages[number - 1][1]

    def render(self, number: int, longest_side: int) -> Image.Image:
        with _as_input_error(self._name):
            return _decode(self._data, longest_side, self._pages[number - 1][0], is_exact=True)[1]

    def text_layer(self, number: int) -> tuple[list[TextLine], bool]:
        return [], False


def _upright_size(image: Image.Image) -> tuple[int, int]:
    # Pillow gives a TIFF's size upright already.
    is_turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return (image.height, image.width) if is_turned else image.size


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise InputError(f"{name}: not an image in a format that seewhy reads, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise InputError(f"{name}: the image has more than the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, ValueError, EOFError, SyntaxError, RuntimeError, TypeError) as error:
        raise InputError(f"{name}: the image is cut off or damaged ({' '.join(str(error).split())})") from None


def _may_be_raw(data: bytes, name: str) -> bool:
    """Tells whether to try LibRaw first. Many RAW files are TIFFs too, of which Pillow would read only a thumbnail."""
    if ending_of(name) in RAW_ENDINGS or data[8:11] == b"CR\x02":
        return True
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            return image.format == "TIFF" and any(tag in image.getexif() for tag in _RAW_TAGS)
    except (OSError, ValueError):
        return True


def _decode_raw(data: bytes, name: str, longest_side: int | None) -> Picture | None:
    from seewhy.media.raw import open_raw

    if not (opened := open_raw(data, longest_side, MAX_PIXELS)):
        if ending_of(name) in RAW_ENDINGS and data.startswith((b"II", b"MM")):
            raise InputError(f"{name}: the RAW file is damaged, or from a camera that LibRaw does not know")
        return None
    image, size = opened
    if longest_side:
        image.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR, reducing_gap=1.0)
    return Picture(digest_of(data), *size, to_srgb(image, image.info.get("icc_profile")))


def _decode(
    data: bytes, longest_side: int | None, frame: int = 0, *, is_exact: bool = False
) -> tuple[tuple[int, int], Image.Image]:
    """Gives a frame's upright size and its pixels. Unless `is_exact`, a JPEG may come at half the size asked for."""
    image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
    if frame:
        image.seek(frame)
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if longest_side:
        # JPEG decodes at 1/2, 1/4 or 1/8 size; this asks for the one that lands under the working size.
        scale = longest_side / (1 if is_exact else 2) / max(width, height)
        image.draft(None, (max(int(width * scale), 1), max(int(height * scale), 1)))
    before_loading = image.size
    image.load()
    is_turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    # TIFF is turned upright by the load itself.
    if is_turned != (image.size != before_loading):
        width, height = height, width
    profile = image.info.get("icc_profile")
    ImageOps.exif_transpose(image, in_place=True)
    image = _to_8_bits(image)
    if longest_side:
        image.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR, reducing_gap=1.0)
    return (width, height), to_srgb(image, profile)


def _to_8_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        values = np.nan_to_num(np.asarray(image, dtype=np.float32))
        peak = float(values.max())
        # Instruments store 8 to 14 bits in 16-bit files, which would otherwise come out black.
        bits = max(math.ceil(math.log2(max(peak, 0) + 1)), 8)
        full_scale = 1.0 if image.mode == "F" and peak <= 1 else 2.0**bits - 1
        return Image.fromarray((values.clip(0) * (255 / full_scale)).round().astype(np.uint8))
    if image.mode in ("1", "L", "LA"):
        return image.convert("LA" if image.has_transparency_data else "L")
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("RGB", "CMYK") else image.convert("RGB")


def as_file_bytes(image: object) -> bytes:
    """Encodes a Pillow image as a file that keeps its orientation and profile. Bytes come back as they are."""
    if isinstance(image, bytes | bytearray):
        return bytes(image)
    if not isinstance(image, Image.Image):
        raise InputError(f"an image must be a path, bytes or a Pillow image, not {type(image).__name__}")
    buffer = io.BytesIO()
    _to_8_bits(ImageOps.exif_transpose(image)).save(buffer, "TIFF", icc_profile=image.info.get("icc_profile"))
    return buffer.getvalue()


def preview(image: Image.Image, longest_side: int = PREVIEW_SIDE) -> bytes:
    small, buffer = image.convert("RGB"), io.BytesIO()
    small.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR)
    small.save(buffer, "JPEG", quality=80)
    return buffer.getvalue()


def depth_preview(depths: NDArray[np.floating]) -> bytes:
    """Draws a depth map as a JPEG, with near warm and bright, and far dark."""
    logs = np.log(depths.astype(np.float32).clip(1e-4))
    nearness = (logs.max() - logs) / max(float(np.ptp(logs)), 1e-6)
    return preview(
        ImageOps.colorize(Image.fromarray((nearness * 255).astype(np.uint8)), "#140b34", "#fcf3a4", "#c63d63")
    )
