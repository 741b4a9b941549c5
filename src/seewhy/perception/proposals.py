"""Finds a noun that no detector knows, by scoring candidate regions with the matcher."""

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import areas, without_duplicates
from seewhy.core.odds import predict
from seewhy.media.images import Picture
from seewhy.perception.protocols import MATCHER
from seewhy.perception.senses import Senses

_CROPS_CHECKED = 4
_DETECTED_BOXES = 40
# Head, torso and legs, as shares of a person's height: where hats, shirts and trousers are.
_BODY_PARTS = ((0.0, 0.25), (0.15, 0.6), (0.5, 1.0))


def _regions(detections: Array, person: int) -> Array:
    windows = [
        (x, y, x + side, y + side)
        for side, steps in ((0.5, 3), (0.3, 6), (0.2, 8))
        for x in np.linspace(0, 1 - side, steps)
        for y in np.linspace(0, 1 - side, steps)
    ]
    bands = [(0, top, 1, top + 0.34) for top in (0, 0.33, 0.66)]
    people = detections[(detections[:, 5] == person) & (detections[:, 4] > 0.7)][:6]
    parts = [
        (x0, y0 + top * (y1 - y0), x1, y0 + bottom * (y1 - y0))
        for x0, y0, x1, y1 in people[:, :4]
        for top, bottom in _BODY_PARTS
    ]
    unlabelled = detections[areas(detections) > 0.001] * [1, 1, 1, 1, 1, 0]
    return np.array([*without_duplicates(unlabelled, 0.7)[:_DETECTED_BOXES, :4], *parts, *windows, *bands], np.float32)


def scored_proposals(senses: Senses, picture: Picture, noun: str) -> list[tuple[Array, dict[str, float]]]:
    """The few likeliest regions (as shares of the image), each with the evidence for it."""
    labels = senses.labels()
    regions = _regions(senses.detections(picture), labels.index("person") if "person" in labels else -1)
    key = ("regions", picture.digest, senses.toolbox.identity("detector"))
    embeddings = senses.once(
        MATCHER, key, lambda matcher: matcher.embed_regions(picture.pixels, regions).astype(np.float16)
    )
    texts = [f"a photo of a {noun}.", "a photo of something."]
    rough = embeddings.astype(np.float32) @ (senses.text_embedding(texts[0]) - senses.text_embedding(texts[1]))
    best = without_duplicates(np.column_stack([regions, rough, np.zeros(len(rough))]), 0.25)[:_CROPS_CHECKED]
    size = np.array([picture.width, picture.height] * 2)
    close = np.array([senses.match(picture, tuple(row[:4] * size), texts) for row in best])
    return [
        (
            row[:4],
            {
                "rough": row[4],
                "behind_roughly": best[0, 4] - row[4],
                "close": own,
                "contrast": own - neutral,
                "behind": close[:, 0].max() - own,
            },
        )
        for row, (own, neutral) in zip(best, close, strict=True)
    ]


def propose(senses: Senses, picture: Picture, noun: str) -> Array:
    weights = fitted.load_json("matcher")["proposal"]
    rows = np.array(
        [[*box, predict(weights, evidence), 0] for box, evidence in scored_proposals(senses, picture, noun)]
    )
    return rows[np.argsort(-rows[:, 4], kind="stable")]
