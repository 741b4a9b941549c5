"""Removes all that is stored about files: in the index, the history, the cache and the workers."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from seewhy.core.errors import InputError, StorageError
from seewhy.library.catalogue import place_of
from seewhy.media.walking import find_files
from seewhy.store.cache import erase_cached
from seewhy.store.index import Index
from seewhy.store.runs import RunStore
from seewhy.worker.residents import stop_workers


class Forgotten(NamedTuple):
    files: int
    """Those that the index held."""
    runs: int


def forget_files(store: RunStore, paths: Sequence[str]) -> Forgotten:
    """Forgets the files under those paths, their copies and their earlier contents. With no paths, the whole index."""
    if "" in paths:
        raise InputError("a path is empty")
    home, places = store.path.parent, _places_reached(paths)
    with closing(Index(home)) as index:
        indexed = [digest for place in places for digest in index.digests_under(place)] if paths else _all_in(index)
        # A file that was only asked about is in no index, and neither is what a file held before it was edited.
        sources = store.sources()
        asked = [source.digest for _, source in sources if source.path and _is_within(place_of(source.path), places)]
        photos = {*indexed, *asked}
        runs = sorted({run for run, source in sources if source.digest in photos})
        # The index goes last: until then, the same command can finish what an interruption left.
        stop_workers(home)
        erase_cached(home / "cache.db", None)  # Its entries do not all say which photo they are about.
        if runs:
            store.delete(runs)
        if paths:
            index.erase(photos)
        else:
            index.remove()
    return Forgotten(len(indexed), len(runs))


def _places_reached(paths: Sequence[str]) -> set[bytes]:
    """Gives the paths' real places, and those of the files elsewhere that links under them lead to."""
    places = set(map(place_of, paths))
    reached = map(os.fsencode, find_files([path for path in paths if os.path.isdir(path)]).real_paths)
    return places | {place for place in reached if not _is_within(place, places)}


def _is_within(place: bytes, places: set[bytes]) -> bool:
    while place not in places and (parent := os.path.dirname(place)) != place:
        place = parent
    return place in places


def _all_in(index: Index) -> list[str]:
    try:
        return index.digests_under(b"")
    except StorageError:  # It is deleted all the same.
        return []
