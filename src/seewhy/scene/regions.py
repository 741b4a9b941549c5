"""The masks of regions such as sky: the segmenter divides the picture, and the matcher names each part."""

from functools import partial

import numpy as np
from PIL import Image

from seewhy.core.arrays import Array
from seewhy.core.odds import sigmoid, softmax
from seewhy.language import regions as words
from seewhy.language.descriptions import photo_of
from seewhy.media.images import Picture, digest_of
from seewhy.models.roles import MATCHER, SEGMENTER, Matcher, Segmenter
from seewhy.pragmatics.color_names import everyday_probabilities
from seewhy.scene import outlines
from seewhy.scene.perception import Perception

_SIDE = 160
_MOST_PROMPTS = 24
_LEAST_PART = 0.008
_SHARPNESS = 2
"""Of the choice among kinds, so that the likeliest usually has more than half of the chance."""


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


def _plausibility(kind: str, part: Array, indoors: float) -> float:
    """Weighs a kind by where the part lies, since a patch of plain colour looks like many things."""
    rows = np.nonzero(part)[0] / _SIDE
    is_high = sigmoid(12 * (0.4 - rows.mean()))
    setting = indoors if kind in words.INDOORS else 1 - indoors if kind in words.OUTDOORS else 1.0
    if kind in words.OVERHEAD:
        return (0.05 + setting) * (0.02 + is_high) * (5 if rows.min() < 0.03 else 0.5)
    return (0.05 + setting) * (1.1 - is_high if kind in words.UNDERFOOT else 1)


def parts_and_chances(perception: Perception, picture: Picture, kinds: list[str]) -> tuple[Array, list[float]]:
    """Gives the picture's parts, numbered from 1, and for each number from 0 the chance that it is of those kinds."""
    parts = perception.once(SEGMENTER, ("parts", picture.digest), partial(_divided, perception, picture))
    indoors = float(softmax(perception.match(picture, picture.box, words.SETTINGS))[0])
    captions = {other: [other] for other in (*words.OTHER_THINGS, *kinds)} | words.CAPTIONS
    texts = [np.stack([perception.text_embedding(photo_of(one)) for one in captions[kind]]) for kind in captions]
    chances = [0.0]
    for number in range(1, int(parts.max()) + 1):
        part = parts == number
        key = ("part", picture.digest, digest_of(part.tobytes()))
        embedding = perception.once(MATCHER, key, partial(_embedding, picture, part))
        matched = np.array([np.logaddexp.reduce(wordings @ embedding) for wordings in texts])
        log_odds = matched + np.log([_plausibility(kind, part, indoors) for kind in captions])
        chances.append(float(softmax(_SHARPNESS * log_odds) @ [kind in kinds for kind in captions]))
    return parts, chances


def enlarged(values: Array, size_wh: tuple[int, int]) -> Array:
    return np.asarray(Image.fromarray(values).resize(size_wh, Image.Resampling.NEAREST))


def color_words(picture: Picture, size_wh: tuple[int, int]) -> Array:
    """Gives each pixel's colour, as a place among the everyday words."""
    pixels = np.asarray(picture.pixels.resize((_SIDE, _SIDE), Image.Resampling.NEAREST))
    return enlarged(everyday_probabilities(pixels).argmax(axis=-1).astype(np.uint8), size_wh)
