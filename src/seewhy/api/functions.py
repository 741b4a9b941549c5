"""The functions that programs can call."""

from __future__ import annotations

import math
from collections import Counter

from seewhy.api.channel import Image, ask_llm
from seewhy.api.patches import ImagePatch
from seewhy.core.errors import NotFoundError
from seewhy.language.numbers import first_number
from seewhy.pragmatics import rsa


def image_patches(images: list[Image], count: int) -> list[ImagePatch]:
    """A patch for each image of a scene that must have `count` of them."""
    given = len(images) if isinstance(images, list) else 1
    if given != count:
        raise ValueError(f"the program was written for {count} images, but the scene has {given}")
    return [ImagePatch(image) for image in (images if isinstance(images, list) else [images])]


def distance(a: ImagePatch | float, b: ImagePatch | float) -> float:
    """The gap between two patches' edges, or minus their IoU if they overlap. For numbers, their difference."""
    if not isinstance(a, ImagePatch) and not isinstance(b, ImagePatch):
        return abs(a - b)
    if not isinstance(a, ImagePatch) or not isinstance(b, ImagePatch):
        raise TypeError("distance takes two patches or two numbers")
    across = max(a.left, b.left) - min(a.right, b.right)
    down = max(a.lower, b.lower) - min(a.upper, b.upper)
    if across < 0 and down < 0:
        return -across * down / (a.area + b.area - across * down)
    return math.hypot(max(across, 0), max(down, 0))


def most_common(values: list[str]) -> str:
    """The value that occurs most often; of equals, the first. Raises if there are none."""
    return max(counts := _counts(values), key=counts.__getitem__)


def least_common(values: list[str]) -> str:
    """The value that occurs least often; of equals, the first. Raises if there are none."""
    return min(counts := _counts(values), key=counts.__getitem__)


def _counts(values: list[str]) -> Counter[str]:
    if not (counts := Counter(values)):
        raise NotFoundError("nothing was found to compare")
    return counts


def bool_to_yesno(bool_answer: bool) -> str:
    """The word for a truth value."""
    return "yes" if bool_answer else "no"


def coerce_to_numeric(string: str) -> int | float:
    """The first number in a text, in digits or words; of a range, its first value."""
    return first_number(string)


def process_guesses(question: str, guesses: list[str]) -> str:
    """One short answer to the question, given candidate answers."""
    return ask_llm(
        f"{question}\nCandidate answers: {', '.join(map(str, guesses))}.\nWhich answer is best?", long_answer=False
    )


def rsa_listener(fit: list[list[float]], depth: int = 2) -> list[list[float]]:
    """For each utterance, the chance that it means each referent, given `fit[utterance][referent]`."""
    return rsa.listener(fit, depth=depth)


def rsa_speaker(fit: list[list[float]], depth: int = 1) -> list[list[float]]:
    """For each referent, the chance of saying each utterance, given `fit[utterance][referent]`."""
    return rsa.speaker(fit, depth=depth)


FUNCTIONS = (
    image_patches,
    distance,
    most_common,
    least_common,
    bool_to_yesno,
    coerce_to_numeric,
    process_guesses,
    rsa_listener,
    rsa_speaker,
)
