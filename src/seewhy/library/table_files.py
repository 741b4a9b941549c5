"""Writes a table as CSV, xlsx or JSON Lines, and never over a file that someone else wrote or edited."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seewhy.batch.cells import as_cell
from seewhy.batch.formats import BYTE_ORDER_MARK, csv_line
from seewhy.batch.workbook import check_sheet_size, packed_workbook
from seewhy.core.errors import InputError
from seewhy.store.files import as_storage_error, check_output, file_digest, replacing

Record = dict[str, Any]
"""A row, with a value for each heading, in their order."""


def _as_csv(header: list[str], records: Sequence[Record]) -> bytes:
    lines = (header, *(record.values() for record in records))
    return b"".join([BYTE_ORDER_MARK, *(csv_line(map(as_cell, line)) for line in lines)])


def _as_xlsx(header: list[str], records: Sequence[Record]) -> bytes:
    return packed_workbook(list(map(as_cell, header)), (list(map(as_cell, record.values())) for record in records))


def _as_json_lines(_: list[str], records: Sequence[Record]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


_ENCODERS = {".csv": _as_csv, ".xlsx": _as_xlsx, ".jsonl": _as_json_lines}


class TableFile:
    def __init__(self, path: Path, inputs: list[str]) -> None:
        check_output(path, inputs)
        if path.suffix.lower() not in _ENCODERS:
            raise InputError(f"{path}: end the name with .csv, .xlsx or .jsonl")
        if path.suffix.lower() == ".xlsx":
            check_sheet_size(path, len(inputs), 1)
        self._path, self._folder = path, path.with_name(f".{path.name}.seewhy")
        self._checksums = self._folder / "written"
        self._check_is_ours()

    def own_folder(self) -> Path:
        with as_storage_error(self._path):
            self._folder.mkdir(exist_ok=True)
        return self._folder

    def _check_is_ours(self) -> str:
        """Returns the file's checksum, or nothing if there is no file or it is empty."""
        if not self._path.exists() or (self._path.is_file() and not self._path.stat().st_size):
            return ""
        known = self._checksums.read_text("ascii", "replace").split() if self._checksums.is_file() else []
        if known and self._path.is_file() and (checksum := file_digest(str(self._path))) in known:
            return checksum
        state = "has been edited since seewhy wrote it" if known else "exists, and is not a table that seewhy wrote"
        raise InputError(f"{self._path} {state}; move it away or choose another output")

    def write(self, header: list[str], records: Sequence[Record]) -> None:
        with as_storage_error(self._path, "; once it can be written, the same command will resume"):
            data, earlier = _ENCODERS[self._path.suffix.lower()](header, records), self._check_is_ours()
            # Both are ours, wherever the next two steps are cut short.
            with replacing(self._checksums) as draft:
                draft.write(f"{earlier} {hashlib.sha256(data).hexdigest()[:32]}\n".encode())
            with replacing(self._path) as draft:
                draft.write(data)
