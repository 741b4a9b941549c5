"""The hooks through which back ends, operations and tasks are registered, the built-in ones too."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, Literal

import pluggy

from seewhy.core.errors import InputError

hookimpl = pluggy.HookimplMarker("seewhy")
_hookspec = pluggy.HookspecMarker("seewhy")
Register = Callable[..., None]
"""Takes any number of declarations."""
Hook = Literal["register_backends", "register_operations", "register_tasks"]

_BUILT_IN: dict[Hook, str] = {
    "register_backends": "seewhy.backends.built_in",
    "register_operations": "seewhy.operations.built_in",
    "register_tasks": "seewhy.tasks.built_in",
}


class _Hooks:
    @_hookspec
    def register_backends(self, register: Register) -> None:
        """Call `register` with each `Backend`."""

    @_hookspec
    def register_operations(self, register: Register) -> None:
        """Call `register` with each function that `@operation` declares."""

    @_hookspec
    def register_tasks(self, register: Register) -> None:
        """Call `register` with each `Task`."""


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("seewhy")
    manager.add_hookspecs(_Hooks)
    manager.load_setuptools_entrypoints("seewhy")
    return manager


@cache
def registered(hook: Hook) -> tuple[Any, ...]:
    """Collects what the installed plug-ins declare through a hook, and then what seewhy itself does."""
    declared: list[Any] = []
    built_in = import_module(_BUILT_IN[hook])
    try:
        manager = _manager()
        if not manager.is_registered(built_in):
            manager.register(built_in)
        getattr(manager.hook, hook)(register=lambda *declarations: declared.extend(declarations))
    except Exception as error:
        raise InputError(f"an installed plug-in failed, so mend or uninstall it: {error!r}") from error
    return tuple(declared)


def installed() -> list[str]:
    """Names the outside plug-ins and their versions."""
    return sorted(f"{package.project_name} {package.version}" for _, package in _manager().list_plugin_distinfo())
