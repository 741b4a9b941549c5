"""Chooses the frames that a question about a video needs: coarsely at first, and closely around a change.

A search is a generator. It yields the still that it wants judged, is sent the verdict, and returns a `Finding`.
"""

import bisect
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from seewhy.core.errors import NotFoundError
from seewhy.scene.footage import Footage, Span, Still

T = TypeVar("T")
_CLOSE_ENOUGH = 2
"""The ticks that may stay unseen at a change."""
_NEIGHBOUR, _CLEAR_VIEW = 3, 7
_MOST_VOTES, _GOOD_VIEWS, _GOOD_FIT = 4, 2, 0.6
_LARGEST_SPIKES = 4
_FOLLOWED = 6
"""The stills for which a first or last stretch is followed, so that a short one is given whole."""


class Verdict(NamedTuple):
    value: bool | float | str | None
    """None where the frame lacks what the program takes for granted."""
    fit: float
    """How well the frame shows what was looked for, or how nearly."""


Search = Generator[Still, Verdict, T]


@dataclass(frozen=True)
class Finding:
    value: Any
    stretches: list[Span] = field(default_factory=list)
    stills: list[Still] = field(default_factory=list)
    """Those that decide it, the most telling first."""
    is_for_want: bool = False
    """Whether it holds only because no frame showed otherwise."""


class Run(NamedTuple):
    """Stills in a row with the wanted value."""

    first: Still
    last: Still


class Seeker:
    """Searches a span. Given the stills that are `known`, it keeps to those."""

    def __init__(self, footage: Footage, span: Span, known: Iterable[Still] | None = None) -> None:
        self._footage, self._span = footage, span
        self._known = (
            None if known is None else sorted(one for one in known if one.end > span[0] and one.start < span[1])
        )
        self.verdicts: dict[Still, Verdict] = {}

    def search(self, goal: str) -> Search[Finding]:
        searches: dict[str, Callable[[], Search[Finding]]] = {
            "ever": self._ever,
            "always": self._always,
            "first": partial(self._edge, 1),
            "last": partial(self._edge, -1),
            "stretches": self._stretches,
            "most": partial(self._extreme, 1),
            "peak": partial(self._extreme, 1),
            "fewest": partial(self._extreme, -1),
            "overall": self._overall,
        }
        return searches[goal]()

    def _value(self, still: Still) -> Search[Any]:
        if still not in self.verdicts:
            self.verdicts[still] = yield still
        return self.verdicts[still].value

    def _sampled(self, direction: int = 1) -> Iterable[Still]:
        if self._known is None:
            return self._footage.sampled(self._span, backwards=direction < 0)
        return self._known[::direction]

    def _at(self, tick: int) -> Still | None:
        if not self._span[0] <= tick < self._span[1]:
            return None
        if self._known is None:
            return self._footage.still_at(tick)
        place = bisect.bisect(self._known, tick, key=lambda still: still.start) - 1
        return self._known[place] if place >= 0 and tick < self._known[place].end else None

    def _neighbours(self, still: Still) -> list[Still]:
        """Gives the stills that can bear out a passing one. One that lasts, or is in a short clip, needs none."""
        if still.end - still.start > _NEIGHBOUR or self._footage.step <= _NEIGHBOUR or still.is_a_slide:
            return []
        return [one for tick in (still.start - _NEIGHBOUR, still.end - 1 + _NEIGHBOUR) if (one := self._at(tick))]

    def _runs(self, wanted: bool, direction: int = 1, *, further: int | None = None) -> Search[list[Run]]:
        """Finds where the truth is as wanted. What a single passing frame shows is taken for a slip of the models.

        With `further`, it stops after the first run, or that many stills into it.
        """
        runs, holds, previous = list[Run](), False, None
        for still in self._sampled(direction):
            if (bool((yield from self._value(still))) == wanted) != holds:
                before, after = yield from self._change(previous, still)
                if after == still and not (yield from self._is_borne_out(still, direction)):
                    continue
                if holds := not holds:
                    runs.append(Run(after, still))
                elif before:
                    runs[-1] = Run(runs[-1].first, before)
            elif holds:
                runs[-1] = Run(runs[-1].first, still)
            previous = still
            if runs and further is not None:
                if not (holds and further):
                    break
                further -= 1
        return runs

    def _change(self, before: Still | None, after: Still) -> Search[tuple[Still | None, Still]]:
        """Narrows down, by halves, where the truth changes between two stills."""
        while before:
            earlier, later = sorted((before, after))
            if later.start - earlier.end <= _CLOSE_ENOUGH or not (middle := self._at((earlier.end + later.start) // 2)):
                break
            is_changed = bool((yield from self._value(middle))) == bool(self.verdicts[after].value)
            before, after = (before, middle) if is_changed else (middle, after)
        return before, after

    def _is_borne_out(self, still: Still, direction: int) -> Search[bool]:
        neighbours = self._neighbours(still)[::-direction]
        for neighbour in neighbours:
            if bool((yield from self._value(neighbour))) == bool(self.verdicts[still].value):
                return True
        return not neighbours

    def _extent(self, *stills: Still) -> Span:
        return max(min(stills).start, self._span[0]), min(max(stills).end, self._span[1])

    def _best(self, stills: Iterable[Still]) -> list[Still]:
        return sorted(stills, key=lambda still: -self.verdicts[still].fit)[:1]

    def _best_of(self, run: Run, wanted: bool = True) -> list[Still]:
        first, last = sorted(run)
        alike = (one for one, verdict in self.verdicts.items() if bool(verdict.value) == wanted)
        return self._best(one for one in alike if first <= one <= last)

    def _for_want(self, value: Any, wanted: bool = True) -> Finding:
        """Gives a finding that no frame spoke against, with the one that came nearest to."""
        others = [still for still, verdict in self.verdicts.items() if bool(verdict.value) != wanted]
        return Finding(value, [] if wanted else [self._span], self._best(others), is_for_want=True)

    def _ever(self) -> Search[Finding]:
        runs = yield from self._runs(True, further=0)
        return Finding(True, [self._extent(*runs[0])], self._best_of(runs[0])) if runs else self._for_want(False)

    def _always(self) -> Search[Finding]:
        if runs := (yield from self._runs(False, further=0)):
            return Finding(False, [self._extent(*runs[0])], [runs[0].last])
        return self._for_want(True, wanted=False) if self.verdicts else Finding(False)

    def _edge(self, direction: int) -> Search[Finding]:
        """Gives the tick of the first start or the last end, and one a little inside at which more can be seen."""
        if not (runs := (yield from self._runs(True, direction, further=_FOLLOWED))):
            return self._for_want(None)
        edge, stretch = runs[0].first, self._extent(*runs[0])
        tick = stretch[direction < 0]
        inside = self._at(min(max(tick + direction * _CLEAR_VIEW, stretch[0]), stretch[1] - 1))
        view = inside if inside and (yield from self._value(inside)) else edge
        return Finding((tick, view.tick), [stretch], list(dict.fromkeys([view, edge])))

    def _stretches(self) -> Search[Finding]:
        if not (runs := (yield from self._runs(True))):
            return self._for_want([])
        stretches = [self._extent(*run) for run in runs]
        return Finding(stretches, stretches, [still for run in runs for still in self._best_of(run)])

    def _extreme(self, sign: int) -> Search[Finding]:
        """Gives the largest or the smallest value that a neighbouring frame bears out."""
        values: dict[Still, float] = {}
        for still in self._sampled():
            if isinstance(value := (yield from self._value(still)), int | float):
                values[still] = sign * value
        if not values:
            raise NotFoundError("no frame shows what was asked about")
        checked: dict[Still, Still] = {}
        while (top := max(values, key=lambda one: (values[one], self.verdicts[one].fit))) not in checked:
            support: list[tuple[float, Still]] = []
            for neighbour in self._neighbours(top) if len(checked) < _LARGEST_SPIKES else ():
                if isinstance(value := (yield from self._value(neighbour)), int | float):
                    support.append((sign * value, neighbour))
                    if sign * value >= values[top]:
                        break
            best = max(support, default=(values[top], top))
            values[top], checked[top] = best if best[0] < values[top] else (values[top], top)
        reached = [(self._extent(checked.get(one, one)), values[one] == values[top]) for one in sorted(values)]
        is_for_want = sign > 0 and not values[top]
        return Finding(sign * values[top], [] if is_for_want else _merged(reached), [checked[top]], is_for_want)

    def _overall(self) -> Search[Finding]:
        """Tries frames spread over the span. A truth or a number is searched for; on words, a few frames vote.

        Of patches, which all have the empty value, the better of the first good ones is taken.
        """
        good: list[Still] = []
        for still in self._footage.scattered(self._span) if self._known is None else self._known:
            value = yield from self._value(still)
            if isinstance(value, int | float):
                return (yield from self._ever() if isinstance(value, bool) else self._extreme(1))
            good += [still] * (value is not None and self.verdicts[still].fit >= _GOOD_FIT)
            answers = [verdict.value for verdict in self.verdicts.values() if verdict.value]
            if (answers.count(value) > 1 or len(answers) >= _MOST_VOTES) if value else len(good) >= _GOOD_VIEWS:
                break
        votes = defaultdict[Any, float](float)
        for verdict in self.verdicts.values():
            votes[verdict.value] += verdict.fit + 1e-6
        if not (ranked := sorted(votes.keys() - {None}, key=lambda value: (-votes[value], repr(value)))):
            return self._for_want(None)
        best = self._best(still for still, verdict in self.verdicts.items() if verdict.value == ranked[0])
        return Finding(ranked[0], [self._extent(*best)], best)


GOALS = ("ever", "always", "first", "last", "stretches", "most", "peak", "fewest", "overall")


def _merged(extents: list[tuple[Span, bool]]) -> list[Span]:
    """Joins the chosen extents that follow one another."""
    stretches, was_chosen = list[Span](), False
    for (start, end), is_chosen in extents:
        if is_chosen:
            stretches.append((stretches.pop()[0] if was_chosen else start, end))
        was_chosen = is_chosen
    return stretches
