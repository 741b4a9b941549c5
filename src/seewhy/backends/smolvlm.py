"""SmolVLM on seewhy's own runtime, which shares an image's encoding among all questions about it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from seewhy.backends import known_answers
from seewhy.core.arrays import Array
from seewhy.models.backend import Backend, Capabilities
from seewhy.models.roles import VLM, Reply, View
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.decoder import Decoder, State
from seewhy.runtime.graphs import Built, Graph, Tensors
from seewhy.runtime.pixels import as_input
from seewhy.store.cache import Cache

SHORT_TOKENS, LONG_TOKENS = 12, 80
_NOT_WORTH_READING = 0.002
"""With a first token less likely than this, the chance of the rest is guessed from its length."""
_AROUND = "<fake_token_around_image>"


def export_smolvlm(source: Path) -> Built:

    from seewhy.runtime import recipes

    model = recipes.pretrained("Idefics3ForConditionalGeneration", source)
    vision, side = model.model.vision_model, model.config.vision_config.image_size

    def see(pixels: Any) -> Tensors:
        # A tile always fills the grid, so its positions are simply those of the grid.
        patches = (
            vision.embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2)
            + vision.embeddings.position_embedding.weight
        )
        return (model.model.connector(vision.post_layernorm(vision.encoder(patches).last_hidden_state))[0],)

    built = recipes.llama(model.model.text_model, model.lm_head)
    built.graphs["image"] = Graph(
        recipes.Network(model.model, see), recipes.smooth_images((side, side)), eight_bit_weights=True
    )
    preprocessing = json.loads((source / "preprocessor_config.json").read_text("utf-8"))
    built.facts |= {"mean": preprocessing["image_mean"], "std": preprocessing["image_std"], "size": [side, side]}
    return built


class SmolVlm:
    def __init__(self, bundle: Bundle, source: Path, cache: Cache, identity: str) -> None:
        self._bundle, self._cache, self._identity = bundle, cache, identity
        self._decoder = Decoder(bundle, source)

    def _markup(self, text: str) -> list[int]:
        return self._decoder.encode(text, markup=True)

    def _tile(self, view: View, part: tuple[int, int] | None) -> Array:
        def encode() -> Array:
            image = view.render()
            if part:
                row, column = part
                image = image.crop(
                    tuple(round(at) for at in np.array([column, row, column + 1, row + 1]) * np.tile(image.size, 2) / 2)
                )
            return self._bundle.run("image", as_input(image, self._bundle.facts))[0].astype(np.float16)

        return self._cache.get((self._identity, "tile", view.key, part), encode)

    def _after_images(self, views: Sequence[View]) -> State:
        parts: list[Sequence[int] | Array] = [self._markup("<|im_start|>User:")]
        for view in views:
            for row, column in np.ndindex(2, 2) if view.detailed else ():
                newline = "\n" if (row, column) == (1, 0) else ""
                parts += [
                    self._markup(f"{newline}{_AROUND}<row_{row + 1}_col_{column + 1}>"),
                    self._tile(view, (row, column)),
                ]
            gap = "\n\n" if view.detailed else ""
            parts += [self._markup(f"{gap}{_AROUND}<global-img>"), self._tile(view, None), self._markup(_AROUND)]
        return self._decoder.read(None, *parts)

    def _after_prompt(self, views: Sequence[View], prompt: str) -> State:
        key = (self._identity, "prefix", *((view.key, view.detailed) for view in views))
        seen = self._cache.transient(key, lambda: self._after_images(views))
        asked = self._decoder.encode(prompt), self._markup("<end_of_utterance>\nAssistant:")
        return self._cache.transient((*key, prompt), lambda: self._decoder.read(seen, *asked))

    def chances_of_replies(self, views: Sequence[View], prompt: str, replies: Sequence[str]) -> list[float]:
        decoder, state = self._decoder, self._after_prompt(views, prompt)
        first, openings = decoder.next_token_probabilities(state), []
        for reply in replies:
            spellings = {tuple(decoder.encode(f" {form}")) for form in (reply, reply[:1].upper() + reply[1:])}
            openings.append(sum(self._chance_of_opening(state, first, tokens) for tokens in spellings))
        longer = [[other.startswith((f"{reply} ", f"{reply}-")) for other in replies] for reply in replies]
        return np.maximum(openings - np.array(longer) @ openings, 0).tolist()

    def _chance_of_opening(self, state: State, first: Array, tokens: Sequence[int]) -> float:
        chance = float(first[tokens[0]])
        if len(tokens) == 1:
            return chance
        if chance < _NOT_WORTH_READING:
            return chance / len(tokens) ** 2
        read = self._decoder.read(state, tokens[:-1])
        for place, token in enumerate(tokens[1:], 1):
            chance *= float(self._decoder.next_token_probabilities(State(read.past, read.hidden[:place]))[token])
        return chance

    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        decoder, state = self._decoder, self._after_prompt(views, prompt)
        starts = [{decoder.encode(f" {form}")[0] for form in (option, option.capitalize())} for option in options]
        if options and len(set.union(*starts)) == sum(map(len, starts)):
            probabilities = decoder.next_token_probabilities(state)
            weights = np.array([probabilities[list(tokens)].sum() for tokens in starts]) + 1e-12
            return Reply(options[int(weights.argmax())], float(weights.max() / weights.sum()))
        return Reply(*decoder.continue_greedily(state, LONG_TOKENS if long else SHORT_TOKENS, () if long else ("\n",)))


BACKEND = Backend(
    VLM,
    lambda source: SmolVlm(source.bundle(export_smolvlm), source.files.path, source.cache, source.identity),
    known_answers.names_the_cat,
    defaults={"HuggingFaceTB/SmolVLM-500M-Instruct": 10, "HuggingFaceTB/SmolVLM-256M-Instruct": 20},
    capabilities=Capabilities(reliability=0.5, languages=frozenset(["en"]), is_suggestible=True, scores_answers=True),
)
