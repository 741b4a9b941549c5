"""Detectors: those with fixed classes (transformers, ultralytics) and OWLv2."""

import numpy as np
from PIL import Image, ImageOps
from tokenizers import Tokenizer

from seewhy.core.arrays import Array
from seewhy.core.boxes import areas, corners_from_centres, without_duplicates
from seewhy.core.odds import sigmoids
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


def _rows(centre_boxes: Array, scores: Array, frame: Array | None = None) -> Array:
    """Each likely pair of box and label. `frame` is the part of the network's input that the image took up."""
    boxes = corners_from_centres(centre_boxes)
    if frame is not None:
        boxes = (boxes - np.tile(frame[:2], 2)) / np.tile(frame[2:] - frame[:2], 2)
    which, labels = np.nonzero(scores >= _LEAST_SCORE)
    rows = np.column_stack([boxes[which].clip(0, 1), scores[which, labels], labels]).astype(np.float32)
    rows = rows[areas(rows) > 0]
    return rows[np.argsort(-rows[:, 4], kind="stable")[:_MOST_CANDIDATES]]


class FixedClassDetector:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        names = [label.lower().replace("_", " ") for label in bundle.facts["labels"]]
        untrained = _NEVER_LABELLED if len(names) == 91 and names[1] == "person" else ()
        self.labels = [
            "n/a" if index in untrained else _USUAL_NAMES.get(name, name) for index, name in enumerate(names)
        ]

    def detect(self, image: Image.Image, closer: bool = False) -> Array:
        facts = self._bundle.facts
        # The closer look is mirrored too, so that its mistakes differ from the first's.
        image = ImageOps.mirror(image) if closer else image
        frame, size = None, None
        if facts.get("letterbox"):
            image, frame = padded_to_square(image, facts["size"][0], _LETTERBOX_GREY, centred=True)
        elif facts["any_size"]:
            size = size_with_area(image, _CLOSER_LOOK_AREA if closer else _FIRST_LOOK_AREA, 32)
        boxes, scores = self._bundle.run("detect", as_input(image, facts, size, smooth=True))
        rows = _rows(boxes, scores, frame)
        if closer:
            rows[:, [0, 2]] = 1 - rows[:, [2, 0]]
        return rows


class Owlv2Finder:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._tokenizer = Tokenizer.from_str(bundle.facts["tokenizer"])
        self._tokenizer.enable_truncation(bundle.facts["text_length"])
        self._tokenizer.enable_padding(length=bundle.facts["text_length"], pad_id=0)

    def encode(self, image: Image.Image) -> tuple[Array, Array, Array]:
        square, frame = padded_to_square(image, self._bundle.facts["size"][0], 0, centred=False)
        boxes, classes = self._bundle.run("image", as_input(square, self._bundle.facts))
        return boxes, classes, frame

    def find(self, encoded: tuple[Array, Array, Array], name: str) -> Array:
        boxes, classes, frame = encoded
        text = self._bundle.run("text", np.array([self._tokenizer.encode(f"a photo of a {name}").ids]))[0][0]
        scores = sigmoids(classes @ np.append(text, 1))
        return without_duplicates(_rows(boxes, scores[:, None], frame), 0.4)
