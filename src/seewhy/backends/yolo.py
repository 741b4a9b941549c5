"""Ultralytics' YOLO checkpoints, as the detector, the segmenter or the pose estimator."""

import math
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seewhy.backends import known_answers
from seewhy.backends.detectors import FixedClassDetector
from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, corners_from_centres, ious
from seewhy.core.errors import ModelError
from seewhy.core.poses import Pose
from seewhy.models.backend import Backend, Capabilities
from seewhy.models.download import Files
from seewhy.models.roles import DETECTOR, POSE, SEGMENTER
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input, padded_to_square

_LEAST_SCORE, _LEAST_IOU = 0.05, 0.3
_LETTERBOX_GREY = 114


def _checkpoint(source: Path, tasks: tuple[str, ...]) -> tuple[Any, int]:
    """Loads a checkpoint for one of those tasks, and gives the side of the square that it looks at."""
    import torch

    with tempfile.TemporaryDirectory() as private:
        os.environ.update(
            YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0", ULTRALYTICS_SAFE_LOAD="1", YOLO_CONFIG_DIR=private
        )
        import PIL.Image

        open_image, threads = PIL.Image.open, torch.get_num_threads()
        from ultralytics import YOLO
        from ultralytics.nn.modules import Detect

        PIL.Image.open = open_image
        torch.set_num_threads(threads)
        # ultralytics rewrites some paths (it drops apostrophes) and then looks for the missing file on GitHub.
        yolo = YOLO(shutil.copyfile(source, Path(private, "checkpoint.pt")))
    if yolo.task not in tasks:
        raise ValueError(f"it is a {yolo.task} model, not a {' or '.join(tasks)} model")
    model = yolo.model.float().eval()
    head = model.model[-1]
    if not isinstance(head, Detect):
        raise ValueError(f"its head is a {type(head).__name__}, not a YOLO head")
    if head.cv2 is None:  # Saved after fusing, which left only the one-to-one branch; it decodes like the other.
        for name, branch in list(head.named_children()):
            if name.startswith("one2one_"):
                setattr(head, name.removeprefix("one2one_"), branch)
    # The head that ultralytics itself predicts with: a centre box and class scores for each anchor.
    model.end2end = False
    model = model.fuse(verbose=False)
    stride = int(model.stride.max())
    return model, math.ceil(int(torch.tensor(yolo.overrides["imgsz"]).max()) / stride) * stride


def _export(source: Path, tasks: tuple[str, ...], *, boxes_only: bool = False) -> Built:
    """Exports a network that gives centre boxes, scores, each box's further values, and any mask prototypes."""
    from seewhy.runtime import recipes

    model, side = _checkpoint(source, tasks)
    head = model.model[-1]
    if not boxes_only and tuple(getattr(head, "kpt_shape", (17, 3))) != (17, 3):
        raise ValueError("its keypoints are not COCO's 17")

    def detect(pixels: Any) -> Tensors:
        predicted = model(pixels)[0]
        columns, *prototypes = predicted if isinstance(predicted, tuple) else (predicted,)
        rows = columns[0].T
        outputs = (rows[:, :4] / side, rows[:, 4 : 4 + head.nc], rows[:, 4 + head.nc :], *prototypes)
        return outputs[: 2 if boxes_only else None]

    examples = recipes.smooth_images((side, side))
    detect(*examples[0])  # The head makes its anchors on the first call, which must not be the traced one.
    facts = {
        "labels": list(model.names.values()),
        "mean": [0, 0, 0],
        "std": [1, 1, 1],
        "size": [side, side],
        "any_size": False,
    }
    return Built({"detect": Graph(recipes.Network(model, detect), examples)}, facts=facts | {"letterbox": True})


def export_yolo(source: Path) -> Built:
    return _export(source, ("detect", "segment", "pose"), boxes_only=True)


def export_yolo_masks(source: Path) -> Built:
    return _export(source, ("segment",))


def export_yolo_pose(source: Path) -> Built:
    return _export(source, ("pose",))


def _look(bundle: Bundle, image: Image.Image) -> list[Array]:
    """Gives the part of the network's square that the image took up, and then the network's outputs."""
    square, frame = padded_to_square(image, bundle.facts["size"][0], _LETTERBOX_GREY, centred=True)
    return [frame, *bundle.run("detect", as_input(square, bundle.facts, smooth=True))]


def _prediction_in(shares: Box | Array, frame: Array, centre_boxes: Array, scores: Array) -> int | None:
    """Finds the prediction that is of the object in a box, if there is one."""
    wanted = np.tile(frame[:2], 2) + np.multiply(shares, np.tile(frame[2:] - frame[:2], 2))
    overlaps, best_scores = ious(wanted[None], corners_from_centres(centre_boxes))[0], scores.max(axis=1)
    fits = overlaps**4 * best_scores * (overlaps >= _LEAST_IOU) * (best_scores >= _LEAST_SCORE)
    return int(fits.argmax()) if fits.any() else None


class YoloSegmenter:
    """Outlines only what the checkpoint itself detects."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def encode_for_masks(self, image: Image.Image) -> list[Array]:
        return _look(self._bundle, image)

    def mask_in(self, encoded: Sequence[Array], shares: Box) -> Array:
        frame, centre_boxes, scores, weights, prototypes = encoded
        if (place := _prediction_in(shares, frame, centre_boxes, scores)) is None:
            raise ModelError("the segmenter's checkpoint does not detect that object, so it cannot outline it")
        square = Image.fromarray(np.tensordot(weights[place], prototypes[0], 1).astype(np.float32))
        return np.asarray(square.resize(square.size, Image.Resampling.BILINEAR, tuple(frame * square.width)))

    def masks_at(self, encoded: Sequence[Array], shares: tuple[float, float]) -> list[tuple[Array, float]]:
        raise ModelError("the segmenter's checkpoint outlines only objects of its classes, not regions")


class YoloPose:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def pose_in(self, image: Image.Image, box: Box) -> Pose:
        frame, centre_boxes, scores, points = _look(self._bundle, image)
        if (place := _prediction_in(np.divide(box, image.size * 2), frame, centre_boxes, scores)) is None:
            raise ModelError("the pose checkpoint detects no person there")
        keypoints = points[place].reshape(-1, 3)
        shares = (keypoints[:, :2] / self._bundle.facts["size"] - frame[:2]) / (frame[2:] - frame[:2])
        return Pose(np.column_stack([shares.clip(0, 1) * image.size, keypoints[:, 2]]))


def _is_checkpoint(name: str, files: Files) -> bool:
    return files.path.suffix == ".pt"


BACKEND = Backend(
    DETECTOR,
    lambda source: FixedClassDetector(source.bundle(export_yolo)),
    known_answers.detects_the_cup,
    defaults={"Ultralytics/YOLO26/yolo26s.pt": 10},
    accepts=_is_checkpoint,
    capabilities=Capabilities(even_score=0.25),
)
SEGMENTER_BACKEND = Backend(
    SEGMENTER, lambda source: YoloSegmenter(source.bundle(export_yolo_masks)), accepts=_is_checkpoint
)
POSE_BACKEND = Backend(POSE, lambda source: YoloPose(source.bundle(export_yolo_pose)), accepts=_is_checkpoint)
