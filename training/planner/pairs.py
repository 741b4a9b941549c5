"""Reads the planner's examples. Real questions are stored by a hash, and their text is joined from the data folder."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from training.common import json_lines

FOLDER = Path(__file__).with_name("pairs")
_SETTINGS = {"ask": ("ask", 1), "pair": ("ask", 2), "locate": ("locate", 1), "video": ("video", 1)}


@dataclass(frozen=True)
class Example:
    question: str
    label: str
    task: str = "ask"
    image_count: int = 1


@dataclass(frozen=True)
class FollowUp:
    earlier_question: str
    earlier_answer: str
    message: str
    standing_alone: str | None


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def cells_of(path: Path) -> Iterator[list[str]]:
    return (line.split("\t") for line in path.read_text("utf-8").splitlines())


def read_examples(path: Path) -> list[Example]:
    return [Example(question, label, *_SETTINGS[setting]) for setting, question, label in cells_of(path)]


def written_examples() -> list[Example]:
    return [example for path in sorted(FOLDER.glob("written*.tsv")) for example in read_examples(path)]


def real_questions(data: Path) -> list[str]:
    asked = [row["text"] for path in sorted((data / "questions").glob("*.jsonl")) for row in json_lines(path)]
    return asked + [row["question"] for row in json_lines(data / "shapes/nlvr.jsonl")[:150]]


def real_examples(data: Path) -> list[Example]:
    texts = {key_of(text): text for text in real_questions(data)}
    labelled = read_examples(FOLDER / "real.tsv")
    return [Example(texts[one.question], one.label, one.task, one.image_count) for one in labelled]


def follow_ups() -> list[FollowUp]:
    return [
        FollowUp(*cells, None if alone == "same" else alone) for *cells, alone in cells_of(FOLDER / "follow_ups.tsv")
    ]
