"""Turns each command's arguments into the fields of its `Request`, for the command line and Python alike."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result

Fields = dict[str, Any]
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".ods")


def is_color(word: object) -> bool:
    is_hex = isinstance(word, str) and re.fullmatch(r"#.*|[0-9a-fA-F]{3}|[0-9a-fA-F]{6}", word)
    return bool(is_hex) and not os.path.exists(str(word))


def plan(question: str, task: str, images: int, video: bool) -> Request:
    if video and (task, images) != ("ask", 1):
        raise InputError("--video plans a question about one video, so it goes with neither --images nor --task")
    return Request(question, task="plan", options={"task": "video" if video else task, "images": images}, record=False)


def offering(choices: str | Iterable[object] | None) -> Fields:
    """Gives the options that hold an answer to a list of choices, or to those typed in one string."""
    if choices is None:
        return {}
    from seewhy.language.choices import checked, split

    return {"choices": list(checked(split(choices) if isinstance(choices, str) else list(map(str, choices))))}


def follow_up(last: Result | None) -> Fields:
    """Gives the options that let a question refer to the turn before."""
    if last is None or last.error_kind == InputError.kind:
        return {}
    answer = ("yes" if last.value else "no") if isinstance(last.value, bool) else last.answer
    language = last.details.get("language", "en")
    return {"earlier": {"question": last.asked, "answer": answer or "none", "language": language}}


def classify(labels: Sequence[str]) -> Fields:
    return {"task": "classify", "options": {"labels": list(labels)}}


def describe(box: list[float] | None, everything: bool, purpose: str, context: str) -> Fields:
    if box and everything:
        raise InputError("give --box or --all, not both")
    if purpose not in ("alt", "caption"):
        raise InputError(f"the purpose must be alt or caption, not {purpose!r}")
    options = {"box": box, "purpose": purpose, "context": context}
    return {"task": "describe" if box or everything else "caption", "options": options}


def color(subject: Any, box: list[float] | None, against: Sequence[str], hear: str | None) -> tuple[list[Any], Fields]:
    """Gives the images, of which a hex colour has none, and the other fields."""
    images, name = [] if is_color(subject) else [subject], subject if isinstance(subject, str) else ""
    if images and name.isalnum() and not os.path.exists(name):
        raise InputError(f"{name} is neither a file nor a hex colour, such as '#1e90ff'")
    if box and not images:
        raise InputError("--box is a region of an image, so it cannot go with a hex colour")
    others = [color for group in against for color in group.replace(",", " ").split()]
    options = {"color": name, "box": box, "against": others, "hear": hear}
    return images, {"question": hear or f"color {name}".strip(), "task": "color", "options": options}


def game(
    referents: Sequence[Any], hear: str | None, say: str | None, levels: int | None, converge: bool, **rules: Any
) -> tuple[list[Any], Fields]:
    """Gives the images, of which colours and a table have none, and the other fields."""
    if hear and say:
        raise InputError("give --hear or --say, not both")
    options, images = {"hear": hear, "say": say, **rules}, []
    if converge or levels is not None:
        options["depth"] = None if converge else levels
    if referents and all(map(is_color, referents)):
        options["colors"] = list(referents)
    elif len(referents) == 1 and _is_table(referents[0]):
        from seewhy.batch.tables import read_matrix

        options["matrix"] = read_matrix(Path(referents[0]))
    else:
        images = list(referents)
    return images, {"question": hear or (f"say {say}" if say else ""), "task": "game", "options": options}


def _is_table(referent: object) -> bool:
    return isinstance(referent, str | Path) and Path(referent).suffix.lower() in _TABLE_ENDINGS
