"""Plausible readings of a scene. World 0 takes whatever is likelier; the others gamble at the stated odds."""

import math
import random
from collections.abc import Sequence
from functools import lru_cache

WORLD_COUNT = 25
_CERTAIN = 0.02


@lru_cache(maxsize=4096)
def _draws(event: str) -> list[float]:
    """One number a world, evenly spread, so that few worlds still give each event its due share."""
    draws = [(index + 0.5) / (WORLD_COUNT - 1) for index in range(WORLD_COUNT - 1)]
    random.Random(event).shuffle(draws)
    return [0.5, *draws]


class World:
    def __init__(self, index: int, *, foreground_only: bool = False) -> None:
        self.index, self.foreground_only = index, foreground_only
        self.surprise = 0.0
        """How much less likely this reading is than the likeliest, in log units."""
        self.met_doubt = self.met_background = False
        self.weight = 1.0
        """Less than 1 if the words of a referring expression fit this reading badly."""

    def holds(self, chance: float, *event: object) -> bool:
        """The same event has the same outcome throughout a world."""
        outcome = _draws(repr(event))[self.index] <= chance
        self._note(chance if outcome else 1 - chance, max(chance, 1 - chance))
        return outcome

    def choose(self, weights: Sequence[float], *event: object) -> int:
        total = sum(weights) or 1.0
        ranked = sorted(range(len(weights)), key=lambda place: -weights[place])
        remaining = _draws(repr(event))[self.index] * total if self.index else 0.0
        for chosen in ranked:
            remaining -= weights[chosen]
            if remaining <= 0:
                break
        self._note(weights[chosen] / total, weights[ranked[0]] / total)
        return chosen

    def _note(self, chance: float, best: float) -> None:
        self.surprise += math.log(max(best, 1e-9) / max(chance, 1e-9))
        self.met_doubt |= best < 1 - _CERTAIN
