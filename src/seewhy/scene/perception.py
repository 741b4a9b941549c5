"""One request's model calls, each computed once for given pixels, words and weights."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.core.detections import Detections
from seewhy.core.errors import ModelError, as_model_error
from seewhy.core.request import Listener, ignore_progress
from seewhy.media.images import Picture
from seewhy.models.registry import Assigned, Models
from seewhy.models.roles import DEPTH, DETECTOR, FINDER, LLM, MATCHER, VLM, Model, Reply, Role, View
from seewhy.store.cache import Cache

T = TypeVar("T")


def samples_in(grid: Array, size_wh: tuple[int, int], box: Box) -> Array:
    """Takes a map's values over the middle of a box, since its edges are mostly background."""
    spread = np.linspace(0.15, 0.85, 12)
    rows = ((box[1] + spread * (box[3] - box[1])) / size_wh[1] * grid.shape[0]).astype(int)
    columns = ((box[0] + spread * (box[2] - box[0])) / size_wh[0] * grid.shape[1]).astype(int)
    return grid.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")


class Perception:
    def __init__(self, models: Models, cache: Cache, listener: Listener = ignore_progress) -> None:
        self._models, self.cache, self.listener = models, cache, listener
        self.used: dict[str, str] = {}
        """The model of each role that has been consulted."""
        self.failed: set[str] = set()
        self.beliefs: dict[tuple[str, str], Any] = {}
        """What has been worked out from the models, by picture and noun."""

    def model(self, role: Role[Any]) -> Assigned:
        try:
            return self._models.assigned(role, self.listener)
        except ModelError:
            self.failed.add(role.name)
            raise

    def once(self, role: Role[Model], key: tuple[Any, ...], compute: Callable[[Model], T]) -> T:
        """Computes an array or a JSON value with the role's model, unless the cache holds it under that key."""
        with self._consulting(role) as model:
            return self.cache.get((model.identity, *key), lambda: compute(self._models.load(role, self.listener)))

    @contextmanager
    def _consulting(self, role: Role[Any]) -> Iterator[Assigned]:
        model = self.model(role)
        self.used[role.name] = model.name
        try:
            with as_model_error(f"{model.name} failed"):
                yield model
        except ModelError:
            self.failed.add(role.name)
            raise

    def labels(self) -> list[str]:
        return self.once(DETECTOR, ("labels",), lambda detector: detector.labels)

    def detections(self, picture: Picture, closer: bool = False) -> Detections:
        key = (picture.digest, closer)
        return Detections.unpacked(
            self.once(DETECTOR, key, lambda model: model.detect(picture.pixels, closer).packed())
        )

    def open_detections(self, view: View, name: str) -> Detections:
        """Gives the finder's boxes, best first and as shares of the view."""

        def find() -> Detections:
            encoded = self.once(FINDER, ("encoded", *view.key), lambda finder: finder.encode(view.render()))
            return self._models.load(FINDER, self.listener).find(encoded, name).best_first()

        with self._consulting(FINDER) as model:
            return self.cache.transient((model.identity, *view.key, name), find)

    def match(self, picture: Picture, box: Box, texts: Sequence[str], margin: float = 0.1) -> Array:
        """Gives the log-odds that each text describes the box, seen with some of its surroundings."""
        key = ("crop", picture.digest, tuple(map(round, box)), margin)
        crop = self.once(MATCHER, key, lambda matcher: matcher.embed_image(picture.crop(key[2], margin)))
        return np.stack([self.text_embedding(text) for text in texts]) @ crop

    def text_embedding(self, text: str) -> Array:
        return self.once(MATCHER, ("text", text), lambda matcher: matcher.embed_text(text))

    def depth_map(self, picture: Picture) -> Array:
        return self.once(DEPTH, (picture.digest,), lambda model: model.estimate(picture.pixels).astype(np.float16))

    def depth(self, picture: Picture, box: Box) -> float:
        samples = samples_in(self.depth_map(picture), (picture.width, picture.height), box)
        return float(np.median(samples.astype(np.float32)))

    def vlm_reply(self, views: Sequence[View], prompt: str, options: Sequence[str] = (), long: bool = False) -> Reply:
        key = (*((view.key, view.detailed) for view in views), prompt, tuple(options), long)
        return Reply(*self.once(VLM, key, lambda vlm: vlm.reply(views, prompt, options, long)))

    def llm_reply(self, prompt: str, max_tokens: int) -> str:
        messages = [{"role": "user", "content": prompt}]
        return self.once(LLM, (prompt, max_tokens), lambda llm: llm.complete(messages, max_tokens)).strip()
