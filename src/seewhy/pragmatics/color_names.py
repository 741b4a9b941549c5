"""Naming a colour, a region of pixels, or one colour among others."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seewhy.language.color_words import is_sayable
from seewhy.pragmatics import rsa
from seewhy.pragmatics.color_space import Color, Floats, as_palette, as_pixels
from seewhy.pragmatics.lexicon import Lexicon, everyday_lexicon, full_lexicon

_REGION_SAMPLE = 600
_PIXELS_AT_ONCE = 4096
_CANDIDATE_NAMES = 40


class ColorName(NamedTuple):
    name: str
    probability: float


class DistinctName(NamedTuple):
    """``probability`` is the speaker's; ``success`` is the chance that a literal listener then picks the colour."""

    name: str
    probability: float
    success: float


def name_color(color: Color, limit: int | None = 5) -> list[ColorName]:
    """The names that people give a colour, likeliest first."""
    return _ranked(full_lexicon(), name_probabilities(as_palette([color]))[0], limit)


def name_region(pixels: ArrayLike, limit: int | None = 5, *, weights: ArrayLike | None = None) -> list[ColorName]:
    """The names of a (..., 3) array of RGB pixels, likeliest first. ``weights``, one a pixel, may be a mask.

    Pixels are named before they are averaged, so red and blue stripes are red and blue, never purple.
    """
    return _ranked(full_lexicon(), name_probabilities(_sample(pixels, weights)).mean(axis=0), limit)


def everyday_probabilities(pixels: ArrayLike) -> Floats:
    """Each pixel's distribution over `EVERYDAY_WORDS`: (..., 3) in, (..., 11) out."""
    rgb = as_pixels(pixels)
    parts = np.array_split(rgb, len(rgb) // _PIXELS_AT_ONCE + 1)
    table = np.concatenate([everyday_lexicon().probabilities(part) for part in parts])
    return table.reshape(*np.shape(pixels)[:-1], -1)


def name_probabilities(rgb: Floats) -> Floats:
    """An array of (colours, names of the full lexicon), with zeros for the names that are never said."""
    weights = full_lexicon().probabilities(rgb) * _sayable()
    probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
    return probabilities


def distinguishing_names(
    color: Color, others: Sequence[Color], limit: int | None = 5, *, rationality: float = 4.0
) -> list[DistinctName]:
    """The names that set ``color`` apart from ``others``, best first."""
    if not rationality > 0:
        raise ValueError(f"rationality must be above 0, not {rationality!r}")
    lexicon = full_lexicon()
    rgb = np.concatenate([as_palette([color]), as_palette(others)]) if len(others) else as_palette([color])
    usual = name_probabilities(rgb[:1])[0]
    candidates = np.argsort(-usual)[:_CANDIDATE_NAMES]
    fit = lexicon.applicability(rgb)[:, candidates].T.tolist()
    # An unusual name for this colour costs more; else one that fits nothing, but the others worse, would win.
    costs = (-np.log(usual[candidates]) / rationality).tolist()
    said = rsa.speaker(fit, 1, costs=costs, rationality=rationality)[0]
    heard = rsa.listener(fit, 0)
    names = [DistinctName(lexicon.names[index], said[row], heard[row][0]) for row, index in enumerate(candidates)]
    return sorted(names, key=lambda name: -name.probability)[:limit]


def _ranked(lexicon: Lexicon, probabilities: Floats, limit: int | None) -> list[ColorName]:
    order = np.argsort(-probabilities, kind="stable")[:limit]
    return [ColorName(lexicon.names[index], float(probabilities[index])) for index in order if probabilities[index]]


def _sample(pixels: ArrayLike, weights: ArrayLike | None) -> Floats:
    rgb = as_pixels(pixels)
    if weights is None and len(rgb) <= _REGION_SAMPLE:
        return rgb
    mass = np.ones(len(rgb)) if weights is None else np.asarray(weights, dtype=np.float64).ravel()
    if len(mass) != len(rgb) or not (mass.min() >= 0 and 0 < mass.sum() < np.inf):
        raise ValueError("weights must have one number from 0 up for each pixel, and not be all zeros")
    steps = np.arange(_REGION_SAMPLE)
    # An irrational jitter keeps the sample from falling in step with stripes or with the region's width.
    positions = (steps + (steps + 1) * 5**0.5 % 1) / _REGION_SAMPLE
    sample: Floats = rgb[np.searchsorted(mass.cumsum(), positions * mass.sum())]
    return sample


@cache
def _sayable() -> NDArray[np.bool_]:
    return np.array([is_sayable(name) for name in full_lexicon().names])
