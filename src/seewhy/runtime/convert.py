"""Converts a recipe's networks to OpenVINO and checks them against torch: MODULE:RECIPE SOURCE FOLDER."""

import json
import pkgutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from seewhy.core.errors import one_line
from seewhy.runtime.bundle import FLOAT32_MARK, IS_X86, ExportedBundle, import_openvino
from seewhy.runtime.failures import is_passing
from seewhy.runtime.graphs import Graph, Recipe
from seewhy.runtime.recipes import build

_LEAST_COSINE = 0.95


def convert(recipe: Recipe, source: Path, folder: Path) -> None:
    openvino = import_openvino()
    built = build(recipe, source)
    (folder / "facts.json").write_text(json.dumps(built.facts), "utf-8")
    for name, array in built.arrays.items():
        np.save(folder / f"{name}.npy", array)
    for name, graph in built.graphs.items():
        first, last = graph.examples[0], graph.examples[-1]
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
        if graph.eight_bit_part and IS_X86:
            model = _quantised(model, graph)
        openvino.save_model(model, folder / f"{name}.xml")
        _settle_precision(folder, name, graph)


def _quantised(model: Any, graph: Graph) -> Any:
    import nncf

    inputs = nncf.Dataset([[value.numpy() for value in values] for values in graph.typical_inputs])
    return nncf.quantize(
        model,
        inputs,
        subset_size=len(graph.typical_inputs),
        ignored_scope=nncf.Scope(patterns=[f"^(?!.*{graph.eight_bit_part})"]),
        # Without VNNI, a processor's sums of eight-bit products overflow unless the weights keep to seven bits.
        advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE),
    )


def _settle_precision(folder: Path, name: str, graph: Graph) -> None:
    """Checks a network in the processor's own precision (float16 on ARM, which can overflow), or else in float32."""
    compiled_before = set(folder.glob("*.blob"))
    try:
        return _check(folder, name, graph)
    except (ValueError, RuntimeError) as error:
        if is_passing(error):
            raise
    for compiled in set(folder.glob("*.blob")) - compiled_before:
        compiled.chmod(0o600)  # OpenVINO makes it read-only, and Windows deletes no such file.
        compiled.unlink()
    (folder / f"{name}{FLOAT32_MARK}").touch()
    return _check(folder, name, graph)


def _check(folder: Path, name: str, graph: Graph) -> None:
    inputs = (graph.typical_inputs or graph.examples)[-1]
    outputs = ExportedBundle(folder).run(name, *(value.numpy() for value in inputs))
    for ours, theirs in zip(outputs, graph.module(*inputs), strict=True):
        cosine = float(
            torch.cosine_similarity(torch.tensor(ours).flatten().double(), theirs.flatten().double(), dim=0, eps=1e-30)
        )
        if theirs.any() and not cosine >= _LEAST_COSINE:
            raise ValueError(f"its exported {name} network disagrees with the original (cosine {cosine:.2f})")


if __name__ == "__main__":
    try:
        with torch.no_grad():
            convert(pkgutil.resolve_name(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
    except Exception as error:
        sys.exit(f"\n{one_line(error, 400)}")
