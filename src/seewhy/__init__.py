"""Answer questions about images with small, inspectable programs."""

from importlib import import_module

__version__ = "0.3.0"

# Resolved on first use, so that the command and the sandbox start without the engine's imports.
_EXPORTS = {
    "ask": "tasks.shortcuts",
    "locate": "tasks.shortcuts",
    "Engine": "engine",
    "Request": "core.request",
    "Result": "core.result",
    "Settings": "settings",
    "SeewhyError": "core.errors",
    "InputError": "core.errors",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from seewhy.core.errors import InputError, SeewhyError
    from seewhy.core.request import Request
    from seewhy.core.result import Result
    from seewhy.engine import Engine
    from seewhy.settings import Settings
    from seewhy.tasks.shortcuts import ask, locate

__all__ = ["Engine", "InputError", "Request", "Result", "SeewhyError", "Settings", "ask", "locate"]


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'seewhy' has no attribute {name!r}")
    return getattr(import_module(f"seewhy.{_EXPORTS[name]}"), name)
