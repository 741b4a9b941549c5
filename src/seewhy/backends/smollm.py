"""SmolLM2 on seewhy's own runtime, for `llm_query`."""

from pathlib import Path

from seewhy.backends import known_answers
from seewhy.models.backend import Backend, Capabilities
from seewhy.models.roles import LLM
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.decoder import Decoder
from seewhy.runtime.graphs import Built


def export_base_language_model(source: Path) -> Built:

    from seewhy.runtime import recipes

    model = recipes.pretrained("AutoModelForCausalLM", source)
    return recipes.llama(model.model, model.lm_head)


class SmolLm:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._decoder = Decoder(bundle, source)

    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> str:
        decoder = self._decoder
        tokens = []
        for message in messages:
            tokens += decoder.encode(f"<|im_start|>{message['role']}\n", markup=True) + decoder.encode(
                message["content"]
            )
            tokens += decoder.encode("<|im_end|>\n", markup=True)
        state = decoder.read(None, tokens, decoder.encode("<|im_start|>assistant\n", markup=True))
        return decoder.continue_greedily(state, max_tokens, ())[0]


BACKEND = Backend(
    LLM,
    lambda source: SmolLm(source.bundle(export_base_language_model), source.files.path),
    known_answers.knows_the_capital,
    defaults={"HuggingFaceTB/SmolLM2-135M-Instruct": 10},
    capabilities=Capabilities(reliability=0.3, languages=frozenset(["en"])),
)
