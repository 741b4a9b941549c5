"""Zero-shot classification."""

from seewhy.core.errors import InputError
from seewhy.core.odds import softmax
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.engine import Engine
from seewhy.media.images import Picture

_MOST_LABELS = 1000


def classify(engine: Engine, request: Request, pictures: list[Picture], result: Result) -> None:
    [picture] = pictures
    labels = list(dict.fromkeys(label.strip() for label in request.options["labels"] if label.strip()))
    if not 2 <= len(labels) <= _MOST_LABELS:
        raise InputError(f"give 2 to {_MOST_LABELS:,} different labels, separated by commas")
    chances = softmax(engine.senses.match(picture, picture.box, [f"a photo of {label}." for label in labels]))
    ranked = sorted(zip(labels, chances.tolist(), strict=True), key=lambda pair: -pair[1])
    (result.answer, result.confidence), result.source = ranked[0], "program"
    result.details |= {"probabilities": {label: round(chance, 4) for label, chance in ranked}, "calibrated": False}
