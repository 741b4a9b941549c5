"""Identifies this installation's code and fitted files."""

import os
import site
import zlib
from functools import cache
from importlib.util import find_spec

from seewhy import __version__

_UNRELATED_FOLDERS = ("__pycache__", "sample_images")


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
