"""Fit the full and the everyday colour lexicon on DATA/colors/names_tune.csv."""

import argparse
import csv
import re
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from seewhy import fitted
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.pragmatics.color_space import Floats, as_palette, to_hsv
from seewhy.pragmatics.lexicon import Lexicon, hue_offset

Labels = NDArray[np.int64]

BINS = (180, 40, 40)
STEPS = 300
MIN_BLUR = 0.004
PULL_TO_START = 2.0
EXTREME_ROWS = 600
# A pure gray has no hue, and the survey has too few of them to show that.
HUELESS = ("black", "white", "gray")


def read_survey(path: Path) -> tuple[Floats, list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return as_palette([row["hex"] for row in rows]), [row["name"].replace("grey", "gray") for row in rows]


def everyday_word(name: str) -> str | None:
    """The word that a name is a kind of: "sky blue" is blue, but "blue-green" and "teal" are nothing."""
    words = re.split("[ -]", name)
    return words[-1] if [word for word in words if word in EVERYDAY_WORDS] == words[-1:] else None


def extremes() -> tuple[Floats, list[str]]:
    """Made-up rows for near-white and near-black, which fill photos but are rare in the survey."""
    noise = np.random.default_rng(0).uniform(-6, 6, (2, EXTREME_ROWS, 3))
    levels = np.stack([np.linspace(222, 255, EXTREME_ROWS), np.linspace(0, 38, EXTREME_ROWS)])
    rgb = (levels[:, :, None] + noise).clip(0, 255).reshape(-1, 3)
    return rgb, ["white"] * EXTREME_ROWS + ["black"] * EXTREME_ROWS


def starting_point(hsv: Floats, labels: Labels, names: tuple[str, ...]) -> Lexicon:
    """Put each name's bounds around most of the colours that were given it."""
    centers, bounds = np.zeros(len(names)), np.zeros((len(names), 3, 4))
    for index, name in enumerate(names):
        points = hsv[labels == index]
        centers[index] = np.angle(np.exp(2j * np.pi * points[:, 0]).mean()) / (2 * np.pi) % 1
        points[:, 0] = hue_offset(points[:, 0], centers[index])
        low, middle, high = np.quantile(points, [0.12, 0.5, 0.88], axis=0)
        bounds[index] = np.column_stack([low, high, (middle - low) / 3 + 0.01, (high - middle) / 3 + 0.01])
        bounds[index, 1:, 0] -= 0.15 * (low[1:] < 0.08)
        bounds[index, 1:, 1] += 0.15 * (high[1:] > 0.92)
        if name in HUELESS:
            bounds[index, 0] = (-1, 1, 0.01, 0.01)
    availability = np.bincount(labels) / (bounds[:, :, 1] - bounds[:, :, 0]).clip(0.02, 1).prod(axis=1)
    return Lexicon(names, availability / availability.max(), centers, bounds)


def fit(rgb: Floats, given: list[str], names: tuple[str, ...]) -> Lexicon:
    """Maximise the likelihood of each name given its colour.

    Applicability is a product over axes, so on a grid the normaliser of every colour is one matrix product,
    and a step over all the rows is cheap.
    """
    index_of = {name: index for index, name in enumerate(names)}
    hsv, labels = to_hsv(rgb), np.array([index_of[name] for name in given])
    start = starting_point(hsv, labels, names)

    cells = np.minimum((hsv * BINS).astype(int), np.array(BINS) - 1).T
    per_cell = counts(tuple(cells), BINS).flatten(1)
    per_axis = [counts((cell, labels), (bins, len(names))) for cell, bins in zip(cells, BINS, strict=True)]
    per_name = per_axis[0].sum(dim=0)
    grids = [(np.arange(bins)[:, None] + 0.5) / bins for bins in BINS]
    positions = [tensor(hue_offset(grids[0], start.hue_center)), tensor(grids[1]), tensor(grids[2])]

    start_edges, start_blurs = tensor(start.bounds[:, :, :2]), tensor(start.bounds[:, :, 2:])
    moves = torch.zeros(len(names), 3, 4, requires_grad=True)
    log_availability = tensor(np.log(start.availability)).requires_grad_()

    def bounds() -> torch.Tensor:
        edges = start_edges + 2 * start_blurs * moves[:, :, :2]
        return torch.cat([edges, MIN_BLUR + (start_blurs - MIN_BLUR) * moves[:, :, 2:].exp()], dim=2)

    optimiser = torch.optim.Adam([moves, log_availability], lr=0.06, betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        logs = [log_between(position, axis) for position, axis in zip(positions, bounds().unbind(1), strict=True)]
        said = sum((count * log).sum() for count, log in zip(per_axis, logs, strict=True)) + per_name @ log_availability
        by_hue = (logs[0] + log_availability).exp()
        by_shade = (logs[1].exp()[:, None] * logs[2].exp()[None]).flatten(0, 1)
        surprise = (per_cell * (by_hue @ by_shade.T + 1e-30).log()).sum() - said
        optimiser.zero_grad()
        torch.autograd.backward(surprise + PULL_TO_START * moves.square().sum())
        optimiser.step()
        schedule.step()

    print(f"{len(names)} names, {len(labels)} rows: perplexity {(surprise / len(labels)).exp().item():.2f}")
    availability = (log_availability - log_availability.max()).exp()
    return Lexicon(names, availability.detach().double().numpy(), start.hue_center, bounds().detach().double().numpy())


def log_between(position: torch.Tensor, bounds: torch.Tensor) -> torch.Tensor:
    low, high, low_blur, high_blur = bounds.unbind(1)
    log_sigmoid = torch.nn.functional.logsigmoid
    return log_sigmoid((position - low) / low_blur) + log_sigmoid((high - position) / high_blur)


def counts(indices: tuple[Labels, ...], shape: tuple[int, ...]) -> torch.Tensor:
    table = np.zeros(shape)
    np.add.at(table, indices, 1)
    return tensor(table)


def tensor(array: Floats) -> torch.Tensor:
    return torch.tensor(array, dtype=torch.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--out", type=Path, default=fitted.FOLDER, help="folder to write to (default: the package's)")
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)

    rgb, given = read_survey(arguments.data / "colors" / "names_tune.csv")
    extreme_rgb, extreme_names = extremes()
    rgb, given = np.concatenate([rgb, extreme_rgb]), given + extreme_names
    names = tuple(sorted(set(given)))
    fit(rgb, given, names).write(arguments.out / "names.csv")

    kinds = {name: word for name in names if (word := everyday_word(name))}
    has_kind = np.array([name in kinds for name in given])
    words = [kinds[name] for name in given if name in kinds]
    fit(rgb[has_kind], words, EVERYDAY_WORDS).write(arguments.out / "everyday.csv")


if __name__ == "__main__":
    main()
