"""A seeded stream of questions with their plans, composed from `constructions.txt`."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from training.planner.slots import Slots, misspell
from training.planner.vocabulary import Noun, options

_OPENERS = options("""could you tell me, can you tell me, please tell me, tell me, please, hey, quick question:,
    question:, in this image, looking at the photo, i'd like to know, i wonder, do you know, hi, ok so, look
    carefully.""")
_CLOSERS = options("please, thanks, thank you, answer briefly, one word only, be precise, just the answer")
_TRUTH_OPENERS = options("""is it true that, true or false:, yes or no:, check whether, tell me if, verify that,
    can you confirm that, could you tell me whether, is it the case that, i think, do you know if""")
_TRUTH_CLOSERS = options(
    "answer yes or no, yes or no, true or false, please answer with yes or no, right, is that correct"
)
_NUMBER_CLOSERS = options(
    "answer with a number, just the number, give a single number, answer with a single word or number"
)


@dataclass(frozen=True)
class Example:
    question: str
    plan: str
    task: str = "ask"
    image_count: int = 1


@dataclass
class Construction:
    weight: float
    setting: str
    plan: str
    wordings: list[str] = field(default_factory=list)


def load_constructions(held_out: bool) -> list[Construction]:
    constructions: list[Construction] = []
    for line in Path(__file__).with_name("constructions.txt").read_text("utf-8").splitlines():
        if line.startswith("= "):
            weight, setting, plan = line[2:].split(" ", 2)
            constructions.append(Construction(float(weight), setting, plan))
        elif line and not line.startswith("#") and line.startswith("~") == held_out:
            constructions[-1].wordings.append(line.removeprefix("~"))
    return [construction for construction in constructions if construction.wordings]


def add_pleasantries(question: str, rng: random.Random) -> str:
    is_statement = bool(re.match(r"(there|the|this) ", question))
    closers = _CLOSERS
    if is_statement or re.match(r"(is|are|do|does) ", question):
        closers = _CLOSERS + _TRUTH_CLOSERS * 2
    elif question.startswith("how many"):
        closers = _CLOSERS + _NUMBER_CLOSERS
    if rng.random() < 0.1:
        opener = rng.choice(_TRUTH_OPENERS if is_statement else _OPENERS)
        question = f"{opener}{rng.choice(['', '', ',']) * (not is_statement)} {question}"
    if rng.random() < 0.07:
        question += f"{rng.choice(['?', '?', '.', ',', ''])} {rng.choice(closers)}"
    return question


def _with_typo(wording: str, rng: random.Random) -> str:
    spots = list(re.finditer(r"(?<![{\w])[a-z]{4,}(?![\w}])", wording))
    if not spots:
        return wording
    spot = rng.choice(spots)
    return wording[: spot.start()] + misspell(spot.group(), rng) + wording[spot.end() :]


def generate(nouns: list[Noun], seed: int, *, held_out: bool = False) -> Iterator[Example]:
    rng = random.Random(seed)
    constructions = load_constructions(held_out)
    weights = [construction.weight for construction in constructions]
    while True:
        construction = rng.choices(constructions, weights)[0]
        setting = construction.setting
        # The first wordings of a construction are its commonest.
        wording = rng.choices(
            construction.wordings, [1 + 1.5 / place for place in range(1, len(construction.wordings) + 1)]
        )[0]
        wording = re.sub(r"\(([^()]*)\)", lambda choice: rng.choice(choice.group(1).split("|")), wording)
        if rng.random() < 0.05:
            wording = _with_typo(wording, rng)
        complexity = {"one": 0.25, "locate": 0.3}.get(setting, 0.08)
        slots = Slots(rng, nouns, complexity=complexity, shapes=setting == "shapes", common=not held_out)
        question = " ".join(wording.format_map(slots).split())
        plan = construction.plan.format_map(slots)
        if setting != "locate":
            question = add_pleasantries(question, rng)
        images = 1 if setting != "many" else 3 if "scenes[2]" in plan else 2
        yield Example(question, plan, "locate" if setting == "locate" else "ask", images)
