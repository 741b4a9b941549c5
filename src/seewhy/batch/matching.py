"""Finds each row's earlier result, wherever the row or the result now stands."""

import zlib
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from seewhy.batch.cells import as_cell, storable
from seewhy.batch.formats import from_json, to_json
from seewhy.batch.image_cells import any_spelling
from seewhy.core.errors import NotFoundError
from seewhy.core.result import Result


class Subject(NamedTuple):
    """What a result is about, as every format keeps it."""

    id: str
    images: str
    question: str

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(str(as_cell(result.id)), storable("|".join(result.images)), storable(result.question))


@dataclass(frozen=True)
class Slot:
    """A row of the output."""

    position: int
    blank: Result
    """Its result before it is answered."""
    keys: Sequence[str]
    """Hashes of all that its answer depends on. The first is written, and any is accepted."""
    columns: dict[str, Any] = field(default_factory=dict)
    """Carried from the input."""


def is_finding(result: Result) -> bool:
    """Tells whether a result says something of the image: an answer, or that the thing asked about is not there."""
    return result.error_kind in (None, NotFoundError.kind)


class Record:
    """A result from a file, packed, since a long batch holds many."""

    __slots__ = ("_packed", "is_finding", "is_sound", "key", "position", "source", "subject")

    def __init__(self, result: Result, *, is_sound: bool = True) -> None:
        """Packs a result. One that is not sound is answered again, whatever its key."""
        mark = result.details["row"]
        self.source, self.position, self.key = (mark["file"], mark.get("folder")), int(mark["position"]), mark["key"]
        hash((self.source, self.key))  # Fails now, not later, for a mark that is not ours.
        self.subject, self.is_finding, self.is_sound = Subject.of(result), is_finding(result), is_sound
        self._packed = zlib.compress(to_json(result), 1)

    def result(self) -> Result:
        return from_json(zlib.decompress(self._packed))

    def is_current_for(self, slot: Slot) -> bool:
        return self.is_sound and self.key in slot.keys


_Trait = Callable[[Subject, int], Hashable]
_BY_KEY: tuple[_Trait, ...] = (lambda it, position: (it.id, position), lambda it, _: it.id, lambda *_: None)
_BY_SUBJECT: tuple[_Trait, ...] = (
    lambda it, position: (it, position),
    lambda it, _: it,
    lambda it, _: (it.images, it.question),
    lambda it, _: (any_spelling(it.images), it.question),
)


def matched(slots: Sequence[Slot], records: Sequence[Record], spares: Sequence[Record]) -> dict[int, Record]:
    """Maps each slot's position to a record: a current one if there is any, else one for the same image and question.

    Each record is used at most once, and `spares` only if they are current. Rows that ask the same are told apart by
    id, and then by position.
    """
    found: dict[int, Record] = {}
    subjects = {slot.position: Subject.of(slot.blank) for slot in slots}

    def claim(pool: Iterable[Record], trait: _Trait, *, by_key: bool) -> None:
        if len(found) == len(slots):
            return
        taken, index = set(found.values()), dict[Hashable, deque[Record]]()
        for record in pool:
            if record not in taken and (record.is_sound or not by_key):
                mark = (record.key if by_key else None, trait(record.subject, record.position))
                index.setdefault(mark, deque()).append(record)
        for slot in slots if index else ():
            for key in slot.keys if by_key else [None]:
                mark = (key, trait(subjects[slot.position], slot.position))
                if slot.position not in found and (queue := index.get(mark)):
                    found[slot.position] = queue.popleft()

    for pool in (records, spares):
        for trait in _BY_KEY:
            claim(pool, trait, by_key=True)
    for trait in _BY_SUBJECT:
        claim(records, trait, by_key=False)
    return found
