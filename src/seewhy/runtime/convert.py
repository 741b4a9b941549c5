"""Converts a recipe's networks to OpenVINO and checks them against torch: RECIPE SOURCE FOLDER."""

import json
import sys
from pathlib import Path

import numpy as np
import torch

from seewhy.runtime.bundle import ExportedBundle, import_openvino
from seewhy.runtime.recipes import build

_LEAST_COSINE = 0.95


def convert(recipe: str, source: Path, folder: Path) -> None:
    openvino = import_openvino()
    built = build(recipe, source)
    (folder / "facts.json").write_text(json.dumps(built.facts), "utf-8")
    for name, array in built.arrays.items():
        np.save(folder / f"{name}.npy", array)
    for name, graph in built.graphs.items():
        first, last = graph.examples[0], graph.examples[-1]
        # A size is dynamic where the examples differ in it.
        shapes = [
            [a if a == b else -1 for a, b in zip(x.shape, y.shape, strict=True)]
            for x, y in zip(first, last, strict=True)
        ]
        model = openvino.convert_model(
            graph.module, example_input=first, input=[openvino.PartialShape(shape) for shape in shapes]
        )
        if graph.eight_bit_weights:
            import nncf

            model = nncf.compress_weights(model, mode=nncf.CompressWeightsMode.INT8_ASYM)
        openvino.save_model(model, folder / f"{name}.xml")
        outputs = ExportedBundle(folder).run(name, *(value.numpy() for value in last))
        for ours, theirs in zip(outputs, graph.module(*last), strict=True):
            cosine = float(
                torch.cosine_similarity(
                    torch.tensor(ours).flatten().double(), theirs.flatten().double(), dim=0, eps=1e-30
                )
            )
            if theirs.any() and not cosine >= _LEAST_COSINE:
                raise ValueError(f"its exported {name} network disagrees with the original (cosine {cosine:.2f})")


if __name__ == "__main__":
    try:
        with torch.no_grad():
            convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    except Exception as error:
        sys.exit(f"\n{' '.join(str(error).split())[:400]}")
