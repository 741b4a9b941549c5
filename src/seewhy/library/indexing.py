"""Indexes files ahead of time."""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from seewhy.batch.cluster import PerformAll
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.installation import perception_version
from seewhy.library.catalogue import Catalogue, place_of
from seewhy.library.collection import Collection, value_of
from seewhy.media.walking import find_files
from seewhy.settings import Settings
from seewhy.store.index import Counts, Index


@dataclass(frozen=True)
class Indexed:
    files: int
    updated: int
    """Those that were new, changed or moved."""
    failed: int


def index_files(collection: Collection, *, objects: bool, text: bool, on_ray: PerformAll | None = None) -> Indexed:
    due = _embed(collection, on_ray)
    if objects or text:
        numbers = [number for number in range(len(collection.names)) if number not in collection.failed]
        looks = collection.in_turns(numbers, Request(task="survey", options={"objects": objects, "text": text}))
        for done, (number, outcome) in enumerate(looks, 1):
            collection.on_progress(done, len(numbers))
            if "error" in outcome:
                collection.fail(number, outcome["error"])
    failed = collection.failed
    return Indexed(len(collection.names) - len(failed), len(set(due) - failed), len(failed))


def _embed(collection: Collection, on_ray: PerformAll | None) -> list[int]:
    """Has engines embed what the index lacks, keeps what they send back, and lists the files that were due."""
    index, digests = collection.catalogue.index_to_write(), collection.catalogue.digests

    def request_for(numbers: Sequence[int]) -> Request:
        return collection.about(numbers, Request(task="embed", folder=os.getcwd()))

    model = value_of(collection.perform(request_for([])))["model"]
    embedded = index.embedded(model)
    due = [number for number, digest in enumerate(digests) if digest not in embedded]

    def lacking() -> Iterator[list[int]]:
        for numbers in collection.identified_in_chunks(due):
            # They may only have moved, or a search may have embedded them meanwhile.
            if new := [number for number in numbers if not index.vector(digests[number], model)]:
                yield new

    def keep(numbers: list[int], reply: Result) -> None:
        value = value_of(reply)
        index.keep_vectors(value["model"], ((one, base64.b64decode(data)) for one, data in value["vectors"].items()))
        collection.refuse_unopened(numbers, value["failures"])

    if not on_ray:
        for numbers in lacking():
            keep(numbers, collection.perform(request_for(numbers)))
    elif chunks := list(lacking()):
        done, total = 0, sum(map(len, chunks))
        for place, reply in on_ray(list(enumerate(map(request_for, chunks)))):
            keep(chunks[place], reply)
            collection.on_progress(done := done + len(chunks[place]), total)
    return due


def status_of(paths: Sequence[str], settings: Settings) -> dict[str, int | str]:
    """Counts what the index holds of those paths, or of all, and how many files there are yet to be indexed."""
    with closing(Index(settings.home)) as index:
        counts = [index.counts(place, perception_version()) for place in list(map(place_of, paths)) or [b""]]
        status: dict[str, int | str] = dict(zip(Counts._fields, map(sum, zip(*counts, strict=True)), strict=True))
        if present := [path for path in paths if os.path.lexists(path)]:
            only_reading = replace(settings, cache=True, history=False)
            with closing(Catalogue(find_files(present), present, only_reading, _raise)) as catalogue:
                embedded = index.embedded()
                status["due"] = sum(digest not in embedded for digest in catalogue.digests)
    return status | {"bytes": index.path.stat().st_size if index.path.exists() else 0, "path": str(index.path)}


def _raise(error: Exception) -> None:
    raise error
