"""Reading colours, and converting sRGB to the spaces that the lexicon and the listener work in."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rgb = tuple[int, int, int]
Color = str | Sequence[int]
Floats = NDArray[np.float64]

_SRGB_TO_WHITE_RELATIVE_XYZ = ((0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0178, 0.1095, 0.8727))


def parse_color(text: str) -> Rgb:
    """Read ``#rgb`` or ``#rrggbb``, with or without the ``#``."""
    digits = text.strip().removeprefix("#")
    if not re.fullmatch(r"[0-9a-fA-F]{3}|[0-9a-fA-F]{6}", digits):
        raise ValueError(f"{text!r} is not a colour: write #rgb or #rrggbb, such as #1e90ff")
    if len(digits) == 3:
        digits = "".join(digit * 2 for digit in digits)
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def to_hex(color: Color) -> str:
    return "#" + bytes(round(channel) for channel in as_palette([color])[0]).hex()


def as_palette(colors: Sequence[Color]) -> Floats:
    """Turn hex strings or RGB triples into an (n, 3) array."""
    listed = [colors] if isinstance(colors, str) else colors
    return as_pixels([parse_color(color) if isinstance(color, str) else color for color in listed])


def as_pixels(pixels: ArrayLike) -> Floats:
    """Flatten any (..., 3) array of RGB values from 0 to 255 into an (n, 3) one."""
    try:
        array = np.asarray(pixels, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError("colours must be triples of numbers: red, green and blue") from None
    if array.size == 0:
        raise ValueError("at least one colour is needed")
    if array.shape[-1:] != (3,):
        raise ValueError(f"colours must have three channels, but the shape is {array.shape}")
    if not (array.min() >= 0 and array.max() <= 255):
        raise ValueError("red, green and blue must be from 0 to 255")
    return array.reshape(-1, 3)


def to_hsv(rgb: Floats) -> Floats:
    """Hue (in turns), saturation and value, each from 0 to 1."""
    red, green, blue = rgb.T
    top = rgb.max(axis=1)
    spread = top - rgb.min(axis=1)
    divisor = np.where(spread > 0, spread, 1)
    sixths = np.select(
        [top == red, top == green], [(green - blue) / divisor, (blue - red) / divisor + 2], (red - green) / divisor + 4
    )
    return np.stack([sixths / 6 % 1, spread / np.where(top > 0, top, 1), top / 255], axis=1)


def to_lab(rgb: Floats) -> Floats:
    """CIELAB under D65, in hundreds: lightness runs from 0 to 1."""
    unit = rgb / 255
    linear = np.where(unit > 0.04045, ((unit + 0.055) / 1.055) ** 2.4, unit / 12.92)
    xyz = np.array(_SRGB_TO_WHITE_RELATIVE_XYZ) @ linear.T
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.stack([1.16 * y - 0.16, 5 * (x - y), 2 * (y - z)], axis=1)
