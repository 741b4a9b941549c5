"""SmolLM2 on seewhy's own runtime, for `llm_query`."""

from dataclasses import replace
from pathlib import Path

from seewhy.backends import known_answers
from seewhy.models.backend import Backend, Capabilities
from seewhy.models.roles import LLM
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.decoder import Decoder, State
from seewhy.runtime.devices import require_room_to_export
from seewhy.runtime.graphs import Built
from seewhy.store.cache import Recent


def export_base_language_model(source: Path) -> Built:
    from seewhy.runtime import recipes

    require_room_to_export(source)
    model = recipes.pretrained("AutoModelForCausalLM", source)
    return recipes.llama(model.model, model.lm_head)


class SmolLm:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._decoder = Decoder(bundle, source)
        self._preambles: Recent[State] = Recent(2)

    def _tokens(self, messages: list[dict[str, str]]) -> list[int]:
        encode, tokens = self._decoder.encode, []
        for message in messages:
            tokens += encode(f"<|im_start|>{message['role']}\n", markup=True)
            tokens += encode(message["content"]) + encode("<|im_end|>\n", markup=True)
        return tokens

    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        decoder, preamble = self._decoder, self._tokens(messages[:-1])
        before = self._preambles.get(tuple(preamble), lambda: decoder.read(None, preamble)) if preamble else None
        state = decoder.read(
            before, self._tokens(messages[-1:]), decoder.encode("<|im_start|>assistant\n", markup=True)
        )
        return decoder.continue_greedily(state, max_tokens, ())[0]


BACKEND = Backend(
    LLM,
    lambda source: SmolLm(source.bundle(export_base_language_model), source.files.path),
    known_answers.knows_the_capital,
    defaults={"HuggingFaceTB/SmolLM2-360M-Instruct": 20, "HuggingFaceTB/SmolLM2-135M-Instruct": 30},
    capabilities=Capabilities(reliability=0.3, languages=frozenset(["en"])),
)
LARGE_BACKEND = replace(
    BACKEND,
    defaults={"HuggingFaceTB/SmolLM2-1.7B-Instruct": 10},
    capabilities=replace(BACKEND.capabilities, reliability=0.75),
    is_large=True,
)
