"""The operations that take values from a page or a chart by their labels."""

from __future__ import annotations

from seewhy.core.boxes import Region
from seewhy.core.errors import NotFoundError
from seewhy.execution.call import Call
from seewhy.execution.operation import Regions, operation
from seewhy.models.roles import TEXT


@operation("ImagePatch", role=TEXT, style="found")
def read_value(call: Call, patch: Region, label: str, column: str | None = None) -> str:
    """The text beside or under a label, or in its row and that column. Raises if there is none."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def read_number(call: Call, patch: Region, label: str, column: str | None = None) -> float:
    """The same value as a number; on a chart, that of the label's bar."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def value_is(call: Call, patch: Region, label: str, value: str) -> bool:
    """Whether the label has this value."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def days_between(call: Call, patch: Region, first: str, second: str) -> int:
    """The days from one date to another. Each is a label, or a date written out."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def read_values(call: Call, patch: Region, label: str) -> list[str]:
    """A table's column or row, or all the dates, amounts, emails, phone numbers, links or ids."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def read_numbers(call: Call, patch: Region, column: str | None = None) -> list[float]:
    """The numbers of a table, list or chart, in order."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def read_labels(call: Call, patch: Region) -> list[str]:
    """The names of a table's rows, a list's items or a chart's categories, in order."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def ranked_labels(call: Call, patch: Region, column: str | None = None) -> list[str]:
    """The same names, from the largest number to the smallest."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def label_of(call: Call, patch: Region, value: str) -> str:
    """The name that has this number, or this colour in a chart."""
    raise NotFoundError("no such text could be read")


@operation("ImagePatch", role=TEXT, style="found")
def find_text(call: Call, patch: Region, text: str) -> Regions:
    """A patch for each place where these words are written."""
    raise NotFoundError("no such text could be read")
