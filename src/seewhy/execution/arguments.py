"""Checks what the sandbox sends, which is not trusted, against an operation's annotations."""

import inspect
from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from seewhy.core.boxes import Region
from seewhy.core.errors import ProgramError
from seewhy.execution.operation import Operation, Regions
from seewhy.media.images import Picture

_LONGEST_TEXT, _LONGEST_LIST = 2000, 300
LARGEST_NUMBER = 1e15
_TYPE_NAMES = {Region: "a patch", Regions: "patches", str: "a string", int: "a whole number", float: "a number"}


class _WrongTypeError(Exception):
    pass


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
                page, quantity = value.get("page", 0), value.get("quantity", 1)
                if type(page) is type(quantity) is int and 0 <= page <= pictures[image].page_count:
                    chance = float(min(max(score, 0), 1))
                    return Region(image, (x0, y0, x1, y1), checked_text("name", name), chance, page, quantity)
    raise ProgramError("a patch's edges must be whole pixels inside its image; use crop to make a new one")


def checked_arguments(
    declared: Operation, given: list[Any], named: dict[str, Any], pictures: Sequence[Picture]
) -> inspect.BoundArguments:
    try:
        bound = declared.signature.bind(*given, **named)
    except TypeError as error:
        raise ProgramError(f"{declared.name}: {checked_text('message', str(error)[:200])}") from None
    for name, value in bound.arguments.items():
        parameter = declared.signature.parameters[name]
        is_variadic = parameter.kind == parameter.VAR_POSITIONAL
        label = name.replace("_", " ")
        try:
            values = [
                _checked(label, item, parameter.annotation, pictures) for item in (value if is_variadic else [value])
            ]
        except _WrongTypeError:
            raise ProgramError(f"{declared.name}: the {label} must be {_described(parameter.annotation)}") from None
        if parameter.default is parameter.empty and any(isinstance(v, str) and not v.strip() for v in values):
            raise ProgramError(f"the {label} is empty")
        bound.arguments[name] = tuple(values) if is_variadic else values[0]
    return bound


def images_in(given: Any) -> list[int]:
    """Lists the images of the patches in a call's arguments."""
    match given:
        case {"image": int(image)}:
            return [image]
        case {"patches": list(items)} | list(items):
            return [image for item in items for image in images_in(item)]
    return []


def _described(wanted: Any) -> str:
    if get_origin(wanted) in (Union, UnionType):
        return " or ".join(_described(option) for option in get_args(wanted) if option is not NoneType)
    return _TYPE_NAMES.get(wanted, "a string" if get_origin(wanted) is Literal else "a list")


def checked_text(name: str, value: str) -> str:
    if len(value) > _LONGEST_TEXT:
        raise ProgramError(f"the {name} is longer than the limit of {_LONGEST_TEXT:,} characters")
    return value.encode("utf-8", "replace").decode()


def _items(name: str, value: Any, fewest: int) -> list[Any]:
    if not isinstance(value, list):
        raise _WrongTypeError
    if not fewest <= len(value) <= _LONGEST_LIST:
        raise ProgramError(f"the {name} must be a list of {fewest} to {_LONGEST_LIST} items")
    return value


def _checked(name: str, value: Any, wanted: Any, pictures: Sequence[Picture]) -> Any:
    origin, options = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        for option in options:
            try:
                return _checked(name, value, option, pictures)
            except _WrongTypeError:
                continue
    elif origin is Literal and isinstance(value, str):
        if value not in options:
            raise ProgramError(f"unknown {name} {checked_text(name, value[:40])!r}; use one of: {', '.join(options)}")
        return value
    elif origin is list:
        return [_checked(name, item, options[0], pictures) for item in _items(name, value, 1)]
    elif wanted is Regions:
        members, label = (value.get("patches"), value.get("name")) if isinstance(value, dict) else (value, "object")
        regions = [_checked(name, item, Region, pictures) for item in _items(name, members, 0)]
        return Regions(regions, _checked(name, label, str, pictures))
    elif wanted is Region and isinstance(value, dict) and "patches" not in value:
        return checked_region(value, pictures)
    elif wanted is str and isinstance(value, str):
        return checked_text(name, value)
    elif wanted is bool:
        return bool(value)
    elif wanted is NoneType and value is None:
        return None
    elif wanted in (int, float) and isinstance(value, int | wanted) and abs(value) < LARGEST_NUMBER:
        return value
    raise _WrongTypeError
