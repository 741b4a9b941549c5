"""Copies files into a folder, and never over anything."""

import contextlib
import filecmp
import itertools
import shutil
from pathlib import Path

from seewhy.core.errors import InputError
from seewhy.store.files import as_storage_error


def check_folder(folder: Path) -> None:
    if blocking := next((place for place in (folder, *folder.parents) if place.exists() and not place.is_dir()), None):
        raise InputError(f"{blocking} is a file, not a folder")


def copy_into(folder: Path, source: Path) -> Path:
    """Copies a file under its name, with a number added if that is taken. A copy that is already there serves."""
    names = (f"{source.stem}-{number}{source.suffix}" if number > 1 else source.name for number in itertools.count(1))
    with as_storage_error(folder / source.name):
        folder.mkdir(parents=True, exist_ok=True)
        while not _copied(source, target := folder / next(names)):
            pass
    return target


def _copied(source: Path, target: Path) -> bool:
    try:
        copy = target.open("xb")
    except FileExistsError:
        return target.is_file() and filecmp.cmp(source, target, shallow=False)
    try:
        with copy, source.open("rb") as original:
            shutil.copyfileobj(original, copy)
    except BaseException:
        target.unlink()
        raise
    with contextlib.suppress(OSError):  # Some file systems keep no times or permissions.
        shutil.copystat(source, target)
    return True
