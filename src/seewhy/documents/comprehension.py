"""Weighs what the page's labels and layout suggest together with a language model's reading of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from seewhy.core.odds import logit, sigmoid
from seewhy.documents import answers, spans
from seewhy.documents.entries import as_text, labels_in
from seewhy.documents.layout import Found
from seewhy.documents.relevance import Contents, Relevance
from seewhy.documents.roles import NO_ANSWER
from seewhy.language.answers import normalised
from seewhy.language.asked import Asked

CLEAR = 0.92
"""From this chance on, the model's reading corrects next to nothing."""
_CHARACTERS_READ, _PROPOSALS = 1100, 4
_WEIGHT_OF_THE_MODEL = 0.6
_LEAST_CHANCE, _LEAST_SHARE = 0.003, 0.01
"""Added to the model's chance and the layout's share, so that neither can veto what only the other sees."""
_SOMETHING_ELSE = 0.01
_WORD_START = r"(?:(?<!\w)|(?<=[a-z])(?=[A-Z]))"
"""The text reader may drop the space before a capital."""


def text_for(contents: Contents, relevance: Relevance) -> str:
    return as_text(answers.most_relevant(contents, relevance, _CHARACTERS_READ), ": ")[0]


def answer(
    contents: Contents, asked: Asked, offers: list[Found], chances_of: Callable[[Sequence[str]], dict[str, float]]
) -> Found:
    """Chooses among the best offers, whose chances are shares of one, and the model's own answer if it is written."""
    chances = chances_of([offer.value.text for offer in offers[:_PROPOSALS]])
    known = {normalised(offer.value.text): offer for offer in offers}
    believed: dict[str, float] = {}
    for text, chance in chances.items():
        found = text != NO_ANSWER and (known.get(normalised(text)) or _as_written(contents, text))
        if found and not asked.rules_out(found.value.text):
            known.setdefault(key := normalised(found.value.text), found)
            believed[key] = believed.get(key, 0) + chance
    pooled = {key: _pooled(chance, known[key].chance) for key, chance in believed.items()}
    unusable = max(sum(chances.values()) - chances[NO_ANSWER] - sum(believed.values()), 0)
    best = max(pooled, key=pooled.__getitem__)
    share = pooled[best] / (sum(pooled.values()) + max(_pooled(unusable, 0), _SOMETHING_ELSE))
    return replace(known[best], chance=share * (1 - chances[NO_ANSWER]))


def _pooled(by_the_model: float, by_layout: float) -> float:
    weight = _WEIGHT_OF_THE_MODEL
    return (by_the_model + _LEAST_CHANCE) ** weight * (by_layout + _LEAST_SHARE) ** (1 - weight)


def _as_written(contents: Contents, text: str) -> Found | None:
    """Finds the model's answer in one entry. Its tokenizer changes spaces and dashes, so only letters are compared."""
    if not (letters := re.findall(r"\w", text)):
        return None
    spelled = re.compile(_WORD_START + r"[-−]?[$€£¥]?(?i:" + r"\W*".join(letters) + r")(?!\w|[.,]\d)")
    for entry in (one for statement in contents.statements for one in (*statement, *labels_in(statement))):
        if found := spelled.search(entry.cell.text):
            value = entry.cell.part(*spans.without_a_currency_code(entry.cell.text, found.span()))
            return Found(value, entry.label, 0.0) if value else None
    return None


def verdict(by_layout: Found, chance_of_yes: float) -> Found:
    """Averages the two opinions' log-odds, a little boldly, since they err partly alike."""
    own = by_layout.chance if by_layout.agrees else 1 - by_layout.chance
    chance = sigmoid(_WEIGHT_OF_THE_MODEL * (logit(own, 0.02) + logit(chance_of_yes, 0.02)))
    return replace(by_layout, chance=max(chance, 1 - chance), agrees=chance >= 0.5)
