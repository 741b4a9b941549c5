"""Tells a failure that may pass from one that is the model's own."""

import re

from seewhy.core.errors import ModelError

# torch's allocators, OpenVINO and the system each have their own words, and mostly no type of their own.
_OUT_OF_MEMORY = re.compile(
    r"out of memory|not enough memory|(?:allocate|insufficient) memory|(?:failed|unable) to allocate|bad_alloc"
    r"|bad allocation|alloc_failed|memoryerror|paging file is too small|failed to map segment|can't start new thread",
    re.IGNORECASE,
)
_FULL_DISK = re.compile(r"no space left|quota exceeded|not enough space on the disk", re.IGNORECASE)


class PassingError(ModelError):
    """A failure of the moment or of a device, which says nothing about the model."""


def tells_of_full_disk(text: str) -> bool:
    return bool(_FULL_DISK.search(text))


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))


def is_passing(error: BaseException | None) -> bool:
    """Whether the error, or one that caused it, may be gone on another try."""
    return error is not None and (
        isinstance(error, PassingError)
        or is_out_of_memory(error)
        or tells_of_full_disk(str(error))
        or is_passing(error.__cause__)
    )
