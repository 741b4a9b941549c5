"""Cuts MiniLM and the translator's own network into the graphs that the adapter runs."""

from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer

from seewhy.backends.translator.meanings import Meanings
from seewhy.backends.translator.network import Pointer
from seewhy.backends.translator.search import BEAMS
from seewhy.backends.translator.tables import FEATURES, OFFERS, WEIGHTS, load_tables
from seewhy.core.arrays import Array
from seewhy.runtime.graphs import Built, Graph

Tensors = tuple[torch.Tensor, ...]


class SentenceEncoder(torch.nn.Module):
    """MiniLM from its token embeddings on: their table is four fifths of it, and is kept apart."""

    def __init__(self, source: Path) -> None:
        super().__init__()
        model = transformers.AutoModel.from_pretrained(source, dtype=torch.float32)
        embeddings = model.embeddings
        self.table = embeddings.word_embeddings.weight.detach().half().numpy()
        self.offsets = torch.nn.Parameter(
            embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        )
        self.norm, self.layers = embeddings.LayerNorm, model.encoder.layer
        self.eval()

    def forward(self, tokens: torch.Tensor, present: torch.Tensor) -> Tensors:
        states = self.norm(tokens + self.offsets[: tokens.shape[1]])
        for layer in self.layers:
            states = layer(states, attention_mask=-1e4 * (1 - present[:, None, None]))
        return (torch.nn.functional.normalize((states * present[..., None]).sum(1), dim=-1),)

    def meanings(self, source: Path) -> Meanings:
        def encode(tokens: Array, present: Array) -> Array:
            with torch.no_grad():
                return self(torch.from_numpy(tokens), torch.from_numpy(present))[0].numpy()

        return Meanings(Tokenizer.from_file(str(source / "tokenizer.json")), self.table, encode)


class Reader(torch.nn.Module):
    def __init__(self, pointer: Pointer) -> None:
        super().__init__()
        self.pointer = pointer
        self.eval()

    def forward(self, *inputs: torch.Tensor) -> Tensors:
        return (self.pointer.read(*inputs),)


class Writer(Reader):
    def forward(self, *inputs: torch.Tensor) -> Tensors:
        return (self.pointer.write(*inputs)[:, -1],)


def graphs(encoder: SentenceEncoder, pointer: Pointer) -> dict[str, Graph]:
    width = encoder.table.shape[1]

    def to_embed(rows: int, length: int) -> Tensors:
        tokens = torch.from_numpy(encoder.table[1000 : 1000 + rows * length])
        return tokens.float().view(rows, length, width), torch.ones(rows, length)

    def to_read(words: int) -> Tensors:
        return torch.randint(50, (1, words, FEATURES)), torch.randn(1, words, width) / width**0.5, torch.ones(1, words)

    def to_write(words: int, written: int) -> Tensors:
        return (
            torch.randn(BEAMS, words, pointer.meaning.out_features),
            torch.ones(BEAMS, words),
            torch.randint(1, 8, (BEAMS, words, OFFERS, 3)),
            torch.rand(BEAMS, words, OFFERS),
            torch.randint(8, (BEAMS, written, 2)),
            torch.rand(BEAMS, written, words).round(),
        )

    return {
        "embed": Graph(encoder, [to_embed(2, 5), to_embed(3, 9)], eight_bit_weights=True),
        "read": Graph(Reader(pointer), [to_read(5), to_read(11)]),
        "write": Graph(Writer(pointer), [to_write(6, 3), to_write(11, 7)]),
    }


def build(source: Path) -> Built:
    tables, encoder = load_tables(), SentenceEncoder(source)
    pointer = Pointer(len(tables.stored["features"]), len(tables.free_words))
    pointer.load_state_dict(load_file(WEIGHTS))
    english = encoder.meanings(source).of(list(tables.places))
    return Built(graphs(encoder, pointer), {"embeddings": encoder.table, "english": english})
