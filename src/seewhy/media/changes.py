"""Tells from thumbnails, with no model, where a video's picture changes and where it is cut."""

import cv2
import numpy as np

from seewhy.core.arrays import Array

THUMBNAIL_SIDE = 96
_NEW_LEVELS = 24
_QUIET_LEVELS, _QUIET_TICKS, _SUDDEN_LEVELS = 2, 5, 10
_CUT_LEVELS, _CUT_OVER_USUAL = 15, 4
_AROUND = np.ones((3, 3), np.uint8)


class ChangeFinder:
    """Takes one thumbnail after another."""

    def __init__(self, first: Array) -> None:
        self._held = self._previous = first
        self._usual_jump, self._quiet_ticks = 0.0, 0

    def step(self, thumbnail: Array) -> tuple[bool, bool]:
        """Tells whether the picture differs from the last that did, and whether it follows a cut."""
        difference = cv2.absdiff(thumbnail, self._previous)
        jump, largest = float(difference.mean()), int(difference.max())
        is_cut = jump > max(_CUT_LEVELS, _CUT_OVER_USUAL * self._usual_jump)
        # On a screen nothing flickers, so that even one changed word stands out.
        is_sudden = self._quiet_ticks >= _QUIET_TICKS and largest > _SUDDEN_LEVELS
        is_new = max(_unexplained(thumbnail, self._held), _unexplained(self._held, thumbnail)) > _NEW_LEVELS
        if is_changed := is_cut or is_sudden or is_new:
            self._held = thumbnail
        self._previous, self._usual_jump = thumbnail, jump
        self._quiet_ticks = self._quiet_ticks + 1 if largest <= _QUIET_LEVELS else 0
        return is_changed, is_cut


def _unexplained(thumbnail: Array, other: Array) -> int:
    """Gives how far a cell lies outside the levels around it in the other, so that swaying and shaking do not count."""
    above = cv2.subtract(thumbnail, cv2.dilate(other, _AROUND))
    below = cv2.subtract(cv2.erode(other, _AROUND), thumbnail)
    return int(max(above.max(), below.max()))
