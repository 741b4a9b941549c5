"""Gives programs a method or function for each operation, which passes the call out of the sandbox."""

from collections.abc import Callable, Iterable
from typing import Any

from seewhy.api.channel import CHANNEL
from seewhy.api.patches import ImagePatch, Patches

_OWNERS = {"ImagePatch": ImagePatch, "Patches": Patches}


def install(stubs: Iterable[tuple[str, str]]) -> dict[str, Callable[..., Any]]:
    """Adds the methods to their classes, and returns the functions."""
    functions = {}
    for owner, name in stubs:
        if owner:
            setattr(_OWNERS[owner], name, stub(name))
        else:
            functions[name] = stub(name)
    return functions


def stub(name: str) -> Callable[..., Any]:
    def call(*given: Any, **named: Any) -> Any:
        passed: list[ImagePatch] = []
        arguments = [_as_json(value, passed) for value in given]
        reply = CHANNEL.get()(name, arguments, {key: _as_json(value, passed) for key, value in named.items()})
        if "value" in reply:
            return reply["value"]
        # A patch that comes back is the program's own object, with whatever it has stored on it.
        own = {repr(patch._region()): patch for patch in passed}
        sources = {patch._image._index: patch for patch in passed}

        def as_patch(region: dict[str, Any]) -> ImagePatch:
            return own.get(repr(region)) or sources[region["image"]]._patch(region)

        if "patch" in reply:
            return as_patch(reply["patch"])
        patches = Patches(map(as_patch, reply["patches"]))
        patches._name = reply["name"]
        return patches

    return call


def _as_json(value: Any, passed: list[ImagePatch]) -> Any:
    if isinstance(value, ImagePatch):
        passed.append(value)
        return value._region()
    if value is None or isinstance(value, str | int | float):
        return value
    if not isinstance(value, Iterable):
        raise TypeError(f"a {type(value).__name__} cannot be passed to this call")
    items = [_as_json(item, passed) for item in value]
    return {"patches": items, "name": value._name} if isinstance(value, Patches) else items
