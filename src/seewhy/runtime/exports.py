"""Keeps each model's OpenVINO export, making it on first use."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from seewhy.core.errors import ModelError, StorageError
from seewhy.runtime.bundle import ExportedBundle
from seewhy.runtime.failures import PassingError, tells_of_full_disk
from seewhy.runtime.graphs import Recipe
from seewhy.store.database import private_folder

GRAPH_VERSION = 2
"""Raise this when what all recipes share changes, so that old exports are made again."""


def _short(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _is_whole(folder: Path) -> bool:
    try:
        sizes = [line.split() for line in (folder / "sizes.txt").read_text("utf-8").splitlines()]
        return bool(sizes) and all((folder / name).stat().st_size == int(size) for name, size in sizes)
    except (OSError, ValueError):
        return False


def exported_bundle(
    root: Path, recipe: Recipe, name: str, source: Path, revision: str, on_export: Callable[[], None]
) -> ExportedBundle:
    family = f"{recipe.__name__.removeprefix('export_')}-{_short(name)}"
    folder = root / f"{family}-{_short(f'{revision}/{GRAPH_VERSION}')}"
    if not _is_whole(folder):
        from filelock import FileLock

        on_export()
        try:
            with FileLock(private_folder(root) / f"{family}.lock"):
                if not _is_whole(folder):
                    for outdated in root.glob(f"{family}-*"):
                        shutil.rmtree(outdated)
                    _export(recipe, name, source, folder)
        except OSError as error:
            raise StorageError(f"cannot prepare {name} in {root}: {error.strerror or error}") from None
    return ExportedBundle(folder)


def _export(recipe: Recipe, name: str, source: Path, folder: Path) -> None:
    # In a process of its own, so that torch's memory and the libraries' global changes end with it.
    folder.mkdir()
    target = f"{recipe.__module__}:{recipe.__name__}"
    command = [sys.executable, "-P", "-m", "seewhy.runtime.convert", target, str(source), str(folder)]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", cwd=folder
    )
    if done.returncode:
        is_full = shutil.disk_usage(folder).free < 50 << 20
        shutil.rmtree(folder)
        if is_full:
            raise StorageError(f"cannot prepare {name}: the disk that holds {folder.parent} is full")
        if done.returncode != 1:  # The conversion reports its own failures with 1.
            raise PassingError(
                f"cannot prepare {name}: its conversion was killed (status {done.returncode}); is memory short?"
            )
        reason = (done.stderr.strip().splitlines() or ["its conversion failed"])[-1]
        if tells_of_full_disk(reason):
            raise StorageError(f"cannot prepare {name} in {folder.parent}: {reason}")
        raise ModelError(f"cannot load {name}: {reason}")
    (folder / "sizes.txt").write_text(
        "".join(f"{file.name} {file.stat().st_size}\n" for file in folder.iterdir() if file.is_file())
    )
