"""Gives back memory that the networks no longer need."""

import ctypes
import mmap
import sys
from pathlib import Path


def release_freed_memory() -> None:
    """Asks glibc to return the holes that inputs of ever new sizes leave in the heap, which it otherwise keeps."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def release_mapped_weights(folder: Path) -> None:
    """Drops the mapped pages of a folder's networks from memory.

    OpenVINO maps a network's file, copies most weights into a layout of its own, and keeps both. Pages that it does
    read again come back from the file.
    """
    if sys.platform != "linux":
        return
    inside = f"{folder.resolve()}/".encode(errors="surrogateescape")
    for mapping in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, permissions, *_, path = mapping.split(maxsplit=5)
        if path.startswith(inside) and b"w" not in permissions:
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
