"""Drawn videos, and a detector that finds their coloured blocks."""

from fractions import Fraction

import av
import numpy as np
from fakes import LABELS
from PIL import Image

from seewhy import Detections

SIZE = (192, 108)
COLORS = {"dog": (230, 20, 20), "cat": (20, 20, 230), "person": (20, 200, 20)}
_GROUND = np.random.default_rng(0).integers(90, 150, (27, 48, 1), np.uint8).repeat(3, 2).repeat(4, 0).repeat(4, 1)


def frame(*blocks):
    """Draws (noun, x, y) blocks, 20 wide and 30 high, on a mottled grey."""
    image = Image.fromarray(_GROUND)
    for noun, x, y in blocks:
        image.paste(COLORS[noun], (round(x), round(y), round(x) + 20, round(y) + 30))
        image.paste(
            tuple(level * 4 // 5 for level in COLORS[noun]), (round(x) + 6, round(y) + 8, round(x) + 14, round(y) + 20)
        )
    return image


def write(path, timed_images, codec="libx264", **options):
    """Writes (seconds, image) pairs."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 10, options={"qmax": "2"} if codec == "mpeg4" else {})
        stream.codec_context.width, stream.codec_context.height = SIZE
        stream.codec_context.time_base, stream.codec_context.gop_size = Fraction(1, 10), 25
        for seconds, image in timed_images:
            picture = av.VideoFrame.from_image(image)
            picture.pts = round(seconds * 10)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return str(path)


def clip(path, seconds, blocks_at, codec="libx264", **options):
    return write(
        path, ((tick / 10, frame(*blocks_at(tick / 10))) for tick in range(round(seconds * 10))), codec, **options
    )


def detect(image, closer=False):
    pixels, boxes, labels = np.asarray(image).astype(int), [], []
    for noun, color in COLORS.items():
        mask = np.abs(pixels - color).max(axis=2) < 60
        columns = np.flatnonzero(mask.sum(axis=0) > 5)
        for part in np.split(columns, np.flatnonzero(np.diff(columns) > 2) + 1) if len(columns) else ():
            rows = np.flatnonzero(mask[:, part].any(axis=1))
            boxes.append(np.array([part[0], rows[0], part[-1] + 1, rows[-1] + 1]) / (image.size * 2))
            labels.append(LABELS.index(noun))
    return Detections.of(boxes, [0.99] * len(boxes), labels)
