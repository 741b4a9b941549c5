"""How an operation is declared. The sandbox's stub, the argument checks, the prompt and the manual derive from it."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, Self, get_type_hints

from seewhy import plugins
from seewhy.api import reference
from seewhy.core.boxes import Region
from seewhy.core.errors import InputError
from seewhy.core.steps import Style
from seewhy.models.roles import Role

Owner = Literal["ImagePatch", "Patches", ""]
"""The class whose method it is, or nothing for a function."""


class Regions(list[Region]):
    """What programs see as `Patches`. Its name says what was looked for, for messages."""

    def __init__(self, regions: Iterable[Region] = (), name: str = "object") -> None:
        super().__init__(regions)
        self.name = name

    def narrowed(self, places: Iterable[int], wording: str = "") -> Self:
        return type(self)((self[place] for place in places), f"{self.name} {wording}".strip())


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    owners: tuple[Owner, ...]
    role: Role[Any] | None
    reliability: float
    style: Style

    @property
    def name(self) -> str:
        return self.function.__name__.rstrip("_")

    @cached_property
    def signature(self) -> inspect.Signature:
        """The function's signature without the `Call`, and with its annotations as types."""
        types = get_type_hints(self.function)
        _, *parameters = inspect.signature(self.function).parameters.values()
        return inspect.Signature([parameter.replace(annotation=types[parameter.name]) for parameter in parameters])

    def entry(self, owner: Owner) -> reference.Entry:
        written = inspect.signature(self.function)
        parameters = list(written.parameters.values())[2 if owner else 1 :]
        return reference.Entry(
            owner,
            self.name,
            tuple(parameter.replace(annotation=_as_programs_see(parameter.annotation)) for parameter in parameters),
            _as_programs_see(written.return_annotation),
            inspect.getdoc(self.function) or "",
        )


def operation(
    *owners: Owner, role: Role[Any] | None = None, reliability: float = 1.0, style: Style = "scores"
) -> Callable[[Callable[..., Any]], Operation]:
    """Declares a function as a call that programs can make.

    The function takes a `Call`, then its owner's `Region` or `Regions`, then the program's arguments, which are
    checked against its annotations. No answer that uses it gets more confidence than `reliability`.
    """
    return lambda function: Operation(function, owners or ("",), role, reliability, style)


def _as_programs_see(annotation: Any) -> str:
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return re.sub(r"\bRegions\b", "Patches", re.sub(r"\bRegion\b", "ImagePatch", re.sub(r"\b(?:\w+\.)+", "", text)))


@cache
def operations() -> dict[str, Operation]:
    table: dict[str, Operation] = {}
    taken = {(entry.owner, entry.name) for entry in reference.entries()}
    taken |= {("ImagePatch", name) for name in reference.PATCH_ATTRIBUTES} | {("Patches", name) for name in dir(list)}
    for declared in plugins.registered("register_operations"):
        if (
            declared.name in table
            or any((owner, declared.name) in taken for owner in declared.owners)
            or declared.name.startswith("_")
        ):
            raise InputError(f"a plug-in's operation cannot be named {declared.name!r}")
        table[declared.name] = declared
    return table


@cache
def api_entries() -> list[reference.Entry]:
    """Lists all that programs can call: the operations, then the helpers that run inside the sandbox."""
    declared = [one.entry(owner) for one in operations().values() for owner in one.owners]
    return [*declared, *reference.entries()]


def stubs() -> list[tuple[str, str]]:
    """Gives the owner and name of each operation, which is all that the sandbox needs to offer it."""
    return [(owner, name) for name, declared in operations().items() for owner in declared.owners]
