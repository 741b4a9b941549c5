"""Tells a chart, page, screenshot or drawing from a photo, in a millisecond and without a model."""

import numpy as np
from PIL import Image

from seewhy.media.images import Picture
from seewhy.scene.perception import Perception

_SIDE, _LEVELS_APART = 128, 3
_LEAST_GROUND = 0.5
_ILLUSTRATED_SIDE, _PATCH_SIDE, _GRAIN, _LEAST_ILLUSTRATED = 512, 8, 20, 0.02


def is_graphic(perception: Perception, picture: Picture) -> bool:
    """Tells whether most of a picture is in its two commonest flat colours. A cut-out on white passes for one too."""
    return perception.cache.get(("ground", picture.digest), lambda: _ground_share(picture.pixels)) >= _LEAST_GROUND


def is_illustrated(picture: Picture) -> bool:
    """Tells whether a page has pictures on it: patches with no paper or flat ground, which even small print leaves."""
    gray = np.asarray(picture.pixels.resize((_ILLUSTRATED_SIDE,) * 2, Image.Resampling.NEAREST).convert("L"), np.int16)
    count = _ILLUSTRATED_SIDE // _PATCH_SIDE
    patches = gray.reshape(count, _PATCH_SIDE, count, _PATCH_SIDE).swapaxes(1, 2).reshape(count**2, -1)
    ordered = np.sort(patches)
    fifth = ordered.shape[1] // 5
    has_ground = (ordered[:, fifth:] - ordered[:, :-fifth] <= 1).any(axis=1)
    has_paper = (abs(patches - np.median(gray)) < _GRAIN).sum(axis=1) > fifth
    return bool(np.mean(~(has_ground | has_paper)) >= _LEAST_ILLUSTRATED)


def _ground_share(image: Image.Image) -> float:
    pixels = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.NEAREST), np.int32).reshape(-1, 3)
    rest = pixels
    for _ in range(2):
        codes, counts = np.unique(rest @ [1 << 16, 1 << 8, 1], return_counts=True)
        if len(codes):
            commonest = codes[counts.argmax()] >> np.array([16, 8, 0]) & 255
            rest = rest[np.abs(rest - commonest).max(axis=1) > _LEVELS_APART]
    return 1 - len(rest) / len(pixels)
