"""Lays a planned expression out as a program that a person can read and edit."""

import ast
import builtins
import json
import keyword
import re

_NAMED_STEPS = (
    "find",
    "the",
    "count",
    "where",
    "where_not",
    "related",
    "not_related",
    "at",
    "one",
    "pick",
    "touching_edge",
    "clear_of_edge",
)
_RESERVED = {
    *keyword.kwlist,
    *dir(builtins),
    "image",
    "images",
    "scene",
    "scenes",
    "part",
    "distance",
    "math",
    "np",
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
    return re.sub(
        r"'([^'\"]*)'|\"[^\"]*\"",
        lambda string: f'"{string[1]}"' if string[1] is not None else string[0],
        ast.unparse(node),
    )


class _Namer(ast.NodeTransformer):
    """Moves each look for objects to a line of its own, named after its noun."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        node.generators[0].iter = self.visit(node.generators[0].iter)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not (isinstance(node.func, ast.Attribute) and node.func.attr in _NAMED_STEPS):
            return self.generic_visit(node)
        link: ast.expr = node
        noun = "found"
        while isinstance(link, ast.Call) and isinstance(link.func, ast.Attribute):
            link.args = [self.visit(argument) for argument in link.args]
            if (
                link.func.attr in ("find", "the", "count")
                and isinstance(link.args[0], ast.Constant)
                and noun == "found"
            ):
                noun = str(link.args[0].value)
            link = link.func.value
        source = _source(node)
        if source not in self.names:
            self.names[source] = self._unused(noun)
        return ast.Name(self.names[source])

    def _unused(self, noun: str) -> str:
        name = "_".join(re.findall(r"[a-z0-9]+", noun))
        if not name[:1].isalpha() or name in _RESERVED:
            name = f"the_{name}".rstrip("_")
        taken = self.names.values()
        return next(
            candidate
            for number in range(1, len(taken) + 2)
            if (candidate := f"{name}_{number}".removesuffix("_1")) not in taken
        )


def as_program(expression: str, image_count: int) -> str:
    tree = ast.parse(expression, mode="eval").body
    namer = _Namer()
    result = _source(namer.visit(tree))
    result = re.sub(r"\((not [^()]*(?:\([^()]*\))?)\)", r"\1", result)
    lines = [f"{name} = {source}" for source, name in namer.names.items()]
    if lines and lines[-1].startswith(f"{result} = "):
        result = lines.pop().partition(" = ")[2]
    return _function(
        [*lines, f"return {re.sub(r'(any|all|sum)[(][(](.* for .*)[)][)]', _unwrapped, result)}"], image_count
    )


def _unwrapped(call: re.Match[str]) -> str:
    """`ast.unparse` puts a second pair of brackets around a lone generator."""
    return f"{call[1]}({call[2]})" if call[2].count(" for ") == 1 else call[0]
