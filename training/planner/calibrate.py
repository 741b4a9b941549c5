"""Fit the chance that a plan is right, on wordings that were not trained on: python -m training.planner.calibrate."""

from seewhy import Engine, fitted
from seewhy.core.request import ignore_progress
from seewhy.planning.bundled.notation import HAND_OVER
from seewhy.planning.bundled.planner import doubt_features
from seewhy.planning.formatting import as_program
from seewhy.planning.plan import PLANNER
from seewhy.planning.synthetic import behave_alike
from training.common import LABELS, fit_logistic, save
from training.planner.pairs import read_examples


def fit(engine: Engine) -> None:
    planner, features, rights = engine.models.load(PLANNER, ignore_progress), [], []
    for example in read_examples(LABELS / "plans_tune.tsv"):
        meanings = planner.meanings(example.question, example.task, example.image_count)
        if meanings and meanings[0].program:
            reference = example.label != HAND_OVER and as_program(example.label, example.image_count)
            features.append(doubt_features(meanings))
            rights.append(bool(reference) and behave_alike(meanings[0].program, reference, example.image_count))
    save("planner", fitted.load_json("planner") | {"doubt": fit_logistic(features, rights)}, None)


if __name__ == "__main__":
    with Engine() as shared:
        fit(shared)
