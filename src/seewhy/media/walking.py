"""Finds the files under some paths, and accounts for everything that it passes over."""

import contextlib
import os
import stat
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter
from pathlib import Path

from seewhy.core.errors import InputError
from seewhy.media.formats import IMAGE_ENDINGS, RAW_ENDINGS, TWIN_ENDINGS, VIDEO_ENDINGS, ending_of

MEDIA_ENDINGS = IMAGE_ENDINGS | VIDEO_ENDINGS
_SYSTEM_FOLDERS = frozenset(
    name.casefold()
    for name in (
        *("@eaDir", "@tmp", "@sharesnap", "#recycle", "#snapshot"),  # Synology
        *("@Recycle", "@Recently-Snapshot", "@__thumb", "@Transcode"),  # QNAP
        *("$RECYCLE.BIN", "RECYCLER", "System Volume Information", "~snapshot", "lost+found"),
        *("__MACOSX", "Network Trash Folder", "Temporary Items"),
    )
)
_PREVIEW_FOLDER_ENDING = ".lrdata"  # Lightroom
_MOTION_ENDING, _MOST_MOTION_BYTES = ".mov", 16 << 20
"""A larger clip beside a photo of its name is a film with its poster."""
_MOST_ENDINGS_SHOWN = 6
_FOLDER = "folder"
_USER = os.geteuid() if hasattr(os, "geteuid") else None


class Reason(StrEnum):
    UNREADABLE = "unreadable"
    FAILED = "with no answer"
    OTHER_KIND = "of other kinds"
    TWIN = "RAW with a twin"
    MOTION = "the motion of a Live Photo"
    HIDDEN = "hidden"
    SYSTEM = "of recycle bins, thumbnails or snapshots"
    REPEATED = "linked again"
    OUTSIDE = "linked to outside the allowed folders"


@dataclass
class Found:
    files: list[str] = field(default_factory=list)
    real_paths: list[str] = field(default_factory=list)
    """Those of `files`: absolute, and with no links in them."""
    stamps: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One message for each folder, file or link that could not be read."""
    passed_over: dict[Reason, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, path: str, real_path: str, stamp: str) -> None:
        self.files.append(path)
        self.real_paths.append(real_path)
        self.stamps.append(stamp)

    def pass_over(self, reason: Reason, path: str, *, is_folder: bool = False) -> None:
        self.passed_over[reason][_FOLDER if is_folder else ending_of(path) or "without ending"] += 1

    def summary(self) -> str:
        """One line that counts what was passed over, by reason and ending; empty if nothing was."""
        parts = [_counted(reason, self.passed_over[reason]) for reason in Reason if reason in self.passed_over]
        return f"Passed over: {'; '.join(parts)}." if parts else ""


def stamp_of(status: os.stat_result) -> str:
    """Gives what changes whenever a file may have. Some editors put one of the times back, but none can the other."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _counted(reason: Reason, endings: Counter[str]) -> str:
    shown = endings.most_common(_MOST_ENDINGS_SHOWN)
    parts = [f"{count:,} {ending}{'s' * (ending == _FOLDER and count > 1)}" for ending, count in shown]
    if rest := endings.total() - sum(count for _, count in shown):
        parts.append(f"{rest:,} more")
    return f"{endings.total():,} {reason} ({', '.join(parts)})"


def find_files(paths: Sequence[str], endings: Collection[str] = MEDIA_ENDINGS, within: Sequence[str] = ()) -> Found:
    """Finds every named file, and under each folder the files with those endings, in name order.

    Links come last, so that what can be reached in two ways is found once, under its real name.
    If there are folders to stay `within`, no link out of them is followed.
    """
    check_paths(paths)
    return _Walk(endings, within).through(paths)


def is_within(path: str, folders: Sequence[str]) -> bool:
    """Tells whether a path, with its links resolved, lies in one of those real folders."""
    return any(map(Path(os.path.realpath(path)).is_relative_to, folders))


def check_paths(paths: Sequence[str]) -> None:
    for path in paths:
        if path != "-":
            _refuse_if_missing(path)


def is_own_stream(name: str) -> bool:
    """Tells whether a name means something only to this process."""
    return name == "-" or name.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))


def _refuse_if_missing(path: str) -> None:
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise InputError(f"{path}: no such file or folder") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None


class _Walk:
    def __init__(self, endings: Collection[str], within: Sequence[str]) -> None:
        self._endings, self._within, self._found = endings, within, Found()
        self._seen: set[str] = set()
        self._links: deque[str] = deque()

    def through(self, paths: Sequence[str]) -> Found:
        self._seen = {os.path.realpath(path) for path in paths if not os.path.isdir(path)}
        for path in paths:
            if os.path.isdir(path):
                self._descend(path)
            elif path == "-" or os.access(path, os.R_OK):
                self._found.add(path, os.path.realpath(path), "" if is_own_stream(path) else stamp_of(os.stat(path)))
            else:
                self._cannot_read(path, "Permission denied" if os.path.exists(path) else "a broken link")
        while self._links:
            self._follow(self._links.popleft())
        return self._found

    def _cannot_read(self, path: str, why: str | None, *, is_folder: bool = False) -> None:
        self._found.problems.append(f"{path}: cannot be read ({why})")
        self._found.pass_over(Reason.UNREADABLE, path, is_folder=is_folder)

    def _descend(self, top: str) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            real_folder = os.path.realpath(folder)
            if real_folder in self._seen:
                self._found.pass_over(Reason.REPEATED, folder, is_folder=True)
                continue
            self._seen.add(real_folder)
            try:
                with os.scandir(folder) as listing:
                    entries = sorted(listing, key=attrgetter("name"))
                with _handle_of(folder) as handle:
                    waiting += reversed(self._sort_out(entries, real_folder, handle))
            except OSError as error:
                self._cannot_read(folder, error.strerror, is_folder=True)

    def _sort_out(self, entries: list[os.DirEntry[str]], real_folder: str, handle: int | None) -> list[str]:
        """Takes a folder's files, and returns its subfolders."""
        # This runs for every file of a library at each search, so it spares the path functions.
        endings = [name[name.rfind(".") :].lower() for name in map(attrgetter("name"), entries)]
        has_pairs = _MOTION_ENDING in endings or not RAW_ENDINGS.isdisjoint(endings)
        twins = {_stem(entry.name) for entry in entries if _may_be_twin(entry)} if has_pairs else set()
        files, subfolders, inside = [], [], os.path.join(real_folder, "")
        for entry, ending in zip(entries, endings, strict=True):
            name, is_file = entry.name, entry.is_file(follow_symlinks=False)
            is_folder = not is_file and os.path.isdir(entry)
            if name[0] == ".":
                self._found.pass_over(Reason.HIDDEN, name, is_folder=is_folder)
            elif is_folder and _is_system_folder(name):
                self._found.pass_over(Reason.SYSTEM, name, is_folder=True)
            elif twins and not is_folder and ending in RAW_ENDINGS and _stem(name) in twins:
                self._found.pass_over(Reason.TWIN, name)
            elif twins and is_file and ending == _MOTION_ENDING and _stem(name) in twins and _is_brief(entry):
                self._found.pass_over(Reason.MOTION, name)
            elif is_file and ending in self._endings:
                files.append((entry.path, inside + name, name))
            elif entry.is_symlink():
                self._links.append(entry.path)
            elif is_folder:
                subfolders.append(entry.path)
            else:
                self._found.pass_over(Reason.OTHER_KIND, name)
        self._take(files, handle)
        return subfolders

    def _take(self, files: list[tuple[str, str, str]], handle: int | None = None) -> None:
        """Takes those that can be read, each given by its path, its real path and its name in the handle's folder."""
        found, seen = self._found, self._seen
        for path, real_path, name in files:
            try:
                status = os.stat(path if handle is None else name, dir_fd=handle)
            except OSError as error:
                self._cannot_read(path, error.strerror)
                continue
            if not ((status.st_uid == _USER and status.st_mode & stat.S_IRUSR) or os.access(path, os.R_OK)):
                self._cannot_read(path, "Permission denied")
            elif real_path in seen:
                found.pass_over(Reason.REPEATED, path)
            else:
                seen.add(real_path)
                found.add(path, real_path, stamp_of(status))

    def _follow(self, link: str) -> None:
        if self._within and not is_within(link, self._within):
            self._found.pass_over(Reason.OUTSIDE, link)
            return
        try:
            target = os.path.realpath(link, strict=True)
        except OSError as error:
            self._cannot_read(link, f"a broken link: {error.strerror}")
            return
        if os.path.isfile(target) and ending_of(link) in self._endings:
            self._take([(link, target, link)])
        elif not os.path.isdir(target):
            self._found.pass_over(Reason.OTHER_KIND, link)
        elif Path(link).parent.resolve().is_relative_to(target):  # A loop, which could take in the whole disk.
            self._found.pass_over(Reason.REPEATED, link, is_folder=True)
        else:
            self._descend(link)


@contextlib.contextmanager
def _handle_of(folder: str) -> Iterator[int | None]:
    """Opens a folder, where the system can."""
    handle = os.open(folder, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    try:
        yield handle
    finally:
        if handle is not None:
            os.close(handle)


def _stem(name: str) -> str:
    return os.path.splitext(name)[0].casefold()


def _may_be_twin(entry: os.DirEntry[str]) -> bool:
    return ending_of(entry.name) in TWIN_ENDINGS and (os.path.isfile(entry) if entry.is_symlink() else entry.is_file())


def _is_brief(clip: os.DirEntry[str]) -> bool:
    with contextlib.suppress(OSError):
        return clip.stat().st_size <= _MOST_MOTION_BYTES
    return False


def _is_system_folder(name: str) -> bool:
    return name.casefold() in _SYSTEM_FOLDERS or ending_of(name) == _PREVIEW_FOLDER_ENDING
