"""Reads images from standard input and pipes into a request, since they exist only in this process."""

import atexit
import base64
import contextlib
import os
import sys
from pathlib import Path
from typing import BinaryIO

from seewhy.core.errors import InputError
from seewhy.media.formats import SPOOLED, check_size
from seewhy.media.walking import is_own_stream

_CHUNK_BYTES = 16 << 20


def piped_data(name: str) -> str | None:
    """Returns the entry for a request's `image_data`, or None if the name is an ordinary file's."""
    if name == "-":
        if not sys.stdin or sys.stdin.isatty():
            raise InputError("-: pipe an image to standard input")
        return _as_image_data(sys.stdin.buffer, name)
    with contextlib.suppress(OSError):  # The engine says why a file cannot be read.
        if is_own_stream(name) or Path(name).is_fifo():
            with open(name, "rb") as stream:
                return _as_image_data(stream, name)
    return None


def _as_image_data(stream: BinaryIO, name: str) -> str:
    """Encodes a stream as base64, or spools a large one to a private file until the command ends.

    A request is copied several times, so it must stay small.
    """
    check_size(os.fstat(stream.fileno()).st_size, name)
    chunk = stream.read(_CHUNK_BYTES)
    if len(chunk) < _CHUNK_BYTES:
        return base64.b64encode(chunk).decode()
    import tempfile

    from seewhy.store.files import as_storage_error

    with as_storage_error(Path(tempfile.gettempdir()), f"; give a file's name instead of {name}"):
        descriptor, path = tempfile.mkstemp(prefix="seewhy-")
        atexit.register(Path(path).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as spool:
            while chunk:
                check_size(spool.tell() + len(chunk), name)
                spool.write(chunk)
                chunk = stream.read(_CHUNK_BYTES)
    return SPOOLED + path
