"""The language guard: which Python is accepted."""

import ast
import warnings
from types import CodeType
from typing import Any

from RestrictedPython.compile import compile_restricted_exec
from RestrictedPython.transformer import RestrictingNodeTransformer

from seewhy.core.errors import RefusedError
from seewhy.execution.sandbox import limits

FILENAME = "<program>"
ENTRY_POINT = "execute_command"
PROVIDED_MODULES = ("math", "numpy", "re", "typing")
"""Importing one of these gives the sandbox's own small namespace. No import reaches a real module."""


def _call(name: str, *arguments: ast.expr, at: ast.AST) -> ast.Call:
    call = ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
    return ast.fix_missing_locations(ast.copy_location(call, at))


class Policy(RestrictingNodeTransformer):
    """RestrictedPython, widened to the ordinary code that LLMs write and closed to imports and classes."""

    def check_name(self, node: Any, name: str | None, allow_magic_methods: bool = False) -> None:
        # The guards are named `_like_this_`, so a program's own `_helper` cannot shadow one.
        if name and name.startswith("_") and not name.endswith("_") and not name.startswith(("__", "_print", "_tmp")):
            return
        super().check_name(node, name)

    def visit_Import(self, node: ast.Import) -> Any:
        return self._provided_import(node, [alias.name for alias in node.names])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        return self._provided_import(node, ["." * node.level + (node.module or "")])

    def _provided_import(self, node: ast.Import | ast.ImportFrom, modules: list[str]) -> Any:
        for module in modules:
            if module not in PROVIDED_MODULES:
                self.error(node, f"importing {module} is not allowed")
        return self.check_import_names(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        is_simple = len(node.targets) == 1 and isinstance(node.targets[0], ast.Name)
        checked = super().visit_Assign(node)
        if is_simple:
            node.value = _call("_seen_", ast.Constant(node.lineno), node.value, at=node.value)
        return checked

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        # Visiting the target puts the write guard around it.
        return self.node_contents_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns = None
        return super().visit_FunctionDef(node)

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = None
        return node

    def visit_Nonlocal(self, node: ast.Nonlocal) -> Any:
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self.error(node, "defining classes is not allowed")
        return node


def parse(source: str) -> ast.Module:
    if len(source) > limits.PROGRAM_CHARACTERS:
        raise RefusedError(f"the program is longer than the limit of {limits.PROGRAM_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, FILENAME)
    except SyntaxError as error:
        raise RefusedError(f"syntax error: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError, MemoryError):
        raise RefusedError("the program is nested too deeply, or is not text") from None


def compile_program(source: str) -> CodeType:
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = compile_restricted_exec(parse(source), FILENAME, policy=Policy)
    except SyntaxError as error:
        raise RefusedError(f"syntax error: {error.msg}", error.lineno) from None
    except RecursionError:
        raise RefusedError("the program is nested too deeply") from None
    if compiled.code is None:
        place, _, reason = compiled.errors[0].partition(": ")
        line = place.removeprefix("Line ")
        raise RefusedError(reason.rstrip("."), int(line) if line.isdecimal() else None)
    return compiled.code
