"""Checks a translation's words against those that it was made from."""

import re
from collections import Counter
from collections.abc import Sequence

from seewhy.backends.translator.lexicon import Word
from seewhy.backends.translator.tables import Offer

_NEGATIONS = frozenset(("not", "no", "none", "nobody", "nothing", "neither", "nor", "without"))
_CLAUSE_END = re.compile(r" (?:and|or|nor|but|that|who|,) ")
_MAY_GO_UNSAID = frozenset(("function", "verb", "abstract", "key"))
_KEY_WORDS = frozenset(("at least", "at most", "exactly", "half", "twice", "between", "how many", "most", "same"))
_POSTURES = frozenset(("stand", "lie", "hang", "sit"))
"""German and Russian say that a cup stands and a book lies."""


def faults(words: Sequence[Word], offers: Sequence[Sequence[Offer]], english: Sequence[str]) -> dict[str, float]:
    """Counts of what was dropped, repeated, guessed, pieced together or negated wrongly."""
    written = Counter(english)
    given = Counter(text for group in offers for text in {offer.text for offer in group})
    dropped = repeated = guessed = ignored = 0
    far_fetched = 0.0
    for word, group in zip(words, offers, strict=True):
        said = [offer for offer in group if offer.text in written]
        if word.is_unknown:
            guessed += bool(said)
            ignored += not said
            far_fetched += max(0.0, 1.5 - max((offer.likeness for offer in said), default=1.5))
        elif _must_be_said(word):
            dropped += not said
            repeated += any(written[offer.text] > given[offer.text] for offer in said if len(offer.text) > 2)
    negating = [[bool(entry.forms) and entry.forms[0] in _NEGATIONS for entry in word.entries] for word in words]
    is_negated = not _NEGATIONS.isdisjoint(english)
    lost = not is_negated and any(flags and all(flags) for flags in negating)
    invented = is_negated and not any(map(any, negating))
    # French and Russian negate twice where English must do it once.
    clauses = " ".join(english)
    doubled = any(
        sum(word in _NEGATIONS - {"without"} for word in clause.split()) > 1 for clause in _CLAUSE_END.split(clauses)
    )
    return {
        "dropped": dropped,
        "repeated": repeated,
        "guessed": guessed,
        "far_fetched": far_fetched,
        "ignored": ignored,
        "cut_off": sum(word.is_cut_off for word in words),
        "negation": lost or invented or doubled,
    }


def _must_be_said(word: Word) -> bool:
    if word.literal:
        return word.literal != "mark"
    return all(
        entry.forms
        and (entry.forms[0] in _KEY_WORDS or (entry.kind not in _MAY_GO_UNSAID and entry.forms[0] not in _POSTURES))
        for entry in word.entries
    )
