from pathlib import Path

import numpy as np

from seewhy import Backend, Call, Detections, Files, Region, hookimpl, operation, roles


class InkDetector:
    """Finds the box around all that is dark."""

    labels = ("blot",)

    def detect(self, image, closer=False):
        box = image.convert("L").point(lambda level: level < 40).getbbox()
        return Detections.of([np.divide(box, image.size * 2)], [0.99]) if box else Detections.of([], [])


@operation("ImagePatch", reliability=0.6)
def brightness(call: Call, patch: Region, percent: bool = False) -> float:
    """How light this patch is, from 0 to 1."""
    level = float(np.mean(call.picture(patch).crop(patch.box).convert("L"))) / 255
    return round(100 * level) if percent else level


@hookimpl
def register_backends(register):
    def locate(name):
        return Files(Path(), "1") if name == "ink" else None

    register(Backend(roles.DETECTOR, lambda source: InkDetector(), locate=locate))


@hookimpl
def register_operations(register):
    register(brightness)
