"""Deletes runs, with what the other stores, the workers and their logs still hold of them."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seewhy.store.cache import erase_cached
from seewhy.store.files import DamagedError
from seewhy.store.index import Index
from seewhy.store.runs import RunStore
from seewhy.worker.residents import stop_workers


@dataclass(frozen=True)
class Cleared:
    runs: int = 0
    set_aside: Path | None = None
    """Where the history went, if it was damaged."""
    removed: Sequence[Path] = ()
    """Damaged histories that had been set aside before."""


def forget_runs(store: RunStore, runs: Sequence[int]) -> int:
    """Deletes those runs, and returns how many there were."""
    photos = store.photos_of(runs)
    with _erasing_the_rest(store.path.parent, photos):
        return store.delete(runs)


def forget_everything(store: RunStore) -> Cleared:
    """Deletes all runs. A damaged history is set aside, since it may hold corrections that can be rescued."""
    with _erasing_the_rest(store.path.parent, None):
        try:
            store.check()
            return Cleared(store.delete(None), removed=store.remove_damaged_copies())
        except DamagedError:
            return Cleared(set_aside=store.set_aside())


@contextlib.contextmanager
def _erasing_the_rest(home: Path, photos: Sequence[str] | None) -> Iterator[None]:
    # Only its end empties a process's memory. The next command starts another worker.
    stop_workers(home)
    yield
    erase_cached(home / "cache.db", photos)
    with contextlib.closing(Index(home)) as index:
        index.erase_text(photos)
