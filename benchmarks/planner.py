"""Score the planner by running its programs beside references on synthetic scenes.

python -m benchmarks.planner DATA [--part tune] [--llm NAME] [--every N] [--failures]
"""

import argparse
import itertools
import re
import statistics
import time
from collections import Counter
from pathlib import Path

from benchmarks.synthetic import behave_alike
from seewhy import Engine
from seewhy.batch.questions import Row, read_questions
from seewhy.execution.validation import check_program
from seewhy.language import wording
from seewhy.planning.bundled.coverage import copied_words
from seewhy.planning.bundled.notation import HAND_OVER
from seewhy.planning.formatting import as_program
from training.planner.generator import Example, generate
from training.planner.real import key_of, read_labels
from training.planner.vocabulary import is_held_out, mine_nouns

_RELATION = 'scene.the("{0}").is_related("{1}", scene.the("{2}"))'
# The logic and position suites come from templates, so patterns give their references.
_TEMPLATES = {
    r"there are (\w+) (.+) in total across the two images": 'sum(scene.count("{1}") for scene in scenes) == {0}',
    r"the left image contains more (.+) than the right image": 'scenes[0].count("{0}") > scenes[1].count("{0}")',
    r"(?:there are|are there) at least (\w+) (.+)": 'scene.count("{1}") >= {0}',
    r"can you see (\w+) or more (.+)": 'scene.count("{1}") >= {0}',
    r"(?:are there at most|there are no more than) (\w+) (.+?)(?: in total)?": 'scene.count("{1}") <= {0}',
    r"(?:are there exactly|there are \w+, and only) (\w+),? (.+)": 'scene.count("{1}") == {0}',
    r"how many more (.+) than (.+) are there": 'scene.count("{0}") - scene.count("{1}")',
    r"how many (.+) and (.+) are there in total": 'scene.count("{0}") + scene.count("{1}")',
    r"are there more (.+) than (.+)": 'scene.count("{0}") > scene.count("{1}")',
    r"there are fewer (.+) than (.+)": 'scene.count("{0}") < scene.count("{1}")',
    r"(?:is there|there is) an? (.+) (?:and not an?|but no) (.+)": 'scene.exists("{0}") and not scene.exists("{1}")',
    r"(?:is )?the (.+?) (?:is )?(?:to the )?(left of|right of|above|below) the (.+)": _RELATION,
    r"the second (.+) from the (left|right)": 'scene.find("{0}").pick("{1}most", 2)',
    r"the (leftmost|rightmost) (.+)": 'scene.find("{1}").pick("{0}")',
    r"(.+) on the (?:far )?(left|right)": 'scene.find("{0}").pick("{1}most")',
    r"the (?:biggest|largest) (.+)": 'scene.find("{0}").pick("largest")',
}


def _templated(row: Row) -> Example:
    for pattern, plan in _TEMPLATES.items():
        if parts := re.fullmatch(pattern, wording.normalise(row.question)):
            return Example(
                row.question,
                plan.format(*(wording.NUMBER_WORDS.get(part, part) for part in parts.groups())),
                row.task,
                len(row.images),
            )
    raise ValueError(f"no reference for {row.question!r}")


def suites(data: Path, part: str) -> dict[str, list[Example]]:
    found = {
        name: list(map(_templated, read_questions(data / part / f"{name}.jsonl"))) for name in ("logic", "position")
    }
    unseen_nouns = [noun for noun in mine_nouns(data) if is_held_out(noun.singular)]
    found["held out"] = list(itertools.islice(generate(unseen_nouns, 1 if part == "test" else 2, held_out=True), 300))
    references = read_labels("test_references")
    for name in ("count", "gqa", "spatial", "refcoco") if part == "test" else ():
        rows = {
            row.question: row
            for row in read_questions(data / part / f"{name}.jsonl")
            if key_of(row.question) in references
        }
        found[f"real {name}"] = [Example(text, references[key_of(text)], row.task) for text, row in rows.items()]
    return found


def judge(engine: Engine, example: Example) -> tuple[str, str]:
    plan = engine.plan(example.question, example.task, example.image_count)
    if plan.handed_over or plan.refused or re.search(r"return \w+\.simple_query\(", plan.program):
        return (
            "rightly handed on" if example.plan == HAND_OVER else "needlessly handed on",
            plan.handed_over or plan.refused or "",
        )
    check_program(plan.program)
    if example.plan == HAND_OVER:
        return "planned, reference hands on", plan.program
    if behave_alike(plan.program, as_program(example.plan, example.image_count), example.image_count):
        return "right", plan.program
    conditions = re.compile(r"\.(?:where|where_not|related|not_related|is_related|at|pick|matches)\(")
    lost_words = (
        (copied_words(example.plan) & set(wording.words(example.question.lower())))
        - copied_words(plan.program)
        - {"a", "the", "in", "on"}
    )
    is_dropped = lost_words and len(conditions.findall(plan.program)) < len(
        conditions.findall(as_program(example.plan, example.image_count))
    )
    return "drops a condition" if is_dropped else "wrong", plan.program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", default="test")
    parser.add_argument("--llm")
    parser.add_argument("--every", type=int, default=1, help="take every Nth row")
    parser.add_argument("--failures", action="store_true")
    arguments = parser.parse_args()
    with Engine(llm=arguments.llm) as engine:
        engine.plan("How many owls are there?", "ask", 1)
        for name, examples in suites(arguments.data, arguments.part).items():
            outcomes, seconds = Counter[str](), []
            for example in examples[:: arguments.every]:
                engine.perception.cache.start_request(reuse=False)
                started = time.perf_counter()
                engine.plan(example.question, example.task, example.image_count)
                seconds.append(time.perf_counter() - started)
                outcome, program = judge(engine, example)
                outcomes[outcome] += 1
                if arguments.failures and not outcome.startswith("right"):
                    print(
                        f"  {outcome}: {example.question}\n    wanted {example.plan}\n    got    "
                        f"{'; '.join(program.split(chr(10) + '    ')[2:]).strip() or program}"
                    )
            good = outcomes["right"] + outcomes["rightly handed on"]
            print(
                f"{name}: {good}/{outcomes.total()} = {good / outcomes.total():.1%}, median "
                f"{statistics.median(seconds):.3f} s, {dict(outcomes)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
