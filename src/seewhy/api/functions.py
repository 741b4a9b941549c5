"""The functions that programs can call."""

from __future__ import annotations

import math
import re
from collections import Counter

from seewhy.api.channel import Image, ask_llm
from seewhy.api.patches import ImagePatch
from seewhy.core.errors import NotFoundError
from seewhy.language.numbers import NUMBER_WORDS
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
    return max(tally := _tally(values), key=tally.__getitem__)


def least_common(values: list[str]) -> str:
    """The value that occurs least often; of equals, the first. Raises if there are none."""
    return min(tally := _tally(values), key=tally.__getitem__)


def _tally(values: list[str]) -> Counter[str]:
    if not (tally := Counter(values)):
        raise NotFoundError("nothing was found to compare")
    return tally


def bool_to_yesno(bool_answer: bool) -> str:
    """The word for a truth value."""
    return "yes" if bool_answer else "no"


def coerce_to_numeric(string: str) -> int | float:
    """The first number in a text, in digits or words; of a range, its first value."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", str(string).lower())
    word = rf"\b(?:{'|'.join(NUMBER_WORDS)})\b"
    joint = r"(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and )"
    found = re.search(rf"((?<!\w)-)?(\d*\.\d+|\d+)|{word}(?:{joint}{word})*", text)
    if not found:
        raise ValueError(f"there is no number in {string!r}")
    if found[2]:
        return float(found[0]) if "." in found[0] else int(found[0])
    total = 0
    for value in (NUMBER_WORDS[part] for part in re.findall(word, found[0])):
        if value >= 100:
            total += max(total % 1000, 1) * value - total % 1000
        elif total % 10 or (value >= 10 and total % 100) or total % 100 == 10:
            break  # "two-three" is a range
        else:
            total += value
    return total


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
