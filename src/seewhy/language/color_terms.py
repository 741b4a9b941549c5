"""From a description of a colour to its terms: the words that matter, each with its degree and polarity."""

from dataclasses import dataclass, replace
from functools import lru_cache

from seewhy.language.color_words import Degree, quality_of, read_word, split_words

_NEGATES_CLAUSE = ("not", "no", "isnt", "arent", "aint", "doesnt", "nor", "neither", "without", "except", "than")
_NEGATES_WORD = ("non", "less", "lesser", "least")
_ENDS_CLAUSE = ("but", "just", "so", "though", "however")
_DEGREES: dict[str, Degree] = {
    "more": "more",
    "less": "more",
    "lesser": "more",
    "closer": "more",
    "most": "most",
    "least": "most",
    "closest": "most",
    "slightly": "ish",
    "almost": "ish",
    "kinda": "ish",
    "hint": "ish",
}


@dataclass(frozen=True)
class Term:
    """One word, or a run of them ("sky blue"). A modifier is a word that another follows in its run."""

    stems: tuple[str, ...]
    degree: Degree = "plain"
    negated: bool = False
    modifier: bool = False


@lru_cache(maxsize=1024)
def read_terms(text: str) -> tuple[Term, ...]:
    terms: list[Term] = []
    for run in _runs(split_words(text)):
        terms += [replace(term, modifier=True) for term in run[:-1]] + run[-1:]
        if len(run) > 1 and run[-2].negated == run[-1].negated:
            terms.append(Term(run[-2].stems + run[-1].stems, negated=run[-1].negated))
    # In "green, not the dark green" only "dark" is denied.
    affirmed = {term.stems for term in terms if not term.negated and term.degree != "most"}
    kept = (term for term in terms if not (term.negated and term.degree == "plain" and term.stems in affirmed))
    return tuple(dict.fromkeys(kept))


def _runs(words: list[str]) -> list[list[Term]]:
    runs: list[list[Term]] = [[]]
    clause_negated = word_negated = False
    degree: Degree | None = None
    for previous, word in zip(["", *words], words, strict=False):
        if word == "ish" and runs[-1]:
            runs[-1][-1] = replace(runs[-1][-1], degree="ish")
            continue
        if previous == "no" and word in ("the", "it", "its", "i"):
            clause_negated = False  # "no the blue one" corrects; it does not deny.
        elif word in _NEGATES_CLAUSE or (word == "but" and previous in ("anything", "all")):
            clause_negated = True
        elif word in _ENDS_CLAUSE or not word.isalnum():
            clause_negated, word_negated, degree = False, False, None
        elif word in _NEGATES_WORD or word in _DEGREES:
            # "not blue more green" turns to what the colour is; "not the most blue" does not.
            clause_negated &= not (word == "more" and bool(runs[-1]))
            word_negated, degree = word in _NEGATES_WORD, _DEGREES.get(word)
        elif stems := read_word(word):
            for stem, own_degree in stems:
                # "second darkest" is the middle one, not the darkest.
                if not (previous in ("second", "2nd") and own_degree == "most" and quality_of(stem)):
                    runs[-1].append(Term((stem,), degree or own_degree, clause_negated != word_negated))
                word_negated, degree = False, None
            continue
        runs.append([])
    return runs
