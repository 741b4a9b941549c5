"""A run arranged for reading: each program line beside what it found."""

import json
import unicodedata
from dataclasses import dataclass
from typing import Any

from seewhy.records import Result

_MOST_SCORES_SHOWN = 8
_METHOD_NOTES = {
    "proposals": "regions scored by the matcher",
    "narrower": "checked on the crop",
    "wider": "only the kinds that the detector knows",
    "vlm": "asked the VLM",
}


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


@dataclass(frozen=True)
class Line:
    number: int
    code: str
    steps: list[dict[str, Any]]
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


def step_summary(step: dict[str, Any]) -> str:
    arguments = ", ".join(json.dumps(value, ensure_ascii=False) for value in step["arguments"].values())
    return f"{step['operation']}({arguments}) → {'failed' if step['result'] is None else step['result']}"


def step_notes(step: dict[str, Any]) -> str:
    kept, dropped = (
        [f"{box['score']:.2f}" for box in step["boxes"] if box["kept"] is wanted] for wanted in (True, False)
    )
    notes = [
        f"{word} {' '.join(scores[:_MOST_SCORES_SHOWN])}{' …' * (len(scores) > _MOST_SCORES_SHOWN)}"
        for word, scores in (("scores", kept), ("left out", dropped))
        if scores and step["operation"] not in ("order", "depth")
    ]
    notes += filter(None, [_METHOD_NOTES.get(step.get("method", "")), "as the viewer sees it" * ("frame" in step)])
    if step["seconds"] >= 0.05 and not step["cached"]:
        notes.append(f"{step['seconds']:.2f} s")
    elif step["operation"] not in ("relate", "at", "edge", "order", "one"):
        notes.append("cached" if step["cached"] else f"{step['seconds']:.2f} s")
    return " · ".join(notes)


def headline(result: Result) -> str:
    """The answer, with its nearest rival if that is a real possibility."""
    rival = next(iter(result.details.get("alternatives", [])), None)
    is_close = rival and rival["share"] >= 0.2 and result.answer not in ("yes", "no")
    return f"{result.answer}, possibly {rival['answer']}" if rival and is_close else str(result.answer)


def provenance(result: Result) -> str:
    path = (
        "the VLM"
        if result.source == "vlm"
        else "a program"
        if result.program
        else ", ".join(result.models) or "the colour and game models"
    )
    parts = [
        f"by {path}",
        f"confidence {result.confidence:.0%}" + " (uncalibrated)" * (not result.details.get("calibrated", True)),
    ]
    return " · ".join([*parts, f"{result.seconds:.2f} s", *[f"run {result.run}"] * bool(result.run)])


def marks(result: Result) -> list[dict[str, Any]]:
    """The boxes worth drawing: the answer's own, or else those that the program found and kept."""
    if result.boxes:
        phrases = [entry["phrase"] for entry in result.details.get("descriptions", [])]
        is_ranked = result.details.get("task") == "locate"
        return [
            {
                "image": 0,
                "box": box,
                "label": phrases[place] if phrases else str(place + 1),
                "kept": not (is_ranked and place),
                "group": place,
            }
            for place, box in enumerate(result.boxes)
        ]
    found: dict[tuple[Any, ...], dict[str, Any]] = {}
    for step in result.steps:
        for box in (
            step["boxes"]
            if step["operation"] in ("find", "exists", "the", "read", "says") and step.get("method") != "vlm"
            else ()
        ):
            if box["kept"] or box["score"] >= 0.2:
                found[box["image"], *box["box"]] = box | {
                    "label": f"{box['name']} {box['score']:.2f}",
                    "group": step["line"] or 0,
                }
    return list(found.values())
