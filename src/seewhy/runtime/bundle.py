"""A model's networks behind one interface, so that the code around them is written once for every device."""

import json
import platform
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from seewhy.core.arrays import Array
from seewhy.runtime.devices import Placed
from seewhy.runtime.graphs import Recipe
from seewhy.runtime.memory import release_mapped_weights

FLOAT32_MARK = ".float32"
"""The ending of an empty file beside a network that passed its check only in that precision."""
IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_SLOW_TO_COMPILE = ("step", "detect")
"""Worth the disk space of a compiled copy, which the export's own check makes."""
_SOUND_IN_EIGHT_BITS = ("patches",)
"""As accurate with one scale for a token's activations, and quicker so."""
THREAD_LIMIT: dict[str, int] = {}
"""OpenVINO's option for it, if this process has one."""
# Eight-bit weights meet eight-bit activations only in float32, which makes that quicker than bfloat16.
_IN_EIGHT_BITS: dict[str, Any] = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": 768}
_IN_EIGHT_BITS |= {"INFERENCE_PRECISION_HINT": "f32"} if IS_X86 else {}
_FOR_MANY = {"PERFORMANCE_HINT": "THROUGHPUT", **_IN_EIGHT_BITS}


class Bundle(Protocol):
    facts: dict[str, Any]

    def run(self, network: str, *inputs: Array) -> list[Array]: ...

    def run_each(self, network: str, inputs: Iterable[Array]) -> list[Array]:
        """Gives the first output for each of many inputs, in the least time for them all."""

    def array(self, name: str) -> Array: ...


def import_openvino() -> Any:
    # With this module missing, OpenVINO and NNCF use stubs instead of reporting usage.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def limit_threads(count: int) -> None:
    """Limits the threads of each network that this process compiles from now on. Otherwise each takes every core."""
    THREAD_LIMIT["INFERENCE_NUM_THREADS"] = count


class ExportedBundle:
    """Networks exported for OpenVINO. Each is compiled when first run."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.facts = json.loads((folder / "facts.json").read_text("utf-8"))
        self._requests: dict[str, Any] = {}
        self._queues: dict[str, Any] = {}

    def run(self, network: str, *inputs: Array) -> list[Array]:
        is_first_run = network not in self._requests
        if is_first_run:
            self._requests[network] = self._compiled(network).create_infer_request()
        outputs = list(self._requests[network].infer(list(inputs), share_inputs=True).to_tuple())
        if is_first_run:
            release_mapped_weights(self._folder)
        return outputs

    def run_each(self, network: str, inputs: Iterable[Array]) -> list[Array]:
        is_first_run = network not in self._queues
        if is_first_run:
            self._queues[network] = import_openvino().AsyncInferQueue(self._compiled(network, **_FOR_MANY))
        queue, outputs = self._queues[network], dict[int, Array]()
        queue.set_callback(lambda request, place: outputs.update({place: request.get_output_tensor(0).data.copy()}))
        try:
            for place, value in enumerate(inputs):
                queue.start_async([value], place)
        finally:
            queue.wait_all()
        if is_first_run:
            release_mapped_weights(self._folder)
        return [outputs[place] for place in range(len(outputs))]

    def _compiled(self, network: str, **overrides: Any) -> Any:
        # Pinned threads stall whenever another program wants their core.
        options: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False, **THREAD_LIMIT}
        # Quantising activations in small groups keeps the encoders accurate; one scale for a tensor ruins them.
        options["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = 32
        if network in ("step", "head"):  # On a few tokens, converting to bfloat16 costs more than it saves.
            options["INFERENCE_PRECISION_HINT"] = "f32"
        if network in _SOUND_IN_EIGHT_BITS:
            options |= _IN_EIGHT_BITS
        if (self._folder / f"{network}{FLOAT32_MARK}").exists():
            options["INFERENCE_PRECISION_HINT"] = "f32"
        if network in _SLOW_TO_COMPILE:
            options["CACHE_DIR"] = str(self._folder)
        return import_openvino().Core().compile_model(self._folder / f"{network}.xml", "CPU", options | overrides)

    def array(self, name: str) -> Array:
        return np.load(self._folder / f"{name}.npy", mmap_mode="r")


class TorchBundle:
    def __init__(self, recipe: Recipe, source: Path, device: str) -> None:
        from seewhy.runtime.recipes import build

        self._built, self._device = build(recipe, source), device
        self.facts = self._built.facts
        for graph in self._built.graphs.values():
            graph.module.to(device)

    def run(self, network: str, *inputs: Array) -> list[Array]:
        import torch

        module = self._built.graphs[network].module
        with torch.no_grad():
            return [
                output.cpu().numpy()
                for output in module(*(torch.tensor(value, device=self._device) for value in inputs))
            ]

    def run_each(self, network: str, inputs: Iterable[Array]) -> list[Array]:
        batch = list(inputs)
        return np.split(self.run(network, np.concatenate(batch))[0], len(batch)) if batch else []

    def array(self, name: str) -> Array:
        return self._built.arrays[name]


class PlacedBundle:
    """Passes each call to the bundle that suits the device that the model is on."""

    def __init__(self, placed: Placed[Bundle]) -> None:
        self._placed = placed
        self.facts = placed.use(lambda bundle: bundle.facts)

    def run(self, network: str, *inputs: Array) -> list[Array]:
        return self._placed.use(lambda bundle: bundle.run(network, *inputs))

    def run_each(self, network: str, inputs: Iterable[Array]) -> list[Array]:
        # A GPU that fails hands the same inputs to the CPU.
        given = inputs if self._placed.device == "cpu" else list(inputs)
        return self._placed.use(lambda bundle: bundle.run_each(network, given))

    def array(self, name: str) -> Array:
        return self._placed.use(lambda bundle: bundle.array(name))
