"""One object's way through a video: how sure it is, where it shows best, how it moves, and what continues it."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, area, centre
from seewhy.media.video import TICKS_A_SECOND
from seewhy.scene.footage import Still

_SURE_ALONE = 0.9
_LEAST_TRAVEL = 0.5
"""Of its own size, for an object to have moved."""
_LEAST_GROWTH = 1.5
_SLANT = 0.5
"""An object also goes a second way if it covers this share of the first."""
_LONGEST_HIDDEN = 5 * TICKS_A_SECOND
_LEAST_LIKENESS = 0.75
_NEAR_THE_GAP = 3
_AT_THE_EDGE = 0.01


class Glimpse(NamedTuple):
    still: Still
    region: Region
    ways_out: set[str]
    """The courses that lead over an edge of the picture which cuts it."""
    place: Array
    """Its centre against the background, which the camera may have shifted."""
    colors: Array
    """A unit vector, near those of things that are coloured alike."""

    @property
    def is_whole(self) -> bool:
        return not self.ways_out

    @property
    def size(self) -> float:
        return math.sqrt(area(self.region.box))


@dataclass
class Trail:
    start: float
    end: float
    """In ticks; each is halfway to the nearest look that did not see it."""
    glimpses: list[Glimpse] = field(default_factory=list)
    fit: float = 1.0
    """The chance that it is of the narrower kind that was asked for."""

    def chance(self, step: int) -> float:
        """Takes the second surest look's, since what one look alone finds is often a part of something else."""
        lasting = [one for one in self.glimpses if one.still.end - one.still.start >= step]
        best, *others = sorted((one.region.score for one in [*self.glimpses, *lasting]), reverse=True)
        is_plain = best >= _SURE_ALONE and self.glimpses[0].is_whole
        return self.fit * (others[0] if others else best if is_plain else best * 0.4)

    @property
    def best_view(self) -> Glimpse:
        return max(self.glimpses, key=lambda one: one.region.score**2 * one.size * (1 + one.is_whole))


class Movement(NamedTuple):
    courses: list[str]
    """The ways that it goes from first to last, the main one first."""
    is_moving: bool
    speed: float
    """In its own sizes a second, so that a far one is no slower than a near one."""


def movement_of(glimpses: Sequence[Glimpse]) -> Movement:
    places = np.array([one.place for one in glimpses]) / np.median([one.size for one in glimpses])
    across, down = places[-1] - places[0]
    heights = [one.region.box[3] - one.region.box[1] for one in glimpses if one.is_whole]
    growth = math.log(heights[-1] / heights[0], _LEAST_GROWTH) * _LEAST_TRAVEL if heights else 0.0
    ways = {"right": across, "left": -across, "down": down, "up": -down, "toward": growth, "away": -growth}
    least = max(_LEAST_TRAVEL, _SLANT * max(ways.values()))
    courses = sorted((way for way in ways if ways[way] >= least), key=lambda way: -ways[way])
    travelled = float(np.linalg.norm(np.diff(places, axis=0), axis=1).sum())
    is_moving = bool(courses or np.ptp(places, axis=0).max() >= _LEAST_TRAVEL)
    return Movement(courses, is_moving, travelled * TICKS_A_SECOND / _ticks_of(glimpses))


def _ticks_of(glimpses: Sequence[Glimpse]) -> int:
    return max(glimpses[-1].still.tick - glimpses[0].still.tick, 1)


def joined(trails: list[Trail]) -> list[Trail]:
    """Joins a trail that breaks off to one that begins where it could be by then, and looks like it.

    A tracker gives an object a new number whenever it has been hidden, and so counts a crowd about twice over.
    """
    trails = sorted(trails, key=lambda trail: trail.glimpses[0].still.start)
    starts, pairs = [trail.glimpses[0].still.start for trail in trails], []
    for place, trail in enumerate(trails):
        end = trail.glimpses[-1].still.end
        later = range(bisect.bisect_left(starts, end), bisect.bisect(starts, end + _LONGEST_HIDDEN))
        pairs += [(_misfit(trail, trails[other]), place, other) for other in later]
    following, continued = dict[int, int](), set[int]()
    for misfit, place, other in sorted(pairs):
        if misfit < math.inf and place not in following and other not in continued:
            following[place] = other
            continued.add(other)
    for place in sorted(following, reverse=True):
        rest = trails[following[place]]
        trails[place] = Trail(trails[place].start, rest.end, trails[place].glimpses + rest.glimpses)
    return [trail for place, trail in enumerate(trails) if place not in continued]


def _misfit(earlier: Trail, later: Trail) -> float:
    before, after = earlier.glimpses[-_NEAR_THE_GAP:], later.glimpses[:_NEAR_THE_GAP]
    if before[-1].ways_out.intersection(movement_of(before).courses):
        return math.inf  # It went out of the picture.
    ticks, gap = _ticks_of([before[-1], after[0]]), after[0].place - before[-1].place
    paces = [0, *((part[-1].place - part[0].place) / _ticks_of(part) for part in (before, after))]
    miss = min(float(np.linalg.norm(gap - pace * ticks)) for pace in paces) / max(before[-1].size, after[0].size)
    unlikeness = min(1 - float(a.colors @ b.colors) for a in before for b in after) / (1 - _LEAST_LIKENESS)
    return miss + unlikeness if max(miss, unlikeness) <= 1 else math.inf


def glimpse_of(still: Still, region: Region, size_wh: Array, camera: Array, thumbnail: Array) -> Glimpse:
    """Notes where a region is, and the colours of its top, middle and bottom, without the background at its sides."""
    shares = np.array(region.box) / np.tile(size_wh, 2)
    x0, y0, x1, y1 = shares * np.tile(np.array(thumbnail.shape[1::-1]) - 1, 2)
    inset = (x1 - x0) / 5
    codes = thumbnail[int(y0) : int(y1) + 1, int(x0 + inset) : int(x1 - inset) + 1] // 64 @ [16, 4, 1]
    counts = np.concatenate([np.bincount(band.ravel(), minlength=64) for band in np.array_split(codes, 3)])
    margins = dict(zip(("left", "up", "right", "down"), (*shares[:2], *(1 - shares[2:])), strict=True))
    ways_out = {way for way, margin in margins.items() if margin <= _AT_THE_EDGE}
    return Glimpse(still, region, ways_out, centre(region.box) - camera, np.sqrt(counts / counts.sum(), dtype="f4"))
