"""The API's signatures and docstrings, as data for the prompt, the grammar, `check` and the docs."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from seewhy.api import terms
from seewhy.api.functions import FUNCTIONS
from seewhy.api.patches import ImagePatch, Patches

TERMS: dict[str, tuple[str, ...]] = {
    name: get_args(getattr(terms, name)) for name in ("Relation", "Side", "Edge", "Order")
}
PATCH_ATTRIBUTES = tuple(ImagePatch.__annotations__)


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


_HELPERS = [
    *(
        _entry(owner.__name__, member)
        for owner in (ImagePatch, Patches)
        for name, member in vars(owner).items()
        if not name.startswith("_")
    ),
    *(_entry("", function) for function in FUNCTIONS),
]


def entries() -> list[Entry]:
    """Lists the calls that run inside the sandbox, unlike operations."""
    return _HELPERS


def as_stub(api: Sequence[Entry]) -> str:
    """Writes the API as a Python stub."""
    lines = [f"{name} = Literal{list(values)}".replace("'", '"') for name, values in TERMS.items()]
    headers = {
        "ImagePatch": f'class ImagePatch:\n    """{ImagePatch.__doc__}"""\n'
        f"    # Attributes: {', '.join(PATCH_ATTRIBUTES)}\n"
        "    def __init__(image, left=None, lower=None, right=None, upper=None): ...",
        "Patches": f'class Patches(list):\n    """{Patches.__doc__}"""',
        "": "# Functions",
    }
    for owner, header in headers.items():
        indent = "    " * bool(owner)
        lines += ["", header]
        lines += [f'{indent}def {e.signature}:\n{indent}    """{e.summary}"""' for e in api if e.owner == owner]
    return "\n".join(lines)
