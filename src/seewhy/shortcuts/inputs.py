"""What Python callers pass, as what requests take."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.media.scenes import request_for

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
_CHANNEL_COUNTS = (1, 3, 4)


def request_about(image: Any, question: str = "", **fields: Any) -> Request:
    """Makes a request about one image, or about the scene that a list of them is."""
    images = image if isinstance(image, list | tuple) else [image]
    return request_for(list(map(_as_image, images)), as_text(question, "the words"), folder=os.getcwd(), **fields)


def as_text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be a string, not {type(value).__name__}")
    return value


def as_texts(values: str | Iterable[object]) -> list[str]:
    """Takes a list, or one string with commas as on the command line."""
    return values.split(",") if isinstance(values, str) else list(map(str, values))


def as_numbers(values: Sequence[float] | None, what: str, count: int | None = None) -> list[float] | None:
    if values is None:
        return None
    try:
        numbers = [] if isinstance(values, str) else [float(value) for value in values]
    except (TypeError, ValueError):
        numbers = []
    if not numbers or (count and len(numbers) != count):
        raise InputError(f"{what} takes {count or 'some'} numbers, not {values!r}")
    return numbers


def as_count(value: int, what: str) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise InputError(f"{what} must be a positive whole number, not {value!r}")
    return int(value)


def as_path(path: PathLike) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a path must be a string or a Path, not {type(path).__name__}")
    return os.path.expanduser(path)


def as_paths(paths: Any) -> list[str]:
    are_several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    return list(map(as_path, paths if are_several else [paths]))


def _as_image(image: Any) -> str | bytes | bytearray | Image.Image:
    if isinstance(image, str | os.PathLike):
        return as_path(image)
    if isinstance(image, bytes | bytearray | Image.Image):
        return image
    if hasattr(image, "__array__"):
        return _from_array(np.asarray(image))
    if hasattr(image, "read"):
        return _as_image(image.read())
    raise InputError(f"an image must be a path, bytes, a Pillow image or a NumPy array, not {type(image).__name__}")


def _from_array(array: np.ndarray) -> Image.Image:
    """Reads grey, RGB or RGBA pixels, with the channels last or first."""
    shape = array.shape
    if array.ndim == 3 and shape[2] not in _CHANNEL_COUNTS and shape[0] in _CHANNEL_COUNTS:
        array = array.transpose(1, 2, 0)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in _CHANNEL_COUNTS)):
        hint = "; for a scene of several images, pass list(array)" * (array.ndim == 4)
        raise InputError(f"an array must be height by width, with 1, 3 or 4 channels, not of shape {shape}{hint}")
    return Image.fromarray(np.ascontiguousarray(_in_eight_bits(array)))


def _in_eight_bits(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind not in "buif":
        raise InputError(f"an array of pixels must hold numbers, not {array.dtype}")
    low, high = float(array.min()), float(array.max())
    if array.dtype == np.uint16:  # Instruments fill only some of the bits.
        white = 2 ** max(int(high).bit_length(), 8) - 1
    else:
        # Resizing leaves floats a little outside their range.
        white = 1 if array.dtype.kind in "bf" and high <= 1.1 else 255
    if not (low >= -0.1 * white and high <= 1.1 * white):
        raise InputError(f"an array's values must run from 0 to 1 or 255, not from {low:g} to {high:g}")
    return (array.astype(np.float32) * (255 / white)).round().clip(0, 255).astype(np.uint8)
