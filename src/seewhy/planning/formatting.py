"""Lays a planned expression out as a program that a person can read and edit."""

import ast
import builtins
import itertools
import json
import keyword
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from seewhy.execution.operation import api_entries
from seewhy.language.phrasing import plural

ON_THE_SCENE = (
    "find", "the", "count", "exists", "says", "read_text", "find_text", "read_value", "read_number", "value_is",
    "days_between", "read_values", "read_numbers", "read_labels", "ranked_labels", "label_of", "share_of",
)  # fmt: skip
"""The methods that a planned expression may call with no owner."""
_READING = ("read_text", "says", "read_value", "read_number")
_NAMING_A_NOUN = ("find", "the", "count", "bearer", "tracks")
_GIVING_TRACKS = ("tracks", "going", "moving", "still")
_GIVING_A_TIME = ("first", "last", "peak")
_YIELDING = {"find_text": "word", "read_numbers": "number"}
_LOOPS = (ast.ListComp, ast.GeneratorExp, ast.Lambda)
_RESERVED = {
    *keyword.kwlist,
    *dir(builtins),
    "image",
    "images",
    "scene",
    "scenes",
    "video",
    "most_common",
    "least_common",
    "distance",
    "math",
    "np",
    "re",
    "printed",
    "builtins",
}


def _function(body: list[str], image_count: int, *, is_video: bool = False) -> str:
    opening = ["def execute_command(image):", "scene = ImagePatch(image)"]
    if is_video:
        opening = ["def execute_command(video):", "video = VideoSegment(video)"]
    elif image_count > 1:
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


def _is_on_the_video(node: ast.AST) -> bool:
    """Tells a call on the video or a part of it from its namesake on patches."""
    owner: Any = node.func.value if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None
    if isinstance(owner, ast.Name):
        return owner.id == "video"
    return _method(owner) in ("before", "after", "between") and _is_on_the_video(owner)


class _Completer(ast.NodeTransformer):
    """Gives ownerless calls the scene, and a comprehension whose methods are called the class that has them.

    "The sign" that is read becomes the sign that bears text.
    """

    _scene = "scene"

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Attribute(ast.Name(self._scene), node.id) if node.id in ON_THE_SCENE else node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        outer = self._scene
        self._scene = "f" if [argument.arg for argument in node.args.args] == ["f"] else outer
        self.generic_visit(node)
        self._scene = outer
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.ListComp):
            is_of_tracks = ast.unparse(node.value.elt) == "t"
            node.value = ast.Call(ast.Name("Tracks" if is_of_tracks else "Patches"), [node.value], [])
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
        if _is_on_the_video(node) and method != "tracks":
            name = {"when": _name_of_times(node), "at": "moment"}.get(method)
        elif is_one or method == "best_view":
            name = self._noun_of(node)
        else:
            is_many = method in ("count", *_GIVING_TRACKS, *_methods_giving("Patches"))
            name = plural(self._noun_of(node)) if is_many else None
        if name is None:
            return self.generic_visit(node)
        is_bound = any(_uses(node, variable) for variable in self._variables)
        # What may raise stays where it is if the answer may not need it.
        must_stay = self._is_conditional and any(
            _method(part) in (*_GIVING_A_TIME, *_methods_giving("ImagePatch")) for part in _outside_frames(node)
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
            self.lines[source] = self._unused(name)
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
            for argument in node.args.args:
                name = self._unused("frame" if argument.arg == "f" else "each")
                self._variables[argument.arg] = argument.arg = name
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


def _name_of_times(when: Any) -> str:
    """Names the times of a condition after its first noun: `with_dog`, `without_dog`, or else `dog_times`."""
    condition: Any = when.args[0].body if when.args and isinstance(when.args[0], ast.Lambda) else when
    is_denied = isinstance(condition, ast.UnaryOp)
    nouns = re.findall(r"\.(?:find|the|count|exists|bearer)\('([^']+)'", ast.unparse(condition))
    if nouns and _method(condition.operand if is_denied else condition) == "exists":
        return f"{'without' if is_denied else 'with'} {nouns[0]}"
    return f"{'other ' * is_denied}{''.join(nouns[:1])} times"


def _outside_frames(node: ast.AST) -> Iterator[ast.AST]:
    """Walks a node, but for the conditions of `when`, in which a missing object raises nothing."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not (_method(node) == "when" and isinstance(child, ast.Lambda)):
            yield from _outside_frames(child)


def _uses(node: ast.AST, name: str) -> bool:
    return any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))


def as_program(expression: str, image_count: int) -> str:
    namer, tree = _Namer(), ast.parse(expression, mode="eval").body
    is_video = _uses(tree, "video")
    result = _source(namer.visit(_Completer().visit(tree)))
    lines = [f"{name} = {source}" for source, name in namer.lines.items()]
    if lines and lines[-1].startswith(f"{result} = "):
        result = lines.pop().partition(" = ")[2]
    return _function([*lines, f"return {result}"], image_count, is_video=is_video)
