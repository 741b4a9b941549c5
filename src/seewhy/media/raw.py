"""Opens camera RAW files, through LibRaw."""

import io
import math

import rawpy
from PIL import Image

_UPRIGHT = {
    1: Image.Transpose.FLIP_LEFT_RIGHT,
    2: Image.Transpose.FLIP_TOP_BOTTOM,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.TRANSPOSE,
    5: Image.Transpose.ROTATE_90,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
}
"""By LibRaw's `flip`, which is not Exif's orientation."""
_ENOUGH_PREVIEW_SIDE = 1600
_SHAPE_TOLERANCE = 0.02


def open_raw(data: bytes, longest_side: int | None, max_pixels: int) -> tuple[Image.Image, tuple[int, int]] | None:
    """Returns upright pixels and the photo's full upright size, or None if the data is no RAW file.

    The camera's own preview is quicker than developing the sensor's data, and is used where it is large enough.
    """
    try:
        raw = rawpy.imread(io.BytesIO(data))
    except rawpy.LibRawError:
        return None
    with raw:
        sizes = raw.sizes
        size = (sizes.width, sizes.height)
        if math.prod(size) > max_pixels:
            raise Image.DecompressionBombError
        image = _preview(raw, size, longest_side)
        if not image or not longest_side or max(image.size) < min(longest_side, _ENOUGH_PREVIEW_SIDE, 0.9 * max(size)):
            try:
                image = _developed(raw, at_half_size=bool(longest_side and max(size) >= 2 * longest_side))
            except rawpy.LibRawError:
                if not image:
                    raise ValueError("the RAW data cannot be decoded, and there is no usable preview") from None
    if not longest_side:
        image = image.resize(size)
    if sizes.flip in _UPRIGHT:
        image = image.transpose(_UPRIGHT[sizes.flip])
    return image, (size[1], size[0]) if sizes.flip & 4 else size


def _preview(raw: rawpy.RawPy, size: tuple[int, int], longest_side: int | None) -> Image.Image | None:
    """Returns the embedded preview, unless it is cropped, padded or turned, so that boxes on it would be misplaced."""
    try:
        thumbnail = raw.extract_thumb()
        if isinstance(thumbnail.data, bytes):
            image: Image.Image = Image.open(io.BytesIO(thumbnail.data), formats=["JPEG"])
            if longest_side:
                scale = longest_side / max(image.size)
                image.draft(None, (max(int(image.width * scale), 1), max(int(image.height * scale), 1)))
        else:
            image = Image.fromarray(thumbnail.data.squeeze())
        image = image.convert("RGB")
    except (rawpy.LibRawError, OSError):
        return None
    return image if math.isclose(image.width / image.height, size[0] / size[1], rel_tol=_SHAPE_TOLERANCE) else None


def _developed(raw: rawpy.RawPy, *, at_half_size: bool) -> Image.Image:
    pixels = raw.postprocess(use_camera_wb=True, half_size=at_half_size, user_flip=0)
    return Image.fromarray(pixels.squeeze()).convert("RGB")
