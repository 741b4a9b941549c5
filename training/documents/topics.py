"""Fits what a question, a label or a value is about, on `topics.txt`."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from seewhy import Engine, fitted
from seewhy.core.arrays import Array
from seewhy.documents.entries import Embed
from seewhy.documents.roles import EMBEDDER


def _fitted(topics: list[list[str]], embed: Embed) -> Array:
    texts, places = zip(*((text, place) for place, texts in enumerate(topics) for text in texts), strict=True)
    model = LogisticRegression(C=30, class_weight="balanced", fit_intercept=False, max_iter=60)
    return model.fit(embed(texts).astype(np.float32), places).coef_.T.astype(np.float16)


def fit(embed: Embed) -> None:
    lines = Path(__file__).with_name("topics.txt").read_text("utf-8").splitlines()[1:]
    wordings, values = [], []
    for labels, questions, examples in (line.split(" | ") for line in lines):
        asked = [f"what is the {label}" for label in labels.split(", ")[:3]] + questions.split("; ")
        wordings.append([*labels.split(", "), *(f"{question}?" for question in asked)])
        values.append(examples.split(", "))
    np.savez(fitted.FOLDER / "topics.npz", wordings=_fitted(wordings, embed), values=_fitted(values, embed))


if __name__ == "__main__":
    with Engine() as engine:
        fit(engine.models.load(EMBEDDER, print).embed)
