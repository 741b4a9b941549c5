"""How well a whole picture fits a theme, such as "a beach", or a kind of picture, such as "a screenshot".

`training/themes.py` fits the weights.
"""

import contextlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import Region
from seewhy.core.errors import StorageError
from seewhy.core.odds import sigmoid
from seewhy.language.colors import is_color
from seewhy.language.descriptions import photo_of
from seewhy.language.themes import ANY_SUBJECTS, QUALITIES, quality_named, theme_caption
from seewhy.media.images import Picture
from seewhy.models.roles import MATCHER, Matcher
from seewhy.scene.perception import Perception
from seewhy.store.embeddings import STORED_TYPE, Embeddings


@dataclass(frozen=True)
class Theme:
    """Its log-odds are linear in a picture's embedding, so one product judges a whole library."""

    direction: Array
    bias: float

    def log_odds(self, embeddings: Array) -> Array:
        return embeddings @ self.direction + self.bias


def is_theme(picture: Picture, region: Region, description: str) -> bool:
    """Tells whether a description is said of the picture as a whole. A colour is better judged by its pixels."""
    is_only_color = is_color(description.lower()) and not quality_named(description)
    return not region.name and tuple(region.box) == picture.box and not is_only_color


def chance_of_theme(perception: Perception, picture: Picture, words: str) -> float:
    return sigmoid(float(theme_of(perception, words).log_odds(embedding_of(perception, picture))))


def theme_of(perception: Perception, words: str) -> Theme:
    weights = fitted.load_json("themes")
    if named := quality_named(words):
        name, sign = named[0], 1 if named[1] else -1
        return Theme(sign * weights[name]["lead"] * lead_of(perception, name), sign * weights[name]["bias"])
    own, usual = perception.text_embedding(theme_caption(words)), usual_subject(perception)
    fit = weights["theme"]
    return Theme(fit["own"] * own + fit["usual"] * usual, fit["bias"] + fit["length"] * length_of(words))


def lead_of(perception: Perception, quality: str) -> Array:
    return perception.text_embedding(QUALITIES[quality].caption) - perception.text_embedding(
        QUALITIES[quality].opposite
    )


def usual_subject(perception: Perception) -> Array:
    return np.mean([perception.text_embedding(photo_of(subject)) for subject in ANY_SUBJECTS], axis=0)


def length_of(words: str) -> float:
    """Measures a theme's length, since a long one that fits scores higher than a short one."""
    return math.log(max(len(words.split()), 1))


def embeddings_of(perception: Perception) -> Embeddings:
    perception.used[MATCHER.name] = name = perception.model(MATCHER).name
    return perception.cache.embeddings(name)


def embedding_of(perception: Perception, picture: Picture) -> Array:
    """Gives a whole picture's embedding: the index's, if it has one."""
    held = embeddings_of(perception)
    if (vector := held.get(picture.digest)) is None:
        vector = perception.once(MATCHER, ("whole", picture.digest), lambda model: _embedded(model, [picture])[0])
        with contextlib.suppress(StorageError):
            if perception.cache.may_store:
                held.keep({picture.digest: vector})
    return vector


def embed_all(perception: Perception, pictures: Iterable[Picture]) -> dict[str, Array]:
    """Embeds pictures as they come, for a caller that keeps the embeddings, and gives them by digest."""
    digests: list[str] = []

    def noting_each() -> Iterator[Picture]:
        for picture in pictures:
            digests.append(picture.digest)
            yield picture

    with perception.cache.bypassed():
        vectors = perception.once(MATCHER, ("wholes",), lambda model: _embedded(model, noting_each()))
    return dict(zip(digests, vectors, strict=True))


def _embedded(matcher: Matcher, pictures: Iterable[Picture]) -> list[Array]:
    """Embeds with `embed_images` if the matcher offers it, and rounds as the index does, so that all paths agree."""
    images = (picture.pixels for picture in pictures)
    vectors = matcher.embed_images(images) if hasattr(matcher, "embed_images") else map(matcher.embed_image, images)
    return [vector.astype(STORED_TYPE).astype(np.float32) for vector in vectors]
