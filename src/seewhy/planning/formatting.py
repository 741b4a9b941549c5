"""Lays a planned expression out as a program that a person can read and edit."""

import ast
import builtins
import itertools
import json
import keyword
import re
from functools import cache
from typing import Any

from seewhy.execution.operation import api_entries
from seewhy.language.phrasing import plural

ON_THE_SCENE = (
    "find", "the", "count", "exists", "says", "read_text", "find_text", "read_value", "read_number", "value_is",
    "days_between", "read_values", "read_numbers", "read_labels", "ranked_labels", "label_of",
)  # fmt: skip
"""The methods that a planned expression may call with no owner."""
_READING = ("read_text", "says", "read_value", "read_number")
_NAMING_A_NOUN = ("find", "the", "count", "bearer")
_YIELDING = {"find_text": "word", "read_numbers": "number"}
_LOOPS = (ast.ListComp, ast.GeneratorExp, ast.Lambda)
_RESERVED = {
    *keyword.kwlist,
    *dir(builtins),
    "image",
    "images",
    "scene",
    "scenes",
    "most_common",
    "least_common",
    "distance",
    "math",
    "np",
    "re",
    "printed",
    "builtins",
}


def _function(body: list[str], image_count: int) -> str:
    opening = ["def execute_command(image):", "scene = ImagePatch(image)"]
    if image_count > 1:
        opening = ["def execute_command(images):", f"scenes = image_patches(images, {image_count})"]
    return "\n    ".join(opening + body) + "\n"


def hand_over_program(question: str, task: str, image_count: int) -> str:
    # JSON's escapes are Python's too; those beyond ASCII that could hide or reorder text are escaped as well.
    literal = "".join(
        letter if letter.isprintable() else ascii(letter)[1:-1]
        for letter in json.dumps(question.strip(), ensure_ascii=False)
    )

    if task == "locate":
        return _function([f'return best_image_match(scene.find("object"), {literal})'], image_count)
    return _function(
        [f"return scene.simple_query({literal})" if image_count == 1 else f"return query_together(scenes, {literal})"],
        image_count,
    )


def _source(node: ast.AST) -> str:
    """Writes a node with double quotes, and without the brackets that `ast.unparse` adds needlessly."""
    text = ast.unparse(node)
    for call in (call for call in ast.walk(node) if isinstance(call, ast.Call) and len(call.args) == 1):
        if isinstance(call.args[0], ast.GeneratorExp) and not call.keywords:
            text = text.replace(f"({(loop := ast.unparse(call.args[0]))})", loop)
    text = re.sub(r"'([^'\"]*)'|\"[^\"]*\"", lambda string: string[0] if string[1] is None else f'"{string[1]}"', text)
    return re.sub(r"(?<=and |.or )\((not [^()]*(?:\([^()]*\))?)\)", r"\1", text)


@cache
def _methods_giving(returns: str) -> frozenset[str]:
    return frozenset(entry.name for entry in api_entries() if entry.owner and entry.returns == returns)


def _method(node: ast.AST) -> str:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""


class _Completer(ast.NodeTransformer):
    """Gives ownerless calls the scene, and a comprehension whose methods are called the class that has them.

    "The sign" that is read becomes the sign that bears text.
    """

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Attribute(ast.Name("scene"), node.id) if node.id in ON_THE_SCENE else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.ListComp):
            node.value = ast.Call(ast.Name("Patches"), [node.value], [])
        match node:
            case ast.Attribute(value=ast.Call(func=ast.Attribute(attr="the") as owner), attr=name) if name in _READING:
                owner.attr = "bearer"
        return node


class _Namer(ast.NodeTransformer):
    """Moves each look for objects to a line of its own, and names it and each loop's variable after its noun."""

    def __init__(self) -> None:
        self.lines: dict[str, str] = {}
        self._variables: dict[str, str] = {}
        self._is_conditional = False

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _LOOPS):
            return self._in_loop(node)
        if isinstance(node, ast.BoolOp | ast.IfExp):
            return self._in_branches(node)
        if isinstance(node, ast.Name):
            return ast.Name(self._variables.get(node.id, node.id))
        method = _method(node)
        is_one = method in _methods_giving("ImagePatch")
        if not (is_one or method == "count" or method in _methods_giving("Patches")):
            return self.generic_visit(node)
        noun, is_bound = self._noun_of(node), any(_uses(node, name) for name in self._variables)
        # What may raise stays where it is if the answer may not need it.
        must_stay = self._is_conditional and any(
            _method(part) in _methods_giving("ImagePatch") for part in ast.walk(node)
        )
        link: Any = node
        while _method(link):
            link.args = [self.visit(argument) for argument in link.args]
            last, link = link, link.func.value
        last.func.value = self.visit(link)
        source = _source(node)
        if source not in self.lines:
            if is_bound or must_stay:
                return node
            self.lines[source] = self._unused(noun if is_one else plural(noun))
        return ast.Name(self.lines[source])

    def _in_branches(self, node: ast.BoolOp | ast.IfExp) -> ast.AST:
        was_conditional = self._is_conditional
        if isinstance(node, ast.BoolOp):
            first, self._is_conditional = self.visit(node.values[0]), True
            node.values = [first, *map(self.visit, node.values[1:])]
        else:
            node.test, self._is_conditional = self.visit(node.test), True
            node.body, node.orelse = self.visit(node.body), self.visit(node.orelse)
        self._is_conditional = was_conditional
        return node

    def _in_loop(self, node: ast.ListComp | ast.GeneratorExp | ast.Lambda) -> ast.AST:
        outer = dict(self._variables)
        if isinstance(node, ast.Lambda):
            [argument] = node.args.args
            self._variables[argument.arg] = argument.arg = self._unused("each")
            node.body = self.visit(node.body)
        else:
            for loop in node.generators:
                is_over_scenes = isinstance(loop.iter, ast.Name) and loop.iter.id == "scenes"
                noun, loop.iter = self._noun_of(loop.iter), self.visit(loop.iter)
                name = "scene" if is_over_scenes and "scene" not in self._variables.values() else self._unused(noun)
                self._variables[ast.unparse(loop.target)], loop.target = name, ast.Name(name)
                loop.ifs = [self.visit(test) for test in loop.ifs]
            node.elt = self.visit(node.elt)
        self._variables = outer
        return node

    def _noun_of(self, node: Any) -> str:
        while _method(node):
            if _method(node) in _NAMING_A_NOUN and node.args and isinstance(node.args[0], ast.Constant):
                return str(node.args[0].value)
            if _method(node) in _YIELDING:
                return _YIELDING[_method(node)]
            node = node.func.value
        return "object"

    def _unused(self, noun: str) -> str:
        name = "_".join(re.findall(r"[a-z0-9]+", noun.lower()))
        if not name[:1].isalpha() or name in _RESERVED:
            name = {"object": "thing"}.get(name, f"the_{name}".rstrip("_"))
        taken = {*self.lines.values(), *self._variables.values()}
        return next(
            free for number in itertools.count(1) if (free := f"{name}_{number}".removesuffix("_1")) not in taken
        )


def _uses(node: ast.AST, name: str) -> bool:
    return any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))


def as_program(expression: str, image_count: int) -> str:
    namer = _Namer()
    result = _source(namer.visit(_Completer().visit(ast.parse(expression, mode="eval").body)))
    lines = [f"{name} = {source}" for source, name in namer.lines.items()]
    if lines and lines[-1].startswith(f"{result} = "):
        result = lines.pop().partition(" = ")[2]
    return _function([*lines, f"return {result}"], image_count)
