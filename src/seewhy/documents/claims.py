"""Whether a page says that something is so: by its words, a yes or no beside them, or a tick."""

import numpy as np

from seewhy import fitted
from seewhy.core.odds import predict
from seewhy.documents.entries import Entry
from seewhy.documents.layout import Found
from seewhy.documents.relevance import Contents, Relevance
from seewhy.language import asked

_SURELY_FOUND = 0.7


def _coverage(entry: Entry, relevance: Relevance) -> float:
    """Scores how much of the question an entry and its row take up."""
    own, label = relevance.of(entry.cell), relevance.of(entry.label)
    is_a_verdict = asked.is_a_verdict(entry.cell.text)
    # An empty box tells only of its own words.
    if entry.is_ticked is False and (own.found.max() < _SURELY_FOUND / 2 or is_a_verdict):
        return 0.0
    row = relevance.found_in(mate.cell for mate in entry.mates if entry.is_tabled)
    # Any row may have "passed"; the question's other words say which is meant.
    weights = [0.2 if asked.is_a_verdict(word) else 1 for word in relevance.asked.words]
    found = np.average(np.max([own.found, label.found, 0.95 * row], axis=0) ** 2, weights=weights)
    tells = is_a_verdict or entry.is_ticked is not None
    return float(
        (found + 0.6 * _on_topic(entry, relevance) ** 2) * (1 + 0.3 * tells)
        + 0.2 * relevance.of(entry.described).cosine
    )


def _on_topic(entry: Entry, relevance: Relevance) -> float:
    as_value = relevance.of(entry.cell).as_value * asked.is_a_verdict(entry.cell.text)
    return float(max(relevance.of(entry.label).as_label, as_value))


def evidence(contents: Contents, relevance: Relevance) -> tuple[Entry, dict[str, float]]:
    """Gives the entry that bears most on a yes/no question, and what it tells."""
    entry = max(contents.entries, key=lambda one: _coverage(one, relevance))
    own, text = relevance.of(entry.cell), entry.cell.text
    row = [mate.cell for mate in entry.mates if entry.is_tabled]
    found = relevance.found_in([entry.cell, entry.label, *row])
    is_echo = len(entry.cell.words) < 3 and own.purity > _SURELY_FOUND
    is_denied = entry.is_ticked is False or (not is_echo and (asked.denies(text) or asked.is_nothing(text)))
    is_granted = not is_denied and (asked.assents(text) or bool(entry.is_ticked))
    is_plain, strength = not (is_denied or is_granted), max(float(found.max()), _on_topic(entry, relevance))
    anywhere = relevance.found_in(cell for one in contents.entries for cell in (one.cell, one.label))
    return entry, {
        "denied": is_denied * strength,
        "granted": is_granted * strength,
        "written": is_plain * float(found.mean()),
        "all written": is_plain * float(found.min()),
        "last word written": is_plain * float(found[-1]),
        "is its value": is_plain * float(own.found.max()),
        "unwritten": is_plain * (1 - float(anywhere.min())),
        "on topic": is_plain * relevance.of(entry.label).as_label,
        "another value": is_plain * float(relevance.of(entry.label).found.max() * (1 - own.found.max())),
        "an amount": is_plain * bool(entry.cell.values("amount")) * strength,
        "alike": is_plain * relevance.of(entry.described).cosine,
    }


def verdict(contents: Contents, relevance: Relevance) -> Found:
    entry, features = evidence(contents, relevance)
    chance = predict(fitted.load_json("page_answers")["claims"], features)
    return Found(entry.cell, entry.label, max(chance, 1 - chance), agrees=chance >= 0.5)
