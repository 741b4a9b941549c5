"""Translates the held-out questions, prints how many keep their meaning, and fits the chance of that."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import torch

from seewhy.backends.translator.adapter import MiniLmTranslator, Translation
from seewhy.backends.translator.recipe import build
from seewhy.backends.translator.tables import load_tables
from seewhy.core.arrays import Array
from seewhy.language.replies import LANGUAGES
from training.common import fit_logistic, save
from training.translator import english
from training.translator.data import rows

_IDLE = (
    "a the any some is are there do does did be have has can you see visible shown appear of in on at to with that who "
    "which what this these picture photo 's , total his her its it side wear kind look seem make "
    "stand lie hang inside against anywhere say write hand"
)
_ALIKE = {
    "people": "person", "kid": "child", "fewer": "less", "no": "not", "none": "not", "without": "not", "large": "big",
    "below": "under", "someone": "anyone", "image": "picture", "type": "kind", "couch": "sofa", "next": "near",
    "each": "every", "center": "middle",
}  # fmt: skip

_ORDERING = {"than", "left", "right", "above", "under", "behind", "front", "between", "closest"}
_PENALTIES = {"dropped": -1.0, "repeated": -0.7, "negation": -3.0, "cut_off": -1.0}
"""Set and not fitted: the held-out translations have too few of these faults to learn from."""


class _InMemory:
    def __init__(self, source: Path) -> None:
        with torch.no_grad():
            self._built = build(source)
        self.facts = self._built.facts

    def run(self, network: str, *inputs: Array) -> list[Array]:
        with torch.no_grad():
            return [output.numpy() for output in self._built.graphs[network].module(*map(torch.tensor, inputs))]

    def array(self, name: str) -> Array:
        return self._built.arrays[name]


def _gist(text: str) -> list[str]:
    """The words that carry the meaning, in order where that says who is what to whom. A fair paraphrase may differ."""
    bases = {
        form: entry.forms[0]
        for entry in load_tables().lexicon.entries
        for form in entry.forms
        if entry.kind not in ("function", "key", "adjective", "side")
    }
    words = (_ALIKE.get(word, bases.get(word, word)) for word in english.tokens(text))
    gist = [word for word in words if word not in _IDLE.split()]
    return gist if _ORDERING.intersection(gist) else sorted(gist)


def _questions(data: Path) -> list[tuple[str, str, str, str]]:
    """The set, language, text and English of each."""
    suite = [json.loads(line) for line in (data / "tune/languages.jsonl").read_text("utf-8").splitlines()]
    originals = {row["same_as"]: row["question"] for row in suite if row["kind"] == "en"}
    return [("written", code, row[code], row["en"]) for row in rows("held_out") for code in LANGUAGES] + [
        ("xgqa", row["kind"], row["question"], originals[row["same_as"]]) for row in suite if row["kind"] in LANGUAGES
    ]


def calibrate(data: Path, source: Path, show: bool = False) -> None:
    translator = MiniLmTranslator(_InMemory(source), source)
    results: dict[tuple[str, str], list[tuple[Translation, bool]]] = defaultdict(list)
    for name, language, text, wanted in _questions(data):
        translation = translator.best(text, language)
        assert translation, text
        is_kept = _gist(translation.english) == _gist(wanted)
        results[name, language].append((translation, is_kept))
        if show and translation.english.lower() != wanted.lower():
            print(name, language, "same" if is_kept else "DIFFERENT", text, translation.english, wanted, sep=" | ")
    for (name, language), judged in results.items():
        print(f"{name} {language}: {sum(is_kept for _, is_kept in judged)} of {len(judged)} have the same gist")
    everything = [result for judged in results.values() for result in judged]
    signs = [{name: value for name, value in t.signs.items() if name not in _PENALTIES} for t, _ in everything]
    save("translator_chance", fit_logistic(signs, [is_kept for _, is_kept in everything]) | _PENALTIES)


if __name__ == "__main__":
    from training.translator.train import minilm_folder

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    calibrate(parser.parse_args().data, minilm_folder(), show=True)
