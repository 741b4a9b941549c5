"""Our heads on DINOv2, as the pose estimator. `training/pose` fits them."""

from pathlib import Path

import numpy as np
from PIL import Image

from seewhy import fitted
from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, centre
from seewhy.core.odds import sigmoids, softmax
from seewhy.core.poses import MIRRORED_KEYPOINTS, Pose, mirrored
from seewhy.models.backend import Backend
from seewhy.models.roles import POSE
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph

BASE = "facebook/dinov2-small"
WEIGHTS = fitted.FOLDER / "pose.safetensors"
CROP_WH = (168, 224)
_MARGIN = 1.2
_PEAK_RADIUS = 3


def export_pose(source: Path) -> Built:
    import torch
    from safetensors.torch import load_file

    from seewhy.backends.pose_network import PoseNetwork
    from seewhy.runtime import recipes

    network = PoseNetwork(recipes.pretrained("Dinov2Model", source))
    network.heads.load_state_dict(load_file(WEIGHTS))
    crops = torch.cat([crop for (crop,) in recipes.smooth_images(CROP_WH[::-1], CROP_WH[::-1])])
    return Built({"pose": Graph(network.eval(), [(crops,)])})


def window_around(box: Box) -> Box:
    """Gives the part of an image that the network is shown: the box with a margin, in the shape of a crop."""
    half = max((box[2] - box[0]) / CROP_WH[0], (box[3] - box[1]) / CROP_WH[1], 0.01) * _MARGIN / 2
    x, y = centre(box)
    return x - half * CROP_WH[0], y - half * CROP_WH[1], x + half * CROP_WH[0], y + half * CROP_WH[1]


def crop_of(image: Image.Image, window: Box) -> Image.Image:
    """Cuts out a window. What lies outside the image is black."""
    left, top = int(window[0] // 1), int(window[1] // 1)
    part = image.crop((left, top, int(window[2] // 1) + 1, int(window[3] // 1) + 1))
    return part.resize(CROP_WH, Image.Resampling.BICUBIC, tuple(np.subtract(window, (left, top, left, top))))


def _peaks(maps: Array) -> Array:
    """Gives the centre of each map's highest hill, as shares of its width and height."""
    places = np.stack(np.meshgrid(np.arange(maps.shape[2]), np.arange(maps.shape[1])), axis=-1).reshape(-1, 2)
    chances = maps.reshape(len(maps), -1)
    nearby = chances * (abs(places - places[chances.argmax(axis=1)][:, None]).max(axis=-1) <= _PEAK_RADIUS)
    return (nearby @ places / nearby.sum(axis=1, keepdims=True) + 0.5) / maps.shape[:0:-1]


class Dinov2Pose:
    """Averages what the network makes of a crop and of its mirror image."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def pose_in(self, image: Image.Image, box: Box) -> Pose:
        window = window_around(box)
        crop = np.asarray(crop_of(image, window), np.float32).transpose(2, 0, 1) / 255
        maps, seen, body, head, postures = self._bundle.run("pose", np.stack([crop, crop[..., ::-1]]))
        maps = softmax(maps.reshape(*maps.shape[:2], -1)).reshape(maps.shape)
        shares = _peaks(maps[0] + maps[1, MIRRORED_KEYPOINTS, :, ::-1])
        points = window[:2] + shares * np.subtract(window[2:], window[:2])
        is_inside = ((points > -0.02 * max(image.size)) & (points < np.multiply(image.size, 1.02))).all(axis=1)
        chances = sigmoids((seen[0] + seen[1, MIRRORED_KEYPOINTS]) / 2) * is_inside
        body, head = ((softmax(logits[0]) + mirrored(softmax(logits[1]))) / 2 for logits in (body, head))
        return Pose(np.column_stack([points.clip(0, image.size), chances]), body, head, softmax(postures).mean(axis=0))


BACKEND = Backend(
    POSE,
    lambda source: Dinov2Pose(source.bundle(export_pose)),
    known_answers.finds_the_astronauts_face,
    defaults={BASE: 10},
    exported_with=(WEIGHTS,),
)
