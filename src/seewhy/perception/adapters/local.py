"""Any chat model or VLM that transformers can load."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seewhy.core.errors import ModelSettingError
from seewhy.perception.adapters.smol import LONG_TOKENS, SHORT_TOKENS
from seewhy.perception.protocols import Reply, View


class TransformersModel:
    def __init__(self, source: Path, name: str, device: str, *, sees: bool) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model_class = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        self._processor = (transformers.AutoProcessor if sees else transformers.AutoTokenizer).from_pretrained(source)
        self._model = (
            model_class.from_pretrained(source, dtype="float32" if device == "cpu" else "auto").to(device).eval()
        )
        if sees and not self._processor.chat_template:
            raise ModelSettingError(f"cannot use {name}: it has no chat template")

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

    def _generate(self, messages: list[dict[str, Any]], max_tokens: int) -> str:
        if self._processor.chat_template:
            inputs = self._templated(messages)
        else:
            inputs = self._processor("".join(f"{message['content']}\n\n" for message in messages), return_tensors="pt")
        tokens = self._model.generate(**inputs.to(self._model.device), max_new_tokens=max_tokens, do_sample=False)
        return self._processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        return self._generate(messages, max_tokens)

    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        content = [*({"type": "image", "image": view.render()} for view in views), {"type": "text", "text": prompt}]
        return Reply(self._generate([{"role": "user", "content": content}], LONG_TOKENS if long else SHORT_TOKENS))
