"""The masks of objects. A picture is encoded once, and only when a mask is first needed."""

import numpy as np
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, in_pixels
from seewhy.media.images import Picture
from seewhy.models.roles import SEGMENTER, Segmenter
from seewhy.scene.perception import Perception

_MEASURING_SIDE = 640
_STEPS = 8
"""Log-odds are stored in a byte, in steps of one over this."""


def measuring_size(picture: Picture) -> tuple[int, int]:
    """Gives the width and height at which masks are compared and measured."""
    scale = _MEASURING_SIDE / max(picture.width, picture.height)
    return max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)


def _at_size(picture: Picture, box: Box, size_wh: tuple[int, int]) -> tuple[int, int, int, int]:
    """Scales a box to the picture at another size, where it keeps at least a pixel."""
    across, down = size_wh[0] / picture.width, size_wh[1] / picture.height
    left, top = min(round(box[0] * across), size_wh[0] - 1), min(round(box[1] * down), size_wh[1] - 1)
    return left, top, max(round(box[2] * across), left + 1), max(round(box[3] * down), top + 1)


def box_mask(picture: Picture, box: Box) -> Array:
    mask = np.zeros(measuring_size(picture)[::-1], bool)
    left, top, right, bottom = _at_size(picture, box, measuring_size(picture))
    mask[top:bottom, left:right] = True
    return mask


def box_around(picture: Picture, mask: Array) -> Box:
    corners = Image.fromarray(mask).getbbox() or (0, 0, 0, 0)
    return in_pixels(np.divide(corners, mask.shape[::-1] * 2), picture.box)


def encoded(perception: Perception, picture: Picture, segmenter: Segmenter) -> list[Array]:
    key = (perception.model(SEGMENTER).identity, picture.digest)
    return perception.cache.transient(key, lambda: segmenter.encode_for_masks(picture.pixels))


def mask_of(perception: Perception, picture: Picture, box: Box, size_wh: tuple[int, int] | None = None) -> Array:
    """Tells which pixels of the picture, at that size or at `measuring_size`, show the object in a box."""
    width, height = size_wh or measuring_size(picture)
    shares = (box[0] / picture.width, box[1] / picture.height, box[2] / picture.width, box[3] / picture.height)

    def outline(segmenter: Segmenter) -> Array:
        log_odds = segmenter.mask_in(encoded(perception, picture, segmenter), shares)
        return (log_odds * _STEPS + 128).round().clip(0, 255).astype(np.uint8)

    levels = Image.fromarray(perception.once(SEGMENTER, ("mask", picture.digest, tuple(map(round, box))), outline))
    left, top, right, bottom = _at_size(picture, box, (width, height))
    across, down = levels.width / width, levels.height / height
    part = (left * across, top * down, min(right * across, levels.width), min(bottom * down, levels.height))
    inside = np.asarray(levels.resize((right - left, bottom - top), Image.Resampling.BILINEAR, part)) >= 128
    mask = np.zeros((height, width), bool)
    mask[top:bottom, left:right] = inside if inside.any() else True  # An object too small to outline fills its box.
    return mask


def filled(mask: Array) -> Array:
    """Gives a mask's convex hull, which includes most of what other things hide of the object."""
    import cv2

    hull = cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8)))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), hull, 1).astype(bool) | mask


def covered_share(mask: Array, cover: Array) -> float:
    """Gives the share of an object's outline that another object takes up."""
    whole = filled(mask)
    return float((whole & cover).sum() / whole.sum())


def gap(a: Array, b: Array) -> float:
    """Measures the least distance between two masks, as a share of the picture's longer side."""
    import cv2

    return float(cv2.distanceTransform((~a).astype(np.uint8), cv2.DIST_L2, 3)[b].min()) / max(a.shape)
