"""Fit the arbiter on the tune questions: python -m training.arbiter DATA."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seewhy import Engine, Result, arbiter
from seewhy.batch.questions import Row, read_questions
from seewhy.batch.running import by_image
from seewhy.batch.scoring import is_right
from seewhy.core.odds import predict
from seewhy.evidence.verdict import Verdict
from seewhy.media.images import open_picture
from seewhy.perception.asking import VlmAnswer
from training.common import fit_logistic, save

LABELS = Path(__file__).parents[1] / "benchmarks/labels"
_AFFORDABLE_LOSS = 0.001


@dataclass
class Case:
    row: Row
    plan_probability: float
    verdict: Verdict | None
    vlm: VlmAnswer | None

    @property
    def program_is_right(self) -> bool:
        assert self.verdict
        reading = self.verdict.reading
        return is_right(self.row, Result(answer=reading.answer, boxes=[list(region.box) for region in reading.regions]))

    @property
    def vlm_is_right(self) -> bool:
        assert self.vlm
        return is_right(self.row, Result(answer=self.vlm.text))


def labelled_rows(data: Path, name: str) -> list[Row]:
    """A file of `benchmarks/labels`, whose images are among the data's photos."""
    return [Row(**vars(row) | {"folder": str(data / "photos")}) for row in read_questions(LABELS / f"{name}.jsonl")]


def gather(engine: Engine, data: Path) -> list[Case]:
    rows = [row for path in sorted((data / "tune").glob("*.jsonl")) for row in read_questions(path)]
    rows += (
        read_questions(data / "shapes/nlvr.jsonl")[:150]
        + labelled_rows(data, "colors_tune")
        + labelled_rows(data, "words_tune")
    )
    return cases_of(engine, rows)


def cases_of(engine: Engine, rows: list[Row]) -> list[Case]:
    cases = []
    for row in by_image(rows):
        pictures = [open_picture(Path(row.folder, name)) for name in row.images]
        plan = engine.plan(row.question, row.task, len(pictures))
        verdict = (
            None
            if plan.handed_over and row.task == "ask"
            else engine.deliberate(plan.program, pictures, row.question, row.task)
        )
        vlm = engine.ask_vlm(row.question, pictures) if row.task == "ask" else None
        is_usable = verdict and not verdict.reading.error and not verdict.only_asked_the_vlm
        cases.append(Case(row, plan.trust, verdict if is_usable else None, vlm))
    return cases


def fit(cases: list[Case], models: list[str]) -> None:
    ran, asked = [case for case in cases if case.verdict], [case for case in cases if case.vlm]
    weights = {
        "program": fit_logistic(
            [arbiter.program_features(c.verdict, c.plan_probability) for c in ran], [c.program_is_right for c in ran], 2
        ),
        "vlm": fit_logistic(
            [arbiter.vlm_features(case.vlm) for case in asked], [case.vlm_is_right for case in asked], 2
        ),
        "models": models,
    }
    save("arbiter", weights)
    both = [case for case in ran if case.vlm]
    confidences = np.array(
        [predict(weights["program"], arbiter.program_features(case.verdict, case.plan_probability)) for case in both]
    )
    joint = [
        arbiter.joint_features(ours, arbiter.vlm_confidence(c.vlm), c.verdict, c.vlm)
        for c, ours in zip(both, confidences, strict=True)
    ]
    for name, agree, truth in (
        ("agreed", 1, "program"),
        ("program_disputed", 0, "program"),
        ("vlm_disputed", 0, "vlm"),
    ):
        chosen = [place for place, features in enumerate(joint) if features["agree"] == agree]
        weights[name] = fit_logistic(
            [joint[place] for place in chosen], [getattr(both[place], f"{truth}_is_right") for place in chosen]
        )
    save("arbiter", weights)
    alone = np.array([case.program_is_right for case in both])
    wins = [
        arbiter.weigh(ours, case.verdict, case.vlm).program_answer is not None
        for case, ours in zip(both, confidences, strict=True)
    ]
    weighed = np.where(wins, alone, [case.vlm_is_right for case in both])
    evidence = [arbiter.program_features(case.verdict, case.plan_probability) for case in both]
    weights["corrects"] = fit_logistic(evidence, weighed & ~alone, 2)
    chances = np.array([predict(weights["corrects"], features) for features in evidence])
    # The highest bar for asking the VLM that costs next to no accuracy.
    accuracy = {
        bar: np.where(chances >= bar, weighed, alone).mean() for bar in (0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15)
    }
    bar = max(bar for bar in accuracy if accuracy[bar] >= max(accuracy.values()) - _AFFORDABLE_LOSS)
    save("arbiter", weights | {"worth_asking": bar})
    for option, right in accuracy.items():
        print(
            f"bar {option}: {right:.1%} right, VLM asked on "
            f"{np.mean(chances >= option):.0%}{' (chosen)' * (option == bar)}"
        )


if __name__ == "__main__":
    with Engine() as shared:
        fit(gather(shared, Path(sys.argv[1])), sorted(set(shared.senses.used.values())))
