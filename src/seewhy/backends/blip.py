"""BLIP, tuned for visual question answering, as the answerer."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image
from tokenizers import Tokenizer

from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.core.odds import softmax
from seewhy.models.backend import Backend, Capabilities
from seewhy.models.roles import ANSWERER
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input

_QUESTION_TOKENS, _ANSWER_TOKENS = 64, 12
_GLANCE_SIDE = 224
"""One object's crop is judged as well at this size, in a third of the time. A whole scene is not."""
_OPTIONS_AT_ONCE = 16
_MOST_GUESSES, _FAINTEST = 4, 0.02


def _attend_to_image(attention: Any, hidden: Any, patches: Any) -> Any:
    """Cross-attention in which the image's encoding itself serves as the keys and values of every layer.

    Their projections are applied to the question's few tokens instead of the image's hundreds, which gives the same
    result. The keys' bias adds the same to every score, so it drops out.
    """
    parts = attention.self
    heads, size = parts.num_attention_heads, parts.attention_head_size
    queries = parts.query(hidden[0]).reshape(-1, heads, size).transpose(0, 1) / size**0.5
    widened = (queries @ parts.key.weight.reshape(heads, size, -1)).flatten(0, 1)
    seen = ((widened @ patches.T).softmax(-1) @ patches).reshape(heads, -1, patches.shape[1])
    values = seen @ parts.value.weight.reshape(heads, size, -1).transpose(1, 2)
    return attention.output(values.transpose(0, 1).flatten(1)[None] + parts.value.bias, hidden)


def export_blip(source: Path) -> Built:
    import torch

    from seewhy.runtime import recipes

    model = recipes.pretrained("BlipForQuestionAnswering", source)
    vision, encoder, decoder = model.vision_model, model.text_encoder, model.text_decoder
    embeddings, side, config = vision.embeddings, model.config.vision_config.image_size, model.config.text_config

    def positions(length: int) -> Any:
        (first, grid), count = embeddings.position_embedding[0].tensor_split([1]), length // embeddings.patch_size
        square = grid.T.unflatten(1, (side // embeddings.patch_size, -1))[None]
        return torch.cat([first, torch.nn.functional.interpolate(square, count, mode="bicubic")[0].flatten(1).T])

    def see(pixels: Any, places: Any) -> Tensors:
        patches = embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2)
        hidden = torch.cat([embeddings.class_embedding, patches], 1) + places
        for layer in vision.encoder.layers:
            attention = layer.self_attn
            stacked = attention.qkv(layer.layer_norm1(hidden)).unflatten(2, (3, attention.num_heads, -1))
            attended = torch.nn.functional.scaled_dot_product_attention(*stacked.permute(2, 0, 3, 1, 4))
            hidden = hidden + attention.projection(attended.transpose(1, 2).flatten(2))
            hidden = hidden + layer.mlp(layer.layer_norm2(hidden))
        return (vision.post_layernorm(hidden)[0],)

    def read(tokens: Any, patches: Any) -> Tensors:
        hidden = encoder.embeddings(tokens)
        for layer in encoder.encoder.layer:
            hidden = _attend_to_image(layer.crossattention, layer.attention(hidden)[0], patches)
            hidden = layer.feed_forward_chunk(hidden)
        return (hidden,)

    def say(tokens: Any, mask: Any, question: Any) -> Tensors:
        hidden = decoder.bert.embeddings(tokens)
        for layer in decoder.bert.encoder.layer:
            hidden = layer(hidden, question, attention_mask=mask)
        return (decoder.cls(hidden),)

    def words(rows: int, length: int) -> Any:
        return torch.randint(2000, 3000, (rows, length))

    images = [(*recipes.smooth_images((length, length))[0], positions(length)) for length in (_GLANCE_SIDE, side)]
    questions = [(words(1, length), see(*image)[0]) for length, image in zip((5, 9), images, strict=True)]
    openings = [
        (words(rows, length), torch.tensor(_causal_mask(length)), read(*question)[0])
        for (rows, length), question in zip(((2, 3), (3, 4)), questions, strict=True)
    ]
    graphs = {
        "patches": Graph(recipes.Network(vision, see), images, eight_bit_weights=True),
        "question": Graph(recipes.Network(encoder, read), questions, eight_bit_weights=True),
        "answer": Graph(recipes.Network(decoder, say), openings, eight_bit_weights=True),
    }
    # BLIP was trained with [ENC], its last token, before a question, which transformers' processor leaves out.
    marks = {"ask": config.vocab_size - 1, "start": config.bos_token_id, "end": config.sep_token_id}
    arrays = {"glance": images[0][1].numpy(), "look": images[1][1].numpy()}
    return Built(graphs, arrays, recipes.preprocessing_of(source) | marks)


def _causal_mask(length: int) -> Array:
    return np.triu(np.full((1, 1, length, length), -1e4, np.float32), 1)


class Blip:
    def __init__(self, bundle: Bundle, source: Path) -> None:
        self._bundle, self._facts = bundle, bundle.facts
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True

    def encode(self, image: Image, at_a_glance: bool = False) -> Array:
        pixels = as_input(image, self._facts, (_GLANCE_SIDE,) * 2 if at_a_glance else None)
        positions = np.array(self._bundle.array("glance" if at_a_glance else "look"))
        return self._bundle.run("patches", pixels, positions)[0].astype(np.float16)

    def guesses(self, encoded: Array, question: str) -> list[tuple[str, float]]:
        """Completes each of the likeliest first tokens greedily, all in one batch."""
        read, start, end = self._read(encoded, question), self._facts["start"], self._facts["end"]
        first = self._following(read, np.array([[start]]))[0, -1]
        likeliest = np.argsort(-first)[:_MOST_GUESSES]
        growing = [([start, int(token)], float(first[token])) for token in likeliest if first[token] >= _FAINTEST]
        growing, finished = growing or [([start, int(likeliest[0])], float(first.max()))], []
        while growing:
            following = self._following(read, np.array([tokens for tokens, _ in growing]))[:, -1]
            longer = [
                ([*tokens, int(chances.argmax())], probability * float(chances.max()))
                for (tokens, probability), chances in zip(growing, following, strict=True)
            ]
            growing = [guess for guess in longer if guess[0][-1] != end and len(guess[0]) <= _ANSWER_TOKENS]
            finished += [guess for guess in longer if guess not in growing]
        finished.sort(key=lambda guess: -guess[1])
        return [(self._text(tokens[1:]), probability) for tokens, probability in finished]

    def chances(self, encoded: Array, question: str, options: Sequence[str]) -> list[float]:
        read, start, end = self._read(encoded, question), self._facts["start"], self._facts["end"]
        found = []
        for first in range(0, len(options), _OPTIONS_AT_ONCE):
            spelled = [self._tokens(option)[:_ANSWER_TOKENS] for option in options[first : first + _OPTIONS_AT_ONCE]]
            longest = max(map(len, spelled))
            padded = np.array([[start, *tokens] + [end] * (longest - len(tokens)) for tokens in spelled])
            for tokens, chances in zip(spelled, self._following(read, padded), strict=True):
                found.append(float(chances[np.arange(len(tokens) + 1), [*tokens, end]].prod(dtype=np.float64)))
        return found

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _text(self, tokens: list[int]) -> str:
        """Decodes tokens, and closes the gaps that the tokenizer leaves in "t - shirt" and "10 : 30"."""
        return re.sub(r" ?([-:'/]) ?", r"\1", self._tokenizer.decode(tokens))

    def _read(self, encoded: Array, question: str) -> Array:
        # A long question usually ends with what it asks.
        tokens = [self._facts["ask"], *self._tokens(question)[-_QUESTION_TOKENS:], self._facts["end"]]
        return self._bundle.run("question", np.array([tokens]), encoded.astype(np.float32))[0]

    def _following(self, read: Array, openings: Array) -> Array:
        """Gives the probability of each token after each place in each opening of an answer."""
        return softmax(self._bundle.run("answer", openings, _causal_mask(openings.shape[1]), read)[0])


BACKEND = Backend(
    ANSWERER,
    lambda source: Blip(source.bundle(export_blip), source.files.path),
    known_answers.answers_about_the_cat,
    defaults={"Salesforce/blip-vqa-base": 10},
    capabilities=Capabilities(reliability=0.5, languages=frozenset(["en"]), is_suggestible=True),
    export_version=1,
)
