"""From a picture to a network's input."""

from typing import Any

import numpy as np
from PIL import Image

from seewhy.core.arrays import Array


def as_input(
    image: Image.Image, facts: dict[str, Any], size: tuple[int, int] | None = None, *, smooth: bool = False
) -> Array:
    resampling = Image.Resampling.BILINEAR if smooth else Image.Resampling.BICUBIC
    pixels = (
        np.asarray(image.resize(size or tuple(facts["size"]), resampling))
        .transpose(2, 0, 1)
        .astype(np.float32, order="C")
    )
    mean, deviation = (np.array(facts[name], np.float32)[:, None, None] * 255 for name in ("mean", "std"))
    pixels -= mean
    pixels /= deviation
    return pixels[None]


def size_with_area(image: Image.Image, area: int, step: int) -> tuple[int, int]:
    """About that many pixels, in about the image's shape (at most 6 to 1), with sides that are multiples of `step`."""
    aspect = min(max(image.width / image.height, 1 / 6), 6)
    return round((area * aspect) ** 0.5 / step) * step, round((area / aspect) ** 0.5 / step) * step


def padded_to_square(image: Image.Image, side: int, fill: int, *, centred: bool) -> tuple[Image.Image, Array]:
    """The image in a square, and the box (as shares of the side) that it takes up there."""
    scale = side / max(image.size)
    width, height = (max(round(length * scale), 1) for length in image.size)
    x, y = ((side - width) // 2, (side - height) // 2) if centred else (0, 0)
    square = Image.new("RGB", (side, side), (fill,) * 3)
    square.paste(image.resize((width, height), Image.Resampling.BILINEAR), (x, y))
    return square, np.array([x, y, x + width, y + height]) / side
