"""Finds the files for which a statement holds, as far as possible from what the index knows."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from seewhy.batch.folders import account_for
from seewhy.core.query import Query
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.library.collection import Collection, Comparison, in_chunks

STORED_RUNS = 10
"""How many files are answered in full, and so stored in the history, when the results themselves are not wanted."""


def filtered(
    collection: Collection,
    query: Query,
    request_for: Callable[[str], Request],
    *,
    wanted: bool = True,
    in_full: bool = False,
) -> Iterator[tuple[str, Result | None]]:
    """Yields, in order, the files whose answer is the wanted one. With `in_full`, each has its result."""
    names, is_few = collection.names, len(collection.names) <= STORED_RUNS
    # A theme's runs are all alike, and decoding their photos would take longer than judging a whole library.
    runs_left = 1 if query.is_only_themes and not is_few else STORED_RUNS
    group = os.urandom(8).hex() if len(names) > 1 else ""
    for number, holds in _judged(collection, query):
        if holds is (not wanted) and not is_few:
            continue
        if holds is wanted and runs_left <= 0 and not in_full:
            yield names[number], None
            continue
        request = replace(request_for(names[number]), group=group)
        is_by_program = holds is not None or query.is_only_themes
        result = collection.perform(by_program(request, query) if is_by_program else request)
        if account_for(result, collection.catalogue.found, collection.on_failure) and result.value is wanted:
            runs_left -= 1
            yield names[number], result


def by_program(request: Request, query: Query) -> Request:
    """Has the query's program answer, so that the result is that of sifting, with its steps and confidence."""
    if query.is_planned:
        return replace(request, mode="program")
    return replace(request, mode="program", program=query.program, task="ask")


def _judged(collection: Collection, query: Query) -> Iterator[tuple[int, bool | None]]:
    """Yields each file's answer, or None if it takes a request of its own. Leaves out those that failed."""
    total = len(collection.names)
    ranking = Request(task="rank", options={"themes": query.themes})
    comparison = collection.compare_indexed(ranking)[0] if query.themes else Comparison()
    for numbers in in_chunks(range(total)):
        if query.is_only_themes and all(map(comparison.fits.__contains__, numbers)):
            yield from ((number, _fits(comparison, number)) for number in numbers)
            continue
        collection.on_progress(numbers[0], total)
        known = collection.identified(numbers)
        if query.themes and (new := [number for number in known if number not in comparison.fits]):
            collection.compare_new(new, ranking, comparison)
        sifted = _sifted(collection, query, known, comparison)
        for number in numbers:
            if number not in collection.failed:
                yield number, next(sifted) if collection.catalogue.digests[number] else None


def _fits(comparison: Comparison, number: int) -> bool | None:
    """Tells whether a file fits the themes, if there are any. A video's few indexed frames cannot tell."""
    return None if number in comparison.times else comparison.fits.get(number, 0.0) >= 0


def _sifted(
    collection: Collection, query: Query, numbers: Sequence[int], comparison: Comparison
) -> Iterator[bool | None]:
    fitting = {number: _fits(comparison, number) for number in numbers if number not in collection.failed}
    due = [number for number, fits in fitting.items() if fits]
    verdicts = collection.in_turns(due, Request(task="sift", program=query.program))
    for fits in fitting.values():
        if query.is_only_themes or not fits:
            yield fits
        elif query.program:
            number, verdict = next(verdicts)
            collection.on_progress(number, len(collection.names))
            yield verdict["holds"] if verdict.get("is_settled") else None
        else:
            yield None
