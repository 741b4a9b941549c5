"""Knows the files of a walk by their contents, and keeps the index in step with the disk."""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from seewhy.core.errors import InputError, StorageError
from seewhy.media.formats import MAX_FILE_BYTES, MAX_VIDEO_BYTES, VIDEO_ENDINGS, ending_of
from seewhy.media.walking import Found, is_own_stream, stamp_of
from seewhy.settings import Settings
from seewhy.store.files import file_digest
from seewhy.store.index import Entry, Index

_FINE_TICK_NS, _COARSE_TICK_NS = 2 * 10**7, 2 * 10**9
"""A file that changed within its disk's last tick can change again and keep its times."""


def place_of(path: str) -> bytes:
    return os.fsencode(os.path.realpath(path))


class Catalogue:
    """Without the cache it does not use the index, and without the history it only reads it."""

    def __init__(
        self, found: Found, paths: Sequence[str], settings: Settings, on_trouble: Callable[[StorageError], None]
    ) -> None:
        """Compares the walk with the index. If that fails and `on_trouble` returns, it goes on without the index."""
        self.found, self._settings, self._on_trouble = found, settings, on_trouble
        self.index = Index(settings.home) if settings.cache else None
        self._may_write = settings.cache and settings.history
        encoding = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
        self._places = [path.encode(*encoding) for path in found.real_paths]
        self.digests = [""] * len(found.files)
        """Empty for a file that has not been identified."""
        with self._forgiving():
            if self.index:
                self._compare(self.index, [place_of(path) for path in paths if os.path.isdir(path)])

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            self.index, self._may_write = None, False
            self._on_trouble(error)

    def _compare(self, index: Index, folders: list[bytes]) -> None:
        known = {row[0]: row for folder in folders for row in index.files_under(folder)}
        walked = tuple(os.path.join(folder, b"") for folder in folders)
        for number, (place, stamp) in enumerate(zip(self._places, self.found.stamps, strict=True)):
            row = known.pop(place, None)
            if not row and not place.startswith(walked):  # It was named, or reached through a link.
                row = next(iter(index.files_under(place)), None)
            if row and row[1] == stamp != "":
                self.digests[number] = row[2]
        if self._may_write:
            if missing := [place for place in known if not os.path.lexists(place)]:
                index.mark_missing(missing)
            index.drop_long_missing()

    def identify(self, numbers: Iterable[int]) -> None:
        """Gives those files their digests, and records them. A pipe or an unreadable file gets none."""
        entries = []
        for number in numbers:
            if not self.digests[number] and not is_own_stream(self.found.files[number]):
                with contextlib.suppress(OSError):
                    if entry := self._entry(self._places[number]):
                        self.digests[number] = entry.digest
                        entries.append(entry)
        with self._forgiving():
            if entries and self.index and self._may_write:
                self.index.put(entries)

    def _entry(self, place: bytes) -> Entry | None:
        status = os.stat(place)
        limit = MAX_VIDEO_BYTES if ending_of(os.fsdecode(place)) in VIDEO_ENDINGS else MAX_FILE_BYTES
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        identity = f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
        tick = _FINE_TICK_NS if status.st_mtime_ns % 10**9 else _COARSE_TICK_NS
        is_settled = abs(time.time_ns() - status.st_mtime_ns) > tick
        stamp = stamp_of(status) if is_settled else ""
        return Entry(place, stamp, self._digest_before_move(identity, stamp) or file_digest(place), identity)

    def _digest_before_move(self, identity: str, stamp: str) -> str | None:
        """Recognises a file whose folder was moved or renamed, or that has come back, without reading it."""
        with self._forgiving():
            entries = self.index.entries_with(identity) if self.index and stamp and identity[0] != "0" else []
            return next((entry.digest for entry in entries if entry.stamp == stamp), None)
        return None

    def index_to_write(self) -> Index:
        if off := next((name for name in ("cache", "history") if not getattr(self._settings, name)), None):
            raise InputError(f"with the setting {off} off, nothing is stored, so there can be no index")
        if not self.index:
            raise StorageError("the index cannot be used")
        return self.index

    def mentioning(self, words: Sequence[str]) -> set[str]:
        """Gives the digests of the pictures whose text has been read, and holds all those words."""
        with self._forgiving():
            if self.index and words:
                return set.intersection(*map(self.index.mentioning, words))
        return set()

    def close(self) -> None:
        if self.index:
            self.index.close()
