"""Registers the operations that ship with seewhy."""

from seewhy.execution.operation import Operation
from seewhy.operations import attributes, masks, objects, pose, queries, spatial, text, values, viewpoints
from seewhy.plugins import Register, hookimpl


@hookimpl
def register_operations(register: Register) -> None:
    for module in (objects, attributes, spatial, masks, pose, viewpoints, text, values, queries):
        register(*(member for member in vars(module).values() if isinstance(member, Operation)))
