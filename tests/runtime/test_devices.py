"""Where models run. torch's calls to a GPU are faked, and the tensors stay on the CPU."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import tokenizers
import torch
import transformers
from safetensors.torch import save_file
from transformers import LlamaForCausalLM  # Importing it inspects functions that the tests replace.

from seewhy.backends.transformers_chat import TransformersModel
from seewhy.core.errors import ModelError, ModelSettingError
from seewhy.models import backend
from seewhy.models.download import Files
from seewhy.runtime import devices
from seewhy.runtime.failures import is_passing
from seewhy.runtime.graphs import Built, Graph
from seewhy.runtime.recipes import Network
from seewhy.settings import Settings

GB = 1 << 30
ONE = np.ones(1, np.float32)
TURNS = "{% for message in messages %}{{ message.role }} {{ message.content }} {% endfor %}assistant"
WORDS = ["?", "system", "user", "assistant", "rules", "question", "directly"]
CHAT = [{"role": "system", "content": "rules"}, {"role": "user", "content": "question"}]
SHORTAGES = [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("MPS backend out of memory")]


@pytest.fixture
def gpu(monkeypatch):
    """Has `free` bytes on each card, and raises `faults["driver"]`, `["load"]` or `["run"]` at that stage."""
    gpu = SimpleNamespace(free=[8 * GB], faults={}, emptied=0, loaded=[])

    def fail_at(stage):
        if stage in gpu.faults:
            raise gpu.faults[stage]

    def move(module, device):
        if device != "cpu":
            fail_at("load")
            for part in module.modules():
                part.register_forward_pre_hook(lambda *_: fail_at("run"))
        gpu.loaded.append((device, module))
        return module

    def empty_cache():
        gpu.emptied += 1

    def without_device(function, stage=None):
        return lambda *values, device=None, **more: (device and fail_at(stage)) or function(*values, **more)

    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(gpu.free))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (gpu.free[int(device[-1])], 8 * GB))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 0)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 0)
    monkeypatch.setattr(torch.cuda, "empty_cache", empty_cache)
    monkeypatch.setattr(torch, "ones", without_device(torch.ones, "driver"))
    monkeypatch.setattr(torch, "tensor", without_device(torch.tensor))
    monkeypatch.setattr(torch.nn.Module, "to", move)
    return gpu


@pytest.fixture
def notes():
    return []


@pytest.fixture
def source(tmp_path, monkeypatch, notes):
    exported = SimpleNamespace(facts={}, run=lambda network, value: ["on the CPU"])
    monkeypatch.setattr(backend, "exported_bundle", lambda *_: exported)
    return backend.Source("tiny", Files(tmp_path, "1"), "", Settings(), None, lambda note: notes.append(note.message))


def doubling(_):
    return Built({"double": Graph(Network(torch.nn.Identity(), lambda value: (2 * value,)), [])})


def test_auto_takes_the_first_gpu_with_room(gpu):
    gpu.free = [2 * GB, 6 * GB]
    assert [devices.choose_device("auto", lambda size=size: size * GB) for size in (1, 2, 6)] == [
        "cuda:0",
        "cuda:1",
        "cpu",
    ]


@pytest.mark.parametrize(("allowed", "available", "device"), [(6, 6, "mps"), (3, 6, "cpu"), (6, 2, "cpu")])
def test_apples_gpu_needs_room_in_its_share_and_in_the_machine(gpu, monkeypatch, allowed, available, device):
    gpu.free = []
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: allowed * GB)
    monkeypatch.setattr(torch.mps, "driver_allocated_memory", lambda: GB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=available * GB))
    assert devices.choose_device("auto", lambda: 2 * GB) == device


def test_a_gpu_that_torch_lists_but_cannot_use_is_passed_over_unless_named(gpu):
    gpu.faults["driver"] = RuntimeError("The NVIDIA driver on your system is too old")
    assert devices.choose_device("auto") == "cpu"
    with pytest.raises(ModelSettingError, match="driver on your system is too old"):
        devices.choose_device("cuda")


def test_weights_stored_in_half_precision_need_room_for_float32(gpu, source, tmp_path):
    save_file({"weight": torch.zeros(100, 10, dtype=torch.bfloat16)}, tmp_path / "model.safetensors")
    gpu.free = [GB + 3999]
    assert source.bundle(doubling).run("double", ONE) == ["on the CPU"]
    gpu.free = [GB + 4000]
    assert source.bundle(doubling).run("double", ONE) == [2]


def test_a_small_language_model_takes_a_gpu_only_if_that_is_named(gpu, source):
    source = replace(source, is_text_only=True)
    assert source.bundle(doubling).run("double", ONE) == ["on the CPU"]
    assert replace(source, settings=Settings(device="cuda")).bundle(doubling).run("double", ONE) == [2]


@pytest.mark.parametrize("stage", ["load", "run"])
@pytest.mark.parametrize("fault", [*SHORTAGES, NotImplementedError("aten::thing is not implemented for MPS")])
def test_a_model_moves_to_the_cpu_once_and_says_so(gpu, source, notes, stage, fault):
    gpu.faults[stage] = fault
    bundle = source.bundle(doubling)
    assert [bundle.run("double", ONE) for _ in range(2)] == [["on the CPU"]] * 2
    assert (len(notes), gpu.emptied) == (1, 1)
    assert str(fault) in notes[0]


def test_a_named_gpu_is_never_left_and_serves_again_when_it_has_room(gpu, source):
    bundle = replace(source, settings=Settings(device="cuda")).bundle(doubling)
    gpu.faults["run"] = SHORTAGES[0]
    with pytest.raises(ModelError, match=r"ran out of memory on cuda.*--device auto") as failure:
        bundle.run("double", ONE)
    assert is_passing(failure.value)
    gpu.faults.clear()
    assert bundle.run("double", ONE) == [2]


def save_chat_model(folder, template=TURNS):
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: at for at, word in enumerate(WORDS)}, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, chat_template=template).save_pretrained(folder)
    config = transformers.LlamaConfig(
        vocab_size=len(WORDS), hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2
    )
    LlamaForCausalLM(config).bfloat16().save_pretrained(folder)


@pytest.mark.parametrize("stage", ["load", "run"])
def test_a_chat_model_that_runs_out_of_memory_answers_on_the_cpu(gpu, source, notes, stage):
    save_chat_model(source.files.path)
    expected = TransformersModel(replace(source, settings=Settings(device="cpu")), sees=False).complete(CHAT, 3)
    gpu.faults[stage] = SHORTAGES[0]
    assert TransformersModel(source, sees=False).complete(CHAT, 3) == expected
    assert "tiny ran out of memory on cuda:0" in notes[0]


@pytest.mark.parametrize(("available", "dtype"), [(8 * GB, torch.float32), (GB, torch.bfloat16)])
def test_a_chat_model_on_the_cpu_is_widened_only_where_that_fits(gpu, source, monkeypatch, available, dtype):
    save_chat_model(source.files.path)
    gpu.free = []
    memory = psutil.virtual_memory()._replace(available=available)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    TransformersModel(source, sees=False)
    assert gpu.loaded[-1][1].dtype == dtype


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        (TURNS, "system rules user question assistant"),
        (
            TURNS + "{% if enable_thinking is false %} directly{% endif %}",
            "system rules user question assistant directly",
        ),
        (
            "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + TURNS,
            "user rules question assistant",
        ),
    ],
)
def test_a_chat_model_gets_its_instructions_and_is_told_not_to_think(gpu, source, template, prompt):
    save_chat_model(source.files.path, template)
    model, seen = TransformersModel(source, sees=False), []
    gpu.loaded[-1][1].get_input_embeddings().register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0]))
    model.complete(CHAT, 1)
    assert " ".join(WORDS[token] for token in seen[0]) == prompt
