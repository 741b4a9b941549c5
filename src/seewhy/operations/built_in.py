"""Registers the operations that ship with seewhy."""

from seewhy.execution.operation import Operation
from seewhy.operations import attributes, objects, queries, spatial, text, values
from seewhy.plugins import Register, hookimpl


@hookimpl
def register_operations(register: Register) -> None:
    for module in (objects, attributes, spatial, text, values, queries):
        register(*(member for member in vars(module).values() if isinstance(member, Operation)))
