"""Score the planner by running its programs beside references on synthetic scenes.

python -m benchmarks.planner DATA [--part tune] [--llm NAME] [--every N] [--failures]
"""

import argparse
import re
import statistics
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from seewhy import Engine, Request, Result
from seewhy.batch.questions import Row, read_questions
from seewhy.language import nouns, wording
from seewhy.planning.bundled.notation import HAND_OVER
from seewhy.planning.formatting import as_program
from seewhy.planning.synthetic import behave_alike
from training.common import LABELS, json_lines
from training.planner.pairs import Example, cells_of, key_of, read_examples

_RELATION = 'the("{0}").is_related("{1}", the("{2}"))'
# The logic and position suites come from templates, so patterns give their references.
_TEMPLATES = {
    r"there are (\w+) (.+) in total across the two images": 'sum(s.count("{1}") for s in scenes) == {0}',
    r"the left image contains more (.+) than the right image": 'scenes[0].count("{0}") > scenes[1].count("{0}")',
    r"(?:there are|are there) at least (\w+) (.+)": 'count("{1}") >= {0}',
    r"can you see (\w+) or more (.+)": 'count("{1}") >= {0}',
    r"(?:are there at most|there are no more than) (\w+) (.+?)(?: in total)?": 'count("{1}") <= {0}',
    r"(?:are there exactly|there are \w+, and only) (\w+),? (.+)": 'count("{1}") == {0}',
    r"how many more (.+) than (.+) are there": 'count("{0}") - count("{1}")',
    r"how many (.+) and (.+) are there in total": 'count("{0}") + count("{1}")',
    r"are there more (.+) than (.+)": 'count("{0}") > count("{1}")',
    r"there are fewer (.+) than (.+)": 'count("{0}") < count("{1}")',
    r"(?:is there|there is) an? (.+) (?:and not an?|but no) (.+)": 'exists("{0}") and not exists("{1}")',
    r"(?:is )?the (.+?) (?:is )?(?:to the )?(left of|right of|above|below) the (.+)": _RELATION,
    r"the second (.+) from the (left|right)": 'find("{0}").pick("{1}most", 2)',
    r"the (leftmost|rightmost) (.+)": 'find("{1}").pick("{0}")',
    r"(.+) on the (?:far )?(left|right)": 'find("{0}").pick("{1}most")',
    r"the (?:biggest|largest) (.+)": 'find("{0}").pick("largest")',
}


@dataclass(frozen=True)
class Case:
    example: Example
    earlier: dict[str, str] = field(default_factory=dict)


def _templated(row: Row) -> Case:
    for pattern, plan in _TEMPLATES.items():
        if parts := re.fullmatch(pattern, wording.normalise(row.question)):
            label = plan.format(*(wording.NUMBER_WORDS.get(part) or nouns.singular(part) for part in parts.groups()))
            return Case(Example(row.question, label, row.task, len(row.images)))
    raise ValueError(f"no reference for {row.question!r}")


def suites(data: Path, part: str) -> dict[str, list[Case]]:
    fresh = read_examples(LABELS / f"plans_{part}.tsv")
    found = {
        "expressible": [Case(example) for example in fresh if example.label != HAND_OVER],
        "not expressible": [Case(example) for example in fresh if example.label == HAND_OVER],
    }
    for name in ("logic", "position"):
        found[name] = list(map(_templated, read_questions(data / part / f"{name}.jsonl")))
    if part == "test":
        for example in read_examples(LABELS / "bodies_and_video_test.tsv"):
            found.setdefault("video" if example.task == "video" else "bodies", []).append(Case(example))
        references = {row["key"]: row["plan"] for row in json_lines(LABELS / "refcoco_plans.jsonl")}
        real = {
            row.question for row in read_questions(data / "test/refcoco.jsonl") if key_of(row.question) in references
        }
        found["refcoco"] = [Case(Example(text, references[key_of(text)], "locate")) for text in sorted(real)]
    found["follow-ups"] = [
        Case(Example(message, label), {"question": question, "answer": answer})
        for question, answer, message, label in cells_of(LABELS / f"follow_ups_{part}.tsv")
    ]
    for language, question, label in cells_of(LABELS / f"languages_{part}.tsv"):
        found.setdefault(language, []).append(Case(Example(question, label)))
    return found


def grade_of(result: Result, example: Example) -> str:
    if result.source != "program" or re.search(r"return scene\.simple_query\(", result.program or ""):
        return "right" if example.label == HAND_OVER else "handed over"
    reference = example.label != HAND_OVER and as_program(example.label, example.image_count)
    return "right" if reference and behave_alike(result.program, reference, example.image_count) else "wrong program"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", default="test")
    parser.add_argument("--llm")
    parser.add_argument("--every", type=int, default=1, help="take every Nth row")
    parser.add_argument("--failures", action="store_true")
    arguments = parser.parse_args()
    with Engine(llm=arguments.llm) as engine:

        def planned(case: Case) -> Result:
            options = {"task": case.example.task, "images": case.example.image_count, "earlier": case.earlier}
            return engine.perform(
                Request(case.example.question, task="plan", options=options, cache=False, record=False)
            )

        planned(Case(Example("How many owls are there?", "")))
        for name, cases in suites(arguments.data, arguments.part).items():
            grades, seconds = Counter[str](), []
            for case in cases[:: arguments.every]:
                started = time.perf_counter()
                result = planned(case)
                seconds.append(time.perf_counter() - started)
                grades[grade := grade_of(result, case.example)] += 1
                if arguments.failures and grade != "right":
                    got = "; ".join(line.strip() for line in (result.program or "").splitlines()[2:])
                    print(f"  {grade}: {case.example.question}\n    wanted {case.example.label}")
                    print(f"    got {got} ({result.confidence})")
            shares = ", ".join(f"{grade} {count / grades.total():.1%}" for grade, count in grades.most_common())
            print(f"{name} ({grades.total()}): {shares}; median {statistics.median(seconds):.3f} s", flush=True)


if __name__ == "__main__":
    main()
