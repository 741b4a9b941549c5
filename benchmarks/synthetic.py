"""Made-up scenes on which two programs can be compared by what they answer."""

import random
import re
from collections.abc import Sequence
from typing import Any

from seewhy.api.channel import CHANNEL, Image
from seewhy.core.errors import ProgramError
from seewhy.execution.sandbox.namespace import Notes, fresh_namespace
from seewhy.execution.sandbox.policy import ENTRY_POINT, compile_program
from seewhy.language import answers, nouns
from seewhy.scene import layout

_SIDE = 1000
_SCENES = 60
_FUNCTION_WORDS = {"a", "an", "the", "is", "are"}


def _stem(phrase: str) -> str:
    """So that "dog" and "dogs" name the same objects."""
    return " ".join(nouns.singular(word) for word in re.findall(r"\w+", phrase.lower()) if word not in _FUNCTION_WORDS)


class SyntheticScene:
    """Every noun has its own random objects, and every description its own random truth about each."""

    def __init__(self, seed: int, likely_counts: Sequence[int]) -> None:
        self._seed, self._counts = seed, likely_counts

    def _random(self, *key: object) -> random.Random:
        return random.Random(repr((self._seed, key)))

    def _find(self, region: dict[str, Any], name: str) -> list[dict[str, Any]]:
        rng = self._random(region["image"], region["box"], _stem(name))
        corners = [(rng.randrange(700), rng.randrange(700)) for _ in range(rng.choice(self._counts))]
        return [
            region | {"box": [x, y, x + rng.randrange(40, 300), y + rng.randrange(40, 300)], "name": _stem(name)}
            for x, y in corners
        ]

    def _depth(self, box: Any) -> float:
        return 1 + self._random(list(box)).random()

    def __call__(self, operation: str, given: dict[str, Any]) -> Any:
        boxes = [region["box"] for region in given.get("regions", [])]
        tests = {
            "matches": lambda box: self._random(box, _stem(given["description"])).random() < 0.6,
            "at": lambda box: layout.side_chance(given["side"], box, (0, 0, _SIDE, _SIDE)) > 0.5,
            "edge": lambda box: self._random(box, given["edge"]).random() < 0.5,
            "relate": lambda box: any(
                other["box"] != box and layout.relation_chance(given["relation"], box, other["box"], self._depth) > 0.3
                for other in given["others"]
            ),
        }
        match operation:
            case _ if operation in tests:
                return [place for place, box in enumerate(boxes) if tests[operation](box)]
            case "find":
                return self._find(**given)
            case "exists":
                return bool(self._find(**given))
            case "the":
                return next(iter(self._find(**given)), None)
            case "one":
                return 0
            case "order":
                return sorted(range(len(boxes)), key=layout.order_keys(given["order"], boxes, self._depth).__getitem__)
            case "best_text":
                return max(
                    range(len(given["options"])),
                    key=lambda place: self._random(given["region"]["box"], given["options"][place]).random(),
                )
            case "color":
                return self._random(given["region"]["box"]).choice(["red", "blue", "green"])
            case "depth":
                return self._depth(given["region"]["box"])
            case "says":
                return self._random(_stem(given["text"])).random() < 0.5
        return f"{operation} {boxes or given.get('region', {}).get('box')}"


def _outcomes(program: str, image_count: int, likely_counts: Sequence[int]) -> list[str]:
    code, outcomes = compile_program(program), []
    images = [Image(index, _SIDE, _SIDE) for index in range(image_count)]
    for seed in range(_SCENES):
        CHANNEL.set(SyntheticScene(seed, likely_counts))
        namespace = fresh_namespace(Notes())
        try:
            exec(code, namespace)
            value = namespace[ENTRY_POINT](images if image_count > 1 else images[0])
            outcomes.append(repr(value) if hasattr(value, "left") else answers.rendered(value))
        except (ProgramError, ArithmeticError, LookupError, TypeError, ValueError, AttributeError, NameError):
            outcomes.append("no answer")
    return outcomes


def behave_alike(program: str, reference: str, image_count: int) -> bool:
    stated = [int(number) for number in re.findall(r"\b\d{1,2}\b", reference)]
    counts = [
        0,
        0,
        1,
        1,
        2,
        2,
        3,
        4,
        5,
        *(max(near, 0) for number in stated for near in (number - 1, number, number + 1, number // 2)),
    ]
    return _outcomes(program, image_count, counts) == _outcomes(reference, image_count, counts)
