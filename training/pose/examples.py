"""Gather the pose network's examples in one file: python -m training.pose.examples DATA OUT.pickle.

People's bearings are worked out from their labelled keypoints. So are their postures where those leave no doubt; the
others in `postures.tsv`, and the facings of animals, vehicles and furniture, are model-labelled.
"""

import io
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seewhy.backends.dinov2_pose import CROP_WH, crop_of, window_around
from seewhy.core.boxes import Box, corners_from_centres
from seewhy.core.poses import ANGLES, KEYPOINT_NAMES, POSTURES, Pose, around
from seewhy.language.bodies import FACINGS
from seewhy.scene import skeleton
from training.common import LABELS, json_lines

Example = dict[str, Any]
_PLAIN_POSTURE = 0.9
_UNKNOWN: Example = {
    "keypoints": np.zeros((len(KEYPOINT_NAMES), 3)),
    "body": np.zeros(len(ANGLES)),
    "head": np.zeros(len(ANGLES)),
    "posture": np.zeros(len(POSTURES)),
}


def _jpeg(image: Image.Image, box: Box) -> bytes:
    file = io.BytesIO()
    crop_of(image.convert("RGB"), window_around(box)).save(file, "JPEG", quality=92)
    return file.getvalue()


def _person(jpeg: bytes, keypoints: np.ndarray, posture: str | None = None) -> Example:
    """Takes keypoints as shares of the crop, with COCO's visibilities."""
    pose = Pose(np.column_stack([keypoints[:, :2] * CROP_WH, keypoints[:, 2] > 0]))
    body, head = skeleton.bearings(pose)
    chances = np.eye(len(POSTURES))[POSTURES.index(posture)] if posture else skeleton.postures(pose)
    is_plain = chances is not None and chances.max() >= _PLAIN_POSTURE
    postures = chances.round() if is_plain else _UNKNOWN["posture"]
    return {"jpeg": jpeg, "keypoints": keypoints, "body": body, "head": head, "posture": postures}


def _people(data: Path) -> Iterator[Example]:
    lines = Path(__file__).with_name("postures.tsv").read_text("utf-8").splitlines()
    postures = dict(line.split("\t") for line in lines)
    for row in json_lines(data / "people/keypoints.jsonl"):
        jpeg = (data / "people" / row["image"]).read_bytes()
        yield _person(jpeg, np.array(row["keypoints"], float), postures.get(row["image"]))


def _things(data: Path) -> Iterator[Example]:
    for row in json_lines(LABELS / "facings_tune.jsonl"):
        bearing = around(FACINGS.index(row["facing"]) * np.pi / 4, 8)
        yield _UNKNOWN | {"jpeg": _jpeg(Image.open(data / "photos" / row["image"]), row["box"]), "body": bearing}


def _held_out(data: Path) -> Iterator[Example]:
    for row in json_lines(data / "labels/keypoints_tune.jsonl"):
        image, keypoints = Image.open(data / "photos" / row["image"]), np.array(row["keypoints"])
        box = corners_from_centres(np.array([row["centre_box"]]))[0] * (image.size * 2)
        start, end = np.reshape(window_around(box), (2, 2))
        keypoints[:, :2] = (keypoints[:, :2] * image.size - start) / (end - start)
        yield _person(_jpeg(image, box), keypoints) | {"side": max(box[2:] - box[:2]) / (end - start)[1]}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    parts = {"people": _people(folder), "things": _things(folder), "held_out": _held_out(folder)}
    Path(sys.argv[2]).write_bytes(pickle.dumps({name: list(examples) for name, examples in parts.items()}))
