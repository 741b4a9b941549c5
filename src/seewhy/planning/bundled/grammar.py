"""The bundled planner's grammar: the API's methods, with strings and numbers drawn from the question."""

import json
import re
from functools import cache

from seewhy.api.reference import TERMS, Entry
from seewhy.execution.operation import api_entries
from seewhy.language import wording
from seewhy.planning.bundled.notation import HAND_OVER

_RULE_OF_TYPE = {"Patches": "set", "ImagePatch": "one", "int": "count", "bool": "fact", "str": "word"}
_ARGUMENT_OF_TYPE = {
    "str": "TEXT",
    "int": "NUMBER",
    "list[str]": '"[" TEXT (", " TEXT)+ "]"',
    "Patches | ImagePatch": "set",
    "ImagePatch | Patches": "(one | set)",
} | {name: name.upper() for name in TERMS}
_LEFT_TO_OTHERS = (
    "simple_query",
    "llm_query",
    "verify_property",
    "sorted_by",
    "kind",
    "between",
    "is_between",
    "nearest_to",
    "farthest_from",
)
_LONGEST_SPAN = 9
_ALWAYS_ALLOWED = ("object", "person")
_ANSWER_WORDS = ("left", "right", "top", "bottom", "above", "below", "behind", "front")
_STRUCTURE = """
number: term | number (" + " | " - " | " * " | " // " | " % ") term
term: count | NUMBER | "len(" set ")" | "abs(" number ")" | "sum(" (number | truth) loop ")"
truth: clause | truth (" and " | " or ") clause
clause: test | "not " test
test: fact | number COMPARISON number | word (" == " | " != ") word | one " == " one
    | ("any(" | "all(") truth loop ")"
choice: OPTION " if " truth " else " OPTION
COMPARISON: " == " | " != " | " < " | " <= " | " > " | " >= "
"""


def _call(entry: Entry) -> str | None:
    parts = []
    for place, parameter in enumerate(entry.parameters):
        argument, comma = _ARGUMENT_OF_TYPE.get(parameter.annotation), '", " ' * bool(place)
        if parameter.kind == parameter.VAR_POSITIONAL:
            parts.append(f'{argument} (", " {argument})*')
        elif parameter.default is not parameter.empty:
            parts += [f"({comma}{argument})?"] * bool(argument)
        elif argument:
            parts.append(comma + argument)
        else:
            return None
    return f'{"patch" if entry.owner == "ImagePatch" else "set"} ".{entry.name}(" {" ".join(parts)} ")"'


def _strings(texts: tuple[str, ...]) -> str:
    return " | ".join(json.dumps(f'" {text}"') for text in texts)


@cache
def _api_rules() -> str:
    calls: dict[str, list[str]] = {rule: [] for rule in _RULE_OF_TYPE.values()}
    for entry in api_entries():
        if (
            entry.owner
            and entry.returns in _RULE_OF_TYPE
            and entry.name not in _LEFT_TO_OTHERS
            and (call := _call(entry))
        ):
            calls[_RULE_OF_TYPE[entry.returns]].append(call)
    rules = [f"{rule}: {' | '.join(options)}" for rule, options in calls.items()]
    return "\n".join(rules + [f"{name.upper()}: {_strings(values)}" for name, values in TERMS.items()])


def _spans(question: str) -> str:
    """A regular expression for any run of the question's words."""
    words = [re.sub(r"[./]", r"\\\g<0>", word) for word in wording.words(question)]
    runs = (words[start : start + _LONGEST_SPAN] for start in range(len(words)))
    return "|".join([*("( ".join(run) + ")?" * (len(run) - 1) for run in runs), *_ALWAYS_ALLOWED])


def grammar_for(question: str, task: str, image_count: int) -> str:
    """In llguidance's Lark dialect. `question` is normalised."""
    numbers = " | ".join(f'"{number}"' for number in sorted(wording.numbers_in(question) | {0, 1}))
    scenes = "".join(f' | "scenes[{index}]"' for index in range(-1, image_count)) if image_count > 1 else ""
    loop = '" for scene in scenes"' if image_count > 1 else '" for part in " set'
    return f"""
start: "{HAND_OVER}" | {"one" if task == "locate" else "number | truth | word | choice"}
patch: one | "scene"{scenes or ' | "part"'}
loop: {loop}
TEXT: /" ({_spans(question)})"/
OPTION: TEXT | {_strings(_ANSWER_WORDS)}
NUMBER: {numbers}
{_STRUCTURE}
{_api_rules()}
"""
