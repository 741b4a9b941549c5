"""Fits which piece of a page labels which, on the printed pages, whose sources say so: FOLDER."""

import random
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier

from seewhy import Engine
from seewhy.core.arrays import Array
from seewhy.core.boxes import around
from seewhy.core.text import TextLine
from seewhy.documents.layout import Layout
from seewhy.documents.links import Grid, Pair, chances
from seewhy.documents.pieces import rows_of_pieces
from seewhy.documents.roles import EMBEDDER
from seewhy.media.images import open_picture
from seewhy.scene import reading
from seewhy.scene.perception import Perception
from training.common import save
from training.documents.printing import STYLES, Source, file_of, sources

_FOLDS = 5


def layout_in(perception: Perception, path: Path) -> Layout:
    picture = open_picture(path)
    return next(reading.layouts(perception, picture, picture.box))


def _key(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


class _Truth:
    def __init__(self, *shown: Source) -> None:
        pairs, runs = [], []
        for mark, items in (block for source in shown for block in source.blocks()):
            if mark == "|":
                pairs += [pair for row in items[1:] for pair in zip(items[0], row, strict=True)]
            elif mark == "x":
                pairs += [(items[0][0], option) for option in items[0][1].split(", ")]
            elif mark in (":", "$", "%", "@", "s"):
                pairs += [(label, value) for label, value in items]
            elif mark in ("~", ">", "k", "c", "#"):
                runs += [item[1] if mark == "c" else " ".join(item) for item in items]
        self.pairs = {(_key(label), _key(value)) for label, value in pairs}
        self.labels = {label for label, _ in self.pairs}
        self.runs = [*map(_key, runs), *(value for _, value in self.pairs)]

    def of(self, pair: Pair) -> tuple[bool, bool]:
        first, second = _key(pair.first.text), _key(pair.second.text)
        is_labelled = any(
            label == first and (value == second or (len(second) > 4 and value.startswith(second)))
            for label, value in self.pairs
        )
        is_inline = pair.first.has_colon and pair.side == "left" and not pair.between and first not in self.labels
        goes_on = pair.side == "above" and not pair.between and any(first + second in run for run in self.runs)
        return is_labelled or is_inline, goes_on


def _side_by_side(layouts: list[Layout], chance: random.Random) -> Layout:
    """Puts pages beside each other, with boxes as uneven as a text reader's, since real pages have several columns."""
    sheet = np.full(
        (max(len(one.pixels) for one in layouts) + 300, sum(one.pixels.shape[1] for one in layouts), 3), 255, np.uint8
    )
    lines, left = [], 0
    for layout in layouts:
        (height, width, _), top = layout.pixels.shape, chance.randrange(300)
        sheet[top : top + height, left : left + width] = layout.pixels
        for cell in layout.cells:
            above, below = (chance.uniform(-0.03, 0.2) * cell.height for _ in range(2))
            boxes = (np.add([word.shown for word in cell.words], [0, -above, 0, below])) * layout.scale
            words = [tuple(box) for box in (boxes + [left, top] * 2).tolist()]
            lines.append(TextLine(text=cell.text, score=1.0, box=around(words), words=words))
        left += width
    return Layout(lines, (0, 0, left, len(sheet)), lambda: sheet)


def _pages(perception: Perception, folder: Path) -> Iterator[tuple[int, _Truth, Layout]]:
    chance, listed = random.Random(0), sources()
    for place, source in enumerate(listed):
        other = (place + _FOLDS) % len(listed)
        *plain, last = (layout_in(perception, file_of(folder, place, source, style)) for style in range(STYLES))
        yield from ((place, _Truth(source), layout) for layout in plain)
        beside = layout_in(perception, file_of(folder, other, listed[other], 1))
        yield place, _Truth(source, listed[other]), _side_by_side([last, beside], chance)


def _rounded(values: Array) -> Any:
    return values.astype(float).round(3).tolist()


def fit(perception: Perception, folder: Path, embed: Callable[[list[str]], Array]) -> dict[str, Any]:
    pages = [(place, truth, layout, rows_of_pieces(layout)) for place, truth, layout in _pages(perception, folder)]
    words = {
        (place, piece.text): _key(piece.text) in truth.labels
        for place, truth, _, rows in pages
        for row in rows
        for piece in row
    }
    meanings, are_labels = embed([text for _, text in words]).astype(np.float32), list(words.values())
    probe = LogisticRegression(C=4, max_iter=1000)
    # The network must learn how far to trust these odds on words that the probe has not seen.
    odds = cross_val_predict(
        probe, meanings, are_labels, groups=[place for place, _ in words], cv=GroupKFold(), method="decision_function"
    )
    probe.fit(meanings, are_labels)
    features, truths, groups = [], [], []
    for place, truth, layout, rows in pages:
        grid = Grid(layout, rows, {text: one for (at, text), one in zip(words, odds, strict=True) if at == place})
        for pair in grid.pairs():
            features.append(grid.features(pair))
            truths.append(truth.of(pair))
            groups.append(place)
    inputs, outputs, is_held_out = np.array(features, np.float32), np.array(truths), np.array(groups) % _FOLDS == 2
    guessed = chances(inputs[is_held_out], _network(inputs[~is_held_out], outputs[~is_held_out], 1)) > 0.5
    hits = (guessed & outputs[is_held_out]).sum(axis=0)
    print(f"{len(inputs)} pairs. Held out, for labels and for lines that go on:")
    print("precision", (hits / guessed.sum(axis=0)).round(3), "recall", (hits / outputs[is_held_out].sum(0)).round(3))
    label_words = {"weights": _rounded(probe.coef_[0]), "bias": _rounded(probe.intercept_[0])}
    return {"label_words": label_words} | _network(inputs, outputs, 3)


def _network(inputs: Array, outputs: Array, count: int) -> dict[str, Any]:
    """Fits several small networks and joins them into one, which is steadier on unfamiliar layouts."""
    fits = [
        MLPClassifier((32,), alpha=0.05, max_iter=40, learning_rate_init=0.002, random_state=seed).fit(inputs, outputs)
        for seed in range(count)
    ]
    return {
        "hidden": _rounded(np.hstack([one.coefs_[0] for one in fits])),
        "hidden_bias": _rounded(np.hstack([one.intercepts_[0] for one in fits])),
        "output": _rounded(np.vstack([one.coefs_[1] for one in fits]) / count),
        "output_bias": _rounded(np.mean([one.intercepts_[1] for one in fits], axis=0)),
    }


def main(engine: Engine, folder: Path) -> None:
    perception = engine.perception()
    save("links", fit(perception, folder, engine.models.load(EMBEDDER, print).embed), indent=None)


if __name__ == "__main__":
    with Engine() as running:
        main(running, Path(sys.argv[1]))
