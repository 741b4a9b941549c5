"""Ultralytics' YOLO checkpoints, as the detector."""

import math
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from seewhy.backends import known_answers
from seewhy.backends.detectors import FixedClassDetector
from seewhy.models.backend import Backend, Capabilities
from seewhy.models.roles import DETECTOR
from seewhy.runtime.graphs import Built, Graph, Tensors


def export_yolo(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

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
    if yolo.task != "detect":
        raise ValueError(f"it is a {yolo.task} model, not a detector")
    model = yolo.model.float().eval()
    head = model.model[-1]
    if not isinstance(head, Detect):
        raise ValueError(f"its head is a {type(head).__name__}, not a YOLO head")
    if head.cv2 is None:  # Saved after fusing, which left only the one-to-one branch; it decodes like the other.
        head.cv2, head.cv3 = head.one2one_cv2, head.one2one_cv3
    # The head that ultralytics itself predicts with: a centre box and class scores for each anchor.
    model.end2end = False
    model = model.fuse(verbose=False)
    stride = int(model.stride.max())
    side = math.ceil(int(torch.tensor(yolo.overrides["imgsz"]).max()) / stride) * stride

    def detect(pixels: Any) -> Tensors:
        rows = model(pixels)[0][0].T
        return rows[:, :4] / side, rows[:, 4:]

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


BACKEND = Backend(
    DETECTOR,
    lambda source: FixedClassDetector(source.bundle(export_yolo)),
    known_answers.detects_the_cup,
    defaults={"Ultralytics/YOLO26/yolo26s.pt": 10},
    accepts=lambda name, files: files.path.suffix == ".pt",
    capabilities=Capabilities(even_score=0.25),
)
