"""Every model call that perception makes, each done once for given pixels, words and weights."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.core.errors import ModelError, as_model_error
from seewhy.media.images import Picture
from seewhy.perception.protocols import (
    DEPTH,
    DETECTOR,
    FINDER,
    LLM,
    MATCHER,
    TEXT,
    VLM,
    Finder,
    Model,
    Reply,
    Role,
    Toolbox,
    View,
)
from seewhy.store.cache import Cache

T = TypeVar("T")


def samples_in(grid: Array, size_wh: tuple[int, int], box: Box) -> Array:
    """A map's values over the middle of a box, since its edges are mostly background."""
    spread = np.linspace(0.15, 0.85, 12)
    rows = ((box[1] + spread * (box[3] - box[1])) / size_wh[1] * grid.shape[0]).astype(int)
    columns = ((box[0] + spread * (box[2] - box[0])) / size_wh[0] * grid.shape[1]).astype(int)
    return grid.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")


class Senses:
    def __init__(self, toolbox: Toolbox, cache: Cache) -> None:
        self.toolbox, self.cache = toolbox, cache
        self.used: dict[str, str] = {}
        """The model of each role that has been consulted since this was last cleared."""
        self.failed: set[str] = set()

    def once(self, role: Role[Model], key: tuple[Any, ...], compute: Callable[[Model], T]) -> T:
        try:
            identity = self.toolbox.identity(role)
            self.used[role] = self.toolbox.name(role) or ""
            with as_model_error(f"{self.used[role]} failed"):
                return self.cache.get((identity, *key), lambda: compute(self.toolbox.load(role)))
        except ModelError:
            self.failed.add(str(role))
            raise

    def labels(self) -> list[str]:
        return self.once(DETECTOR, ("labels",), lambda detector: detector.labels)

    def detections(self, picture: Picture, closer: bool = False) -> Array:
        return self.once(DETECTOR, (picture.digest, closer), lambda detector: detector.detect(picture.pixels, closer))

    def open_detections(self, picture: Picture, name: str) -> Array:
        def find(finder: Finder) -> Array:
            return finder.find(
                self.cache.transient(("finder", picture.digest), lambda: finder.encode(picture.pixels)), name
            )

        return self.once(FINDER, (picture.digest, name), find)

    def match(self, picture: Picture, box: Box, texts: Sequence[str], margin: float = 0.1) -> Array:
        """The log-odds that each text describes the box, seen with some of its surroundings."""
        key = ("crop", picture.digest, tuple(map(round, box)), margin)
        crop = self.once(MATCHER, key, lambda matcher: matcher.embed_image(picture.crop(key[2], margin)))
        return np.stack([self.text_embedding(text) for text in texts]) @ crop

    def text_embedding(self, text: str) -> Array:
        return self.once(MATCHER, ("text", text), lambda matcher: matcher.embed_text(text))

    def depth_map(self, picture: Picture) -> Array:
        return self.once(
            DEPTH, (picture.digest,), lambda estimator: estimator.estimate(picture.pixels).astype(np.float16)
        )

    def depth(self, picture: Picture, box: Box) -> float:
        samples = samples_in(self.depth_map(picture), (picture.width, picture.height), box)
        return float(np.median(samples.astype(np.float32)))

    def text_lines(self, picture: Picture, closer: bool = False) -> list[dict[str, Any]]:
        return self.once(TEXT, (picture.digest, closer), lambda reader: reader.read(picture.pixels, closer))

    def vlm_reply(self, views: Sequence[View], prompt: str, options: Sequence[str] = (), long: bool = False) -> Reply:
        key = (*((view.key, view.detailed) for view in views), prompt, tuple(options), long)
        return Reply(*self.once(VLM, key, lambda vlm: vlm.reply(views, prompt, options, long)))

    def llm_reply(self, prompt: str, max_tokens: int) -> str:
        return self.once(
            LLM, (prompt, max_tokens), lambda llm: llm.complete([{"role": "user", "content": prompt}], max_tokens)
        ).strip()
