"""Exporting a tiny network, and the ways in which that fails."""

import subprocess

import numpy as np
import pytest
import torch

from seewhy.core.errors import ModelError, SeewhyError
from seewhy.runtime import exports
from seewhy.runtime.bundle import ExportedBundle, import_openvino
from seewhy.runtime.convert import convert
from seewhy.runtime.failures import is_passing
from seewhy.runtime.graphs import Built, Graph
from seewhy.runtime.recipes import Network


def doubling(_):
    return Built({"detect": Graph(Network(torch.nn.Identity(), lambda value: (2 * value,)), [(torch.ones(3),)])})


@pytest.fixture
def sound_precisions(monkeypatch):
    """In any precision but those added to this set, the processor gives no numbers. None is its default."""
    sound, openvino = set(), import_openvino()
    compile_model = openvino.Core.compile_model

    def compiled(core, path, device, options):
        model = compile_model(core, path, device, options)
        if options.get("INFERENCE_PRECISION_HINT") in sound:
            return model
        value = openvino.opset13.parameter([3], np.float32)
        return compile_model(
            core, openvino.Model([value * openvino.opset13.constant(np.nan, np.float32)], [value]), device
        )

    monkeypatch.setattr(openvino.Core, "compile_model", compiled)
    return sound


@pytest.mark.parametrize("precision", [None, "f32"])
def test_the_precision_that_passed_the_check_is_used_from_then_on(tmp_path, sound_precisions, precision):
    sound_precisions.add(precision)
    convert(doubling, tmp_path, tmp_path)
    assert len(list(tmp_path.glob("*.blob"))) == 1
    assert ExportedBundle(tmp_path).run("detect", np.ones(3, np.float32))[0].tolist() == [2, 2, 2]


@pytest.mark.usefixtures("sound_precisions")
def test_a_network_that_is_wrong_in_float32_too_is_refused(tmp_path):
    with pytest.raises(ValueError, match="disagrees with the original"):
        convert(doubling, tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("status", "last_words", "is_the_models_fault"),
    [
        (-9, "a warning", False),
        (1, "MemoryError", False),
        (1, "DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes", False),
        (1, "std::bad_alloc", False),
        (1, "[Errno 122] Disk quota exceeded", False),
        (1, "its exported step network disagrees with the original", True),
    ],
)
def test_a_shortage_is_not_blamed_on_the_model(tmp_path, monkeypatch, status, last_words, is_the_models_fault):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], status, "", last_words))
    with pytest.raises(SeewhyError) as failure:
        exports.exported_bundle(tmp_path, doubling, "tiny", tmp_path, "1", lambda: None)
    assert (isinstance(failure.value, ModelError) and not is_passing(failure.value)) == is_the_models_fault
    assert not any(path.is_dir() for path in tmp_path.glob("doubling*"))
