"""The names that a program starts with, and the guards that its compiled code calls."""

import builtins
import math
import re
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from RestrictedPython.Guards import guarded_iter_unpack_sequence, guarded_unpack_sequence, safer_getattr_raise

from seewhy.api.functions import FUNCTIONS
from seewhy.api.numeric import numpy_subset
from seewhy.api.patches import ImagePatch, Patches
from seewhy.api.stubs import install
from seewhy.api.tracks import Tracks
from seewhy.api.video import VideoSegment
from seewhy.core.errors import NotFoundError
from seewhy.execution.sandbox import limits

_BUILTINS = """abs all any bin bool callable chr dict divmod enumerate filter float format frozenset hex int
    isinstance iter len list map max min next ord pow range repr reversed round set slice sorted str sum tuple
    zip ArithmeticError AssertionError AttributeError BaseException Exception IndexError KeyError LookupError
    NameError NotImplementedError OverflowError RuntimeError StopIteration TypeError ValueError
    ZeroDivisionError"""
_RE = """compile escape findall finditer fullmatch match search split sub subn error
    A ASCII I IGNORECASE M MULTILINE S DOTALL X VERBOSE"""
_TYPING = ("Any", "Dict", "List", "Optional", "Set", "Tuple", "Union")


class _Formatter(string.Formatter):
    """`str.format`, with each attribute in a field passing the same guard as one in code."""

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        from _string import formatter_field_name_split

        first, rest = formatter_field_name_split(field_name)
        value = self.get_value(first, args, kwargs)
        for is_attribute, key in rest:
            value = _get_attribute(value, key) if is_attribute else value[key]
        return value, first


def _get_attribute(owner: Any, name: str) -> Any:
    if type(name) is str and name in ("format", "format_map") and (owner is str or isinstance(owner, str)):

        def formatted(template: str, /, *args: Any, **kwargs: Any) -> str:
            return _Formatter().vformat(template, *((args, kwargs) if name == "format" else ((), *args)))

        return formatted if owner is str else lambda *args, **kwargs: formatted(str(owner), *args, **kwargs)
    return safer_getattr_raise(owner, name)


def _get_attribute_or(owner: Any, name: str, *default: Any) -> Any:
    if default and not name.startswith("_") and not hasattr(owner, name):
        return default[0]
    return _get_attribute(owner, name)


def _writable(target: Any) -> Any:
    if type(target) not in (list, dict, Patches, ImagePatch):
        raise TypeError(f"a program cannot change a {type(target).__name__}")
    return target


class Notes:
    """What a program printed, and the last value assigned on each line."""

    def __init__(self) -> None:
        self.printed = ""
        self.values: dict[int, Any] = {}

    def seen(self, line: int, value: Any) -> Any:
        self.values[line] = value
        return value

    def _call_print(self, *values: Any, sep: str = " ", end: str = "\n", flush: bool = False) -> None:
        self.printed = (self.printed + sep.join(map(str, values)) + end)[: limits.PRINTED_CHARACTERS]


def provided_modules() -> dict[str, SimpleNamespace]:
    return {
        "math": SimpleNamespace(**{name: value for name, value in vars(math).items() if not name.startswith("_")}),
        "numpy": numpy_subset(),
        "re": SimpleNamespace(**{name: getattr(re, name) for name in _RE.split()}),
        "typing": SimpleNamespace(**dict.fromkeys(_TYPING)),
    }


def public_names(modules: dict[str, SimpleNamespace]) -> dict[str, Any]:
    api: tuple[Callable[..., Any], ...] = (ImagePatch, Patches, VideoSegment, Tracks, NotFoundError, *FUNCTIONS)
    return (
        {name: getattr(builtins, name) for name in _BUILTINS.split()}
        | {member.__name__: member for member in api}
        | {"math": modules["math"], "np": modules["numpy"], "re": modules["re"], "getattr": _get_attribute_or}
        | {"hasattr": lambda owner, name: not name.startswith("_") and hasattr(owner, name)}
    )


def fresh_namespace(notes: Notes, stubs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    modules = provided_modules()
    return {
        "__builtins__": public_names(modules) | install(stubs) | {"__import__": lambda name, *_: modules[name]},
        "_getattr_": _get_attribute,
        "_getitem_": lambda owner, key: owner[key],
        "_getiter_": iter,
        "_iter_unpack_sequence_": guarded_iter_unpack_sequence,
        "_unpack_sequence_": guarded_unpack_sequence,
        "_apply_": lambda function, /, *args, **kwargs: function(*args, **kwargs),
        "_write_": _writable,
        "_print_": lambda _: notes,
        "_seen_": notes.seen,
    }
