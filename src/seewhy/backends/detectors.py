"""What all detectors with fixed classes share."""

import numpy as np
from PIL import Image, ImageOps

from seewhy.core.arrays import Array
from seewhy.core.boxes import corners_from_centres
from seewhy.core.detections import Detections
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.pixels import as_input, padded_to_square, size_with_area

_FIRST_LOOK_AREA, _CLOSER_LOOK_AREA = 576 * 768, 768 * 1024
_LEAST_SCORE = 0.02
_MOST_CANDIDATES = 1500
_LETTERBOX_GREY = 114
# COCO reserves these ids (hat, shoe, window, plate...) but has no boxes for them, so a model that lists them finds
# none.
_NEVER_LABELLED = (0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83)
_USUAL_NAMES = {
    "motorbike": "motorcycle", "aeroplane": "airplane", "sofa": "couch", "pottedplant": "potted plant",
    "diningtable": "dining table", "tvmonitor": "tv",
}  # fmt: skip


def detections_from(centre_boxes: Array, scores: Array, frame: Array | None) -> Detections:
    """Keeps each likely pair of box and label. `frame` is the part of the network's input that the image took up."""
    boxes = corners_from_centres(centre_boxes)
    if frame is not None:
        boxes = (boxes - np.tile(frame[:2], 2)) / np.tile(frame[2:] - frame[:2], 2)
    which, labels = np.nonzero(scores >= _LEAST_SCORE)
    found = Detections.of(boxes[which].clip(0, 1), scores[which, labels].clip(0, 1), labels)
    return found[found.areas > 0].best_first()[:_MOST_CANDIDATES]


class FixedClassDetector:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        names = [label.lower().replace("_", " ") for label in bundle.facts["labels"]]
        untrained = _NEVER_LABELLED if len(names) == 91 and names[1] == "person" else ()
        self.labels = [
            "n/a" if index in untrained else _USUAL_NAMES.get(name, name) for index, name in enumerate(names)
        ]

    def detect(self, image: Image.Image, closer: bool = False) -> Detections:
        facts = self._bundle.facts
        # The closer look is mirrored too, so that its mistakes differ from the first's.
        image = ImageOps.mirror(image) if closer else image
        frame, size = None, None
        if facts.get("letterbox"):
            image, frame = padded_to_square(image, facts["size"][0], _LETTERBOX_GREY, centred=True)
        elif facts["any_size"]:
            size = size_with_area(image, _CLOSER_LOOK_AREA if closer else _FIRST_LOOK_AREA, 32)
        boxes, scores = self._bundle.run("detect", as_input(image, facts, size, smooth=True))
        found = detections_from(boxes, scores, frame)
        if closer:
            found.shares_xyxy[:, [0, 2]] = 1 - found.shares_xyxy[:, [2, 0]]
        return found
