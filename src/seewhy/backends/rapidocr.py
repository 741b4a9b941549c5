"""RapidOCR as the text reader."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image, Resampling

from seewhy.backends import known_answers
from seewhy.models.backend import Backend
from seewhy.models.download import Files
from seewhy.models.roles import TEXT, TextLine
from seewhy.runtime.bundle import THREAD_LIMIT, import_openvino

_MODEL_PATTERNS = {"Det": "*_det_*.onnx", "Cls": "*_cls_*.onnx", "Rec": "*_rec_*.onnx"}
_NAME = "RapidOCR"
_CLOSER_SIDE = 1280
# RapidOCR keeps what a call passes, so both readings state theirs.
_LEAST_SCORES: dict[bool, dict[str, Any]] = {
    False: {"box_thresh": 0.5, "text_score": 0.5},
    True: {"box_thresh": 0.25, "text_score": 0.3},
}


class RapidReader:
    def __init__(self) -> None:
        import_openvino()
        import rapidocr

        # OpenVINO rather than ONNX Runtime, whose builds report usage. Naming the wheel's files prevents downloads.
        folder = Path(rapidocr.__file__).with_name("models")
        parameters: dict[str, Any] = {"Global.log_level": "critical"}
        parameters["EngineConfig.openvino.inference_num_threads"] = THREAD_LIMIT.get("INFERENCE_NUM_THREADS", -1)
        for stage, pattern in _MODEL_PATTERNS.items():
            parameters[f"{stage}.engine_type"] = rapidocr.EngineType.OPENVINO
            parameters[f"{stage}.model_path"] = str(max(folder.glob(pattern)))
        self._engine = rapidocr.RapidOCR(params=parameters)

    def read(self, image: Image, closer: bool = False) -> list[TextLine]:
        if closer and max(image.size) < _CLOSER_SIDE:
            scale = _CLOSER_SIDE / max(image.size)
            image = image.resize((round(image.width * scale), round(image.height * scale)), Resampling.LANCZOS)
        # The detector scales the short side up, which a sliver of an image would make enormous.
        frame = image.crop((0, 0, max(image.width, image.height // 3, 32), max(image.height, image.width // 3, 32)))
        output = self._engine(frame, **_LEAST_SCORES[closer])
        if not getattr(output, "txts", None):
            return []
        corners = np.asarray(output.boxes) / image.size
        return [
            {
                "text": text,
                "score": float(score),
                "box": tuple(np.append(points.min(axis=0), points.max(axis=0)).clip(0, 1).tolist()),
            }
            for text, score, points in zip(output.txts, output.scores, corners, strict=True)
        ]


def _in_its_wheel(name: str) -> Files | None:
    from importlib.metadata import version

    return Files(Path(), version("rapidocr")) if name == _NAME else None


BACKEND = Backend(
    TEXT, lambda _: RapidReader(), known_answers.reads_the_sign, defaults={_NAME: 10}, locate=_in_its_wheel
)
