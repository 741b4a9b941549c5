"""Any chat model or VLM that transformers can load."""

import copy
from collections.abc import Sequence
from typing import Any

from seewhy.backends import known_answers
from seewhy.backends.smolvlm import LONG_TOKENS, SHORT_TOKENS
from seewhy.core.errors import ModelSettingError
from seewhy.models.backend import Backend, Source, architecture
from seewhy.models.download import Files
from seewhy.models.roles import LLM, VLM, Reply, View
from seewhy.planning.prompted import SAMPLING_TEMPERATURE
from seewhy.runtime.devices import Placed, fits, float32_bytes, stored_bytes


class TransformersModel:
    def __init__(self, source: Source, *, sees: bool) -> None:
        import transformers

        folder = source.files.path
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model_class = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        self._processor = (transformers.AutoProcessor if sees else transformers.AutoTokenizer).from_pretrained(folder)
        if sees and not self._processor.chat_template:
            raise ModelSettingError(f"cannot use {source.name}: it has no chat template")

        def load(device: str) -> Any:
            # Most processors are faster in float32, which takes twice the memory of the usual stored precision.
            dtype = "float32" if device == "cpu" and fits(float32_bytes(folder), device) else "auto"
            return model_class.from_pretrained(folder, dtype=dtype).to(device).eval()

        self._placed = Placed(source.name, source.settings.device, lambda: stored_bytes(folder), load, source.note)

    def _templated(self, messages: list[dict[str, Any]]) -> Any:
        from jinja2 import TemplateError

        # A model that thinks first would spend the whole token limit on it.
        switches = {"enable_thinking": False} if "enable_thinking" in str(self._processor.chat_template) else {}
        try:
            return self._processor.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt", **switches
            )
        except TemplateError:
            if messages[0]["role"] != "system":
                raise
        # Some templates refuse the system role.
        system, first, *rest = messages
        return self._templated([first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest])

    def _generate(self, messages: list[dict[str, Any]], max_tokens: int, **sampling: Any) -> str:
        if self._processor.chat_template:
            inputs = self._templated(messages)
        else:
            inputs = self._processor("".join(f"{message['content']}\n\n" for message in messages), return_tensors="pt")
        tokens = self._placed.use(
            # `to` moves a batch in place, and the CPU may need it again.
            lambda model: model.generate(
                **copy.deepcopy(inputs).to(model.device), max_new_tokens=max_tokens, **{"do_sample": False} | sampling
            )
        )
        return self._processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        return self._generate(messages, max_tokens)

    def sample(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        return self._generate(messages, max_tokens, do_sample=True, temperature=SAMPLING_TEMPERATURE)

    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        content = [*({"type": "image", "image": view.render()} for view in views), {"type": "text", "text": prompt}]
        return Reply(self._generate([{"role": "user", "content": content}], LONG_TOKENS if long else SHORT_TOKENS))


def _is_a_model(_: str, files: Files) -> bool:
    return bool(architecture(files))


VLM_BACKEND = Backend(
    VLM, lambda source: TransformersModel(source, sees=True), known_answers.names_the_cat, accepts=_is_a_model
)
LLM_BACKEND = Backend(
    LLM, lambda source: TransformersModel(source, sees=False), known_answers.knows_the_capital, accepts=_is_a_model
)
