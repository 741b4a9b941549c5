"""The API's signatures and docstrings, as data for the prompt, the grammar, `check` and the docs."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from seewhy.api import terms
from seewhy.api.functions import FUNCTIONS
from seewhy.api.patches import ImagePatch, Patches
from seewhy.api.tracks import Course, Rank, Track, Tracks
from seewhy.api.video import Times, VideoSegment

TERMS: dict[str, tuple[str, ...]] = {
    name: get_args(getattr(terms, name)) for name in ("Relation", "Side", "Way", "Edge", "Order")
}
VIDEO_TERMS: dict[str, tuple[str, ...]] = {"Course": get_args(Course), "Rank": get_args(Rank)}
PATCH_ATTRIBUTES = tuple(ImagePatch.__annotations__)
VIDEO_ATTRIBUTES = tuple(VideoSegment.__annotations__)
VIDEO_CLASSES = (VideoSegment, Times, Tracks, Track)


@dataclass(frozen=True)
class Entry:
    owner: str
    name: str
    parameters: tuple[inspect.Parameter, ...]
    returns: str
    summary: str

    @property
    def signature(self) -> str:
        parameters = ", ".join(map(str, self.parameters)).replace("'", "")
        return f"{self.name}({parameters}) -> {self.returns}"


def _entry(owner: str, function: Callable[..., Any]) -> Entry:
    signature = inspect.signature(function)
    parameters = tuple(parameter for name, parameter in signature.parameters.items() if name != "self")
    return Entry(owner, function.__name__, parameters, signature.return_annotation, inspect.getdoc(function) or "")


def _methods_of(*owners: type) -> list[Entry]:
    members = ((owner, name, member) for owner in owners for name, member in vars(owner).items())
    return [_entry(owner.__name__, member) for owner, name, member in members if not name.startswith("_")]


_HELPERS = [*_methods_of(ImagePatch, Patches), *(_entry("", function) for function in FUNCTIONS)]
VIDEO_ENTRIES = _methods_of(*VIDEO_CLASSES)
"""The calls of programs about a video, which those about a photo need not know."""


def entries() -> list[Entry]:
    """Lists the calls that run inside the sandbox, unlike operations."""
    return _HELPERS


def as_stub(api: Sequence[Entry]) -> str:
    """Writes the API as a Python stub."""
    has_video = any(entry.owner == VideoSegment.__name__ for entry in api)
    words = TERMS | VIDEO_TERMS if has_video else TERMS
    lines = [f"{name} = Literal{list(values)}".replace("'", '"') for name, values in words.items()]
    headers = {
        "ImagePatch": f'class ImagePatch:\n    """{ImagePatch.__doc__}"""\n'
        f"    # Attributes: {', '.join(PATCH_ATTRIBUTES)}\n"
        "    def __init__(image, left=None, lower=None, right=None, upper=None): ...",
        "Patches": f'class Patches(list):\n    """{Patches.__doc__}"""',
        "": "# Functions",
    }
    if has_video:
        headers |= {one.__name__: f'class {one.__name__}:\n    """{one.__doc__}"""' for one in VIDEO_CLASSES}
        headers["VideoSegment"] += f"\n    # Attributes: {', '.join(VIDEO_ATTRIBUTES)}\n    def __init__(video): ..."
    for owner, header in headers.items():
        indent = "    " * bool(owner)
        lines += ["", header]
        lines += [f'{indent}def {e.signature}:\n{indent}    """{e.summary}"""' for e in api if e.owner == owner]
    return "\n".join(lines)
