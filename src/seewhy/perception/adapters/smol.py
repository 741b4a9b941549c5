"""SmolVLM and SmolLM2 on seewhy's own runtime, which shares an image's encoding among all questions about it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seewhy.answers import normalised
from seewhy.core.arrays import Array
from seewhy.perception.protocols import Reply, View
from seewhy.runtime.bundle import Bundle
from seewhy.runtime.decoder import Decoder, State
from seewhy.runtime.pixels import as_input
from seewhy.store.cache import Cache

SHORT_TOKENS, LONG_TOKENS = 12, 80
_SMALL_NUMBERS = [str(number) for number in range(20)]
_AROUND = "<fake_token_around_image>"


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

    def reply(self, views: Sequence[View], prompt: str, options: Sequence[str], long: bool) -> Reply:
        decoder = self._decoder
        key = (self._identity, "prefix", *((view.key, view.detailed) for view in views))
        seen = self._cache.transient(key, lambda: self._after_images(views))
        state = decoder.read(seen, decoder.encode(prompt), self._markup("<end_of_utterance>\nAssistant:"))
        starts = [{decoder.encode(f" {form}")[0] for form in (option, option.capitalize())} for option in options]
        if options and len(set.union(*starts)) == sum(map(len, starts)):
            probabilities = decoder.next_token_probabilities(state)
            weights = np.array([probabilities[list(tokens)].sum() for tokens in starts]) + 1e-12
            return Reply(options[int(weights.argmax())], float(weights.max() / weights.sum()))
        text, probability = decoder.continue_greedily(
            state, LONG_TOKENS if long else SHORT_TOKENS, () if long else ("\n",)
        )
        return Reply(text, probability, self._number_chances(state) if normalised(text) in _SMALL_NUMBERS else None)

    def _number_chances(self, state: State) -> dict[str, float]:
        """Each digit is a token of its own, after one for the space."""
        decoder = self._decoder
        digits = [decoder.encode(str(digit))[0] for digit in range(10)]
        state = decoder.read(state, decoder.encode(" "))
        units = decoder.next_token_probabilities(state)[digits] + 1e-12
        units /= units.sum()
        teens = units[1] * decoder.next_token_probabilities(decoder.read(state, digits[1:2]))[digits]
        units[1] = max(units[1] - teens.sum(), 0)
        return dict(zip(_SMALL_NUMBERS, [*units.tolist(), *teens.tolist()], strict=True))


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
