"""Reads from a planned program what a picture must be like for it to return true, and what it counts."""

import ast
from collections.abc import Iterator

from seewhy.execution.operation import api_entries


def _conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for value in node.values:
            yield from _conjuncts(value)
    else:
        yield node


def looks_like_a_truth(node: ast.expr | None) -> bool:
    """Tells by its outermost operator or call whether an expression is a yes or no."""
    match node:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name)):
            return name in {"any", "all", *(entry.name for entry in api_entries() if entry.returns == "bool")}
    return False


def returns_a_truth(program: str) -> bool:
    """Tells whether a program plainly ends with a yes or no."""
    match ast.parse(program).body:
        case [*_, ast.FunctionDef(body=[*_, ast.Return(returned)])]:
            return looks_like_a_truth(returned)
    return False


def required_of_scene(program: str, method: str) -> tuple[list[str], bool]:
    """Gives the words of each `scene.method(...)` that must hold, and says whether the program asks nothing else."""
    match ast.parse(program).body:
        case [ast.FunctionDef(body=[first, *between, ast.Return(value=ast.expr() as returned)])] if ast.unparse(
            first
        ) == "scene = ImagePatch(image)" and all(map(_only_names_a_value, between)):
            words = [_words_of(part, method) for part in _conjuncts(returned)]
            return [word for part in words for word in part], all(words) and not between
    return [], False


def _only_names_a_value(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name != "scene"
    return False


def _words_of(node: ast.expr, method: str) -> list[str]:
    match node:
        case ast.Call(ast.Attribute(ast.Name("scene"), name), arguments, []) if name == method:
            words = [one.value for one in arguments if isinstance(one, ast.Constant) and isinstance(one.value, str)]
            return words if len(words) == len(arguments) else []
    return []


def returning_what_is_counted(program: str) -> str | None:
    """Makes a program that returns `len(things)` or `place.count(noun)` return the things. None for any other."""
    *earlier, last = program.rstrip().split("\n")
    match ast.parse(last.strip()).body:
        case [ast.Return(ast.Call(ast.Name("len"), [things]))]:
            returned = ast.get_source_segment(last.strip(), things)
        case [ast.Return(ast.Call(ast.Attribute(attr="count")))]:
            returned = ".find(".join(last.strip().removeprefix("return ").rsplit(".count(", 1))
        case _:
            return None
    return "\n".join([*earlier, f"    return {returned}\n"])
