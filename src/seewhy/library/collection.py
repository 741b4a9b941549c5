"""The files of one command, and the requests that put many of them before an engine at once."""

import base64
import struct
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from seewhy.batch.folders import account_for
from seewhy.core.errors import InputError, StorageError
from seewhy.core.query import Query
from seewhy.core.request import Request
from seewhy.core.result import Perform, Result
from seewhy.library.catalogue import Catalogue
from seewhy.media.walking import Found
from seewhy.settings import Settings
from seewhy.worker.client import Session

FILES_A_REQUEST = 32
"""Embedding this many takes a few seconds, after which other commands get their turn."""


def in_chunks(numbers: Sequence[int]) -> Iterator[Sequence[int]]:
    return (numbers[start : start + FILES_A_REQUEST] for start in range(0, len(numbers), FILES_A_REQUEST))


def read_query(session: Session, words: str, use: str, mode: str = "auto") -> Callable[[], Query]:
    """Has the worker start on the words while the command walks its folders. The function waits for the query."""
    request, replies = Request(words, task="query", mode=mode, options={"use": use}, record=False), list[Result]()
    waiting = threading.Thread(target=lambda: replies.append(session.perform(request)), daemon=True)
    if session.settings.worker:
        waiting.start()

    def query() -> Query:
        if waiting.is_alive():
            waiting.join()
        return Query(**value_of(replies[0] if replies else session.perform(request)))

    return query


def value_of(reply: Result) -> Any:
    return reply.raise_for_error().value


@dataclass(frozen=True)
class Comparison:
    """By a file's number. A file that has no embedding is in none."""

    scores: dict[int, float] = field(default_factory=dict)
    fits: dict[int, float] = field(default_factory=dict)
    """The log-odds of the theme that fits least."""
    times: dict[int, float] = field(default_factory=dict)
    """Of each video's best frame."""

    def add(self, numbers: Sequence[int], ranked: dict[str, Any]) -> None:
        """Takes the value of a `rank` request about those files."""
        for name, values in (("scores", self.scores), ("fits", self.fits)):
            if name in ranked:
                unpacked = struct.unpack(f"<{len(numbers)}f", base64.b64decode(ranked[name]))
                values.update(zip(numbers, unpacked, strict=True))
                for place in ranked["missing"]:
                    del values[numbers[place]]
        self.times.update((numbers[place], time) for place, time in ranked["times"])


@dataclass
class Collection:
    catalogue: Catalogue
    perform: Perform
    on_progress: Callable[[int, int], None]
    on_failure: Callable[[str], None]
    failed: set[int] = field(default_factory=set)

    @property
    def names(self) -> list[str]:
        return self.catalogue.found.files

    def fail(self, number: int, error: dict[str, str]) -> None:
        self.failed.add(number)
        account_for(Result(images=[self.names[number]], error=error), self.catalogue.found, self.on_failure)

    def refuse(self, number: int, reason: str) -> None:
        self.fail(number, {"kind": InputError.kind, "message": f"{self.names[number]}: {reason}"})

    def identified(self, numbers: Sequence[int]) -> list[int]:
        self.catalogue.identify(numbers)
        return [number for number in numbers if self.catalogue.digests[number]]

    def identified_in_chunks(self, due: Sequence[int]) -> Iterator[list[int]]:
        """Identifies files a few at a time, shows the progress, and refuses those that cannot be."""
        for done, numbers in enumerate(in_chunks(due)):
            self.on_progress(done * FILES_A_REQUEST, len(due))
            known = self.identified(numbers)
            for number in sorted(set(numbers).difference(known)):
                self.refuse(number, "not an ordinary file that can be read, or larger than the limit")
            if known:
                yield known
        self.on_progress(0, 0)

    def about(self, numbers: Sequence[int], request: Request) -> Request:
        """Puts identified files in a request."""
        files = {"names": [self.names[n] for n in numbers], "digests": [self.catalogue.digests[n] for n in numbers]}
        return replace(request, options=request.options | files, record=False)

    def compare_indexed(self, request: Request) -> tuple[Comparison, list[int]]:
        """Performs a `rank` request on what the index holds, and lists the files that have no embedding yet."""
        numbers, comparison = range(len(self.names)), Comparison()
        if not any(self.catalogue.digests):
            return comparison, list(numbers)
        options = request.options | {"digests": self.catalogue.digests}
        value = value_of(self.perform(replace(request, options=options, record=False)))
        comparison.add(numbers, value)
        return comparison, value["missing"]

    def compare_new(self, numbers: Sequence[int], request: Request, into: Comparison) -> None:
        """Performs a `rank` request on identified files, which embeds them as needed."""
        value = value_of(self.perform(self.about(numbers, request)))
        self.refuse_unopened(numbers, value["failures"])
        into.add(numbers, value)

    def refuse_unopened(self, numbers: Sequence[int], failures: dict[str, str]) -> None:
        for number in numbers:
            if reason := failures.get(self.catalogue.digests[number]):
                self.refuse(number, reason)

    def compare_all(self, request: Request, *, update: bool = True) -> tuple[Comparison, list[int]]:
        """Performs a `rank` request on every file. Also lists those that were due for indexing."""
        comparison, due = self.compare_indexed(request)
        for numbers in self.identified_in_chunks(due if update else []):
            self.compare_new(numbers, request, comparison)
        return comparison, due

    def in_turns(self, numbers: Sequence[int], request: Request) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yields each file's entry, for a task that answers only as many as it reaches in a turn."""
        while numbers:
            entries = value_of(self.perform(self.about(numbers[: 4 * FILES_A_REQUEST], request)))
            yield from zip(numbers, entries, strict=False)
            numbers = numbers[len(entries) :]


@contextmanager
def opened(
    found: Found,
    paths: Sequence[str],
    settings: Settings,
    perform: Perform,
    on_progress: Callable[[int, int], None],
    note: Callable[[str], None],
    *,
    needs_index: bool = False,
) -> Iterator[Collection]:
    """Matches the files found under those paths to the index. Unless it is needed, a faulty index is only noted."""

    def on_trouble(error: StorageError) -> None:
        if needs_index:
            raise error
        note(f"Going on without the index: {error}")

    with closing(Catalogue(found, paths, settings, on_trouble)) as catalogue:
        yield Collection(catalogue, perform, on_progress, lambda failure: note(f"seewhy: {failure}"))
