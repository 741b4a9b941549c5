"""FLAN-T5, as the comprehender."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from seewhy.core.arrays import Array
from seewhy.core.odds import softmax
from seewhy.documents.roles import COMPREHENDER, NO_ANSWER, Comprehender
from seewhy.models.backend import Backend, Capabilities
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.devices import require_room_to_export
from seewhy.runtime.graphs import Built, Graph, Tensors

Tokens = tuple[int, ...]
_MOST_TOKENS, _QUESTION_TOKENS, _ANSWER_TOKENS = 512, 96, 24
_PROMPTS = {
    "words": f'Read this and answer the question. If the question is unanswerable, say "{NO_ANSWER}". | {{question}}',
    "yes_no": "| {question} OPTIONS: - yes - no",
}
"""Two of the forms that it was tuned on. The text goes at the bar."""


def export_flan_t5(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    require_room_to_export(source)
    model = recipes.pretrained("T5ForConditionalGeneration", source)
    encoder, decoder, config = model.encoder, model.decoder, model.config

    def by_head(states: Any) -> Any:
        return states.unflatten(2, (config.num_heads, config.d_kv)).transpose(1, 2)

    def attended(attention: Any, states: Any, keys: Any, values: Any, bias: Any = None) -> Any:
        queries = by_head(attention.q(states))
        seen = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, bias, scale=1.0)
        return attention.o(seen.transpose(1, 2).flatten(2))

    def after_self_attention(layer: Any, hidden: Any, bias: Any) -> Any:
        attention, states = layer.SelfAttention, layer.layer_norm(hidden)
        return hidden + attended(attention, states, by_head(attention.k(states)), by_head(attention.v(states)), bias)

    def read(hidden: Any, bias: Any) -> Tensors:
        for block in encoder.block:
            hidden = block.layer[1](after_self_attention(block.layer[0], hidden, bias))
        hidden = encoder.final_layer_norm(hidden)
        crossings = [block.layer[1].EncDecAttention for block in decoder.block]
        return tuple(by_head(project(hidden)) for crossing in crossings for project in (crossing.k, crossing.v))

    def step(hidden: Any, bias: Any, *memory: Any) -> Tensors:
        for block, keys, values in zip(decoder.block, memory[::2], memory[1::2], strict=True):
            own, crossing, feed_forward = block.layer
            hidden = after_self_attention(own, hidden, bias)
            hidden = feed_forward(
                hidden + attended(crossing.EncDecAttention, crossing.layer_norm(hidden), keys, values)
            )
        return (model.lm_head(decoder.final_layer_norm(hidden[0])),)

    def by_distance(stack: Any) -> Array:
        bias = stack.block[0].layer[0].SelfAttention.compute_bias(_MOST_TOKENS, _MOST_TOKENS)[0]
        return torch.cat([bias[:, 1:, 0].flip(1), bias[:, 0]], 1).numpy()

    embeddings = model.shared.weight.detach()
    arrays = {"embeddings": embeddings.half().numpy(), "reading": by_distance(encoder), "writing": by_distance(decoder)}

    def example(length: int, distances: str) -> Tensors:
        return embeddings[None, 900 : 900 + length], torch.tensor(_bias(arrays[distances], np.arange(length)))

    texts = [example(length, "reading") for length in (9, 40)]
    openings = [(*example(length, "writing"), *read(*text)) for length, text in zip((2, 3), texts, strict=True)]
    graphs = {
        "read": Graph(recipes.Network(model, read), texts, eight_bit_weights=True),
        "step": Graph(recipes.Network(model, step), openings, eight_bit_weights=True),
    }
    return Built(graphs, arrays, {"start": config.decoder_start_token_id, "end": config.eos_token_id})


def _bias(by_distance: Array, places: Array) -> Array:
    """Gives what is added to each head's attention from one token to another, which depends on their distance."""
    return np.ascontiguousarray(by_distance[None, :, places - places[:, None] + _MOST_TOKENS - 1])


class FlanT5:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle, self._start, self._end = bundle, bundle.facts["start"], bundle.facts["end"]
        self._arrays = {name: bundle.array(name) for name in ("embeddings", "reading", "writing")}
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True

    def chances_of_answers(self, question: str, text: str, proposals: Sequence[str]) -> dict[str, float]:
        memory = self._read(_PROMPTS["words"], question, text)
        spelled = {one: self._tokens(one)[:_ANSWER_TOKENS] for one in (NO_ANSWER, *proposals)}
        # Its own answer is often one of the proposals, and then takes no further pass.
        following = self._following(memory, list(spelled.values()))
        own: Tokens = ()
        while len(own) < _ANSWER_TOKENS:
            chances = following[own].copy()
            if not own:
                chances[[self._end, spelled[NO_ANSWER][0]]] = 0
            if (token := int(chances.argmax())) == self._end:
                break
            if (own := (*own, token)) not in following:
                following |= self._following(memory, [own])
        spelled = spelled if own in spelled.values() else {self._tokenizer.decode(own): own} | spelled
        return {
            one: math.prod(float(following[tokens[:at]][token]) for at, token in enumerate((*tokens, self._end)))
            for one, tokens in spelled.items()
        }

    def chance_of_yes(self, question: str, text: str) -> float:
        chances = self._following(self._read(_PROMPTS["yes_no"], question, text), [()])[()]
        yes, no = (float(chances[self._tokens(word)[0]]) + 1e-12 for word in ("yes", "no"))
        return yes / (yes + no)

    def _tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _embedded(self, tokens: Sequence[int]) -> Array:
        return self._arrays["embeddings"][None, list(tokens)].astype(np.float32)

    def _read(self, prompt: str, question: str, text: str) -> list[Array]:
        """Gives the keys and values that the decoder attends to. A text that is too long loses its end."""
        before, after = (self._tokens(part.format(question=question))[:_QUESTION_TOKENS] for part in prompt.split("|"))
        tokens = (*before, *self._tokens(text)[: _MOST_TOKENS - len(before + after) - 1], *after, self._end)
        return self._bundle.run("read", self._embedded(tokens), _bias(self._arrays["reading"], np.arange(len(tokens))))

    def _following(self, memory: list[Array], answers: list[Tokens]) -> dict[Tokens, Array]:
        """Gives each token's probability after every opening of the answers, which are read side by side."""
        openings = list(dict.fromkeys(answer[:length] for answer in answers for length in range(len(answer) + 1)))
        is_seen = [[later[: len(earlier)] == earlier for earlier in openings] for later in openings]
        bias = np.where(is_seen, _bias(self._arrays["writing"], np.array(list(map(len, openings)))), np.float32(-1e4))
        last_tokens = self._embedded([(self._start, *opening)[-1] for opening in openings])
        return dict(zip(openings, softmax(self._bundle.run("step", last_tokens, bias, *memory)[0]), strict=True))


def _finds_the_seat(comprehender: Comprehender) -> bool:
    chances = comprehender.chances_of_answers(
        "What is the seat?", "Boarding is at gate B4, in seat 17C.", ["B4", "17C"]
    )
    return chances["17C"] > chances["B4"]


BACKEND = Backend(
    COMPREHENDER,
    lambda source: FlanT5(source.bundle(export_flan_t5), source.files.path),
    _finds_the_seat,
    defaults={"google/flan-t5-large": 10, "google/flan-t5-base": 20},
    capabilities=Capabilities(languages=frozenset(["en"])),
    is_large=True,
)
