"""Answer questions about images with small, inspectable programs."""

__version__ = "0.4.0"

# Resolved on first use, so that the command and the sandbox start without the engine's imports.
_EXPORTS = {
    "shortcuts": ("ask", "locate"),
    "engine": ("Engine",),
    "settings": ("Settings",),
    "core.request": ("Request",),
    "core.result": ("Result",),
    "core.errors": ("SeewhyError", "InputError"),
    "core.boxes": ("Region",),
    "core.detections": ("Detections",),
    "context": ("RunContext", "Task"),
    "execution.call": ("Call",),
    "execution.operation": ("Regions", "operation"),
    "models": ("roles",),
    "models.backend": ("Backend", "Capabilities"),
    "models.download": ("Files",),
    "plugins": ("hookimpl",),
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from seewhy.context import RunContext, Task
    from seewhy.core.boxes import Region
    from seewhy.core.detections import Detections
    from seewhy.core.errors import InputError, SeewhyError
    from seewhy.core.request import Request
    from seewhy.core.result import Result
    from seewhy.engine import Engine
    from seewhy.execution.call import Call
    from seewhy.execution.operation import Regions, operation
    from seewhy.models import roles
    from seewhy.models.backend import Backend, Capabilities
    from seewhy.models.download import Files
    from seewhy.plugins import hookimpl
    from seewhy.settings import Settings
    from seewhy.shortcuts import ask, locate

__all__ = [
    "Backend", "Call", "Capabilities", "Detections", "Engine", "Files", "InputError", "Region", "Regions", "Request",
    "Result", "RunContext", "SeewhyError", "Settings", "Task", "ask", "hookimpl", "locate", "operation", "roles",
]  # fmt: skip


def __getattr__(name: str) -> object:
    module = next((module for module, names in _EXPORTS.items() if name in names), None)
    if module is None:
        raise AttributeError(f"module 'seewhy' has no attribute {name!r}")
    return getattr(__import__(f"seewhy.{module}", fromlist=[name]), name)
