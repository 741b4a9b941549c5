"""Turns a program about a photo into one about a whole video."""

import ast
import copy
import re
from functools import lru_cache
from typing import Any

from seewhy.core.errors import RefusedError
from seewhy.execution.sandbox.policy import ENTRY_POINT, parse
from seewhy.planning.formatting import as_program
from seewhy.planning.requirements import looks_like_a_truth

_OF_A_FRAME = "of_a_frame"
_AT_LEAST = (ast.Gt, ast.GtE)


def is_for_video(program: str) -> bool:
    return bool(re.search(r"\bVideoSegment\s*\(", program))


@lru_cache(maxsize=64)
def lifted(program: str) -> str:
    """Gives a program for a video. One that is for a video already, or is no program, comes back as it is.

    A program in the planner's layout is lifted clause by clause. Any other is run on frames by `overall`.
    """
    try:
        tree = parse(program)
    except RefusedError:
        return program
    if is_for_video(program):
        return program
    if expression := _expression_of(tree):
        return as_program(ast.unparse(_over_time(expression)), 1)
    renamed, count = re.subn(rf"^def\s+{ENTRY_POINT}\b", f"def {_OF_A_FRAME}", program.rstrip(), flags=re.MULTILINE)
    ending = f"def {ENTRY_POINT}(video):\n    return VideoSegment(video).overall({_OF_A_FRAME})\n"
    return f"{renamed}\n\n\n{ending}" if count else program


class _Inliner(ast.NodeTransformer):
    def __init__(self) -> None:
        self.values: dict[str, ast.expr] = {"scene": ast.Name("f")}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return copy.deepcopy(self.values.get(node.id, node))


def _expression_of(tree: ast.Module) -> ast.expr | None:
    """Gives what a program of named values and one `return` returns, as a function of the frame `f`."""
    match tree.body:
        case [ast.FunctionDef(body=[opening, *lines, ast.Return(ast.expr() as returned)])]:
            if ast.unparse(opening) != "scene = ImagePatch(image)":
                return None
        case _:
            return None
    inliner, nodes = _Inliner(), list(ast.walk(tree))
    bound = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    bound += [node.arg for node in nodes if isinstance(node, ast.arg)]
    for line in lines:
        match line:
            case ast.Assign([ast.Name(name)], value) if bound.count(name) == 1:
                inliner.values[name] = inliner.visit(value)
            case _:
                return None
    expression = inliner.visit(returned)
    is_plain = bound.count("scene") == 1 and not {"f", "video"} & {*bound} and not _mentions(expression, "image")
    return expression if is_plain else None


def _mentions(node: ast.AST, name: str) -> bool:
    return any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))


def _written(template: str, node: ast.expr) -> ast.expr:
    return ast.parse(template.format(f"({ast.unparse(node)})"), mode="eval").body


def _called(node: ast.expr) -> str:
    match node:
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name)):
            return name
    return ""


def _is_truth(node: ast.expr) -> bool:
    return all(map(_is_truth, node.values)) if isinstance(node, ast.BoolOp) else looks_like_a_truth(node)


def _is_count(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("sum"), [ast.GeneratorExp(item)]):
            return _is_truth(item) or _is_count(item)
    return _called(node) in ("count", "len")


def _is_of_counts(node: ast.expr) -> bool:
    """Tells whether a node only reckons with counts and numbers."""
    match node:
        case ast.BinOp(left, _, right):
            return _is_of_counts(left) and _is_of_counts(right)
        case ast.Call(ast.Name("abs" | "round" | "min" | "max") | ast.Attribute(ast.Name("math")), arguments, []):
            return all(map(_is_of_counts, arguments))
    return isinstance(node, ast.Constant) or _is_count(node)


class _Counts(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> Any:
        return _written("video.most(lambda f: {})", node) if _is_count(node) else self.generic_visit(node)


def _over_time(node: ast.expr) -> ast.expr:
    """Lifts each clause by itself, so that "there is no cat" stays the opposite of "there is a cat".

    What is there means at any time, "every" means throughout, and a count is the most at once.
    """
    ever, never = "video.when(lambda f: {0}).ever()", "not video.when(lambda f: not {0}).ever()"
    match node:
        case _ if not _mentions(node, "f"):
            return node
        case ast.BoolOp(operator, values) if _is_truth(node):
            return ast.BoolOp(operator, [_over_time(value) for value in values])
        case ast.UnaryOp(ast.Not(), operand) if _is_truth(operand):
            return ast.UnaryOp(ast.Not(), _over_time(operand))
        case ast.List(items) if items:
            return ast.List([_over_time(item) for item in items])
        case ast.IfExp(ast.Compare(left, _, others) as test, body, orelse) if all(map(_is_of_counts, [left, *others])):
            return ast.IfExp(_over_time(test), _over_time(body), _over_time(orelse))
        case ast.IfExp(test, body, orelse) if _called(test) == "exists":
            return ast.IfExp(_over_time(test), _over_time(body), _over_time(orelse))
        case ast.Compare(left, [ast.Eq()], [ast.Constant(0)]) if _is_count(left):
            return _written("not video.when(lambda f: {} > 0).ever()", left)
        case ast.Compare(left, [operator], [ast.Constant()]) if _is_count(left) and isinstance(operator, _AT_LEAST):
            return _written(ever, node)  # The same as comparing the most, but the search can stop early.
        case ast.Compare(left, _, others) if all(map(_is_of_counts, [left, *others])):
            return _Counts().visit(node)
        case ast.Call(ast.Name("all")):
            return _written(never, node)
        case ast.Call(ast.Attribute(attr="all")):
            return _written(f"{ever} and {never}", node)
        case ast.Call(ast.Name("max" | "min") as extreme, [nouns], [ast.keyword("key", ast.Attribute(attr="count"))]):
            return _written(f"{extreme.id}({{}}, key=lambda noun: video.most(lambda f: f.count(noun)))", nouns)
    if _is_truth(node):
        return _written(ever, node)
    return _Counts().visit(node) if _is_of_counts(node) else _written("video.overall(lambda f: {})", node)
