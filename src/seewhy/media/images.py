"""From a file to upright sRGB pixels."""

import hashlib
import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from seewhy.core.errors import InputError
from seewhy.media.formats import MAX_FILE_BYTES, RAW_ENDINGS, check_size, ending_of

MAX_PIXELS = 260_000_000
WORKING_SIDE = 2048
"""Models see nothing larger, so larger photos are shrunk as they are decoded."""
PREVIEW_SIDE = 800
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JPEG2000", "PPM", "ICO", "PSD", "QOI")
_RAW_TAGS = (ExifTags.Base.DNGVersion, ExifTags.Base.SubIFDs)


@dataclass(frozen=True, eq=False)
class Picture:
    digest: str
    width: int
    height: int
    """The upright size of the file, in which all boxes are given. `pixels` may be smaller."""
    pixels: Image.Image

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


def open_picture(path: str | Path, longest_side: int | None = WORKING_SIDE) -> Picture:
    return decode(read_image_file(Path(path), str(path)), str(path), longest_side)


def decode(data: bytes, name: str, longest_side: int | None = WORKING_SIDE) -> Picture:
    if not data:
        raise InputError(f"{name}: the file is empty")
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    # Pillow refuses at twice its own limit, which is below the size of a 200-megapixel photo.
    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)
    try:
        with warnings.catch_warnings(action="ignore"):
            return (_may_be_raw(data, name) and _decode_raw(data, name, longest_side)) or _decode(data, longest_side)
    except UnidentifiedImageError:
        raise InputError(f"{name}: not an image in a format that seewhy reads, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise InputError(f"{name}: the image has more than the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, ValueError, EOFError, SyntaxError, RuntimeError) as error:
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
    return Picture(digest_of(data), *size, _to_srgb(image, image.info.get("icc_profile")))


def _decode(data: bytes, longest_side: int | None) -> Picture:
    image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if longest_side:
        # JPEG decodes at 1/2, 1/4 or 1/8 size; this asks for the one that lands under the working size.
        scale = longest_side / 2 / max(width, height)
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
    return Picture(digest_of(data), width, height, _to_srgb(image, profile))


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


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = image.getchannel("A") if image.mode in ("RGBA", "LA") else None
    colors = image.convert(image.mode.removesuffix("A"))
    converted = None
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            converted = ImageCms.profileToProfile(colors, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
        except (OSError, ImageCms.PyCMSError):
            converted = None  # Viewers, too, ignore a profile that is broken or for another colour space.
    result = converted or colors.convert("RGB")
    if alpha:
        result = Image.composite(result, Image.new("RGB", result.size, "white"), alpha)
    result.info = {}
    return result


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
