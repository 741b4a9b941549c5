"""RapidOCR as the text reader. Its models read Latin, Chinese and Japanese writing."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image, Resampling

from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.core.text import TextLine
from seewhy.models.backend import Backend
from seewhy.models.download import Files
from seewhy.models.roles import TEXT
from seewhy.runtime.bundle import THREAD_LIMIT, import_openvino

_MODEL_PATTERNS = {"Det": "*_det_*.onnx", "Cls": "*_cls_*.onnx", "Rec": "*_rec_*.onnx"}
_NAME = "RapidOCR"
_CLOSER_SIDE = 1280
_LEAST_SCORES = {False: (0.5, 0.5), True: (0.25, 0.3)}
"""Of a box and of its text, in a first and in a closer reading."""
_SURE, _CLEARLY_BETTER = 0.9, 0.15
_SURELY_WRITING, _WIDEST_LETTER = 0.7, 1.6


class RapidReader:
    def __init__(self) -> None:
        import_openvino()
        import rapidocr

        # OpenVINO rather than ONNX Runtime, whose builds report usage. Naming the wheel's files prevents downloads.
        folder = Path(rapidocr.__file__).with_name("models")
        parameters: dict[str, Any] = {
            "Global.log_level": "critical",
            "Global.use_vertical_padding": False,
            "Global.return_word_box": True,
            "EngineConfig.openvino.inference_num_threads": THREAD_LIMIT.get("INFERENCE_NUM_THREADS", -1),
        }
        for stage, pattern in _MODEL_PATTERNS.items():
            parameters[f"{stage}.engine_type"] = rapidocr.EngineType.OPENVINO
            parameters[f"{stage}.model_path"] = str(max(folder.glob(pattern)))
        self._engine = rapidocr.RapidOCR(params=parameters)

    def read(self, image: Image, closer: bool = False) -> list[TextLine]:
        from rapidocr.main import RapidOCRError

        if closer and max(image.size) < _CLOSER_SIDE:
            scale = _CLOSER_SIDE / max(image.size)
            image = image.resize((round(image.width * scale), round(image.height * scale)), Resampling.LANCZOS)
        # The detector scales the short side up, which a sliver of an image would make enormous.
        frame = image.crop((0, 0, max(image.width, image.height // 3, 32), max(image.height, image.width // 3, 32)))
        least_box, least_text = _LEAST_SCORES[closer]
        self._engine.update_params(box_thresh=least_box)
        try:
            crops, found = self._engine.detect_and_crop(self._engine.load_img(frame), {})
        except RapidOCRError:
            return []
        read, turned = self._read_the_right_way_up(crops)
        placed = self._engine.cal_rec_boxes(crops, found.boxes, read, False, turned).word_results
        lines = []
        for place, (text, score, crop) in enumerate(zip(read.txts, read.scores, crops, strict=True)):
            box = _in_shares(found.boxes[place], image.size)
            is_unread = found.scores[place] >= _SURELY_WRITING and _leaves_letters_out(text, score, crop)
            if is_unread:
                lines.append(TextLine(text="", score=0.0, box=box))
            if text.strip() and score >= (_SURE if is_unread else least_text):
                lines.append(TextLine(text=" ".join(text.split()), score=float(score), box=box))
                if words := _word_corners(text, placed[place]):
                    lines[-1]["words"] = [_in_shares(corners, image.size) for corners in words]
        return lines

    def _read_the_right_way_up(self, crops: list[Array]) -> tuple[Any, list[bool]]:
        """Reads doubtful lines upside down too. RapidOCR's classifier of direction turns many upright numbers over."""
        read = self._engine.recognize_txt(crops)
        readings = list(zip(read.txts, read.scores, read.word_results, strict=True))

        def upside_down(places: list[int]) -> dict[int, Any]:
            if not places:
                return {}
            other = self._engine.recognize_txt([np.rot90(crops[place], 2).copy() for place in places])
            return dict(zip(places, zip(other.txts, other.scores, other.word_results, strict=True), strict=True))

        turned = {
            place: other
            for place, other in upside_down([at for at, score in enumerate(read.scores) if score < _SURE]).items()
            if other[1] >= max(read.scores[place] + _CLEARLY_BETTER, _SURE) and len(other[0]) > 2
        }
        if sum(len(text) for text, *_ in turned.values()) > sum(len(t) for t, score, _ in readings if score >= _SURE):
            turned |= upside_down([place for place in range(len(crops)) if place not in turned])
        chosen = [turned.get(place, reading) for place, reading in enumerate(readings)]
        read.txts, read.scores, read.word_results = zip(*chosen, strict=True)
        return read, [place in turned for place in range(len(crops))]


def _leaves_letters_out(text: str, score: float, crop: Array) -> bool:
    """Tells a line in a script that the reader lacks, of which it gives only the spaces and any look-alikes."""
    letters = len("".join(text.split()))
    is_too_short = crop.shape[1] / crop.shape[0] > _WIDEST_LETTER * (letters + 1)
    return is_too_short and (score < _SURE or not letters or "  " in text)


def _in_shares(corners: Array, size_wh: tuple[int, int]) -> Box:
    points = (np.asarray(corners).reshape(-1, 2) / size_wh).clip(0, 1)
    return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def _word_corners(text: str, pieces: list[tuple[str, float, Any]]) -> list[Array]:
    """Gives the corners of each word's pieces, since RapidOCR splits some lines into words and others into letters."""
    of_letters = [corners for piece, _, corners in pieces for letter in piece if not letter.isspace()]
    ends = np.cumsum([len(word) for word in text.split()])
    return np.split(np.array(of_letters), ends[:-1]) if ends[-1] == len(of_letters) else []


def _in_its_wheel(name: str) -> Files | None:
    from importlib.metadata import version

    return Files(Path(), version("rapidocr")) if name == _NAME else None


BACKEND = Backend(
    TEXT, lambda _: RapidReader(), known_answers.reads_the_sign, defaults={_NAME: 10}, locate=_in_its_wheel
)
