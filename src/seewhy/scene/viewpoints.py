"""Where one object is in another's own frame, from that one's facing and from both objects' places and depths."""

import math

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, centre
from seewhy.core.poses import ANGLES, around, normalised
from seewhy.media.images import Picture
from seewhy.scene import bodies
from seewhy.scene.perception import Perception

_FOCAL_LENGTH = 1.0
"""Of an ordinary camera, in lengths of the picture's longer side."""
_DEPTH_ERROR = 0.12
"""The standard deviation of an estimated log ratio of depths."""
_SPREAD = np.linspace(-2.5, 2.5, 21)


def bearing_between(perception: Perception, picture: Picture, viewer: Region, target: Region) -> Array:
    """Gives the way from one object to another on the ground, where 0 is straight away from the camera."""
    across = (centre(target.box)[0] - centre(viewer.box)[0]) / (_FOCAL_LENGTH * max(picture.width, picture.height))
    near, far = (max(perception.depth(picture, one.box), 1e-6) for one in (viewer, target))
    ratios = np.exp(math.log(far / near) + _DEPTH_ERROR * _SPREAD)
    angles = np.arctan2(ratios * math.sin(across), ratios * math.cos(across) - 1)
    return normalised(np.exp(-(_SPREAD**2) / 2) @ np.array([around(angle, 20) for angle in angles]))


def bearing_from(perception: Perception, picture: Picture, viewer: Region, target: Region) -> Array:
    """Gives the way to the target, where 0 is straight ahead of the viewer and a quarter turn is on its right."""
    facing, way = bodies.bearing_of(perception, picture, viewer), bearing_between(perception, picture, viewer, target)
    return np.array([facing @ np.roll(way, -turn) for turn in range(len(ANGLES))])
