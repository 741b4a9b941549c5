"""A probabilistic colour lexicon in the manner of McMahan and Stone (2015).

A name applies to a colour as far as the colour lies between the name's soft bounds in hue, saturation and value.
A speaker picks a name in proportion to its applicability times its availability.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from seewhy import fitted
from seewhy.pragmatics.color_space import Floats, to_hsv

_BOUND_COLUMNS = [
    f"{axis}_{part}" for axis in ("hue", "saturation", "value") for part in ("low", "high", "low_blur", "high_blur")
]


@dataclass(frozen=True)
class Lexicon:
    """Colour names, each with its availability and its soft bounds in hue, saturation and value.

    ``bounds[name, axis]`` is the low bound, the high bound and the blur of each. Hue is a circle, so its bounds are
    offsets from the name's ``hue_center``.
    """

    names: tuple[str, ...]
    availability: Floats
    hue_center: Floats
    bounds: Floats

    def applicability(self, rgb: Floats) -> Floats:
        """How well each name applies to each colour, from 0 to 1: an array of (colours, names)."""
        hue, saturation, value = to_hsv(rgb).T[:, :, None]
        by_hue = _between(hue_offset(hue, self.hue_center), self.bounds[:, 0])
        return by_hue * _between(saturation, self.bounds[:, 1]) * _between(value, self.bounds[:, 2])

    def probabilities(self, rgb: Floats) -> Floats:
        """The chance that a person gives each name to each colour: an array of (colours, names)."""
        weights = self.applicability(rgb) * self.availability
        probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
        return probabilities

    @classmethod
    def read(cls, path: Path) -> "Lexicon":
        with path.open(encoding="utf-8", newline="") as file:
            _, *rows = csv.reader(file)
        numbers = np.array([row[1:] for row in rows], dtype=np.float64)
        return cls(tuple(row[0] for row in rows), numbers[:, 0], numbers[:, 1], numbers[:, 2:].reshape(-1, 3, 4))

    def write(self, path: Path) -> None:
        numbers = np.column_stack([self.availability, self.hue_center, self.bounds.reshape(-1, 12)])
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["name", "availability", "hue_center", *_BOUND_COLUMNS])
            for name, row in zip(self.names, numbers, strict=True):
                writer.writerow([name, *(f"{number:.4g}" for number in row)])


@cache
def full_lexicon() -> Lexicon:
    return Lexicon.read(fitted.FOLDER / "names.csv")


@cache
def everyday_lexicon() -> Lexicon:
    """The lexicon whose names are `EVERYDAY_WORDS`, in that order."""
    return Lexicon.read(fitted.FOLDER / "everyday.csv")


def hue_offset(hue: Floats, center: Floats) -> Floats:
    """The signed way round the hue circle from ``center``, from -0.5 to 0.5."""
    offset: Floats = hue - center
    return offset - np.rint(offset)


def _between(position: Floats, bounds: Floats) -> Floats:
    low, high, low_blur, high_blur = bounds.T
    # The cap keeps the product over three axes above zero, so that every colour has a distribution.
    below = np.exp(np.minimum((low - position) / low_blur, 60))
    above = np.exp(np.minimum((position - high) / high_blur, 60))
    inside: Floats = 1 / ((1 + below) * (1 + above))
    return inside
