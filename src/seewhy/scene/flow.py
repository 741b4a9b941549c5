"""Carries boxes from one frame to the next by optical flow, which costs a hundredth of a detector's look."""

import cv2
import numpy as np

from seewhy.core.arrays import Array

FLOW_SIDE = 384
_LEAST_SIDE = 32
_MIDDLE = 0.25
"""The share of a box's size, at each side, that is more background than object."""


class Flow:
    """The movement between two grey thumbnails. Boxes and shifts are shares of the picture."""

    def __init__(self, before: Array, after: Array) -> None:
        size = [max(side, _LEAST_SIDE) for side in before.shape[::-1]]
        method = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        method.setFinestScale(1)
        self._field = method.calc(cv2.resize(before, size), cv2.resize(after, size), None) / np.array(size, np.float32)

    def moved(self, boxes: Array) -> Array:
        margins = (boxes[:, 2:] - boxes[:, :2]) * _MIDDLE
        middles = boxes + np.hstack([margins, -margins])
        shifts = [np.median(self._field[self._cells(box)], axis=(0, 1)) for box in middles]
        return boxes + np.tile(np.reshape(shifts, (-1, 2)), 2)

    def of_background(self, boxes: Array) -> Array:
        """Gives the usual shift outside the boxes, which is the camera's doing."""
        is_outside = np.ones(self._field.shape[:2], bool)
        for box in boxes:
            is_outside[self._cells(box)] = False
        shifts = self._field[::4, ::4][is_outside[::4, ::4]]
        return np.median(shifts, axis=0) if len(shifts) else np.zeros(2)

    def _cells(self, box: Array) -> tuple[slice, slice]:
        height, width = self._field.shape[:2]
        x0, y0, x1, y1 = np.clip(box * ([width, height] * 2), 0, [width - 1, height - 1] * 2).astype(int)
        return slice(y0, y1 + 1), slice(x0, x1 + 1)
