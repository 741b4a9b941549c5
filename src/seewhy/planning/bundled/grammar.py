"""The bundled planner's grammar: Python expressions over the API, with real names and fitting types."""

import json
from collections.abc import Iterator
from functools import cache

from seewhy.api.reference import TERMS, VIDEO_ENTRIES, VIDEO_TERMS, Entry
from seewhy.execution.operation import api_entries
from seewhy.planning.bundled.notation import HAND_OVER
from seewhy.planning.formatting import ON_THE_SCENE

_RULE_OF_TYPE = {
    "Patches": "set",
    "ImagePatch": "one",
    "int": "amount",
    "float": "amount",
    "bool": "fact",
    "str": "name",
    "list[str]": "names",
    "list[float]": "amounts",
}
_ARGUMENT_OF_TYPE = {
    "str": "word",
    "str | None": "TEXT",
    "int": "NUMBER",
    "list[str]": "words",
    "ImagePatch": "patch",
    "ImagePatch | float": "patch",
    "Patches | ImagePatch": "(group | one)",
    "ImagePatch | Patches": "(group | one)",
} | {name: name.upper() for name in TERMS | VIDEO_TERMS}
_VIDEO_RULE_OF_TYPE = {"VideoSegment": "video", "Times": "times", "Tracks": "tracks", "Track": "track"}
_VIDEO_ARGUMENT_OF_TYPE = {
    "float": "number",
    "Times": "times",
    "Callable[[ImagePatch], bool]": '"lambda f: " truth',
    "Callable[[ImagePatch], float]": '"lambda f: " number',
}
_VIDEO_OPTIONS = {
    "video": ['"video"'],
    "tracks": ['"[" "t" track_loop "]"'],
    "track": ['"t"'],
    "track_loop": ['" for " "t" " in " tracks (" if " truth)?'],
    "loop": ["track_loop"],
    "patch": ['"f"'],
    "amount": ['video "." "duration"', '"len(" (times | tracks) ")"'],
}
_FUNCTIONS = ("distance", "most_common", "least_common")
_LEFT_OUT = (
    "read_answer",
    "confirms",
    "llm_query",
    "verify_property",
    "bearer",
    "pages",
    "text_lines",
    "frame_from_index",
    "trim",
    "select_answer",
)
_EXPRESSIONS = r"""
answer: truth | number | word | words | amounts | choice
choice: (word | number | truth) " if " truth " else " (word | number | truth | choice)
truth: clause | truth (" and " | " or ") clause
clause: "not "? test
test: fact | "(" truth ")" | number (COMPARISON number)+ | (word | words | members) EQUALITY (word | words | members)
    | word (" in " | " not in ") (words | members) | patch EQUALITY patch | one (" in " | " not in ") group
    | ("any(" | "all(") truth loop ")" | "(" truth ")" EQUALITY "(" truth ")" | fact EQUALITY fact
    | amounts EQUALITY "sorted(" amounts ")"
number: term | number (" + " | " - " | " * " | " / " | " // " | " % ") term
term: fact | amount | NUMBER | "(" (number | choice) ")" | "len(" (group | words | members) ")"
    | ("abs(" | "round(" | "math.ceil(") number ")" | "round(" number ", " NUMBER ")"
    | ("min(" | "max(") number ((", " number)+ | loop) ")" | "sum(" (number | truth) loop ")"
    | patch "." ("width" | "height" | "area") | group "." "index(" one ")"
    | ("sum(" | "min(" | "max(" | "len(" | "np.mean(" | "np.median(") numbers ")" | numbers PLACE
    | "sum(" "n" COMPARISON number " for " "n" " in " amounts ")"
numbers: amounts | "sorted(" amounts ")" END?
word: name | TEXT | names PLACE | ("min(" | "max(") words ", key=" counter ")"
words: names | "[" word ((", " word)+ | loop) "]" | "sorted(" (words | members | word loop) ")"
members: "set(" (word | number) loop ")"
counter: "count" | patch ".count"
group: set | "(" group (" + " group)+ ")" | "[" VARIABLE loop "]"
one: found | VARIABLE | ("min(" | "max(") group ", key=lambda " VARIABLE ": " number ")"
VARIABLE: "o" | "p" | "q" | "s"
SCENES: "scenes"
PLACE: /\[-?[0-9]\]/
END: /\[(-[1-9]:|:[1-9])\]/
COMPARISON: " == " | " != " | " < " | " <= " | " > " | " >= "
EQUALITY: " == " | " != "
NUMBER: /[0-9]{1,7}(\.[0-9]{1,3})?/
TEXT: /" [^"\\\n]{1,140}"/
"""


def _call(entry: Entry, argument_of_type: dict[str, str]) -> str | None:
    parts = []
    for place, parameter in enumerate(entry.parameters):
        argument, comma = argument_of_type.get(parameter.annotation), '", " ' * bool(place)
        if parameter.kind == parameter.VAR_POSITIONAL:
            parts.append(f'{argument} (", " {argument})*')
        elif parameter.default is not parameter.empty:
            parts += [f"({comma}{argument})?"] * bool(argument)
        elif argument:
            parts.append(comma + argument)
        else:
            return None
    return f'"{entry.name}(" {" ".join(parts)} ")"'


def _about_video() -> Iterator[tuple[str, str]]:
    """Yields what a video adds to the grammar, as rules and further options for them."""
    yield from ((rule, option) for rule, options in _VIDEO_OPTIONS.items() for option in options)
    rule_of_type = _RULE_OF_TYPE | _VIDEO_RULE_OF_TYPE | {"Seconds": "amount"}
    for entry in VIDEO_ENTRIES:
        call = _call(entry, _ARGUMENT_OF_TYPE | _VIDEO_ARGUMENT_OF_TYPE)
        if call and entry.returns in rule_of_type and entry.name not in _LEFT_OUT:
            yield rule_of_type[entry.returns], f'{_VIDEO_RULE_OF_TYPE[entry.owner]} "." {call}'


@cache
def grammar_for(task: str, has_several_images: bool) -> str:
    """Writes the grammar in llguidance's Lark dialect."""
    calls: dict[str, list[str]] = {rule: [] for rule in _RULE_OF_TYPE.values()}
    for entry in api_entries():
        is_offered = entry.name not in _LEFT_OUT and (entry.owner or entry.name in _FUNCTIONS)
        if is_offered and entry.returns in _RULE_OF_TYPE and (call := _call(entry, _ARGUMENT_OF_TYPE)):
            owner = {"ImagePatch": '(patch ".")', "Patches": 'group "."', "": ""}[entry.owner]
            may_be_left_out = entry.name in ON_THE_SCENE and not has_several_images
            calls[_RULE_OF_TYPE[entry.returns]].append(f"{owner}{'?' * may_be_left_out} {call}")
    start = "one" if task == "locate" else f'"{HAND_OVER}" | answer | "[" answer ((", " answer)+ | loop) "]"'
    whole = "SCENES PLACE" if has_several_images else '"scene"'
    calls["patch"] = ["one", whole]
    calls["loop"] = ['(" for " VARIABLE " in " (group | SCENES) (" if " truth)?)+']
    for rule, option in _about_video() if task == "video" else ():
        calls.setdefault(rule, []).append(option)
    rules = [f"{'found' if rule == 'one' else rule}: {' | '.join(options)}" for rule, options in calls.items()]
    terms = [f"{name.upper()}: {' | '.join(map(_quoted, values))}" for name, values in (TERMS | VIDEO_TERMS).items()]
    return "\n".join([f"start: {start}", _EXPRESSIONS, *rules, *terms])


def _quoted(term: str) -> str:
    return json.dumps(f'" {term}"')
