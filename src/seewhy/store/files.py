"""Writes files so that a failure leaves what was there before."""

import contextlib
import hashlib
import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from seewhy.core.errors import InputError, StorageError

_NEARLY_FULL_BYTES = 1 << 20


class DamagedError(StorageError):
    """One of seewhy's own files no longer holds what was written."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause}); `seewhy doctor --repair` sets it aside and starts a new one")


def file_digest(path: str | bytes) -> str:
    """Hashes a file as `digest_of` hashes its bytes, without holding them all."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def set_aside(path: Path, companions: tuple[str, ...] = ()) -> Path:
    """Renames a damaged file, and those that add one of these suffixes to its name. Returns its new path."""
    names = (Path(f"{path}.damaged{number if number > 1 else ''}") for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    with as_storage_error(kept):
        for suffix in (*companions, ""):
            with contextlib.suppress(FileNotFoundError):
                os.rename(f"{path}{suffix}", f"{kept}{suffix}")
    return kept


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Opens a draft that takes the file's place, and its permissions, once it is whole."""
    if path.exists() and not path.is_file():  # A pipe or device holds nothing to lose.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".seewhy-{os.urandom(6).hex()}.draft")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # Renaming would pass over a write protection.
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def as_storage_error(path: Path, advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror or error}{advice}") from None


def check_output(output: Path, inputs: list[str]) -> None:
    """Finds a slip in an output's name before the work is done."""
    if str(output) == "-":
        raise InputError("the output must be a file, not -")
    if output.is_dir():
        raise InputError(f"{output} is a folder; give a file's name")
    if not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    if output.exists() and any(os.path.exists(name) and output.samefile(name) for name in inputs):
        raise InputError(f"{output} is one of the inputs; choose another name")


def obstacle(path: Path) -> str | None:
    """Why a file cannot be written, for libraries whose own errors do not say."""
    with contextlib.suppress(OSError):
        if not all(os.access(place, os.W_OK) for place in (path, path.parent) if place.exists()):
            return "it is read-only"
        if shutil.disk_usage(path.parent).free < _NEARLY_FULL_BYTES:
            return "the disk is full"
    return None
