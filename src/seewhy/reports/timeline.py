"""When things were seen in a video: a run's rows of stretches, and its boxes at a time."""

import bisect
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from seewhy.core.result import Result
from seewhy.core.steps import Sighting, Step

_MOST_ROWS, _MOST_LISTED = 6, 4
_NEAR_SECONDS = 0.55


class Row(NamedTuple):
    title: str
    stretches: list[list[float]]
    looks: list[float]


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{rest / 10:04.1f}" if minutes >= 60 else f"{minutes}:{rest / 10:04.1f}"


def _united(stretches: list[list[float]]) -> list[list[float]]:
    united: list[list[float]] = []
    for start, end in sorted(stretches):
        if united and start <= united[-1][1]:
            united[-1][1] = max(united[-1][1], end)
        else:
            united.append([start, end])
    return united


def lanes_of(stretches: list[list[float]]) -> list[list[list[float]]]:
    """Sorts stretches into as few lanes as keep them apart."""
    lanes: list[list[list[float]]] = [[]]
    for stretch in sorted(stretches):
        if (free := next((lane for lane in lanes if not lane or lane[-1][1] <= stretch[0]), None)) is None:
            lanes.append(free := [])
        free.append(stretch)
    return lanes


def listed(stretches: list[list[float]]) -> str:
    times = _united(stretches)
    shown = [clock(start) if start == end else f"{clock(start)}–{clock(end)}" for start, end in times[:_MOST_LISTED]]
    return ", ".join(shown) + f" and {len(times) - _MOST_LISTED} more" * (len(times) > _MOST_LISTED)


def _searches(result: Result) -> list[Step]:
    return [step for step in result.steps if "times" in step] if result.source != "vlm" else []


def when_seen(result: Result) -> str:
    """Puts a result's times into words. A search that stopped early knows only one end of its stretch."""
    last = next(reversed(_searches(result)), None)
    goal = last.get("method", last["operation"]) if last else ""
    start, end = result.times[0]
    first_seen = f"First seen at {' and at '.join(clock(stretch[0]) for stretch in result.times)}."
    return {
        "ever": first_seen,
        "first": first_seen,
        "last": f"Last seen at {clock(end)}.",
        "always": "Throughout." if last and last["result"] == "yes" else f"Not so at {clock(start)}.",
    }.get(goal, f"Seen at {listed(result.times)}.")


def rows_of(result: Result) -> list[Row]:
    """Gives a row for each of the last searches, or one for the frames that were taken."""
    rows = [
        Row(
            " ".join([f"line {step['line']}:", step["operation"], *map(str, step["arguments"].values())]),
            step["times"],
            [one["time"] for one in step.get("sightings", ())],
        )
        for step in _searches(result)[-_MOST_ROWS:]
    ]
    return rows or [Row("frames", result.times, result.details["video"]["frames"])]


def as_text(result: Result, width: int) -> Iterator[tuple[str, str]]:
    """Yields each row's bar and title, and then the scale. A dot is a frame that was looked at."""
    duration = result.details["video"]["duration"]

    def cell(time: float, shift: float = 0) -> int:
        return min(int(time / max(duration, 0.1) * width + shift), width - 1)

    for row in rows_of(result):
        cells = ["─"] * width
        for time in row.looks:
            cells[cell(time)] = "•"
        for start, end in row.stretches:
            for place in range(cell(start, 0.5), cell(end, -0.5) + 1) or [cell(start)]:
                cells[place] = "█"
        yield "".join(cells), row.title
    yield clock(0) + clock(duration).rjust(width - len(clock(0))), ""


def at_frame(result: Result, time: float) -> Result:
    """Gives the result with another of its frames as the main one."""
    video = result.details["video"]
    boxes = result.boxes if time == video["main_frame"] else []
    return replace(result, boxes=boxes, details=result.details | {"video": video | {"main_frame": time}})


def in_main_frame(result: Result) -> Result:
    """Keeps the steps that looked at a video's main frame. Any other result comes back as it is."""
    if "video" not in result.details:
        return result
    time = result.details["video"]["main_frame"]
    return replace(result, steps=[step for step in result.steps if step.get("time", time) == time])


def _sightings(result: Result) -> list[Sighting]:
    return next((step["sightings"] for step in _searches(result)[::-1] if "sightings" in step), [])


def tracks_in_main_frame(result: Result) -> dict[int, list[float]]:
    """Gives the boxes by their tracks' numbers, if the last search was for tracks."""
    time = result.details["video"]["main_frame"] if "video" in result.details else None
    return next((_numbered(one) for one in _sightings(result) if one["time"] == time), {})


def _numbered(sighting: Sighting) -> dict[int, list[float]]:
    return dict(zip(sighting.get("tracks", ()), sighting["boxes"], strict=False))


def boxes_at(result: Result, time: float) -> list[tuple[int, list[float]]]:
    """Gives the boxes at any time, each with its track's number or 0.

    A track's moves evenly between looks. Any other is that of the nearest look within the answer's stretches.
    """
    if not (sightings := _sightings(result)):
        return []
    place = bisect.bisect(sightings, time, key=lambda one: one["time"])
    before, after = sightings[max(place - 1, 0)], sightings[min(place, len(sightings) - 1)]
    nearest = min(before, after, key=lambda one: abs(one["time"] - time))
    if "tracks" not in nearest:
        stretch = next(((start, end) for start, end in result.times if start <= time < end), (0, -1))
        inside = [one for one in (nearest, before, after) if stretch[0] <= one["time"] <= stretch[1]]
        return [(0, box) for one in inside[:1] for box in one["boxes"]]
    share = (time - before["time"]) / (after["time"] - before["time"] or 1)
    earlier, later = _numbered(before), _numbered(after)
    boxes = _numbered(nearest) if abs(nearest["time"] - time) <= _NEAR_SECONDS else {}
    for number in earlier.keys() & later.keys() if before is not after else ():
        boxes[number] = [a + share * (b - a) for a, b in zip(earlier[number], later[number], strict=True)]
    return sorted(boxes.items())
