"""Fits which words on a page answer a question, and how surely, on the printed pages: FOLDER. Fit the links first."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from seewhy import Engine
from seewhy.batch.scoring import calibration_error
from seewhy.core.arrays import Array
from seewhy.core.odds import predict
from seewhy.documents import answers, claims
from seewhy.documents.answers import Candidate, Features
from seewhy.language.answers import normalised
from seewhy.media.images import open_picture
from seewhy.media.pages import pages_of
from seewhy.scene.page_answers import PageReader
from seewhy.scene.perception import Perception
from training.common import fit_logistic, save
from training.documents.printing import FIRST_LATE_PAGE, file_of, sources

_FOLDS, _PENALTY = 3, 0.3


@dataclass(frozen=True)
class Example:
    page: int
    question: str
    rights: set[str]
    candidates: list[Candidate]

    def is_right(self, candidate: Candidate) -> bool:
        return normalised(candidate.value.text) in self.rights


class Verdict(NamedTuple):
    page: int
    evidence: Features
    is_so: bool


def examples_on(
    perception: Perception, path: Path, page: int, questions: list[tuple[str, list[str]]]
) -> tuple[list[Example], list[Verdict]]:
    """Gives a page's open questions with their candidates, and its yes/no questions' evidence with the truth."""
    picture = open_picture(path)
    reader, examples, verdicts = PageReader(perception, pages_of(picture)[0], picture.box), [], []
    for question, rights in questions:
        relevance = reader.relevance(question)
        if rights in (["yes"], ["no"]):
            verdicts.append(Verdict(page, claims.evidence(reader.contents, relevance)[1], rights == ["yes"]))
        else:
            found = answers.candidates(reader.contents, relevance, reader.extract)
            examples.append(Example(page, question, set(map(normalised, rights)), found))
    return examples, verdicts


def _without_topics(features: Features) -> Features:
    return {name: value for name, value in features.items() if not name.endswith("topic")}


def fit_ranking(examples: list[Example]) -> Features:
    """Maximises the share of belief that each question's right candidates get."""
    usable = [one for one in examples if any(map(one.is_right, one.candidates))]
    rows = [
        # The topics know these pages' questions better than they will know a user's.
        _without_topics(candidate.features) if one.page < FIRST_LATE_PAGE and place % 3 == 0 else candidate.features
        for place, one in enumerate(usable)
        for candidate in one.candidates
    ]
    names = {name: place for place, name in enumerate(sorted({name for row in rows for name in row}))}
    cells = [
        (float(value), place, names[name]) for place, row in enumerate(rows) for name, value in row.items() if value
    ]
    values, *places = zip(*cells, strict=True)
    matrix = sparse.csr_array((values, places), (len(rows), len(names)))
    is_right = np.array([one.is_right(candidate) for one in usable for candidate in one.candidates])
    groups = np.repeat(np.arange(len(usable)), [len(one.candidates) for one in usable])

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp(matrix @ weights)
        every, right = np.bincount(groups, odds), np.bincount(groups, odds * is_right)
        slope = matrix.T @ (odds / every[groups] - odds * is_right / right[groups]) + 2 * _PENALTY * weights
        return np.log(every / right).sum() + _PENALTY * weights @ weights, slope

    best = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    return {name: round(float(weight), 3) for name, weight in zip(names, best, strict=True) if abs(weight) > 0.005}


def outcome(example: Example, weights: Features) -> tuple[Features, bool]:
    best, share = next(iter(answers.shares(example.candidates, weights).values()))
    return answers.sureness_features(best, share, weights), example.is_right(best)


def fit(examples: list[Example], verdicts: list[Verdict]) -> dict[str, Features]:
    rankings = [fit_ranking([one for one in examples if one.page % _FOLDS != fold]) for fold in range(_FOLDS)]
    features, rights = zip(*(outcome(one, rankings[one.page % _FOLDS]) for one in examples), strict=True)
    is_late = np.array([one.page >= FIRST_LATE_PAGE for one in examples])
    sureness = fit_logistic(features, rights, weights=np.where(is_late, 1, 0.25))
    late = is_late & [bool(one.rights) for one in examples]
    error = calibration_error(
        [predict(sureness, features[at]) for at in np.flatnonzero(is_late)], np.array(rights)[is_late].tolist()
    )
    print(f"Late pages, held out: {np.array(rights)[late].mean():.1%} of {late.sum()}, calibration error {error:.3f}")
    early = _fit_claims([one for one in verdicts if one.page < FIRST_LATE_PAGE])
    told = [(predict(early, one.evidence) >= 0.5) == one.is_so for one in verdicts if one.page >= FIRST_LATE_PAGE]
    print(f"Their yes/no questions: {np.mean(told):.1%} of {len(told)}")
    return {"candidates": fit_ranking(examples), "sureness": sureness, "claims": _fit_claims(verdicts)}


def _fit_claims(verdicts: list[Verdict]) -> Features:
    return fit_logistic([one.evidence for one in verdicts], [one.is_so for one in verdicts], strength=0.5)


def gathered(perception: Perception, folder: Path) -> tuple[list[Example], list[Verdict]]:
    pages = [
        examples_on(perception, file_of(folder, place, source, 0), place, source.questions + source.lookups())
        for place, source in enumerate(sources())
    ]
    return [one for examples, _ in pages for one in examples], [one for _, verdicts in pages for one in verdicts]


if __name__ == "__main__":
    with Engine() as engine:
        save("page_answers", fit(*gathered(engine.perception(), Path(sys.argv[1]))))
