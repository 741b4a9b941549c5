"""Works out which colour a description means: a log-linear literal listener, and a pragmatic one on top of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from seewhy import fitted
from seewhy.language.color_terms import Term, read_terms
from seewhy.language.color_words import SUPERLATIVES, quality_of
from seewhy.pragmatics import rsa
from seewhy.pragmatics.color_features import Palette, weight_keys
from seewhy.pragmatics.color_names import name_probabilities
from seewhy.pragmatics.color_space import Color, Floats, as_palette
from seewhy.pragmatics.lexicon import full_lexicon

_NAMES_PER_COLOR = 2


@dataclass(frozen=True)
class Interpretation:
    """A probability for each colour, in the order given. With no ``known_words``, both lists are uniform."""

    literal: list[float]
    pragmatic: list[float]
    known_words: list[str]

    @property
    def understood(self) -> bool:
        return bool(self.known_words)


@dataclass(frozen=True)
class ColorListener:
    weights: dict[str, Floats]
    rationality: float

    def interpret(self, text: str, colors: Sequence[Color]) -> Interpretation:
        terms = read_terms(text)
        if not terms:
            count = len(as_palette(colors))
            return Interpretation([1 / count] * count, [1 / count] * count, [])
        fit = self.fit_matrix(utterances_for(colors, heard=text), colors)
        return Interpretation(
            literal=rsa.listener(fit[:1], 0)[0],
            pragmatic=rsa.listener(fit, 2, rationality=self.rationality)[0],
            known_words=list(dict.fromkeys(stem for term in terms for stem in term.stems)),
        )

    def fit_matrix(self, utterances: Sequence[str], colors: Sequence[Color]) -> list[list[float]]:
        palette = Palette(as_palette(colors))
        return [self._fit(read_terms(utterance), palette).tolist() for utterance in utterances]

    def _fit(self, terms: Sequence[Term], palette: Palette) -> Floats:
        if not terms:
            return np.zeros(len(palette))
        measured = palette.measure(terms)
        weights = np.zeros((len(terms), measured.shape[2]))
        for row, term in zip(weights, terms, strict=True):
            for key, scale in weight_keys(term, terms):
                row += scale * self.weights.get(key, 0.0)
        scores = np.einsum("tcf,tf->c", measured, weights) + _unfitted_scores(terms, palette)
        fit: Floats = np.exp(scores - scores.max())
        return fit

    @classmethod
    def read(cls, path: Path) -> "ColorListener":
        with np.load(path) as file:
            rows = file["weights"].astype(np.float64)
            return cls(dict(zip(file["keys"].tolist(), rows, strict=True)), float(file["rationality"]))

    def write(self, path: Path) -> None:
        rows = np.array(list(self.weights.values()), dtype=np.float16)
        np.savez_compressed(path, keys=list(self.weights), weights=rows, rationality=self.rationality)


@cache
def fitted_listener() -> ColorListener:
    return ColorListener.read(fitted.FOLDER / "listener.npz")


def interpret(text: str, colors: Sequence[Color]) -> Interpretation:
    """Work out which of ``colors`` the text means. Separate several messages with ``~`` or line breaks."""
    return fitted_listener().interpret(text, colors)


def fit_matrix(utterances: Sequence[str], colors: Sequence[Color]) -> list[list[float]]:
    """``fit[utterance][colour]`` for `rsa`: 1 for the colour that fits best, all zeros when no word is known."""
    return fitted_listener().fit_matrix(utterances, colors)


def utterances_for(colors: Sequence[Color], heard: str | None = None) -> list[str]:
    """What a speaker might say of these colours. ``heard`` comes first, in place of any that says the same."""
    likeliest = np.argsort(-name_probabilities(as_palette(colors)), axis=1)[:, :_NAMES_PER_COLOR]
    names = [full_lexicon().names[index] for index in likeliest.ravel()]
    by_meaning: dict[tuple[Term, ...], str] = {}
    for utterance in [*([] if heard is None else [heard]), *names, *SUPERLATIVES]:
        by_meaning.setdefault(read_terms(utterance), utterance)
    return list(by_meaning.values())


def _unfitted_scores(terms: Sequence[Term], palette: Palette) -> Floats:
    """Scores lightness and oddness by rule, since the training games cannot teach them.

    Their colours all have one HSL lightness, and few say "the odd one".
    """
    scores = np.zeros(len(palette))
    for term in terms:
        quality = quality_of(term.stems[0]) if len(term.stems) == 1 else None
        sign = -1 if term.negated else 1
        if quality in ("light", "dark"):
            # "pale pink" is a name that the lexicon knows; "paler" and a lone "pale" have only this to go on.
            strength = 1 if term.modifier and term.degree == "plain" else 4
            scores += sign * (strength if quality == "light" else -strength) * palette.lightness_rank(terms)
        elif quality == "different":
            scores -= sign * 4 * palette.has_twin
    return scores
