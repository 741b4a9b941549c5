"""Embeds many files, and compares their embeddings with words and examples.

`options["digests"]` are the files' contents, and `options["names"]` the files to embed if they have no embedding yet.
Numbers for many files travel as base64 of little-endian floats.
"""

import base64
import math
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from seewhy.context import RunContext
from seewhy.core.arrays import Array
from seewhy.core.errors import InputError, StorageError
from seewhy.core.request import Progress
from seewhy.core.result import Result
from seewhy.language.themes import theme_caption
from seewhy.media.frames import FrameReader
from seewhy.media.images import Picture, frame_digest
from seewhy.media.unopened import KnownFile, files_of
from seewhy.media.video import TICKS_A_SECOND, Video
from seewhy.models.roles import MATCHER
from seewhy.scene import themes
from seewhy.store.embeddings import STORED_TYPE, with_whole_videos

_DECODED_SIDE = 896
"""Ample for the matcher, and lets a camera's JPEG be decoded at an eighth of its size."""
_FEWEST_FRAMES, _MOST_FRAMES = 4, 32
"""Of a video. Between these, it gets one for each second."""
_EXAMPLE_WEIGHT = 50.0
"""Spreads the likeness to an example about as widely as the log-odds of words."""


def rank(context: RunContext, result: Result) -> None:
    """Gives each file's `scores` for the question and example images, and the `fits` of the least fitting theme.

    A video does as well as its best frame, and `times` pairs its place with that frame's time.
    """
    perception, options = context.perception, context.request.options
    digests, failures = options["digests"], dict[str, str]()
    held = themes.embeddings_of(perception)
    held.catch_up()
    if "names" in options:
        due = [file for file in files_of(context.request) if file.digest not in held]
        held.add(vectors := _embedded(context, due, failures))
        if perception.cache.may_store:
            _keep(context, vectors)
    rows = held.rows_of(digests)
    value: dict[str, Any] = {"failures": failures, "missing": np.flatnonzero(rows < 0).tolist()}
    directions = [_EXAMPLE_WEIGHT * themes.embedding_of(perception, example) for example in context.pictures]
    if context.request.question:
        directions.append(perception.text_embedding(theme_caption(context.request.question)))
    direction = np.sum(directions, axis=0) if directions else None
    if direction is not None:
        value["scores"] = _packed(held.products(direction)[rows], "<f4")
    if wanted := [themes.theme_of(perception, words) for words in options.get("themes", [])]:
        fits = np.min([held.products(theme.direction) + theme.bias for theme in wanted], axis=0)
        value["fits"] = _packed(fits[rows], "<f4")
    times = held.best_times(wanted[0].direction if direction is None else direction)
    value["times"] = [(place, times[digest]) for place, digest in enumerate(digests) if digest in times]
    result.value = value


def embed(context: RunContext, result: Result) -> None:
    """Gives the files' embeddings for the caller to keep, since this engine may not be on the index's machine."""
    failures = dict[str, str]()
    vectors = _embedded(context, files_of(context.request), failures)
    packed = {digest: _packed(vector, STORED_TYPE) for digest, vector in vectors.items()}
    result.value = {"failures": failures, "vectors": packed, "model": context.perception.model(MATCHER).name}


def _embedded(context: RunContext, files: list[KnownFile], failures: dict[str, str]) -> dict[str, Array]:
    """Embeds the files, and notes in `failures` why any could not be opened. Both are by digest."""

    def opened() -> Iterator[Picture]:
        for file in {file.digest: file for file in files}.values():
            context.perception.listener(Progress("Indexing"))
            try:
                picture = file.open(_DECODED_SIDE)
                yield from _frames_of(picture.video) if picture.video else [picture]
            except InputError as error:
                failures[file.digest] = str(error).removeprefix(f"{file.name}: ")

    return with_whole_videos(themes.embed_all(context.perception, opened())) if files else {}


def _frames_of(video: Video) -> list[Picture]:
    """Takes frames at even times, or at keyframes near those, so that a long video need not be decoded."""
    count = min(max(math.ceil(video.duration), _FEWEST_FRAMES), _MOST_FRAMES)
    step, ticks = video.duration / count, set[int]()
    for time in (np.arange(count) + 0.5) * step:
        keyframe = min(video.keyframes, key=lambda keyframe: abs(keyframe - time), default=math.inf)
        ticks.add(video.tick_at(keyframe + 1 / TICKS_A_SECOND if abs(keyframe - time) < step / 4 else time))
    with closing(FrameReader(video)) as reader:
        return [
            Picture(frame_digest(video.digest, tick / TICKS_A_SECOND), video.width, video.height, pixels)
            for tick in sorted(ticks)
            for pixels in [reader.image(tick, _DECODED_SIDE)]
        ]


def _keep(context: RunContext, vectors: dict[str, Array]) -> None:
    try:
        themes.embeddings_of(context.perception).keep(vectors)
    except StorageError as error:
        context.note(f"New files were not indexed: {error}")


def _packed(values: Array, kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()
