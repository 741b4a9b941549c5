"""Choosing a device, and chat models run through transformers."""

import pytest
import tokenizers
import torch
import transformers

from seewhy.core.errors import ModelSettingError
from seewhy.perception.adapters.local import TransformersModel
from seewhy.runtime import bundle

TURNS = "{% for message in messages %}{{ message.role }} {{ message.content }} {% endfor %}assistant"


@pytest.fixture
def outdated_gpu(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("The NVIDIA driver on your system is too old")

    monkeypatch.setattr(bundle.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", fail)
    bundle.choose_device.cache_clear()
    yield
    bundle.choose_device.cache_clear()


@pytest.mark.usefixtures("outdated_gpu")
def test_a_gpu_that_torch_lists_but_cannot_use_is_passed_over_unless_named():
    assert bundle.choose_device("auto") == "cpu"
    with pytest.raises(ModelSettingError, match="driver on your system is too old"):
        bundle.choose_device("cuda")


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        (TURNS, "system rules user question assistant"),
        (
            TURNS + "{% if enable_thinking is false %} directly{% endif %}",
            "system rules user question assistant directly",
        ),
        (
            "{% if messages[0].role == 'system' %}{{ raise_exception('System role not supported') }}{% endif %}"
            + TURNS,
            "user rules question assistant",
        ),
    ],
)
def test_a_chat_model_gets_its_instructions_and_is_told_not_to_think(tmp_path, template, prompt):
    words = ["?", "system", "user", "assistant", "rules", "question", "directly"]
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: at for at, word in enumerate(words)}, "?"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=template).save_pretrained(tmp_path)
    config = transformers.LlamaConfig(
        vocab_size=len(words), hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2
    )
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path)
    model, seen = TransformersModel(tmp_path, "tiny", "cpu", sees=False), []
    model._model.get_input_embeddings().register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0]))
    model.complete([{"role": "system", "content": "rules"}, {"role": "user", "content": "question"}], 1)
    assert " ".join(words[token] for token in seen[0]) == prompt
