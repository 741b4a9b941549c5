"""What the colour listener weighs: each term's measurements of each colour, and the weights that apply to them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from seewhy.language.color_terms import Term
from seewhy.language.color_words import lexicon_word, quality_of, stems_of_name
from seewhy.pragmatics.color_space import Floats, to_hsv, to_lab
from seewhy.pragmatics.lexicon import full_lexicon

_NEGATION_SCALE = -0.7


class Palette:
    """The colours on offer, measured once for any number of descriptions."""

    def __init__(self, rgb: Floats) -> None:
        self.name_probabilities = full_lexicon().probabilities(rgb)
        lab = to_lab(rgb)
        hue, saturation, value = to_hsv(rgb).T
        chroma = np.hypot(lab[:, 1], lab[:, 2])
        spread = saturation * value
        angles = 2 * np.pi * hue[:, None] * np.arange(1, 5)
        hue_waves = np.column_stack([np.cos(angles), np.sin(angles)]) * np.minimum(4 * spread, 1)[:, None]
        scales = np.column_stack([2 * lab[:, 0], chroma, spread])
        self._looks = np.column_stack(
            [2 * scales, 2 * lab[:, 1:], 2 * np.sqrt(spread), hue_waves / 2, hue_waves * (spread[:, None] - 0.5)]
        )
        self._exceeds = np.tanh((scales[:, None] - scales[None]) / 0.1)
        lightness = value - spread / 2
        self._is_lighter = np.tanh((lightness[:, None] - lightness[None]) / 0.1)
        distances = np.linalg.norm(lab[:, None] - lab[None], axis=2) + 9 * np.eye(len(rgb))
        self.has_twin = np.exp(-distances.min(axis=1) / 0.4)
        self._evidence: dict[tuple[str, ...], Floats] = {}

    def __len__(self) -> int:
        return len(self._looks)

    def measure(self, terms: Sequence[Term]) -> Floats:
        """An array of (terms, colours, features). A feature's scale sets how freely its weights are fitted."""
        rivalry = self._rivalry(terms)
        rank = (self._exceeds * rivalry[:, :, None]).sum(axis=1)
        middling = rivalry.sum(axis=1, keepdims=True) - np.abs(rank)
        in_context = np.column_stack([self._looks, rank, middling, 2 * self.has_twin])
        return np.stack([np.column_stack([self._by_lexicon(term, rivalry), in_context]) for term in terms])

    def lightness_rank(self, terms: Sequence[Term]) -> Floats:
        """How far each colour is lighter, in HSL, than the others that the terms name."""
        rank: Floats = (self._is_lighter * self._rivalry(terms)).sum(axis=1)
        return rank

    def _by_lexicon(self, term: Term, rivalry: Floats) -> Floats:
        evidence = self._evidence_for(term.stems)
        logs = np.log(evidence + 1e-4)
        shares = np.exp(logs - logs.max(axis=0))
        rank = (np.tanh(logs[:, None, 0] - logs[None, :, 0]) * rivalry).sum(axis=1)
        features: Floats = np.column_stack([(logs - logs.mean(axis=0)) / 2, shares, np.sqrt(evidence[:, 0]), rank])
        return 1.5 * features

    def _evidence_for(self, stems: tuple[str, ...]) -> Floats:
        """The chance that each colour's name contains the stems, that it ends in them, and that it is them."""
        if stems not in self._evidence:
            groups = _names_by_stems().get(tuple(map(lexicon_word, stems)), ([], [], []))
            self._evidence[stems] = np.column_stack([self.name_probabilities[:, names].sum(axis=1) for names in groups])
        return self._evidence[stems]

    def _rivalry(self, terms: Sequence[Term]) -> Floats:
        """How far each pair of colours is compared: "the darker blue" compares only the blues."""
        named = np.ones(len(self))
        for term in terms:
            if len(term.stems) == 1 and not (term.negated or term.modifier or quality_of(term.stems[0])):
                named *= np.sqrt(self._evidence_for(term.stems)[:, 0] + 1e-4)
                named /= named.max()
        named = np.minimum(2 * named, 1)
        pairs = np.outer(named, named) * (1 - np.eye(len(self)))
        # Scaled so that a long palette gives ranks in the range that three colours do.
        rivalry: Floats = pairs * 2 / max(named.sum() - 1, 2)
        return rivalry


def weight_keys(term: Term, terms: Sequence[Term]) -> list[tuple[str, float]]:
    """The rows of weights that add up to a term's own, each with its scale. Rare words lean on the shared rows."""
    sign, scale = ("not ", _NEGATION_SCALE) if term.negated else ("", 1.0)
    words = sum(len(other.stems) == 1 for other in terms)
    if len(term.stems) > 1:
        keys = [(f"{sign}<pair>", 1.0), (" ".join(term.stems), scale)]
    else:
        stem, role = term.stems[0], "modifier" if term.modifier else "head"
        quality = quality_of(stem)
        kind = "quality" if quality else "name"
        keys = [(f"{sign}<{kind} {detail}>", 1.0) for detail in ("any", term.degree, role)]
        keys += [(f"<{kind}>", scale), (stem, scale), (f"{stem} <{term.degree}>", scale / 2)]
        if quality:
            keys += [(f"<{quality}>", 1.5 * scale), (f"{sign}<{quality} {term.degree}>", 0.5)]
    # Long descriptions repeat themselves, so each of their words counts for less.
    return [(key, value / words**0.5) for key, value in keys]


@cache
def _names_by_stems() -> dict[tuple[str, ...], tuple[list[int], list[int], list[int]]]:
    table: dict[tuple[str, ...], tuple[list[int], list[int], list[int]]] = {}
    for index, name in enumerate(full_lexicon().names):
        stems = stems_of_name(name)
        for part in {stems[start : start + size] for start in range(len(stems)) for size in (1, 2)}:
            containing, ending, exact = table.setdefault(part, ([], [], []))
            containing.append(index)
            if stems[-len(part) :] == part:
                ending.append(index)
            if stems == part:
                exact.append(index)
    return table
