"""A model's networks behind one interface, so that the code around them is written once for every device."""

import json
import shutil
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.errors import ModelSettingError
from seewhy.runtime.memory import release_mapped_weights

_SLOW_TO_COMPILE = ("step", "detect")
"""Worth the disk space of a compiled copy, which the export's own check makes."""
THREAD_LIMIT: dict[str, int] = {}
"""OpenVINO's option for it, if this process has one."""


class Bundle(Protocol):
    facts: dict[str, Any]

    def run(self, network: str, *inputs: Array) -> list[Array]: ...

    def array(self, name: str) -> Array: ...


def import_openvino() -> Any:
    # With this module missing, OpenVINO and NNCF use stubs instead of reporting usage.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def limit_threads(count: int) -> None:
    """Binds the networks that this process compiles from now on. Otherwise each takes every core."""
    THREAD_LIMIT["INFERENCE_NUM_THREADS"] = count


@cache
def choose_device(wanted: str) -> str:
    # Importing torch takes seconds, so it is asked only where a GPU is likely.
    likely_gpu = shutil.which("nvidia-smi") or sys.platform == "darwin"
    if wanted == "cpu" or (wanted == "auto" and not likely_gpu):
        return "cpu"
    import torch

    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())] + [
        "mps"
    ] * torch.backends.mps.is_available()
    if wanted == "auto":
        return next((device for device in present if not _fault_of(device)), "cpu")
    if ("cuda:0" if wanted == "cuda" else wanted) not in present:
        raise ModelSettingError(
            f"the device {wanted} is not available; this machine has {', '.join(['cpu', *present])}"
        )
    if fault := _fault_of(wanted):
        raise ModelSettingError(f"the device {wanted} cannot be used: {fault}")
    return wanted


def _fault_of(device: str) -> str:
    """torch also lists GPUs that it cannot use: those whose driver or architecture is too old for its build."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        return " ".join(str(error).split())[:200] or type(error).__name__
    return ""


class ExportedBundle:
    """Networks exported for OpenVINO. Each is compiled when first run."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.facts = json.loads((folder / "facts.json").read_text("utf-8"))
        self._requests: dict[str, Any] = {}

    def run(self, network: str, *inputs: Array) -> list[Array]:
        is_first_run = network not in self._requests
        if is_first_run:
            self._requests[network] = self._compiled(network).create_infer_request()
        outputs = list(self._requests[network].infer(list(inputs), share_inputs=True).to_tuple())
        if is_first_run:
            release_mapped_weights(self._folder)
        return outputs

    def _compiled(self, network: str) -> Any:
        # Pinned threads stall whenever another program wants their core.
        options: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False, **THREAD_LIMIT}
        # Quantising activations in small groups keeps the encoders accurate; one scale for a tensor ruins them.
        options["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = 32
        if network in ("step", "head"):  # On a few tokens, converting to bfloat16 costs more than it saves.
            options["INFERENCE_PRECISION_HINT"] = "f32"
        if network in _SLOW_TO_COMPILE:
            options["CACHE_DIR"] = str(self._folder)
        return import_openvino().Core().compile_model(self._folder / f"{network}.xml", "CPU", options)

    def array(self, name: str) -> Array:
        return np.load(self._folder / f"{name}.npy", mmap_mode="r")


class TorchBundle:
    def __init__(self, recipe: str, source: Path, device: str) -> None:
        from seewhy.runtime.recipes import build

        self._built, self._device = build(recipe, source), device
        self.facts = self._built.facts

    def run(self, network: str, *inputs: Array) -> list[Array]:
        import torch

        module = self._built.graphs[network].module.to(self._device)
        with torch.no_grad():
            return [
                output.cpu().numpy()
                for output in module(*(torch.tensor(value, device=self._device) for value in inputs))
            ]

    def array(self, name: str) -> Array:
        return self._built.arrays[name]
