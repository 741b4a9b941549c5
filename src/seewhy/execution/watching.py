"""Serves a program's calls about a video, and keeps in its trace only the frames that decide the answer."""

import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from seewhy.api.moments import PREFIX
from seewhy.core.errors import ModelError, NotFoundError, OutOfReachError, ProgramError, UnreadableError
from seewhy.core.steps import Sighting, Step
from seewhy.execution import track_steps
from seewhy.execution.arguments import LARGEST_NUMBER, checked_text, images_in
from seewhy.execution.dispatch import serve
from seewhy.execution.looks import NEVER_IN_VARIATIONS, Looks, UnaffordableError
from seewhy.execution.reel import Reel
from seewhy.execution.sampling import Sample
from seewhy.execution.searching import GOALS, Finding, Search, Seeker, Verdict
from seewhy.execution.trace import Trace
from seewhy.scene.footage import MOST_FRAMES_SHOWN, Span, Still, evenly
from seewhy.scene.tracking import trails_of
from seewhy.scene.trails import Trail

_MOST_STEPS, _MOST_SIGHTINGS = 300, 240
_LATE_SECONDS = 0.5
_TRACKS_RELIABILITY = 0.85
_MOST_OPEN_SCANS = 20


@dataclass
class _Scan:
    search: Search[Finding]
    seeker: Seeker
    span: Span
    key: tuple[Any, ...]
    step: Step
    started: tuple[float, int]
    """The clock, and the cache's misses."""
    still: Still | None = None
    """The one that the program is judging."""
    trace: Trace = field(default_factory=Trace)
    """Of that still alone."""
    sightings: dict[float, Sighting] = field(default_factory=dict)
    finding: Finding | None = None
    to_record: list[Still] = field(default_factory=list)
    """The deciding stills, which are judged once more so that no other's steps need be kept."""


class Watcher:
    def __init__(self, looks: Looks, reel: Reel, sample: Sample, trace: Trace) -> None:
        self._looks, self._reel, self._sample, self._trace = looks, reel, sample, trace
        self._footage = reel.footage
        self._scans: list[_Scan] = []
        self._begun = Counter[tuple[Any, ...]]()
        self._trails: list[Trail] = []
        trace.evidence.add("video")

    def serve(self, message: dict[str, Any], line: int | None) -> dict[str, Any]:
        name, given = message.get("operation"), message.get("given")
        if not (isinstance(name, str) and name.startswith(PREFIX)):
            return self._on_a_frame(message, line)
        try:
            return {"value": self._on_the_video(name.removeprefix(PREFIX), given, line)}
        except ModelError as error:
            raise OutOfReachError(str(error)) from None

    @property
    def _current(self) -> Trace:
        return self._scans[-1].trace if self._scans else self._trace

    def _on_a_frame(self, message: dict[str, Any], line: int | None) -> dict[str, Any]:
        steps = self._current.steps
        count = len(steps)
        try:
            return serve(self._looks, self._sample, self._current, message, line)
        finally:
            for step in steps[count:]:
                images = [mark["image"] for mark in step["boxes"]] or images_in(message.get("given"))
                if images and (seen_at := self._reel.time_of(images[0])) is not None:
                    step["time"] = seen_at
                    step["boxes"] = [mark | {"image": 0} for mark in step["boxes"] if mark["image"] == images[0]]
                    if "origin" in step:
                        step["origin"]["image"] = 0
                    if not self._scans and not self._sample.index:
                        self._footage.report("Watching", self._footage.video.tick_at(seen_at))
            if len(steps) > _MOST_STEPS:
                del steps[next((place for place, step in enumerate(steps) if "time" in step), 0)]

    def _on_the_video(self, name: str, given: Any, line: int | None) -> Any:
        footage = self._footage
        if isinstance(given, list) and any(isinstance(one, int | float) and abs(one) > LARGEST_NUMBER for one in given):
            raise ProgramError("a time or a frame's number is too large")
        match name, given:
            case "scan", [goal, int(start) | float(start), int(end) | float(end)] if goal in GOALS:
                return self._begin(goal, footage.span_of(start, end), line)
            case "seen", [int(depth), None | int() | float() | str() as value] if 0 <= depth < len(self._scans):
                del self._scans[depth + 1 :]  # Any inside it were left by an exception.
                return self._advance(self._scans[-1], self._verdict(self._scans[-1], value))
            case "at", [int(seconds) | float(seconds)]:
                return self._at(seconds, line)
            case "frame", [int(seconds) | float(seconds)]:
                return self._reel.opened(footage.still_at(footage.video.tick_at(seconds)))
            case "tracks", [str(noun), int(start) | float(start), int(end) | float(end)] if noun.strip():
                return self._tracks(checked_text("object name", noun), footage.span_of(start, end), line)
            case "kept", [str(how), list(words), int(total), list(numbers)] if all(
                type(number) is int and 0 <= number < len(self._trails) for number in numbers
            ):
                shown = [word if type(word) is int else checked_text("word", str(word)) for word in words[:2]]
                step, _ = self._step(
                    checked_text("name", how), line, **dict(zip(("word", "place"), shown, strict=False))
                )
                step["result"] = f"{len(numbers)} of {total}"
                return self._show(step, [self._trails[number] for number in numbers])
        raise ProgramError(f"{checked_text('name', name[:20])} takes times in seconds, and a name in words")

    def _step(self, operation: str, line: int | None, **arguments: Any) -> tuple[Step, tuple[float, int]]:
        step = Step(
            line=line, operation=operation, arguments=arguments, result=None, boxes=[], seconds=0.0, cached=True
        )
        step["style"] = "plain"
        self._current.steps.append(step)
        return step, (time.perf_counter(), self._footage.perception.cache.misses)

    def _close(self, step: Step, started: tuple[float, int]) -> None:
        step["seconds"] = round(time.perf_counter() - started[0], 4)
        step["cached"] = self._footage.perception.cache.misses == started[1]

    def _require_whole(self, span: Span) -> None:
        """Refuses to conclude that something is absent from a video that cannot all be read."""
        footage = self._footage
        is_affected = span[1] == footage.whole[1] or not footage.video.shortfall
        if footage.shortfall and is_affected and not self._sample.index:
            footage.refuse_absence()

    def _at(self, seconds: float, line: int | None) -> dict[str, Any]:
        video, (step, _) = self._footage.video, self._step("at", line, time=round(seconds, 1))
        if not -_LATE_SECONDS <= seconds <= video.duration + _LATE_SECONDS:
            if video.shortfall and seconds > 0:
                raise UnreadableError(video.shortfall)
            raise NotFoundError(f"the video lasts {video.duration:.1f} s, so it has no frame at {seconds:g} s")
        tick = video.tick_at(seconds)
        opened = self._reel.opened(Still(tick, tick + 1), closely=True)
        step["result"], step["frames"], step["times"] = "a frame", [opened["time"]], [[opened["time"]] * 2]
        return opened

    def _begin(self, goal: str, span: Span, line: int | None) -> dict[str, Any]:
        if len(self._scans) >= _MOST_OPEN_SCANS:
            raise ProgramError("the program's searches of the video are nested too deeply")
        self._begun[line, goal] += 1
        key = (line, goal, self._begun[line, goal])
        if self._sample.index and key not in self._reel.searched:
            raise UnaffordableError("this variation needs a search of its own")
        seeker = Seeker(self._footage, span, self._reel.searched[key] if self._sample.index else None)
        self._scans.append(_Scan(seeker.search(goal), seeker, span, key, *self._step(goal, line)))
        return self._advance(self._scans[-1], None)

    def _verdict(self, scan: _Scan, value: bool | float | str | None) -> Verdict:
        """Notes what a still showed. Its fit is that of the weakest step's best box."""
        shown = [step["boxes"] for step in scan.trace.steps if step["boxes"] and step.get("style") != "plain"]
        fit = min((max(mark["score"] for mark in marks) for marks in shown), default=0.0 if not value else 1.0)
        assert scan.still
        seen_at = self._footage.seconds(scan.still.tick)
        boxes = [mark["box"] for mark in shown[-1] if mark["kept"]] if shown and value else []
        scan.sightings[seen_at] = Sighting(time=seen_at, boxes=boxes)
        return Verdict(value[:200] if isinstance(value, str) else value, min(fit, scan.trace.reliability))

    def _advance(self, scan: _Scan, verdict: Verdict | None) -> dict[str, Any]:
        """Gives the next frame to judge, or else what was found."""
        if scan.finding:
            (self._scans[-2].trace if len(self._scans) > 1 else self._trace).absorb(scan.trace)
        else:
            try:
                scan.still = scan.search.send(verdict)  # type: ignore[arg-type]
            except StopIteration as stop:
                scan.finding = stop.value
                scan.to_record = [] if self._sample.index else evenly(stop.value.stills, MOST_FRAMES_SHOWN)
            except NotFoundError:
                self._scans.pop()
                self._require_whole(scan.span)
                raise
        if scan.finding and not scan.to_record:
            return {"found": self._found(self._scans.pop(), scan.finding)}
        scan.still, scan.trace = scan.to_record.pop(0) if scan.finding else scan.still, Trace()
        assert scan.still
        if not self._sample.index:
            self._footage.report("Watching", scan.still.tick)
        return {"scan": len(self._scans) - 1, "frame": self._reel.opened(scan.still)}

    def _found(self, scan: _Scan, finding: Finding) -> Any:
        seconds, step, value = self._footage.seconds, scan.step, finding.value
        if not self._sample.index:
            self._reel.searched[scan.key] = list(scan.seeker.verdicts)
        if finding.is_for_want:
            self._require_whole(scan.span)
        step["times"] = [[seconds(start), seconds(end)] for start, end in finding.stretches]
        step["frames"] = [seconds(still.tick) for still in evenly(finding.stills, MOST_FRAMES_SHOWN)]
        step["looked"], step["sightings"] = len(scan.sightings), _thinned(list(scan.sightings.values()))
        self._close(step, scan.started)
        match step["operation"]:
            case "first" | "last" if value:
                step["result"] = f"{seconds(value[0]):g} s"
                return [seconds(tick) for tick in value]
            case "peak" if finding.is_for_want:
                raise NotFoundError("that is never seen in the video")
            case "peak":
                start = seconds(max(finding.stills[0].start, scan.span[0]))
                step["result"] = f"{value:g} at {start:g} s"
                return [start, step["frames"][0]]
            case "stretches":
                step["result"] = len(value)
                return step["times"]
            case "overall":
                step["method"] = {bool: "ever", int: "most", float: "most"}.get(type(value), "fitting")
                step["result"] = _in_words(value) if step["method"] != "fitting" or value is None else "a frame"
                return self._reel.opened(finding.stills[0])["image"] if finding.stills else None
        step["result"] = _in_words(value)
        return value

    def _tracks(self, noun: str, span: Span, line: int | None) -> list[dict[str, Any]]:
        footage, (step, started) = self._footage, self._step("tracks", line, object_name=noun)
        is_variation = self._sample.index > 0
        follow = partial(trails_of, footage, noun, span)
        found = self._looks.look(("trails", noun, span), follow, is_variation=is_variation, cost=NEVER_IN_VARIATIONS)
        trails = [trail for trail in found if self._sample.holds(trail.chance(footage.step))]
        if not trails:
            self._require_whole(span)
        self._current.reliability = min(self._current.reliability, _TRACKS_RELIABILITY)
        step["result"] = f"{len(trails)} different"
        if not is_variation:
            step["looked"] = len(list(footage.sampled(span)))
        self._show(step, trails)
        self._close(step, started)
        first, self._trails = len(self._trails), self._trails + trails
        return [track_steps.facts_of(self._reel, trail, number) for number, trail in enumerate(trails, first)]

    def _show(self, step: Step, trails: list[Trail]) -> None:
        if not self._sample.index:
            step["times"] = [[self._footage.seconds(tick) for tick in (one.start, one.end)] for one in trails]
            step["frames"] = track_steps.frames_covering(self._footage, trails)
            step["sightings"] = _thinned(track_steps.sightings_of(self._footage, trails))


def _thinned(sightings: list[Sighting]) -> list[Sighting]:
    """Keeps the first that have boxes, which a clip shows, and an even choice of the others."""
    in_order = sorted(sightings, key=lambda one: one["time"])
    boxed = [one for one in in_order if one["boxes"]][:_MOST_SIGHTINGS]
    return sorted(
        boxed + evenly([one for one in in_order if not one["boxes"]], _MOST_SIGHTINGS), key=lambda one: one["time"]
    )


def _in_words(value: Any) -> Any:
    return "never" if value is None else {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
