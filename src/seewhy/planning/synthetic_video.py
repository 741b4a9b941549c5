"""A made-up video, whose frames are made-up scenes."""

import bisect
import random
from collections.abc import Callable, Iterable
from itertools import groupby, pairwise
from typing import Any, get_args

from seewhy.api.channel import Image
from seewhy.api.moments import PREFIX
from seewhy.api.tracks import Course
from seewhy.core.errors import NotFoundError

Channel = Callable[[str, list[Any], dict[str, Any]], dict[str, Any]]
_EVEN_SHOTS = 5
_IMAGE_OF_TRACKS = 1000


class Film:
    """Answers a program's calls about a video, and passes those about a frame on to the scene."""

    def __init__(self, scene: Channel, side: int, seed: int, stated_times: Iterable[float]) -> None:
        self._scene, self._side, self._seed = scene, side, seed
        stated = {0.0, *stated_times}
        duration = max(stated) * 1.5 + 20 + seed % 7
        self._cuts = sorted(stated | {round(duration * place / _EVEN_SHOTS, 1) for place in range(1, _EVEN_SHOTS + 1)})
        self._scans: list[tuple[str, list[tuple[float, float]], list[Any]]] = []
        self.handle = Image(0, side, side, clip={"duration": self._cuts[-1], "step": 1.0})

    def __call__(self, operation: str, given: list[Any], named: dict[str, Any]) -> dict[str, Any]:
        if not operation.startswith(PREFIX):
            return self._scene(operation, given, named)
        return {"value": self._answer(operation.removeprefix(PREFIX), given)}

    def _answer(self, name: str, given: list[Any]) -> Any:
        match name, given:
            case "scan", [goal, start, end]:
                shots = [(max(a, start), min(b, end)) for a, b in pairwise(self._cuts) if max(a, start) < min(b, end)]
                self._scans.append((goal, shots, []))
                return self._next(len(self._scans) - 1)
            case "seen", [scan, value]:
                self._scans[scan][2].append(value)
                return self._next(scan)
            case "at" | "frame", [time]:
                return self._frame(time)
            case "tracks", [noun, start, end]:
                return sorted(self._tracks(noun, start, end), key=lambda track: track["start"])
        return None

    def _frame(self, time: float) -> dict[str, Any]:
        return {"image": _IMAGE_OF_TRACKS if time < 0 else bisect.bisect(self._cuts[:-1], time), "time": time}

    def _next(self, scan: int) -> dict[str, Any]:
        goal, shots, values = self._scans[scan]
        if len(values) < len(shots):
            return {"scan": scan, "frame": self._frame(shots[len(values)][0])}
        seen = list(zip(shots, values, strict=True))
        if goal in ("most", "fewest", "peak", "overall"):
            if not (known := [(value, start) for (start, _), value in seen if value is not None]):
                if goal == "overall":
                    return {"found": None}
                raise NotFoundError("no frame shows it")
            value, start = (min if goal == "fewest" else max)(known, key=lambda pair: pair[0])
            return {"found": {"peak": [start, start], "overall": self._frame(start)["image"]}.get(goal, value)}
        runs = [[shot for shot, _ in run] for holds, run in groupby(seen, lambda pair: bool(pair[1])) if holds]
        found: dict[str, Any] = {
            "ever": bool(runs),
            "always": bool(runs) and all(values),
            "first": [runs[0][0][0]] * 2 if runs else None,
            "last": runs[-1][-1][::-1] if runs else None,
            "stretches": [[run[0][0], run[-1][1]] for run in runs],
        }
        return {"found": found[goal]}

    def _tracks(self, noun: str, start: float, end: float) -> Iterable[dict[str, Any]]:
        whole = {"image": _IMAGE_OF_TRACKS, "box": [0, 0, self._side, self._side], "name": "", "score": 1.0}
        for number, thing in enumerate(self._scene("find", [whole, noun], {})["patches"]):
            chance = random.Random(repr((self._seed, thing["box"])))
            first, last = sorted(round(chance.uniform(0, self._cuts[-1]), 1) for _ in range(2))
            courses = chance.choice([[], [], *([course] for course in get_args(Course))])
            first, last = max(first, start), min(last, end)
            if first <= last:
                times = {"start": first, "early": first, "end": last, "late": last, "view_time": -1}
                movement = {"courses": courses, "is_moving": bool(courses), "speed": chance.random() * len(courses)}
                yield {"id": number, "view": thing, **times, **movement}
