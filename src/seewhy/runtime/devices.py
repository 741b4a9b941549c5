"""Puts a model on the GPU or the CPU, and moves it to the CPU if the GPU fails."""

import contextlib
import gc
import math
import shutil
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from seewhy.core.errors import ModelSettingError, one_line
from seewhy.runtime.failures import PassingError, is_out_of_memory

Loaded = TypeVar("Loaded")
T = TypeVar("T")

_ROOM_TO_EXPORT = 1.4
"""In multiples of the weights in float32."""
_WORKING_BYTES = 1 << 30
"""Kept free beside a model's weights, for its activations and for other programs."""


def stored_bytes(source: Path) -> int:
    """Measures a model's weights as they lie on disk."""
    files = [source] if source.is_file() else [*source.glob("*.safetensors")] or source.glob("pytorch_model*.bin")
    return sum(file.stat().st_size for file in files)


def float32_bytes(source: Path) -> int:
    """Measures a model's weights in float32. Files that list no shapes are taken to hold half precision."""
    from safetensors import safe_open

    count = 0
    for path in source.glob("*.safetensors"):
        with safe_open(path, "numpy") as file:
            count += sum(math.prod(part.get_shape()) for part in map(file.get_slice, file.keys()))
    return 4 * count or 2 * stored_bytes(source)


def fits(weight_bytes: int, device: str) -> bool:
    import psutil
    import torch

    if device.startswith("cuda"):
        # What torch has reserved but does not use counts as taken for the driver, and is free for us.
        spare = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        free = torch.cuda.mem_get_info(device)[0] + spare
    else:
        free = psutil.virtual_memory().available
    if device == "mps":  # Apple's GPU shares the machine's memory, and swaps long before it refuses any.
        free = min(free, torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory())
    return weight_bytes + _WORKING_BYTES <= free


def require_room_to_export(source: Path) -> None:
    """Refuses a large model before its conversion starts to swap."""
    if not fits(needed := int(_ROOM_TO_EXPORT * float32_bytes(source)), "cpu"):
        raise MemoryError(f"not enough memory: preparing it needs about {needed / 1e9 + 1:.0f} GB free, once")


def choose_device(wanted: str, weight_bytes: Callable[[], int] = lambda: 0) -> str:
    """Gives the named device, or for `auto` the first working GPU that has room for the weights, or else the CPU."""
    # Importing torch takes seconds, so it is asked only where a GPU is likely.
    if wanted == "cpu" or (wanted == "auto" and not (shutil.which("nvidia-smi") or sys.platform == "darwin")):
        return "cpu"
    import torch

    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if torch.backends.mps.is_available():
        present.append("mps")
    if wanted == "auto":
        return next((device for device in present if not _fault_of(device) and fits(weight_bytes(), device)), "cpu")
    if ("cuda:0" if wanted == "cuda" else wanted) not in present:
        raise ModelSettingError(
            f"the device {wanted} is not available; this machine has {', '.join(['cpu', *present])}"
        )
    if fault := _fault_of(wanted):
        raise ModelSettingError(f"the device {wanted} cannot be used: {fault}")
    return wanted


def _fault_of(device: str) -> str:
    """Tries a GPU and gives its error, if any. torch also lists those that are full, or too old for its build."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        return one_line(error, 200)
    return ""


class Placed(Generic[Loaded]):
    """A model on a device. `load` builds it for any device, and `note` tells the user of a move."""

    def __init__(
        self,
        name: str,
        wanted: str,
        weight_bytes: Callable[[], int],
        load: Callable[[str], Loaded],
        note: Callable[[str], None],
    ) -> None:
        self._name, self._may_move, self._load, self._note = name, wanted == "auto", load, note
        self.device = choose_device(wanted, weight_bytes)
        self._model: Loaded | None = None
        self.use(lambda _: None)

    def use(self, action: Callable[[Loaded], T]) -> T:
        """Applies the action to the model, and again on the CPU if a GPU that `auto` chose fails at it."""
        try:
            if self._model is None:
                self._model = self._load(self.device)
            return action(self._model)
        except (RuntimeError, MemoryError, TypeError) as error:  # Apple's GPU refuses float64 with a TypeError.
            if self.device == "cpu":
                raise
            fault = "ran out of memory" if is_out_of_memory(error) else "failed"
            trouble = f"{self._name} {fault} on {self.device} ({one_line(error, 200)})"
        # Only past the handler does the traceback let go of the tensors.
        if self._may_move:
            self._model = None
        _give_back_memory(self.device)
        if not self._may_move:
            raise PassingError(f"{trouble}; `--device auto` or `--device cpu` avoids that")
        self._note(f"{trouble}, so it now runs on the CPU")
        self.device = "cpu"
        return self.use(action)


def _give_back_memory(device: str) -> None:
    import torch

    gc.collect()
    with contextlib.suppress(RuntimeError):  # After some faults, a GPU refuses every call.
        (torch.mps if device == "mps" else torch.cuda).empty_cache()
