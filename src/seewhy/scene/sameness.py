"""Tells whether pictures are copies of one photo, between which a VLM would still find differences."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from seewhy.media.images import Picture

_SHAPE_TOLERANCE = 0.01
_CELL, _UNTOUCHED = 8, 0.95
_LIGHTNESS_NOISE, _COLOR_NOISE = 20, 14
"""What resizing and JPEG compression change, in levels of 255: in a blurred pixel, and in a cell's mean colour."""


def are_copies(pictures: Sequence[Picture]) -> bool:
    """Tells whether there are several pictures that differ at most in size and compression."""
    first, *others = pictures
    return bool(others) and all(other.digest == first.digest or _look_alike(first, other) for other in others)


def _look_alike(first: Picture, second: Picture) -> bool:
    if first.page_count > 1 or second.page_count > 1:
        return False
    if abs(first.width * second.height / (first.height * second.width) - 1) > _SHAPE_TOLERANCE:
        return False
    size = min(first.pixels.size, second.pixels.size)
    images = [picture.pixels.resize(size, Image.Resampling.LANCZOS) for picture in (first, second)]
    changed = np.asarray(ImageChops.difference(*images)).max(axis=2)
    if np.mean(changed == 0) > _UNTOUCHED and changed.max() > _LIGHTNESS_NOISE:
        return False  # Compression touches most pixels, and an edit few.
    colors = ImageChops.difference(*(image.reduce(_CELL) for image in images))
    if any(colors.point(lambda level: level > _COLOR_NOISE).tobytes()):
        return False
    lightness = ImageChops.difference(*(image.convert("L").filter(ImageFilter.GaussianBlur(1)) for image in images))
    return not any(lightness.histogram()[_LIGHTNESS_NOISE + 1 :])
