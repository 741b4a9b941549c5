"""The masks of regions such as sky: the segmenter divides the picture, and the matcher names each part."""

from functools import partial

import numpy as np
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.odds import softmax
from seewhy.language.descriptions import photo_of
from seewhy.language.regions import CAPTIONS, OTHER_THINGS
from seewhy.media.images import Picture
from seewhy.models.roles import MATCHER, SEGMENTER, Matcher, Segmenter
from seewhy.pragmatics.color_names import everyday_probabilities
from seewhy.scene import outlines
from seewhy.scene.perception import Perception

_SIDE = 160
_MOST_PROMPTS = 24
_LEAST_PART = 0.008


def _divided(perception: Perception, picture: Picture, segmenter: Segmenter) -> Array:
    """Numbers the picture's parts from 1, prompting each time in the middle of what is left."""
    import cv2

    encoded = outlines.encoded(perception, picture, segmenter)
    parts, untried = np.zeros((_SIDE, _SIDE), np.uint8), np.ones((_SIDE, _SIDE), np.uint8)
    for _ in range(_MOST_PROMPTS):
        room = cv2.distanceTransform(np.pad(untried, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        y, x = divmod(int(room.argmax()), _SIDE)
        if room[y, x] < 0.025 * _SIDE:
            break
        if offered := segmenter.masks_at(encoded, ((x + 0.5) / _SIDE, (y + 0.5) / _SIDE)):
            log_odds, _ = max(offered, key=lambda pair: pair[1])
            new = (cv2.resize(log_odds, (_SIDE, _SIDE)) > 0) & (parts == 0)
            if new.mean() >= _LEAST_PART:
                parts[new] = parts.max() + 1
            untried[new] = 0
        cv2.circle(untried, (x, y), int(room[y, x] / 2) + 1, 0, -1)
    return parts


def _embedding(picture: Picture, part: Array, matcher: Matcher) -> Array:
    """Embeds a part with everything around it in the part's own mean colour."""
    mask = Image.fromarray(part).convert("L").resize((448, 448), Image.Resampling.BILINEAR)
    pixels = picture.pixels.resize(mask.size, Image.Resampling.BILINEAR)
    mean = tuple(np.asarray(pixels)[np.asarray(mask) > 127].mean(axis=0).astype(int))
    return matcher.embed_image(Image.composite(pixels, Image.new("RGB", mask.size, mean), mask).crop(mask.getbbox()))


def parts_and_chances(perception: Perception, picture: Picture, kinds: list[str]) -> tuple[Array, list[float]]:
    """Gives the picture's parts, numbered from 1, and for each number from 0 the chance that it is of those kinds."""
    parts = perception.once(SEGMENTER, ("parts", picture.digest), partial(_divided, perception, picture))
    captions = [(kind in kinds, words) for kind, wordings in CAPTIONS.items() for words in wordings]
    is_wanted, wordings = zip(*captions, *((False, words) for words in OTHER_THINGS), strict=True)
    texts = np.stack([perception.text_embedding(photo_of(words)) for words in wordings])
    chances = [0.0]
    for number in range(1, int(parts.max()) + 1):
        key = ("part", perception.model(SEGMENTER).identity, picture.digest, number)
        embedding = perception.once(MATCHER, key, partial(_embedding, picture, parts == number))
        chances.append(float(softmax(texts @ embedding) @ is_wanted))
    return parts, chances


def enlarged(values: Array, size_wh: tuple[int, int]) -> Array:
    return np.asarray(Image.fromarray(values).resize(size_wh, Image.Resampling.NEAREST))


def color_words(picture: Picture, size_wh: tuple[int, int]) -> Array:
    """Gives each pixel's colour, as a place among the everyday words."""
    pixels = np.asarray(picture.pixels.resize((_SIDE, _SIDE), Image.Resampling.NEAREST))
    return enlarged(everyday_probabilities(pixels).argmax(axis=-1).astype(np.uint8), size_wh)
