"""Fit the confidence of programs and the VLM on the tune questions: python -m training.scoring DATA."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seewhy import Engine, Result, SeewhyError, fitted
from seewhy.batch.questions import Row, read_questions
from seewhy.batch.running import by_image
from seewhy.batch.scoring import is_right
from seewhy.core.odds import predict
from seewhy.core.question import Question
from seewhy.decision import scoring
from seewhy.decision.candidates import Candidate
from seewhy.decision.choosing import choose
from seewhy.execution.outcome import Outcome
from seewhy.language.parsing import parse
from seewhy.models.registry import roles
from seewhy.models.roles import VLM
from seewhy.planning.plan import Plan
from seewhy.scene.asking import VlmAnswer, ask_vlm
from seewhy.tasks.answering import case_for
from training.common import fit_logistic, labelled_rows, save

SUITES = ("logic", "position", "count", "gqa", "open", "exists", "spatial", "refcoco", "refer_hard", "nouns")
SUITES += ("coins", "perspective", "charts", "receipts")
_BARS = (0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15)
_AFFORDABLE_LOSS = 0.002


@dataclass(frozen=True)
class Example:
    """What `choose` had before it: a program's outcome if that passed the checks, and the VLM if it may compete."""

    row: Row
    question: Question
    plan: Plan | None
    outcome: Outcome | None
    vlm: VlmAnswer | None = None
    vlm_alone: VlmAnswer | None = None
    """What the VLM says without the answerer, as in `--mode vlm`."""

    @property
    def program(self) -> Candidate:
        return scoring.program_candidate(self.outcome, self.plan, self.question)

    @property
    def program_is_right(self) -> bool:
        boxes = [list(one.box) for one in self.outcome.execution.regions]
        return is_right(self.row, Result(answer=self.program.answer, boxes=boxes))

    def accepts(self, answer: VlmAnswer) -> bool:
        return is_right(self.row, Result(answer=answer.text))


def tune_rows(data: Path) -> list[Row]:
    rows = [row for suite in SUITES for row in read_questions(data / f"tune/{suite}.jsonl")]
    labelled = labelled_rows(data, "colors_tune") + labelled_rows(data, "words_tune")
    return rows + read_questions(data / "shapes/nlvr.jsonl")[:150] + labelled


def example_of(engine: Engine, row: Row) -> Example | None:
    context, question = engine.context(row.request("auto")), parse(row.question, tuple(row.choices))
    if row.task == "locate":
        plan = context.plan(question, "locate", 1)
        outcome = context.execute(plan.program, is_referring=True)
        return None if outcome.execution.error else Example(row, question, plan, outcome)
    case = case_for(context, question)
    try:
        choice = choose(case, always_ask=True)
    except SeewhyError:
        return None
    alone = choice.vlm
    if alone and alone.opinions:
        alone = ask_vlm(context.perception, [(context.picture, context.picture.box)], question)
    is_weighed = choice.program and not scoring.is_estimate(case.outcome)
    return Example(row, question, case.plan, case.outcome if is_weighed else None, choice.vlm, alone)


def fit_answers(answered: list[tuple[Example, VlmAnswer]]) -> dict[str, float]:
    features = [scoring.vlm_features(answer) for _, answer in answered]
    return fit_logistic(features, [example.accepts(answer) for example, answer in answered], 2)


def fit(engine: Engine, examples: list[Example]) -> None:
    def keep(**weights: object) -> None:
        save("scoring", fitted.load_json("scoring") | weights)

    perception = engine.perception()
    ran, asked = [one for one in examples if one.outcome], [one for one in examples if one.vlm]
    keep(
        models=sorted({perception.model(role).name for role in roles()}),
        program=fit_logistic(
            [scoring.program_features(e.outcome, e.plan) for e in ran], [e.program_is_right for e in ran], 2
        ),
        vlm=fit_answers([(e, e.vlm_alone) for e in asked]),
        consulted=fit_answers([(e, e.vlm) for e in asked if e.vlm.opinions]),
    )
    both = [example for example in ran if example.vlm]
    rivals: list[tuple[Candidate, Candidate, Outcome]] = [
        (e.program, scoring.vlm_candidate(e.vlm, perception.model(VLM)), e.outcome) for e in both
    ]
    joint = [scoring.joint_features(*three) for three in rivals]
    alone, theirs = np.array([e.program_is_right for e in both]), np.array([e.accepts(e.vlm) for e in both])
    for name, agree, truth in (("agreed", 1, alone), ("program_disputed", 0, alone), ("vlm_disputed", 0, theirs)):
        chosen = [place for place, features in enumerate(joint) if features["agree"] == agree]
        keep(**{name: fit_logistic([joint[place] for place in chosen], truth[chosen], 2)})
    weighed = np.where(
        [scoring.weigh(*three, perception.model(VLM)).source == "program" for three in rivals], alone, theirs
    )
    evidence = [scoring.program_features(example.outcome, example.plan) for example in both]
    corrects = fit_logistic(evidence, weighed & ~alone, 2)
    chances = np.array([predict(corrects, features) for features in evidence])
    # The highest bar for asking the VLM that costs next to no accuracy.
    accuracy = {bar: np.where(chances >= bar, weighed, alone).mean() for bar in _BARS}
    bar = max(bar for bar in accuracy if accuracy[bar] >= max(accuracy.values()) - _AFFORDABLE_LOSS)
    keep(corrects=corrects, worth_asking=bar)
    print(f"Of {len(both)} open to dispute: programs {alone.mean():.1%}, the VLM {theirs.mean():.1%}, ", end="")
    print(f"weighed {accuracy[bar]:.1%}, with the VLM asked on {np.mean(chances >= bar):.0%}")


if __name__ == "__main__":
    with Engine() as shared:
        found = (example_of(shared, row) for row in by_image(tune_rows(Path(sys.argv[1]))))
        fit(shared, list(filter(None, found)))
