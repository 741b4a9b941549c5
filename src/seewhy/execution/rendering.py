"""A program's returned value as a short string, and as data."""

from typing import Any

from seewhy.core.errors import LimitError, ProgramError
from seewhy.core.result import Value
from seewhy.execution.sandbox.limits import ANSWER_CHARACTERS


def rendered(value: Any) -> str:
    """Writes out a returned value, in which a patch is a dict with its `box`."""
    text = _rendered(value, 0)
    if len(text) > ANSWER_CHARACTERS:
        raise LimitError(f"the answer is longer than the limit of {ANSWER_CHARACTERS:,} characters")
    if not text.strip():
        raise ProgramError("the program returned an empty answer")
    return text


def _rendered(value: Any, nesting: int) -> str:
    match value:
        case None:
            raise ProgramError("the program returned nothing")
        case bool():
            return "yes" if value else "no"
        case float():
            return _decimal(value)
        case list() if nesting < 10:
            return ", ".join(_rendered(item, nesting + 1) for item in value) or "none"
        case {"entries": dict(entries)} if nesting < 10:
            shown = {key: "none" if item is None else _rendered(item, nesting + 1) for key, item in entries.items()}
            return ", ".join(f"{key}: {item}" for key, item in shown.items()) or "none"
        case {"box": box}:
            return str(box)
        case int() | str():
            return str(value)
    raise ProgramError("the program returned something that is no answer")


def _decimal(value: float) -> str:
    """Writes six significant digits, but never drops the cents of a large amount."""
    if value.is_integer() or abs(value) >= 10_000:
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return f"{value:.6g}"


def as_value(value: Any) -> Value:
    """Gives a value that could be rendered as data, with each patch as its box, and yes or no as a bool."""
    if isinstance(value, str) and value.lower() in ("yes", "no"):
        return value.lower() == "yes"
    if isinstance(value, list):
        return [as_value(item) for item in value]
    if isinstance(value, dict) and isinstance(value.get("entries"), dict):
        return {key: as_value(item) for key, item in value["entries"].items()}
    return value["box"] if isinstance(value, dict) else value
