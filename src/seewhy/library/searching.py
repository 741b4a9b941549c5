"""Ranks files by their embeddings, and has a program check the best."""

import heapq
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from seewhy.core.query import Query
from seewhy.core.request import Request
from seewhy.core.result import Details, Result
from seewhy.library.collection import FILES_A_REQUEST, Collection, Comparison, value_of
from seewhy.library.filtering import by_program
from seewhy.reports.trace import counted

_POOR_FIT, _SURE_FIT = -1.5, 1.5
"""In log-odds."""
_MOST_UNCHECKED = 2
_HOPELESSLY_BEHIND = 14.0
"""A picture that scores this much under the best shows something else altogether."""
_CHECKS_A_MATCH, _LEAST_CHECKS = 20, 500
_CHECKS_A_DESCRIBED_MATCH = 3
"""Few pictures fit a long description, and the embedding puts those first."""


@dataclass(frozen=True)
class Hit:
    name: str
    result: Result
    is_poor: bool
    """Whether it is only the nearest there is."""


@dataclass
class Search:
    collection: Collection
    words: str
    query: Query
    top: int
    most_checked: int | None = None
    """By default, the candidates that are not far behind the best, up to a limit."""
    example: Request = field(default_factory=Request)
    """Holds the images to search by, if any."""
    update: bool = True
    unindexed: int = 0
    """Files that were not searched, since they are not in the index."""
    checked: int = 0
    unchecked: int = 0
    """Candidates that the program did not reach, though there were too few matches."""

    @property
    def is_checked(self) -> bool:
        return bool(self.query.program) and not self.query.is_only_themes

    def hits(self, *, in_full: bool = False) -> Iterator[Hit]:
        """Yields the matches, best first, as they are found. With `in_full`, checked ones have their steps."""
        query = self.query
        themes = query.themes if query.program else [query.wanted] * bool(query.wanted)
        words = query.wanted or ("" if self.example.images else "a photo")
        request = replace(self.example, question=words, task="rank", options={"themes": themes})
        comparison, due = self.collection.compare_all(request, update=self.update)
        self.unindexed = 0 if self.update else len(due)
        scores, paths = comparison.scores, self.collection.catalogue.found.real_paths
        for path in map(os.path.realpath, self.example.images):
            if path in paths:
                scores.pop(paths.index(path), None)
        if self.is_checked:
            yield from self._checked_hits(comparison, in_full=in_full)
        else:
            yield from (self._hit(one, comparison.fits.get(one), comparison) for one in _best(scores, self.top))

    def _checked_hits(self, comparison: Comparison, *, in_full: bool) -> Iterator[Hit]:
        """Yields the files that pass the program.

        One that surely fits a long description is not lost to a miscount: the very best come first, and the others
        fill the places that are left.
        """
        sure = self._surely_described(comparison.scores) if self.query.is_description else {}
        leading = [number for number in _best(comparison.scores, _MOST_UNCHECKED) if number in sure]
        for number in leading:
            yield self._hit(number, sure.pop(number), comparison)
        room = self.top - len(leading)
        for number, result in self._checked(comparison, room, leading):
            sure.pop(number, None)
            room -= 1
            if in_full and not result:
                result = self._explained(number)
            yield self._hit(number, comparison.fits.get(number), comparison, result)
        for number in [number for number in sure if number not in self.collection.failed][:room]:
            yield self._hit(number, sure[number], comparison)

    def notes(self, hits: Sequence[Hit]) -> Iterator[str]:
        """Says what a finished search left undone, and whether its hits are poor."""
        if self.query.has_conditions and not self.query.program:
            yield "There is no program for these words, so counts, negation and layout were not checked."
        if self.unchecked:
            reach = f"Only the likeliest {self.checked:,} were checked, and {self.unchecked:,} not"
            yield f"{reach}; --check N goes further."
        if self.unindexed:
            yield f"Not searched, since they are not indexed yet: {counted(self.unindexed, 'file')}."
        if hits and all(hit.is_poor for hit in hits):
            yield "Nothing fits well; these are the nearest."
        elif not hits and self.collection.names:
            yield "Nothing matches."

    def _surely_described(self, scores: dict[int, float]) -> dict[int, float]:
        """Gives the log-odds of those among the best files that surely fit the words as a whole, best first."""
        whole = Comparison()
        if best := _best(scores, self.top):
            self.collection.compare_new(best, Request(task="rank", options={"themes": [self.query.wanted]}), whole)
        return {number: fit for number, fit in whole.fits.items() if fit >= _SURE_FIT}

    def _hit(self, number: int, fit: float | None, comparison: Comparison, result: Result | None = None) -> Hit:
        """Without a program's result, the confidence is the chance that the picture fits the words, if any."""
        name = self.collection.names[number]
        if not result:
            confidence = 0.0 if fit is None else round(0.5 + math.tanh(fit / 2) / 2, 3)
            details = Details(task="search", calibrated=False)
            result = Result(question=self.words, images=[name], confidence=confidence, details=details)
            result.times = [[comparison.times[number]] * 2] if number in comparison.times else []
        result.details["score"] = round(comparison.scores[number], 2)
        return Hit(name, result, fit is not None and fit < _POOR_FIT)

    def _explained(self, number: int) -> Result:
        request = Request(self.words, [self.collection.names[number]], "filter", record=False)
        return self.collection.perform(by_program(request, self.query))

    def _candidates(self, comparison: Comparison, taken: list[int]) -> tuple[list[int], int]:
        """Lists the files that fit the themes, and says how many of them are worth checking.

        The best come first, but before them those that are known to hold the written words.
        """
        scores, catalogue = comparison.scores, self.collection.catalogue
        words = [word for text in self.query.written for word in re.findall(r"[a-z]{2,}|\d{2,}", text.lower())]
        mentioning = catalogue.mentioning(words)
        fitting = [number for number in scores if comparison.fits.get(number, 0.0) >= 0 and number not in taken]
        fitting.sort(key=lambda number: (catalogue.digests[number] not in mentioning, -scores[number]))
        usual = max(_LEAST_CHECKS, _CHECKS_A_MATCH * self.top)
        most = self.most_checked or (_CHECKS_A_DESCRIBED_MATCH * self.top if self.query.is_description else usual)
        # Small print, and an example's likeness, say nothing of how far behind a match can be.
        if not (self.most_checked or self.query.written or self.example.images) and fitting:
            near = sum(scores[number] > scores[fitting[0]] - _HOPELESSLY_BEHIND for number in fitting)
            most = min(most, max(near, 2 * self.top))
        return fitting, min(most, len(fitting))

    def _checked(self, comparison: Comparison, wanted: int, taken: list[int]) -> Iterator[tuple[int, Result | None]]:
        """Yields the candidates that pass, each with its result if it took a request of its own."""
        (candidates, reach), done, found = self._candidates(comparison, taken), 0, 0
        while done < reach and found < wanted:
            self.collection.on_progress(done, reach)
            numbers = candidates[done : min(done + FILES_A_REQUEST, reach)]
            request = Request(task="sift", program=self.query.program, options={"enough": wanted - found})
            verdicts = value_of(self.collection.perform(self.collection.about(numbers, request)))
            for number, verdict in zip(numbers, verdicts, strict=False):
                result = self._explained(number) if verdict.get("is_video") else None
                done += 1
                if error := result.error if result else verdict.get("error"):
                    self.collection.fail(number, error)
                elif result.value is True if result else verdict["holds"]:
                    yield number, result
                    if (found := found + 1) == wanted:
                        break
        self.checked = done
        self.unchecked = len(candidates) - done if found < wanted else 0


def _best(scores: dict[int, float], count: int) -> list[int]:
    return heapq.nlargest(count, scores, scores.__getitem__)
