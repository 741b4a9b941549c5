"""Real questions with plans: model-labelled ones, converted ones, and kinds that always go to the VLM."""

import hashlib
import json
import random
import re
from collections.abc import Callable
from pathlib import Path

from seewhy.language.wording import normalise
from seewhy.planning.bundled.notation import HAND_OVER
from training.planner import gqa
from training.planner.generator import Example
from training.planner.vocabulary import COLORS, is_plain_noun, read_questions

LABELS = Path(__file__).with_name("labels")
_SETTINGS = {"refcoco": ("locate", 1), "refcocog": ("locate", 1), "nlvr2": ("ask", 2), "marvl": ("ask", 2)}
_OPEN_ENDED = re.compile(
    r"(why|who|where|when|whose|what|which|how (?!many)|is (it|this|that|he|she) |are (they|these) )"
)
_MAYBE_PLANNABLE = re.compile(r"colou?r| or |say|written|read|side|number of|how many|word|text")


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_labels(*names: str) -> dict[str, str]:
    rows = (json.loads(line) for name in names for line in (LABELS / f"{name}.jsonl").read_text("utf-8").splitlines())
    return {row["key"]: row["plan"] for row in rows}


def _shortened(plan: str) -> str:
    """Two descriptions of one object share a call."""
    return re.sub(r'^(.+)\.matches\(("[^"]*")\) and \1\.matches\(("[^"]*")\)$', r"\1.matches(\2, \3)", plan)


def _vsr(row: dict[str, str]) -> str | None:
    parts = re.fullmatch(rf"the (.+?) (?:is |are )?{row['kind']} the (.+)", normalise(row["text"]))
    if row["kind"] not in gqa.PREPOSITIONS:
        return HAND_OVER
    return parts and f'scene.the("{parts[1]}").is_related("{gqa.PREPOSITIONS[row["kind"]]}", scene.the("{parts[2]}"))'


def _plain_count(row: dict[str, str]) -> str | None:
    ending = (
        r"(?: are there| can you see| are visible| can be seen| are shown| are|"
        r" do you see)(?: in (?:the|this) (?:picture|photo|image|scene))?"
    )
    parts = re.fullmatch(rf"how many (?:({'|'.join(COLORS)}) )?(\w+(?: \w+)?){ending}", normalise(row["text"]))
    if not parts or not is_plain_noun(parts[2]):
        return None
    return f'len(scene.find("{parts[2]}").where("{parts[1]}"))' if parts[1] else f'scene.count("{parts[2]}")'


def _open_ended(row: dict[str, str]) -> str | None:
    text = normalise(row["text"])
    return HAND_OVER if _OPEN_ENDED.match(text) and not _MAYBE_PLANNABLE.search(text) and len(text) < 90 else None


def _not_english(row: dict[str, str]) -> str | None:
    # Other scripts never reach the model, and long sentences cost many tokens.
    return HAND_OVER if len(row["text"].encode()) < min(90, 1.2 * len(row["text"])) and row["lang"] != "en" else None


# For each file: how its rows are labelled, and how many plans and hand-overs to take from it.
_SOURCES: dict[str, tuple[Callable[[dict[str, str]], str | None], int, int]] = {
    "gqa_programs": (lambda row: gqa.convert(row["text"], row["semanticStr"]), 3000, 1200),
    "vsr": (_vsr, 900, 450),
    "tallyqa": (_plain_count, 600, 0),
    "vqav2": (_open_ended, 0, 1500),
    "okvqa": (_open_ended, 0, 400),
    "vizwiz": (_open_ended, 0, 400),
    "xgqa": (_not_english, 0, 300),
    "marvl": (_not_english, 0, 80),
    "nlvr2": (lambda _: None, 0, 0),
    "refcoco": (lambda _: None, 0, 0),
    "refcocog": (lambda _: None, 0, 0),
}


def real_examples(data: Path, rng: random.Random) -> tuple[list[Example], list[Example]]:
    """The model-labelled examples, and those labelled by rule."""
    labels = read_labels("questions", "expressions")
    labelled: dict[str, Example] = {}
    converted: list[Example] = []
    for name, (label, plan_limit, hand_over_limit) in _SOURCES.items():
        setting = _SETTINGS.get(name, ("ask", 1))
        rows = read_questions(data, name)
        rng.shuffle(rows)
        found = []
        for row in rows:
            if plan := labels.get(key_of(row["text"])):
                labelled.setdefault(row["text"], Example(row["text"], _shortened(plan), *setting))
            elif plan := label(row):
                found.append(Example(row["text"], _shortened(plan), *setting))
        converted += [example for example in found if example.plan != HAND_OVER][:plan_limit]
        converted += [example for example in found if example.plan == HAND_OVER][:hand_over_limit]
    return list(labelled.values()), converted
