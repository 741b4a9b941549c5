"""Indexes files ahead of time."""

import base64
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from seewhy.batch.cluster import PerformAll
from seewhy.core.request import Request
from seewhy.installation import perception_version
from seewhy.library.catalogue import Catalogue, place_of
from seewhy.library.collection import Collection, in_chunks, value_of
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
    request = Request(task="rank", options={"must_keep": True})
    _, due = collection.compare_all(request, update=not on_ray)
    if on_ray:
        _embed_elsewhere(collection, due, on_ray)
    if objects or text:
        numbers = [number for number in range(len(collection.names)) if number not in collection.failed]
        looks = collection.in_turns(numbers, Request(task="survey", options={"objects": objects, "text": text}))
        for done, (number, outcome) in enumerate(looks, 1):
            collection.on_progress(done, len(numbers))
            if "error" in outcome:
                collection.fail(number, outcome["error"])
    failed = collection.failed
    return Indexed(len(collection.names) - len(failed), len(set(due) - failed), len(failed))


def _embed_elsewhere(collection: Collection, due: list[int], perform_all: PerformAll) -> None:
    """Has other engines embed the files. They send the embeddings back, since the index is on this machine."""
    known = {number for numbers in in_chunks(due) for number in collection.identified_or_refused(numbers)}
    _, missing = collection.compare_indexed(Request(task="rank"))
    chunks, index = list(in_chunks([number for number in missing if number in known])), collection.catalogue.index
    assert index
    requests = [collection.about(numbers, Request(task="embed", folder=os.getcwd())) for numbers in chunks]
    done, total = 0, sum(map(len, chunks))
    for place, reply in perform_all(list(enumerate(requests))) if chunks else ():
        value = value_of(reply)
        index.keep_vectors(value["model"], ((one, base64.b64decode(data)) for one, data in value["vectors"].items()))
        collection.refuse_unopened(chunks[place], value["failures"])
        collection.on_progress(done := done + len(chunks[place]), total)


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
