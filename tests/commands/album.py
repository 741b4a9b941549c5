"""A folder of plain-coloured photos, in which the fake detector sees a number of dogs that depends on the shade."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from fakes import LABELS
from PIL import Image

from seewhy import Detections

SHADES = {"red0": (250, 0, 0), "red1": (235, 0, 0), "red2": (220, 0, 0), "red3": (205, 0, 0), "blue1": (0, 0, 235)}
"""The digit in a name is its number of dogs."""


def paint(path, color, seed=0):
    pixels = np.full((100, 200, 3), color, float)
    pixels[:, 100:, 1] += 40
    grain = np.random.default_rng(seed).integers(-4, 5, pixels.shape)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(path)
    os.utime(path, (1e9, 1e9))


def make_album(models):
    """Fills the folder `p`, and returns a list that gains an entry for each look at an image."""
    for name, color in SHADES.items():
        paint(f"p/{name}.png", color)
    looks, embed = [], models.embed_image

    def detect(image, closer=False):
        looks.append("detect")
        count = round((250 - np.asarray(image).mean(axis=(0, 1)).max()) / 15)
        boxes = [(0.05 + 0.3 * place, 0.2, 0.3 + 0.3 * place, 0.9) for place in range(count)]
        return Detections.of(boxes, [0.99] * count, [LABELS.index("dog")] * count)

    # A real model's identity starts with its role, by which the index knows what to keep.
    assigned = models.assigned
    models.assigned = lambda role, listener: replace(assigned(role, listener), identity=f"{role.name} fake")
    models.detect, models.embed_image = detect, lambda image: looks.append("embed") or embed(image)
    for words, expression in {
        "a red scene with at least two dogs": 'scene.matches("a red scene") and count("dog") >= 2',
        "a red scene with no dog": 'scene.matches("a red scene") and not exists("dog")',
        "exactly one dog": 'count("dog") == 1',
        "two dogs resting in a very red scene": 'count("dog") == 2',
        "nine dogs": 'count("dog") == 9',
    }.items():
        models.plans[words] = expression
    return looks
