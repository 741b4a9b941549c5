"""Finds the words on a page that answer a question, by weighing every stretch that might.

`training/documents/answers.py` fits the weights.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.odds import logit, predict, softmax
from seewhy.documents import spans
from seewhy.documents.entries import Entry, Statement, as_text, labels_in
from seewhy.documents.layout import Cell, Found, joined
from seewhy.documents.relevance import Contents, Match, Relevance
from seewhy.language.answers import normalised
from seewhy.language.values import Span

Extract = Callable[[str, str], Array]
Features = dict[str, float]
_CHARACTERS_READ = 640
"""Of a page's most relevant statements, by the extractor, whose time grows with them."""
_SAME = 0.87
"""The least likeness of words that are spelled the same, or mean it."""
_LEAST_TIE, _UNTIED = 0.4, 0.45
_STATEMENTS_WEIGHED, _PROPOSALS, _LONGEST_PROPOSAL = 50, 5, 20


@dataclass(frozen=True)
class Candidate:
    value: Cell
    entry: Entry
    features: Features

    def score(self, weights: Features) -> float:
        return float(sum(weights.get(name, 0) * value for name, value in self.features.items()))


def _by_relevance(contents: Contents, relevance: Relevance) -> list[int]:
    # The first lines name the issuer and the subject, which a question does not.
    scores = [max(map(relevance.of_entry, one)) + 0.5 * (place < 3) for place, one in enumerate(contents.statements)]
    return np.argsort(scores)[::-1][:_STATEMENTS_WEIGHED].tolist()


def most_relevant(contents: Contents, relevance: Relevance, characters: int) -> list[Statement]:
    """Gives the best statements that fit into so many characters, in the page's order."""
    statements, read = contents.statements, list[int]()
    for place in _by_relevance(contents, relevance):
        if (length := len(as_text([statements[place]])[0])) < characters or not read:
            read.append(place)
            characters -= length + 1
    return [statements[place] for place in sorted(read)]


class _Pointing:
    """Where the extractor points in the statements that it has read."""

    def __init__(self, statements: list[Statement], question: str, extract: Extract) -> None:
        text, self._offsets = as_text(statements)
        tokens = extract(question, text) if text else np.zeros((0, 4))
        self._edges, total = tokens[:, :2].astype(int), tokens[:, 2:].sum(axis=0) + 1e-12
        self.answerable, self._chances = float(total.prod() ** 0.5), tokens[:, 2:] / total
        both = np.tril(np.triu(np.outer(*self._chances.T)), _LONGEST_PROPOSAL)
        best = np.unravel_index(np.argsort(-both, axis=None)[:_PROPOSALS], both.shape) if text else ([], [])
        self._proposals = [(self._edges[first, 0], self._edges[last, 1]) for first, last in zip(*best, strict=True)]

    def proposals(self, entry: Entry) -> Iterator[Span]:
        offset, text = self._offsets.get(entry.cell, math.inf), entry.cell.text
        for start, end in self._proposals:
            if 0 <= start - offset < len(text):
                yield spans.to_whole_words(text, int(start - offset), min(int(end - offset), len(text)))

    def chances(self, entry: Entry, span: Span) -> tuple[float, float, float]:
        """Gives the chances that the answer starts where the span does, ends where it does, and lies in it."""
        if entry.cell not in self._offsets:
            return 0.0, 0.0, 0.0
        start, end = np.add(span, self._offsets[entry.cell])
        inside = self._chances[(self._edges[:, 1] > start) & (self._edges[:, 0] < end)]
        return (inside[0, 0], inside[-1, 1], inside.sum() / 2) if len(inside) else (0.0, 0.0, 0.0)


def _log(chance: float) -> float:
    return math.log(chance + 1e-4) / 4


def _of_match(name: str, match: Match) -> Features:
    return {
        f"{name} found": match.found.mean(),
        f"{name} best": match.found.max(),
        f"{name} purity": match.purity,
        f"{name} cosine": match.cosine,
        f"{name} nearest": match.nearest,
        f"{name} named": match.named,
        f"{name} topic": match.as_label,
        f"{name} on topic": match.as_label**3,
        f"{name} asked for": match.purity > _SAME,
        f"{name} is all": match.purity > _SAME and match.found.min() > _SAME,
    }


def _of_entry(entry: Entry, relevance: Relevance, pointing: _Pointing) -> tuple[Features, Array]:
    """Gives an entry's features, and how well its label and surroundings have each of the question's words."""
    asked, label, own = relevance.asked, relevance.of(entry.label), relevance.of(entry.cell)
    mates = relevance.found_in(mate.cell for mate in entry.mates)
    heading, in_the_cell = relevance.of(entry.heading).found, pointing.chances(entry, (0, len(entry.cell.text)))[2]
    head = asked.words.index(asked.head) if asked.head else None
    sort = "row" if entry.is_tabled else "value" if entry.is_a_label else "block"
    features = _of_match("label", label) | {
        "link": entry.link,
        "linked label": entry.link * label.nearest,
        "label has head": 0 if head is None else label.found[head],
        "label has last": label.found[-1],
        f"{sort} adds": (mates - label.found).clip(0).mean(),
        f"{sort} adds best": (mates - label.found).clip(0).max(),
        f"{sort} and label": (mates - label.found).clip(0).max() * label.nearest,
        f"{sort} nearest": max((relevance.of(mate.cell).nearest for mate in entry.mates), default=0),
        f"in a {sort}": bool(entry.mates),
        f"later in a {sort}": bool(entry.place),
        "heading adds": (heading - np.maximum(label.found, mates)).clip(0).max(),
        "described": relevance.of(entry.described).cosine,
        "own cosine": own.cosine,
        "heading topic": relevance.of(entry.heading).as_label,
        f"{sort} topic": relevance.of(entry.mates[0].cell).as_label if entry.mates and entry.place else 0,
        "is a label": entry.is_a_label,
        "is a label, for which": entry.is_a_label and "which" in asked.wants,
        "names its row, for which": entry.is_tabled and not entry.place and "which" in asked.wants,
        "own like head": 0 if head is None else own.found[head],
        "cell pointed at": in_the_cell,
        "cell pointed at, log": _log(in_the_cell),
        "ticked": entry.is_ticked is True,
        "unticked": entry.is_ticked is False and bool(entry.mates),
        "size": entry.size,
    }
    if not entry.is_tabled:
        stacked = relevance.found_in(cell for cell in entry.stack if cell is not entry.label)
        features["stack adds"] = (stacked - np.max([label.found, mates, own.found], axis=0)).clip(0).max() ** 2
    for side, other in (("left", entry.left), ("above", entry.above)):
        if other is not entry.label:
            features[f"{side} nearest"] = relevance.of(other).nearest * (1 - entry.link)
            features[f"{side} purity"] = relevance.of(other).purity
    return features, np.max([label.found, mates, 0.8 * heading], axis=0)


def _of_span(entry: Entry, span: Span, around: Array, relevance: Relevance, pointing: _Pointing) -> Features:
    text, (start, end) = entry.cell.text, span
    before, after = relevance.of(" ".join(text[:start].split()[-3:])), relevance.of(" ".join(text[end:].split()[:2]))
    own, rest = relevance.of(text[start:end]), relevance.of(f"{text[:start]} {text[end:]}")
    starts, ends, inside = pointing.chances(entry, span)
    covered, sort, is_whole = np.maximum(around, rest.found), spans.sort_of(text, span), end - start >= len(text) - 1
    fit, is_last = relevance.asked.fit_of(sort), end >= len(text) - 1
    typed = spans.typed_spans(text).items()
    holds_a_fit = any(start <= a and b <= end and relevance.asked.fit_of(kind) > 0 for (a, b), kind in typed)
    features = {
        "covered": covered.mean(),
        "least covered": covered.min(),
        "before best": before.found.max(),
        "before purity": before.purity,
        "before named": before.named,
        "before topic": before.as_label,
        "value topic": own.as_value if is_whole else 0,
        "part topic": 0 if is_whole else own.as_value,
        "fits": fit > 0,
        "misfits": fit < 0 and not holds_a_fit,
        "holds a fit": fit < 0 and holds_a_fit,
        "large and fitting": max(entry.size, 0) * (fit > 0),
        "before asked for": before.purity > _SAME and is_last,
        "after topic": after.as_label,
        "after best": after.found.max(),
        "echo": own.purity * (own.found.max() > _SAME),
        "echoes a word": own.found.max() > _SAME,
        "kin": own.found.max() * (own.found.max() <= _SAME),
        "whole": is_whole,
        "whole value": is_whole * entry.link,
        "to the end": is_last,
        "from the start": start == 0,
        "length": math.log(text[start:end].count(" ") + 1),
        "breaks a value": spans.breaks_a_value(text, span),
        "starts": _log(starts),
        "ends": _log(ends),
        "pointed at": math.sqrt(starts * ends),
        "surely pointed at": math.sqrt(starts * ends) * pointing.answerable,
        "holds the answer": inside,
        sort: 1.0,
    }
    opening = text[:start].strip()
    if entry.link < 0.5 and opening in spans.leading_labels(text) and not text[start].islower():
        inline = relevance.of(opening)
        features |= _of_match("label", inline) | {"inline": 1.0, "inline, to the end": inline.as_label * is_last}
    return features | {f"{want}: {sort}": 1.0 for want in relevance.asked.wants}


def candidates(contents: Contents, relevance: Relevance, extract: Extract) -> list[Candidate]:
    statements = [contents.statements[place] for place in _by_relevance(contents, relevance)]
    pointing, found = _Pointing(most_relevant(contents, relevance, _CHARACTERS_READ), relevance.asked.text, extract), []
    for entry in {one.cell: one for statement in statements for one in (*statement, *labels_in(statement))}.values():
        features, around = _of_entry(entry, relevance, pointing)
        features["answerable"] = pointing.answerable
        for span in dict.fromkeys(spans.spans_in(entry.cell.text, pointing.proposals(entry))):
            words = entry.cell.text[slice(*spans.to_whole_words(entry.cell.text, *span))]
            if (value := entry.cell.part(*span)) and not relevance.asked.rules_out(words):
                roles = [role for role, text in contents.essentials.items() if text == value.text]
                of_roles = {f"{want}: {role}": 1.0 for role in roles for want in relevance.asked.wants}
                of_span = _of_span(entry, span, around, relevance, pointing)
                found.append(Candidate(value, entry, features | of_span | of_roles))
        if entry.place < 2 and not (entry.is_tabled or entry.is_a_label) and (rest := entry.mates[entry.place :]):
            lines = joined([one.cell for one in (entry, *rest) if one.is_ticked is not False] or [entry.cell])
            whole = _of_span(entry, (0, len(entry.cell.text)), around, relevance, pointing)
            is_an_address = "address" in relevance.asked.words
            found.append(
                Candidate(lines, entry, features | whole | {"lines": 1.0, "lines of an address": is_an_address})
            )
    return found


def shares(found: list[Candidate], weights: Features) -> dict[str, tuple[Candidate, float]]:
    """Gives each distinct answer's best candidate and its share of the belief, largest first."""
    scores = np.array([one.score(weights) for one in found])
    pooled: dict[str, tuple[Candidate, float]] = {}
    for place, share in sorted(enumerate(softmax(scores).tolist()), key=lambda pair: -pair[1]):
        best, total = pooled.get(key := normalised(found[place].value.text), (found[place], 0.0))
        pooled[key] = best, total + share
    return dict(sorted(pooled.items(), key=lambda item: -item[1][1]))


def sureness_features(best: Candidate, share: float, weights: Features) -> Features:
    """What tells whether the best candidate is right, since the page may have no answer at all."""
    names = ("least covered", "label topic", "label asked for", "misfits", "described")
    support = {name: best.features[name] for name in names}
    return support | {"share": logit(share, 0.01), "score": best.score(weights) / 4}


def answer(contents: Contents, relevance: Relevance, extract: Extract) -> tuple[Found | None, list[Found]]:
    """Gives the best answer with the chance that it is right, and all that are on offer, each with its share."""
    if not (found := candidates(contents, relevance, extract)):
        return None, []
    weights = fitted.load_json("page_answers")
    (best, share), *_ = ranked = list(shares(found, weights["candidates"]).values())
    chance = predict(weights["sureness"], sureness_features(best, share, weights["candidates"]))
    # A value may win only for being the one of its sort, as a page's one amount does when the tip is asked for.
    is_tied = max(best.features[name] for name in ("covered", "label topic", "surely pointed at")) > _LEAST_TIE
    offers = [Found(one.value, one.entry.label, its_share) for one, its_share in ranked]
    return replace(offers[0], chance=chance if is_tied else min(chance, _UNTIED)), offers
