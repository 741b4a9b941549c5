"""A beam search for the likeliest English sentences."""

import heapq
from collections import defaultdict
from math import exp, log

import numpy as np

from seewhy.backends.translator.meanings import padded_length
from seewhy.backends.translator.tables import END, MISSING, OFFERS, Source, Tables
from seewhy.runtime.bundle import Bundle

Draft = tuple[float, tuple[str, ...]]
"""A log-probability and the words."""

BEAMS = 5
_HOPELESS = 7.0
"""How far behind the best finished draft, in log-probability, another is given up."""


def drafts(bundle: Bundle, tables: Tables, source: Source) -> list[Draft]:
    """The likeliest first. Empty if none comes to an end."""
    padding = padded_length(len(source.offers)) - len(source.offers)
    features, vectors, present, choices, likeness = (
        np.pad(array, [(0, padding)] + [(0, 0)] * (array.ndim - 1))[None]
        for array in (
            source.features,
            source.vectors,
            np.ones(len(source.offers), np.float32),
            source.choices,
            source.likeness,
        )
    )
    memory = bundle.run("read", features, vectors, present)[0]
    shared = [np.repeat(array, BEAMS, 0) for array in (memory, present, choices, likeness)]
    texts = dict(enumerate(tables.free_words[MISSING + 1 :], MISSING + 1))
    for row, offers in enumerate(source.offers):
        texts |= {len(tables.free_words) + row * OFFERS + column: offer.text for column, offer in enumerate(offers)}
    live: list[Draft] = [(0.0, ())]
    finished: list[Draft] = []
    for _ in range(2 * len(source.offers) + 6):
        histories = [tables.history(source, words) for _, words in live]
        written, givers = map(np.stack, zip(*histories, *histories[:1] * (BEAMS - len(live)), strict=True))
        following = bundle.run("write", *shared, written, np.pad(givers, [(0, 0), (0, 0), (0, padding)]))[0]
        longer = []
        for (score, words), scores in zip(live, following, strict=False):
            chances: dict[str, float] = defaultdict(float)
            for place in np.argsort(-scores)[: 4 * BEAMS]:
                if place in texts:
                    chances[texts[place]] += exp(scores[place])
            longer += [(score + log(chance), (*words, text)) for text, chance in chances.items() if chance]
            if words:
                finished.append((score + float(scores[END]), words))
        floor = max(finished)[0] - _HOPELESS if finished else -np.inf
        live = [draft for draft in heapq.nlargest(BEAMS, longer) if draft[0] > floor]
        if not live:
            break
    return [draft for draft in heapq.nlargest(BEAMS, finished) if draft[0] > floor]
