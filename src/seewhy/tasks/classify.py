"""Zero-shot classification."""

import numpy as np

from seewhy.context import RunContext
from seewhy.core.errors import InputError, NotFoundError
from seewhy.core.odds import softmax
from seewhy.core.result import Result
from seewhy.language.descriptions import may_describe_nothing, photo_of
from seewhy.scene.emptiness import emptiness, nothing_shown
from seewhy.scene.themes import embedding_of

_MOST_LABELS = 1000


def classify(context: RunContext, result: Result) -> None:
    picture = context.picture
    labels = list(dict.fromkeys(label.strip() for label in context.request.options["labels"] if label.strip()))
    if not 2 <= len(labels) <= _MOST_LABELS:
        raise InputError(f"give 2 to {_MOST_LABELS:,} different labels, separated by commas")
    texts = np.stack([context.perception.text_embedding(photo_of(label)) for label in labels])
    matched = texts @ embedding_of(context.perception, picture)
    if (empty := emptiness(context.perception, picture)) and not any(map(may_describe_nothing, labels)):
        raise NotFoundError(nothing_shown(empty))
    chances = softmax(matched)
    ranked = sorted(zip(labels, chances.tolist(), strict=True), key=lambda pair: -pair[1])
    (result.answer, result.confidence), result.source = ranked[0], "program"
    result.details |= {"probabilities": {label: round(chance, 4) for label, chance in ranked}, "calibrated": False}
