"""Identifies this installation's code and fitted files."""

import os
import site
import zlib
from functools import cache
from importlib.util import find_spec

from seewhy import __version__

_UNRELATED_FOLDERS = ("__pycache__", "sample_images")
_PERCEIVING_FOLDERS = ("backends", "media", "runtime", "scene")


@cache
def perception_version() -> str:
    """Hashes the code between a file and a model's raw result. Unlike `fingerprint`, it outlives a reinstallation."""
    checksum = 0
    for name in _PERCEIVING_FOLDERS:
        for entry in sorted(os.scandir(os.path.join(os.path.dirname(__file__), name)), key=lambda entry: entry.name):
            if entry.name.endswith(".py"):
                with open(entry, "rb") as file:
                    checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"


@cache
def fingerprint() -> str:
    """Hashes the installation, so that no cached result or resident worker outlives an upgrade or edit."""
    prompts = find_spec("seewhy.prompts")
    assert prompts and prompts.origin
    stamps = []
    for root in (os.path.dirname(__file__), os.path.dirname(prompts.origin)):
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = [name for name in subfolders if name not in _UNRELATED_FOLDERS]
            stamps += [
                (name, stat.st_size, stat.st_mtime_ns)
                for name in names
                for stat in [os.stat(os.path.join(folder, name))]
            ]
    # Installing or upgrading any package, such as a plug-in, changes its folder's time.
    stamps += [(folder, 0, os.stat(folder).st_mtime_ns) for folder in site.getsitepackages() if os.path.isdir(folder)]
    return f"{__version__}-{zlib.crc32(repr(sorted(stamps)).encode()):08x}"
