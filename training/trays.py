"""Composes trays of like things, crowded, overlapping or tiny, from objects cut out of the tune photos.

Labelled photos hold few such scenes, and a finder's scores fall in them.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from seewhy.media.labels import LabelledBox
from training.common import json_lines

Cutouts = dict[str, list[Image.Image]]
_SIZES = ((800, 600), (800, 533), (600, 800), (800, 800), (900, 450), (1000, 330))
_COUNTS = (3, 4, 5, 6, 8, 9, 12, 16, 20, 24, 34)
_LEAST_SIDE, _LEAST_FILL = 30, 0.55


def masked_objects(data: Path) -> Cutouts:
    """Cuts out the objects that are large and in one solid piece, by name."""
    cutouts = defaultdict(list)
    for row in json_lines(data / "labels/masks_tune.jsonl") + json_lines(data / "labels/lvis_masks_tune.jsonl"):
        x, y, width, height = row["bbox"]
        if min(width, height) >= _LEAST_SIDE and len(row["polygons"]) == 1:
            photo = Image.open(data / "photos" / row["image"]).convert("RGBA")
            mask = Image.new("L", photo.size)
            ImageDraw.Draw(mask).polygon(row["polygons"][0], fill=255)
            if np.count_nonzero(mask) >= _LEAST_FILL * width * height:
                photo.putalpha(mask)
                cutouts[row["name"]].append(photo.crop((x, y, x + width, y + height)))
    return cutouts


def as_disc(crop: Image.Image) -> Image.Image:
    disc, mask = crop.resize((200, 200)).convert("RGBA"), Image.new("L", (200, 200))
    ImageDraw.Draw(mask).ellipse((2, 2, 198, 198), fill=255)
    disc.putalpha(mask)
    return disc


def trays(cutouts: Cutouts, photos: Sequence[Path], count: int) -> Iterator[tuple[Image.Image, str, list[LabelledBox]]]:
    """Yields pictures, each with its noun and true boxes. The nouns take turns."""
    rng, nouns = random.Random(0), sorted(cutouts)
    for number in range(count):
        noun, tray = nouns[number % len(nouns)], _ground(rng, photos)
        boxes = _scatter(rng, tray, cutouts[noun])
        blurred = tray.reduce(rng.choice((1, 1, 2, 3)))
        yield blurred, noun, [LabelledBox(noun, box, frame=tray.size) for box in boxes]


def _ground(rng: random.Random, photos: Sequence[Path]) -> Image.Image:
    """Gives a plain ground, or a speck of a photo blown up."""
    size = rng.choice(_SIZES)
    if rng.random() < 0.4:
        return Image.new("RGB", size, rng.choice(("white", "white", "black", "tan", "navy")))
    photo = Image.open(rng.choice(photos)).convert("RGB")
    x, y = (rng.randrange(side - 20) for side in photo.size)
    return photo.crop((x, y, x + 20, y + 20)).resize(size)


def _scatter(rng: random.Random, tray: Image.Image, things: list[Image.Image]) -> list[tuple[int, int, int, int]]:
    """Pastes things until there are enough or there is no room, and gives their boxes."""
    wanted, fill = rng.choice(_COUNTS), rng.choice((0.1, 0.25, 0.45, 0.7, 0.9))
    gap, spread = rng.choice((1.03, 1.03, 0.8, 0.6)), rng.choice((0.05, 0.2, 0.4))
    usual = math.sqrt(fill * tray.width * tray.height / wanted / math.pi)
    placed, boxes = [], []
    for _ in range(60 * wanted):
        radius = min(usual * rng.uniform(1 - spread, 1 + spread), 0.48 * min(tray.size))
        x, y = (rng.uniform(0.8 * radius, side - 0.8 * radius) for side in tray.size)
        if len(placed) < wanted and all(math.dist((x, y), at) > gap * (radius + reach) for at, reach in placed):
            thing = rng.choice(things)
            width, height = (round(2 * radius * side / max(thing.size)) for side in thing.size)
            thing, left, top = thing.resize((width, height)), round(x - width / 2), round(y - height / 2)
            tray.paste(thing, (left, top), thing)
            placed.append(((x, y), radius))
            boxes.append((left, top, left + width, top + height))
    return boxes
