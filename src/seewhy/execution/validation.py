"""Says, without running it, whether the sandbox accepts a program and its API names exist."""

import ast
import difflib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from seewhy.api.reference import PATCH_ATTRIBUTES, TERMS, VIDEO_ATTRIBUTES, VIDEO_ENTRIES, VIDEO_TERMS, Entry
from seewhy.core.errors import RefusedError
from seewhy.execution.operation import api_entries
from seewhy.execution.sandbox.namespace import provided_modules, public_names
from seewhy.execution.sandbox.policy import ENTRY_POINT, compile_program, parse

_VALUE_TYPES = (str, list, dict, set, tuple, int, float, range, re.Match, re.Pattern)


@lru_cache(maxsize=256)
def check_program(source: str) -> None:
    """Raises `RefusedError` with the line and the reason."""
    compile_program(source)
    tree = parse(source)
    entry = next((node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == ENTRY_POINT), None)
    if entry is None:
        raise RefusedError(f"the program must define {ENTRY_POINT}(image)")
    if not entry.args.args and not entry.args.posonlyargs:
        raise RefusedError(f"{ENTRY_POINT} must take the image as its argument", entry.lineno)
    if problem := min(_problems(tree), default=None):
        raise RefusedError(problem[1], problem[0])


def _suggestion(name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, sorted(known), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""


def _bound_names(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                yield name
            case ast.ExceptHandler(name=str(name)):
                yield name
            case ast.alias():
                yield node.asname or node.name


def _without_annotations(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from _without_annotations(child)


def _problems(tree: ast.Module) -> Iterator[tuple[int, str]]:
    modules = provided_modules()
    bound = set(_bound_names(tree))
    names = {*public_names(modules), *bound, "print", *(entry.name for entry in api_entries() if not entry.owner)}
    methods = [entry for entry in api_entries() if entry.owner]
    api_attributes = {*PATCH_ATTRIBUTES}
    if any(isinstance(node, ast.Name) and node.id == "VideoSegment" for node in ast.walk(tree)):
        methods, api_attributes = methods + VIDEO_ENTRIES, api_attributes | {*VIDEO_ATTRIBUTES}
    api_attributes |= {method.name for method in methods}
    attributes = (
        api_attributes | {"args"} | {name for owner in (*_VALUE_TYPES, *modules.values()) for name in dir(owner)}
    )
    attributes |= {
        node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    }
    for node in _without_annotations(tree):
        match node:
            case ast.Name(id=name) if name not in names:
                yield node.lineno, f"{name!r} is not available to programs{_suggestion(name, names)}"
            case ast.Attribute(value=ast.Name(id="np" | "math" | "re" as module), attr=name):
                offered = vars(modules["numpy" if module == "np" else module])
                if name not in offered:
                    yield node.lineno, f"{module}.{name} is not available to programs{_suggestion(name, offered)}"
            case ast.Attribute(attr=name) if name not in attributes:
                yield node.lineno, f"there is no method or attribute {name!r}{_suggestion(name, api_attributes)}"
            case ast.Call(func=ast.Attribute(attr=name), args=[ast.Constant(value=str(word)), *_]):
                if problem := _term_problem([method for method in methods if method.name == name], word):
                    yield node.lineno, problem


def _term_problem(namesakes: list[Entry], word: str) -> str | None:
    kinds = [method.parameters[0].annotation for method in namesakes if method.parameters]
    allowed = [term for kind in kinds for term in (TERMS | VIDEO_TERMS).get(kind, ())]
    if not allowed or word in allowed:
        return None
    hint = _suggestion(word, allowed) or f"; it takes {', '.join(allowed)}"
    return f"{namesakes[0].name} does not take {word!r}{hint}"
