"""Samples of a scene. Sample 0 takes whatever is likelier; its variations gamble at the stated odds."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

SAMPLE_COUNT = 25
_CERTAIN = 0.98


@lru_cache(maxsize=4096)
def _draws(event: str) -> list[float]:
    """Gives one number a sample, evenly spread, so that few samples still give each event its due share."""
    draws = [(index + 0.5) / (SAMPLE_COUNT - 1) for index in range(SAMPLE_COUNT - 1)]
    random.Random(event).shuffle(draws)
    return [0.5, *draws]


@dataclass
class Sample:
    index: int
    met_doubt: bool = False
    has_one_bar: bool = False
    """Whether one draw settles every event. With a draw for each of a video's frames, anything would be seen."""

    def holds(self, chance: float, *event: object) -> bool:
        """Settles an event. The same event has the same draw throughout a sample."""
        self.met_doubt |= max(chance, 1 - chance) < _CERTAIN
        return _draws("" if self.has_one_bar else repr(event))[self.index] <= chance

    def choose(self, weights: Sequence[float], *event: object) -> int:
        total = sum(weights) or 1.0
        self.met_doubt |= max(weights) / total < _CERTAIN
        remaining = _draws(repr(event))[self.index] * total if self.index else 0.0
        for chosen in sorted(range(len(weights)), key=lambda place: -weights[place]):
            remaining -= weights[chosen]
            if remaining <= 0:
                break
        return chosen
