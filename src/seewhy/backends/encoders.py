"""Two small text encoders: TinyRoBERTa as the extractor, and MiniLM as the embedder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from seewhy.core.arrays import Array
from seewhy.core.odds import softmax
from seewhy.documents.roles import EMBEDDER, EXTRACTOR, Embedder, Extractor
from seewhy.models.backend import Backend
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors

_MOST_TOKENS, _MOST_TOKENS_OF_A_LABEL, _BATCH = 384, 48, 16


def export_extractor(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    model = recipes.pretrained("RobertaForQuestionAnswering", source)

    def extract(tokens: Any) -> Tensors:
        states = model.roberta.embeddings(input_ids=tokens)
        for layer in model.roberta.encoder.layer:
            states = layer(states)
        return (model.qa_outputs(states[0]),)

    examples = [(torch.arange(1000, 1000 + length)[None],) for length in (9, 24)]
    return Built({"extract": Graph(recipes.Network(model, extract), examples, eight_bit_weights=True)})


def export_embedder(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    model = recipes.pretrained("BertModel", source)

    def embed(tokens: Any, present: Any) -> Tensors:
        states = model.embeddings(input_ids=tokens, token_type_ids=torch.zeros_like(tokens))
        for layer in model.encoder.layer:
            states = layer(states, attention_mask=-1e4 * (1 - present[:, None, None]))
        return (torch.nn.functional.normalize((states * present[..., None]).sum(1), dim=-1),)

    examples = [(torch.randint(2000, 9000, size), torch.ones(size)) for size in ((2, 5), (3, 9))]
    return Built({"embed": Graph(recipes.Network(model, embed), examples)})


def _tokenizer(source: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokenizer.no_padding()
    return tokenizer


class RobertaExtractor:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle, self._tokenizer = bundle, _tokenizer(source)
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def extract(self, question: str, text: str) -> Array:
        encoded = self._tokenizer.encode(question, text)
        places = [place for place, part in enumerate(encoded.sequence_ids) if part == 1]
        # The model points at its first token to say that the text has no answer.
        log_odds = self._bundle.run("extract", np.array([encoded.ids]))[0][[0, *places]].astype(np.float32)
        spans = np.array([(0, 0), *(encoded.offsets[place] for place in places)])
        return np.column_stack([spans, softmax(log_odds.T).T])[1:].astype(np.float32)


class MiniLmEmbedder:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle, self._tokenizer = bundle, _tokenizer(source)
        self._tokenizer.enable_truncation(_MOST_TOKENS_OF_A_LABEL)

    def embed(self, texts: Sequence[str]) -> Array:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        order = np.argsort([len(one) for one in tokens])  # Texts of like length need little padding.
        parts = []
        for start in range(0, len(order), _BATCH):
            batch = [tokens[place] for place in order[start : start + _BATCH]]
            padded = np.array([one + [0] * (len(batch[-1]) - len(one)) for one in batch])
            parts.append(self._bundle.run("embed", padded, (padded > 0).astype(np.float32))[0])
        return np.concatenate(parts)[np.argsort(order)].astype(np.float16)


def _finds_the_seat(extractor: Extractor) -> bool:
    text = "Boarding is at gate B4, and your seat is 17C."
    tokens = extractor.extract("What is the seat?", text)
    return text[int(tokens[tokens[:, 2].argmax(), 0]) :].startswith("17")


def _knows_a_synonym(embedder: Embedder) -> bool:
    price, cost, surname = embedder.embed(["price", "cost", "surname"])
    return bool(price @ cost > price @ surname + 0.2)


EXTRACTOR_BACKEND = Backend(
    EXTRACTOR,
    lambda source: RobertaExtractor(source.bundle(export_extractor), source.files.path),
    _finds_the_seat,
    defaults={"deepset/tinyroberta-squad2": 10},
)
EMBEDDER_BACKEND = Backend(
    EMBEDDER,
    lambda source: MiniLmEmbedder(source.bundle(export_embedder), source.files.path),
    _knows_a_synonym,
    defaults={"sentence-transformers/all-MiniLM-L6-v2": 10},
)
