"""A run arranged for reading: each program line beside what it found."""

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from seewhy.core.result import Result, VideoDetails
from seewhy.core.steps import Step, style_of
from seewhy.reports.timeline import clock, listed, when_seen

_MOST_SCORES_SHOWN = 3
_GUESS_BELOW, _YES_OR_NO_GUESS_BELOW = 0.5, 0.6
_METHOD_NOTES = {
    "finder": "found by its name",
    "narrower": "each checked close up",
    "vlm": "asked the VLM",
    "ever": "at any time",
    "most": "the most in one frame, not a total",
    "fitting": "on a frame that shows it well",
}
_SEARCH_NOTES = {"most": _METHOD_NOTES["most"], "tracks": "each followed from frame to frame, and counted once"}


def printable(text: object, *, keep_lines: bool = False) -> str:
    """Text with control and direction characters spelled out, so that it cannot act on a terminal or mislead."""

    def shown(letter: str) -> str:
        is_risky = (
            unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp")
            or "\u202a" <= letter <= "\u202e"
            or "\u2066" <= letter <= "\u2069"
        )
        return ascii(letter)[1:-1] if is_risky and not (keep_lines and letter in "\n\t") else letter

    return "".join(map(shown, str(text)))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


@dataclass(frozen=True)
class Line:
    number: int
    code: str
    steps: list[Step]
    value: str | None
    failed: bool


def lines_of(result: Result) -> list[Line]:
    values = result.details.get("line_values", {})
    return [
        Line(
            number,
            code,
            [step for step in result.steps if step["line"] == number],
            values.get(str(number)),
            number == result.details.get("failed_line"),
        )
        for number, code in enumerate((result.program or "").rstrip().split("\n") if result.program else [], 1)
    ]


def step_summary(step: Step) -> str:
    arguments = ", ".join(json.dumps(value, ensure_ascii=False) for value in step["arguments"].values())
    opening = f"{clock(step['time'])} " if "time" in step else ""
    return f"{opening}{step['operation']}({arguments}) → {'failed' if step['result'] is None else step['result']}"


def _score_notes(step: Step) -> list[str]:
    kept, others = ([box["score"] for box in step["boxes"] if box["kept"] is is_kept] for is_kept in (True, False))
    notes = []
    if len(kept) > _MOST_SCORES_SHOWN:
        notes.append(f"scores {max(kept):.2f} to {min(kept):.2f}")
    elif kept:
        notes.append(f"score{'s' * (len(kept) > 1)} {' '.join(f'{score:.2f}' for score in kept)}")
    if others:
        notes.append(f"{len(others):,} left out, {'at' if len(others) == 1 else 'up to'} {max(others):.2f}")
    return notes


def step_notes(step: Step) -> str:
    notes = [] if style_of(step) == "plain" else _score_notes(step)
    if step.get("method") in _METHOD_NOTES:
        notes.append(_METHOD_NOTES[step["method"]])
    if "looked" in step:
        notes += filter(None, [_SEARCH_NOTES.get(step["operation"]), listed(step["times"])])
        notes.append(f"{counted(step['looked'], 'frame')} looked at")
    if "frame" in step:
        notes.append("as the viewer sees it" if step["frame"] == "viewer" else f"in {step['frame']}'s own frame")
    if step["seconds"] >= 0.05 and not step["cached"]:
        notes.append(f"{step['seconds']:.2f} s")
    elif step.get("role"):
        notes.append("cached" if step["cached"] else f"{step['seconds']:.2f} s")
    return " · ".join(notes)


def title(result: Result) -> str:
    """Names a run by its question, or else by its command."""
    task = result.details["task"]
    return result.question or {"ask": "run", "caption": "describe"}.get(task, task)


def headline(result: Result) -> str:
    """The answer, with its nearest rival if that is a real possibility."""
    rival = next(iter(result.details.get("alternatives", [])), None)
    is_close = rival and rival["share"] >= 0.2 and result.answer not in ("yes", "no")
    unit = f" {result.details['unit']}" if "unit" in result.details else ""
    return f"{result.answer}{unit}" + (f", possibly {rival['answer']}{unit}" if rival and is_close else "")


def provenance(result: Result) -> str:
    path = ["by the VLM"] if result.source == "vlm" else ["by a program"] * bool(result.program)
    caution = "" if result.details.get("calibrated", True) else " (uncalibrated)"
    parts = [*path, f"confidence {result.confidence:.0%}{caution}", f"{result.seconds:.2f} s"]
    if video := result.details.get("video"):
        parts.append(f"frame at {clock(video['main_frame'])}")
    return " · ".join([*parts, f"run {result.run}"] if result.run else parts)


def caveats(result: Result) -> Iterator[str]:
    if "understood_as" in result.details:
        yield f"Understood as: {result.details['understood_as']}"
    if "page" in result.details:
        yield f"From page {result.details['page']}."
    if video := result.details.get("video"):
        yield from _video_caveats(result, video)
    if result.fallback_reason:
        yield f"The VLM answered because {result.fallback_reason}."
    if result.details.get("ambiguous"):
        yield f"{len(result.boxes)} objects match; this is the likeliest."
    if warning := guess_warning(result):
        yield warning


def _video_caveats(result: Result, video: VideoDetails) -> Iterator[str]:
    if video["shortfall"] and not result.error:
        yield f"{video['shortfall'].capitalize()}; the answer is for what can be read."
    if video["is_sampled"]:
        yield f"From only {counted(len(video['frames']), 'frame')}, at {', '.join(map(clock, video['frames']))}."
    elif result.times:
        yield when_seen(result)


def guess_warning(result: Result) -> str | None:
    """Warns of an answer that is more likely wrong than right, or of a yes or no that is hardly better than a coin."""
    least = _YES_OR_NO_GUESS_BELOW if isinstance(result.value, bool) else _GUESS_BELOW
    is_judged = not result.error and result.details.get("task") in ("ask", "filter", "locate", "classify")
    return f"This is a guess (confidence {result.confidence:.0%})." if is_judged and result.confidence < least else None
