"""Finds the files under some paths, and accounts for everything that it passes over."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from seewhy.core.errors import InputError
from seewhy.media.formats import IMAGE_ENDINGS, RAW_ENDINGS, TWIN_ENDINGS, ending_of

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
_MOST_ENDINGS_SHOWN = 6
_FOLDER = "folder"


class Reason(StrEnum):
    UNREADABLE = "unreadable"
    FAILED = "with no answer"
    OTHER_KIND = "of other kinds"
    TWIN = "RAW with a twin"
    HIDDEN = "hidden"
    SYSTEM = "of recycle bins, thumbnails or snapshots"
    REPEATED = "linked again"


@dataclass
class Found:
    files: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One message for each folder, file or link that could not be read."""
    passed_over: dict[Reason, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def pass_over(self, reason: Reason, path: str, *, is_folder: bool = False) -> None:
        self.passed_over[reason][_FOLDER if is_folder else ending_of(path) or "without ending"] += 1

    def summary(self) -> str:
        """One line that counts what was passed over, by reason and ending; empty if nothing was."""
        parts = [_counted(reason, self.passed_over[reason]) for reason in Reason if reason in self.passed_over]
        return f"Passed over: {'; '.join(parts)}." if parts else ""


def _counted(reason: Reason, endings: Counter[str]) -> str:
    shown = endings.most_common(_MOST_ENDINGS_SHOWN)
    parts = [f"{count:,} {ending}{'s' * (ending == _FOLDER and count > 1)}" for ending, count in shown]
    if rest := endings.total() - sum(count for _, count in shown):
        parts.append(f"{rest:,} more")
    return f"{endings.total():,} {reason} ({', '.join(parts)})"


def find_files(paths: Sequence[str], endings: Collection[str] = IMAGE_ENDINGS) -> Found:
    """Finds every named file, and under each folder the files with those endings, in name order.

    Links come last, so that what can be reached in two ways is found once, under its real name.
    """
    for path in paths:
        if path != "-":
            _refuse_if_missing(path)
    return _Walk(endings).through(paths)


def _refuse_if_missing(path: str) -> None:
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise InputError(f"{path}: no such file or folder") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None


class _Walk:
    def __init__(self, endings: Collection[str]) -> None:
        self._endings, self._found = endings, Found()
        self._seen: set[str] = set()
        self._links: deque[str] = deque()

    def through(self, paths: Sequence[str]) -> Found:
        self._seen = {os.path.realpath(path) for path in paths if not os.path.isdir(path)}
        for path in paths:
            if os.path.isdir(path):
                self._descend(path)
            elif path == "-" or os.access(path, os.R_OK):
                self._found.files.append(path)
            else:
                self._cannot_read(path, "Permission denied" if os.path.exists(path) else "a broken link")
        while self._links:
            self._follow(self._links.popleft())
        return self._found

    def _is_new(self, path: str, real_path: str, *, is_folder: bool = False) -> bool:
        if real_path in self._seen:
            self._found.pass_over(Reason.REPEATED, path, is_folder=is_folder)
            return False
        self._seen.add(real_path)
        return True

    def _cannot_read(self, path: str, why: str | None, *, is_folder: bool = False) -> None:
        self._found.problems.append(f"{path}: cannot be read ({why})")
        self._found.pass_over(Reason.UNREADABLE, path, is_folder=is_folder)

    def _descend(self, top: str) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            real_folder = os.path.realpath(folder)
            if not self._is_new(folder, real_folder, is_folder=True):
                continue
            try:
                with os.scandir(folder) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
                waiting += reversed(self._sort_out(entries, real_folder))
            except OSError as error:
                self._cannot_read(folder, error.strerror, is_folder=True)

    def _sort_out(self, entries: list[os.DirEntry[str]], real_folder: str) -> list[str]:
        """Takes a folder's files, and returns its subfolders."""
        twins = {_stem(entry.name) for entry in entries if _may_be_twin(entry)}
        subfolders = []
        for entry in entries:
            is_link = entry.is_symlink()
            is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
            if entry.name.startswith("."):
                self._found.pass_over(Reason.HIDDEN, entry.name, is_folder=is_folder)
            elif is_folder and _is_system_folder(entry.name):
                self._found.pass_over(Reason.SYSTEM, entry.name, is_folder=True)
            elif not is_folder and ending_of(entry.name) in RAW_ENDINGS and _stem(entry.name) in twins:
                self._found.pass_over(Reason.TWIN, entry.name)
            elif is_link:
                self._links.append(entry.path)
            elif is_folder:
                subfolders.append(entry.path)
            else:
                self._take(entry.path, os.path.join(real_folder, entry.name), is_file=entry.is_file())
        return subfolders

    def _take(self, path: str, real_path: str, *, is_file: bool) -> None:
        if not is_file or ending_of(path) not in self._endings:
            self._found.pass_over(Reason.OTHER_KIND, path)
        elif not os.access(path, os.R_OK):
            self._cannot_read(path, "Permission denied")
        elif self._is_new(path, real_path):
            self._found.files.append(path)

    def _follow(self, link: str) -> None:
        try:
            target = os.path.realpath(link, strict=True)
        except OSError as error:
            self._cannot_read(link, f"a broken link: {error.strerror}")
            return
        if not os.path.isdir(target):
            self._take(link, target, is_file=os.path.isfile(target))
        elif Path(link).parent.resolve().is_relative_to(target):  # A loop, which could take in the whole disk.
            self._found.pass_over(Reason.REPEATED, link, is_folder=True)
        else:
            self._descend(link)


def _stem(name: str) -> str:
    return os.path.splitext(name)[0].casefold()


def _may_be_twin(entry: os.DirEntry[str]) -> bool:
    return ending_of(entry.name) in TWIN_ENDINGS and (os.path.isfile(entry) if entry.is_symlink() else entry.is_file())


def _is_system_folder(name: str) -> bool:
    return name.casefold() in _SYSTEM_FOLDERS or ending_of(name) == _PREVIEW_FOLDER_ENDING
