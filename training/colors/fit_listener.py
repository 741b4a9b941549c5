"""Fit the colour listener on DATA/colors/game_tune.jsonl. Run it again whenever the lexicon or the features change."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from seewhy import fitted
from seewhy.language.color_terms import read_terms
from seewhy.pragmatics import rsa
from seewhy.pragmatics.color_features import Palette, weight_keys
from seewhy.pragmatics.color_listener import ColorListener, utterances_for
from seewhy.pragmatics.color_space import Floats, as_palette

WEIGHT_DECAY = 25.0
FOLDS = 5
RATIONALITIES = (0.5, 0.75, 1.0, 1.25, 1.5)


@dataclass(frozen=True)
class Round:
    players: str
    colors: list[str]
    text: str
    target: int


def read_rounds(path: Path) -> list[Round]:
    """The rounds in which the listener knows a word; the others have nothing to teach it."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    rounds = (Round(row["id"].split(".")[0], row["colors"], row["text"], row["target"]) for row in rows)
    return [round_ for round_ in rounds if read_terms(round_.text)]


def fit_weights(rounds: list[Round]) -> dict[str, Floats]:
    """Multinomial logistic regression, in which a term's weights are the sum of the rows that its keys name."""
    keys: dict[str, int] = {}
    measured, round_of_term = [], list[int]()
    links: list[tuple[int, int, float]] = []
    for index, round_ in enumerate(rounds):
        terms = read_terms(round_.text)
        measured.append(Palette(as_palette(round_.colors)).measure(terms))
        for term in terms:
            for key, scale in weight_keys(term, terms):
                links.append((len(round_of_term), keys.setdefault(key, len(keys)), scale))
            round_of_term.append(index)

    features = torch.tensor(np.concatenate(measured), dtype=torch.float32)
    link_terms, link_keys, link_scales = map(torch.tensor, zip(*links, strict=True))
    owners, targets = torch.tensor(round_of_term), torch.tensor([round_.target for round_ in rounds])
    rows = torch.zeros(len(keys), features.shape[2], requires_grad=True)
    optimiser = torch.optim.LBFGS([rows], max_iter=80, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        parts = rows.index_select(0, link_keys) * link_scales[:, None]
        by_term = torch.zeros(len(features), rows.shape[1]).index_add(0, link_terms, parts)
        votes = (features * by_term[:, None]).sum(dim=2)
        scores = torch.zeros(len(rounds), votes.shape[1]).index_add(0, owners, votes)
        surprise = torch.nn.functional.cross_entropy(scores, targets, reduction="sum")
        total = surprise + WEIGHT_DECAY / 2 * rows.square().sum()
        torch.autograd.backward(total)
        return total.detach()

    optimiser.step(loss)
    return dict(zip(keys, rows.detach().double().numpy(), strict=True))


def choose_rationality(rounds: list[Round]) -> float:
    """Cross-validate, holding out whole pairs of players, since each pair has habits of its own."""
    players = sorted({round_.players for round_ in rounds})
    held_out: list[tuple[list[list[float]], int]] = []
    for fold in range(FOLDS):
        unseen = set(players[fold::FOLDS])
        listener = ColorListener(fit_weights([round_ for round_ in rounds if round_.players not in unseen]), 1.0)
        for round_ in rounds:
            if round_.players in unseen:
                fit = listener.fit_matrix(utterances_for(round_.colors, heard=round_.text), round_.colors)
                held_out.append((fit, round_.target))

    def log_loss(label: str, depth: int, rationality: float) -> float:
        beliefs = np.array([rsa.listener(fit, depth, rationality=rationality)[0] for fit, _ in held_out])
        targets = np.array([target for _, target in held_out])
        loss = float(-np.log(beliefs[np.arange(len(targets)), targets]).mean())
        print(f"{label}: {np.mean(beliefs.argmax(axis=1) == targets):.1%} right, log loss {loss:.3f}")
        return loss

    log_loss("literal", 0, 1.0)
    return min(RATIONALITIES, key=lambda value: log_loss(f"pragmatic at rationality {value}", 2, value))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--out", type=Path, default=fitted.FOLDER, help="folder to write to (default: the package's)")
    arguments = parser.parse_args()

    rounds = read_rounds(arguments.data / "colors" / "game_tune.jsonl")
    ColorListener(fit_weights(rounds), choose_rationality(rounds)).write(arguments.out / "listener.npz")


if __name__ == "__main__":
    main()
