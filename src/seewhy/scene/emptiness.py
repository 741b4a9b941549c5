"""Tells a picture that shows nothing, in which models still see things."""

import numpy as np
from PIL import Image

from seewhy.media.images import Picture
from seewhy.scene.perception import Perception

_CELL = 8
_FAINTEST_MARK = 5.0
"""In levels of 255, averaged over a cell."""
_GRAIN_OF_NOISE = 6.0


def emptiness(perception: Perception, picture: Picture) -> str:
    """Gives "blank" or "noise" for such a picture, and otherwise nothing."""
    return perception.cache.get(("emptiness", picture.digest), lambda: _emptiness(picture.pixels))


def nothing_shown(kind: str) -> str:
    return "the image is blank" if kind == "blank" else "the image shows only noise"


def _emptiness(image: Image.Image) -> str:
    if min(image.size) < 2 * _CELL:
        return ""
    whole = (0, 0, image.width // _CELL * _CELL, image.height // _CELL * _CELL)
    cells = np.asarray(image.reduce(_CELL, whole), np.float32)
    # Noise averages out over a cell, while a mark of any kind moves that cell's mean.
    grain = float(
        np.abs(
            np.diff(np.asarray(image.crop((0, 0, min(image.width, 128), min(image.height, 128))), np.float32), axis=1)
        ).mean()
    )
    if np.abs(cells - cells.mean(axis=(0, 1))).max() > _FAINTEST_MARK + grain:
        return ""
    return "noise" if grain > _GRAIN_OF_NOISE else "blank"
