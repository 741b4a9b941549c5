"""Made-up scenes on which planned programs can be compared by what they answer, with no model and no pixels."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from seewhy.api.channel import CHANNEL, Image
from seewhy.api.moments import Seconds
from seewhy.api.video import Times
from seewhy.core.errors import NotFoundError
from seewhy.core.poses import POSTURES
from seewhy.execution.operation import stubs
from seewhy.execution.sandbox.namespace import Notes, fresh_namespace
from seewhy.execution.sandbox.policy import ENTRY_POINT, compile_program
from seewhy.language.bodies import DIRECTIONS, FACINGS, Claim, claim_in
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.descriptions import content_stems
from seewhy.planning.lifting import is_for_video, lifted
from seewhy.planning.synthetic_video import Film
from seewhy.scene import layout

_SIDE = 1000
_WHOLE = (0, 0, _SIDE, _SIDE)
_USUAL_COUNTS = (0, 1, 1, 2, 2, 3, 4, 5)
_MOST_OBJECTS, _MOST_CALLS = 14, 3000
_MOST_TIMES = 8
_ABSENCES = (0, 8, 50)
"""Further zeros among a video's counts, so that a thing may be there always, at times or never."""
_NOUN = re.compile(r'\.(?:find|the|bearer|count|exists|tracks)\("([^"]+)"\)')
_LIST_OF_NOUNS = re.compile(r"\[([^\]]+)\], key=(?:\w+\.count|lambda)")
_OF_BODIES = (
    "facing", "heading", "posture", "raised_hands", "hand_holding", "direction_from", "mask_area", "share", "share_of",
    "covered_by",
)  # fmt: skip
Thing = dict[str, Any]


class BrokenProgramError(Exception):
    """The program fails for another reason than a missing object."""


class _Scene:
    """A made-up scene that answers operations. Each noun has its own objects; other words hold for each by chance."""

    def __init__(self, seed: int, nouns: Sequence[str], counts: Sequence[int], colors: Sequence[str]) -> None:
        self._seed, self._nouns, self._counts, self._colors = seed, nouns, counts, colors
        self._things: dict[int, list[Thing]] = {}
        self.calls = 0

    def _random(self, *key: object) -> float:
        return int.from_bytes(hashlib.blake2s(repr((key, self._seed)).encode(), digest_size=4).digest()) / 2**32

    def _one_of(self, options: Sequence[Any], *key: object) -> Any:
        return options[int(self._random(*key) * len(options))]

    def _everything(self, image: int) -> list[Thing]:
        if image not in self._things:
            self._things[image] = [
                {"image": image, "box": self._box(image, noun, number), "name": noun, "score": 1.0}
                for noun in self._nouns
                for number in range(self._one_of(self._counts, image, noun))
            ]
        return self._things[image]

    def _box(self, *key: object) -> list[int]:
        x, y, width, height = (self._random(*key, part) for part in range(4))
        return [int(750 * x), int(750 * y), int(750 * x + 40 + 210 * width), int(750 * y + 40 + 210 * height)]

    def _color(self, thing: Thing) -> str:
        return self._one_of(self._colors, thing["box"], "color")

    def _fits(self, thing: Thing, words: str) -> bool:
        def holds(stem: str) -> bool:
            if stem in EVERYDAY_WORDS:
                return stem == self._color(thing)
            return stem == thing["name"] or self._random(thing["box"], stem) < (0.15 if stem in self._nouns else 0.6)

        match claim_in(words):
            case Claim("posture", posture):
                return self._of_body("posture", thing) == posture
            case Claim("facing", way):
                return way in self._of_body("facing", thing)
            case Claim("raised", hand):
                raised = self._of_body("raised_hands", thing)
                return {"any": bool(raised), "one": len(raised) == 1, "both": len(raised) == 2}.get(
                    hand, hand in raised
                )
        return all(map(holds, content_stems(words)))

    def _of_body(self, operation: str, owner: Thing, *others: Any) -> Any:
        """Makes up a pose, a direction or a share of the picture."""
        box, key = owner["box"], [other["box"] if isinstance(other, dict) else content_stems(other) for other in others]
        share = round(self._random(box, key, "share") / 2, 3)
        return {
            "facing": self._one_of(FACINGS, box, "facing"),
            "heading": self._one_of(DIRECTIONS, box, "facing"),
            "posture": self._one_of(POSTURES, box, "posture"),
            "raised_hands": [side for side in ("left", "right") if self._random(box, "raised", side) < 0.4],
            "hand_holding": self._one_of(("left", "right"), box, key),
            "direction_from": self._one_of(DIRECTIONS, box, key),
            "mask_area": round(share * _SIDE**2),
            **dict.fromkeys(("share", "share_of", "covered_by"), share),
        }[operation]

    def _depth(self, box: Sequence[float]) -> float:
        return 1 + self._random(list(box), "depth")

    def _is_related(self, thing: Thing, relation: str, others: Any) -> bool:
        def holds(a: Any, b: Any) -> bool:
            if relation == "overlapping":
                return self._random(*sorted((a, b)), relation) < 0.4
            if relation.startswith("facing"):
                direction = self._of_body("direction_from", {"box": b}, {"box": a})
                return ("front" if relation == "facing" else "back") in direction
            # Random boxes seldom touch, so contact is drawn by chance.
            if relation in ("on", "inside", "touching", "containing"):
                pair = {"containing": (b, a), "touching": sorted((a, b))}.get(relation, (a, b))
                return self._random(*pair, "touching" if relation == "touching" else "in") < 0.4
            return layout.relation_chance(relation, a, b, self._depth) > 0.3

        return any(other["box"] != thing["box"] and holds(thing["box"], other["box"]) for other in _listed(others))

    def _find(self, patch: Thing, name: str) -> list[Thing]:
        def is_inside(thing: Thing) -> bool:
            return not patch["name"] or self._is_related(thing, "inside", patch)

        return [thing for thing in self._everything(patch["image"]) if is_inside(thing) and self._fits(thing, name)]

    def _sorted(self, things: list[Thing], order: str) -> list[Thing]:
        keys = layout.order_keys(order, [thing["box"] for thing in things], self._depth) if things else []
        return [things[place] for place in sorted(range(len(things)), key=keys.__getitem__)]

    def __call__(self, operation: str, given: list[Any], named: dict[str, Any]) -> dict[str, Any]:
        self.calls += 1
        if self.calls > _MOST_CALLS:
            raise BrokenProgramError
        owner, *rest = [*given, *named.values()]
        tests: dict[str, Callable[[Thing], bool]] = {
            "where": lambda thing: all(self._fits(thing, words) for words in rest),
            "related": lambda thing: self._is_related(thing, *rest),
            "at": lambda thing: layout.side_chance(rest[0], thing["box"], _WHOLE) > 0.5,
            "between": lambda thing: layout.between_chance(thing["box"], rest[0]["box"], rest[1]["box"]) > 0.2,
            "touching_edge": lambda thing: self._random(thing["box"], *rest) < 0.5,
            "on_side_of": lambda thing: thing != rest[0] and rest[1] in self._of_body("direction_from", thing, rest[0]),
        }
        negated = {"where_not": "where", "not_related": "related", "clear_of_edge": "touching_edge"}
        of_one = {"matches": "where", "is_related": "related", "is_at": "at", "is_between": "between", "all": "where"}
        of_one["is_on_side_of"] = "on_side_of"
        if operation in _OF_BODIES:
            return {"value": self._of_body(operation, owner, *rest)}
        if operation in of_one:
            return {"value": all(map(tests[of_one[operation]], _some(_listed(owner))))}
        if operation in tests or operation in negated:
            test = tests[negated.get(operation, operation)]
            return _patches([thing for thing in _listed(owner) if test(thing) != (operation in negated)])
        return self._other(operation, owner, rest)

    def _other(self, operation: str, owner: Any, rest: list[Any]) -> dict[str, Any]:
        match operation:
            case "find":
                return _patches(self._find(owner, *rest))
            case "exists":
                return {"value": bool(self._find(owner, *rest))}
            case "the" | "bearer" | "one":
                things = self._find(owner, *rest) if rest else _listed(owner)
                return {"patch": _some(self._sorted(things, "largest"))[0]}
            case "sorted_by":
                return _patches(self._sorted(_listed(owner), *rest))
            case "pick":
                order, place = rest[0], rest[1] if len(rest) > 1 else 1
                return {"patch": _some(self._sorted(_listed(owner), order)[place - 1 :])[0]}
            case "nearest_to" | "farthest_from":
                others = _some([thing for thing in _listed(owner) if thing["box"] != rest[0]["box"]])
                extreme = min if operation == "nearest_to" else max
                return {"patch": extreme(others, key=lambda thing: layout.distance(thing["box"], rest[0]["box"]))}
            case "best_text_match":
                return {"value": max(rest[0], key=lambda option: self._random(owner["box"], content_stems(option)))}
            case "color":
                return {"value": self._color(owner)}
            case "kind":
                return {"value": owner["name"]}
            case "compute_depth":
                return {"value": self._depth(owner["box"])}
            case "says":
                return {"value": self._random(owner["box"], re.findall(r"\w+", rest[0].lower())) < 0.5}
            case "find_text":
                return _patches(self._find(owner, *rest) or self._find(owner, "other"))
        if (value := self._read(operation, owner, [content_stems(words) or words for words in rest])) is not None:
            return {"value": value}
        return {"value": f"{operation} {int(1e9 * self._random(owner))}"}

    def _read(self, operation: str, owner: Thing, words: list[Any]) -> Any:
        """Makes up what is written at a label. It depends on the first label alone, since a column only narrows it."""
        numbers = [round(10 ** (4 * self._random(owner, place) - 1), 2) for place in range(6)]
        labels = [f"label{place}" for place in range(len(numbers))]
        number = round(10 ** (4 * self._random(owner, words[:1]) - 1), 2)
        return {
            "read_value": number,
            "read_number": number,
            "value_is": self._random(owner, words) < 0.5,
            "days_between": int(100 * (self._random(owner, words[1:]) - self._random(owner, words[:1]))),
            "label_of": f"label{number}",
            "read_values": [f"value{number * place}" for place in range(len(numbers))],
            "read_numbers": numbers,
            "read_labels": labels,
            "ranked_labels": [label for _, label in sorted(zip(numbers, labels, strict=True), reverse=True)],
        }.get(operation)


def _listed(value: Any) -> list[Thing]:
    return value if isinstance(value, list) else value.get("patches", [value])


def _some(things: list[Thing]) -> list[Thing]:
    if not things:
        raise NotFoundError("nothing was found")
    return things


def _patches(things: list[Thing]) -> dict[str, Any]:
    return {"patches": things, "name": "object"}


def _comparable(value: Any) -> Any:
    if isinstance(value, list | tuple | Times):
        return [_comparable(item) for item in value]
    if isinstance(value, str):
        return content_stems(value) or value
    return float(value) if type(value) in (int, float, Seconds) else repr(value)


def answers_of(program: str, context: str, image_count: int, scene_count: int) -> list[Any]:
    """Runs a program on scenes made for the words of `context`. None stands for a missing object.

    If `context` is about a video, so are the scenes, and a program about a photo is lifted as it would be in use.

    The program runs in this process, so it must be one that the grammar allows, or the project's own.
    """
    listed = [noun for nouns in _LIST_OF_NOUNS.findall(context) for noun in re.findall(r'"([^"]+)"', nouns)]
    nouns = sorted({stem for name in _NOUN.findall(context) + listed for stem in content_stems(name)[-1:]} | {"other"})
    stated = {int(number) for number in re.findall(r"\b\d\d?\b", context)}
    counts = [*_USUAL_COUNTS, *(near for number in stated for near in (number, number + 1) if near <= _MOST_OBJECTS)]
    colors = sorted({"red", "blue", *(word for word in EVERYDAY_WORDS if word in context)})
    is_video = is_for_video(context)
    entry = _entry_point(lifted(program) if is_video else program)
    times = [float(number) for number in re.findall(r"\b\d+(?:\.\d+)?\b", context)][:_MOST_TIMES]
    answers: list[Any] = []
    for seed in range(scene_count):
        if is_video:
            scene = _Scene(seed, nouns, counts + [0] * _ABSENCES[seed % len(_ABSENCES)], colors)
            CHANNEL.set(film := Film(scene, _SIDE, seed, times))
            images = [film.handle]
        else:
            CHANNEL.set(_Scene(seed, nouns, counts, colors))
            images = [Image(index, _SIDE, _SIDE) for index in range(image_count)]
        try:
            answers.append(_comparable(entry(images if image_count > 1 else images[0])))
        except (NotFoundError, ZeroDivisionError, ValueError):
            answers.append(None)
        except (TypeError, NameError, AttributeError, LookupError, ArithmeticError) as error:
            raise BrokenProgramError(repr(error)) from None
    return answers


@lru_cache(maxsize=16)
def _entry_point(program: str) -> Callable[[Any], Any]:
    namespace = fresh_namespace(Notes(), stubs())
    exec(compile_program(program), namespace)
    return namespace[ENTRY_POINT]


def behave_alike(first: str, second: str, image_count: int, scene_count: int = 60) -> bool:
    """Tells whether two programs give the same answer on every scene where both give one, and there is such a scene."""
    if first == second:
        return True
    try:
        ours, theirs = (answers_of(program, first + second, image_count, scene_count) for program in (first, second))
    except BrokenProgramError:
        return False
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if a is not None and b is not None]
    return bool(both) and all(a == b for a, b in both)
