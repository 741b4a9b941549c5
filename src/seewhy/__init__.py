"""Answer questions about images with small, inspectable programs."""

__version__ = "0.5.0"

# Resolved on first use, so that the command and the sandbox start without the engine's imports.
_EXPORTS = {
    "shortcuts.questions": ("Chat", "ask", "check", "classify", "color", "describe", "game", "locate", "plan", "run"),
    "shortcuts.folders": (
        "evaluate", "export", "files", "filter", "forget", "index", "index_status", "run_batch", "search", "table",
    ),
    "shortcuts.directions": ("follow_route", "give_route"),
    "shortcuts.runs": ("corrections", "delete_runs", "edit", "history", "show"),
    "shortcuts.set_up": ("calibrate", "diagnose", "list_models", "manage_models", "unload"),
    "shortcuts.results": ("Answer", "FileList"),
    "shortcuts.engines": ("Engine",),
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
}  # fmt: skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from seewhy.context import RunContext, Task
    from seewhy.core.boxes import Region
    from seewhy.core.detections import Detections
    from seewhy.core.errors import InputError, SeewhyError
    from seewhy.core.request import Request
    from seewhy.core.result import Result
    from seewhy.execution.call import Call
    from seewhy.execution.operation import Regions, operation
    from seewhy.models import roles
    from seewhy.models.backend import Backend, Capabilities
    from seewhy.models.download import Files
    from seewhy.plugins import hookimpl
    from seewhy.settings import Settings
    from seewhy.shortcuts.directions import follow_route, give_route
    from seewhy.shortcuts.engines import Engine
    from seewhy.shortcuts.folders import evaluate, export, files, forget, index, index_status, run_batch, search, table
    from seewhy.shortcuts.folders import filter as filter
    from seewhy.shortcuts.questions import Chat, ask, check, classify, color, describe, game, locate, plan, run
    from seewhy.shortcuts.results import Answer, FileList
    from seewhy.shortcuts.runs import corrections, delete_runs, edit, history, show
    from seewhy.shortcuts.set_up import calibrate, diagnose, list_models, manage_models, unload

# `filter` is left out, so that `import *` does not hide the builtin.
__all__ = [
    "Answer", "Backend", "Call", "Capabilities", "Chat", "Detections", "Engine", "FileList", "Files", "InputError",
    "Region", "Regions", "Request", "Result", "RunContext", "SeewhyError", "Settings", "Task", "ask", "calibrate",
    "check", "classify", "color", "corrections", "delete_runs", "describe", "diagnose", "edit", "evaluate", "export",
    "files", "follow_route", "forget", "game", "give_route", "history", "hookimpl", "index", "index_status",
    "list_models", "locate", "manage_models", "operation", "plan", "roles", "run", "run_batch", "search", "show",
    "table", "unload",
]  # fmt: skip


def __getattr__(name: str) -> object:
    module = next((module for module, names in _EXPORTS.items() if name in names), None)
    if module is None:
        raise AttributeError(f"module 'seewhy' has no attribute {name!r}")
    return getattr(__import__(f"seewhy.{module}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return ["__version__", *(name for names in _EXPORTS.values() for name in names)]
