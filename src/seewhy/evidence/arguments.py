"""Checks the arguments of a perception call, which come from the sandbox and are not trusted."""

from collections.abc import Sequence
from typing import Any

from seewhy.api.reference import TERMS
from seewhy.core.boxes import Region
from seewhy.core.errors import ProgramError
from seewhy.media.images import Picture

_LONGEST_TEXT, _LONGEST_LIST = 2000, 300


def checked_region(value: Any, pictures: Sequence[Picture]) -> Region:
    match value:
        case {
            "image": int(image),
            "box": [int(x0), int(y0), int(x1), int(y1)],
            "name": str(name),
            "score": int(score) | float(score),
        }:
            if (
                0 <= image < len(pictures)
                and 0 <= x0 <= x1 <= pictures[image].width
                and 0 <= y0 <= y1 <= pictures[image].height
            ):
                return Region(image, (x0, y0, x1, y1), _text("name", name), float(min(max(score, 0), 1)))
    raise ProgramError("a patch's edges must be whole pixels inside its image; use crop to make a new one")


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise ProgramError(f"the {name} must be a string, not {type(value).__name__}")
    if len(value) > _LONGEST_TEXT:
        raise ProgramError(f"the {name} is longer than the limit of {_LONGEST_TEXT:,} characters")
    return value.encode("utf-8", "replace").decode()


def checked_argument(name: str, value: Any, pictures: Sequence[Picture]) -> Any:
    if name == "region":
        return checked_region(value, pictures)
    if name in ("regions", "others", "options", "texts"):
        if not isinstance(value, list) or len(value) > _LONGEST_LIST or not (value or name == "others"):
            raise ProgramError(f"the {name} must be a list of 1 to {_LONGEST_LIST} items")
        return [
            checked_region(item, pictures) if name in ("regions", "others") else _text(name[:-1], item)
            for item in value
        ]
    if name == "long_answer":
        return bool(value)
    text = _text(name, value)
    allowed = TERMS.get(name.capitalize())
    if allowed and text not in allowed:
        raise ProgramError(f"unknown {name} {text[:40]!r}; use one of: {', '.join(allowed)}")
    if not text.strip() and name != "prefix":
        raise ProgramError(f"the {name} is empty")
    return text
