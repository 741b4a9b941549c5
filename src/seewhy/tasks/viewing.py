"""Performs any task on a video, and says in the result when it was seen and how much was looked at."""

from seewhy.context import RunContext, Task
from seewhy.core.errors import SeewhyError
from seewhy.core.result import Result, VideoDetails
from seewhy.language.listing import head_of, things_in
from seewhy.scene import highlights
from seewhy.scene.footage import MOST_FRAMES_SHOWN, Footage

_OVER_TIME = ("ask", "filter", "locate")
_PROVEN_BY_A_PART = ("ever", "first", "at")
_TRACKS_WITHOUT_A_SLIP = 5
"""Among more, some track has probably been split or joined, so that their number is only about right."""
_PARTLY_SEEN = 0.6
"""The most confidence in an answer that unseen parts of the video may overturn."""


def perform_on_video(task: Task, context: RunContext, footage: Footage, result: Result) -> None:
    """A task that knows nothing of time gets one fitting frame."""
    try:
        if task.name not in _OVER_TIME:
            names = [head_of(thing) for thing in things_in(context.request.question)] * (task.name == "locate_all")
            fullest = highlights.fullest_still(footage, names) if names else None
            context = context.on_stills([fullest] if fullest else highlights.varied_stills(footage, 1))
        task.perform(context, result)
    except SeewhyError:
        _add_times(footage, result)
        raise
    _add_times(footage, result)
    if result.value == len(result.times) > 0 and any(step["operation"] == "tracks" for step in result.steps):
        result.confidence = min(result.confidence, _TRACKS_WITHOUT_A_SLIP / len(result.times))
    if footage.shortfall:
        _own_up(footage, result)
    if result.details["video"]["is_sampled"] and result.details["video"]["duration"] > 1:
        result.confidence = min(result.confidence, _PARTLY_SEEN)


def _add_times(footage: Footage, result: Result) -> None:
    """Takes the times from the last search, or from all that a yes or no sets side by side, and the latest frames."""
    searches = [step for step in result.steps if "times" in step]
    if footage.chosen:
        frames = [footage.seconds(still.tick) for still in footage.chosen]
        times = [[footage.seconds(still.start), footage.seconds(still.end)] for still in footage.chosen]
    elif searches:
        of_tracks = any("tracks" in one for one in searches[-1].get("sightings", ()))
        frames = [time for step in searches[: -2 if of_tracks else None : -1] for time in step["frames"]]
        are_compared = isinstance(result.value, bool) and all(
            step["operation"] in ("ever", "first") and step["times"] for step in searches
        )
        times = [stretch for step in searches[0 if are_compared else -1 :] for stretch in step["times"]]
    else:
        frames = [step["time"] for step in result.steps[::-1] if "time" in step]
        times = [[time, time] for time in frames[:1]]
    result.times = times
    result.details["video"] = VideoDetails(
        duration=round(footage.video.duration, 1),
        frames=sorted(list(dict.fromkeys(frames))[: max(MOST_FRAMES_SHOWN, len(footage.chosen))]) or [0.0],
        main_frame=next(iter(frames), 0.0),
        looked=footage.frames_opened,
        is_sampled=0 < sum(still.end - still.start for still in footage.chosen) < footage.video.tick_count,
        shortfall=footage.shortfall,
    )


def _own_up(footage: Footage, result: Result) -> None:
    searches = [step for step in result.steps if "times" in step and result.source == "program"]
    if result.value in (False, 0, []) and not any(step["times"] for step in searches):
        footage.refuse_absence()
    if not searches or any(step["operation"] not in _PROVEN_BY_A_PART for step in searches):
        result.confidence = min(result.confidence, _PARTLY_SEEN)
