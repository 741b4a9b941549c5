"""Puts a question to the words on a page, with the models that understand them."""

import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from seewhy.core.arrays import Array
from seewhy.core.boxes import Box
from seewhy.core.errors import ModelError
from seewhy.core.request import Progress
from seewhy.documents import answers, charts, claims, comprehension, entries, essentials
from seewhy.documents.charts.points import Point
from seewhy.documents.layout import Found, Layout
from seewhy.documents.relevance import Contents, Relevance, contents_of
from seewhy.documents.roles import COMPREHENDER, EMBEDDER, EXTRACTOR
from seewhy.language.asked import asked_in
from seewhy.media.images import Picture
from seewhy.media.pages import Page, pages_of
from seewhy.scene import reading
from seewhy.scene.page_hints import pages_about
from seewhy.scene.perception import Perception

_PAGES_READ, _LEAST_CHARTED = 3, 0.1
_PHRASE, _PHRASES_OF_A_PAGE = re.compile(r"[^\W\d]{2} [^\W\d]{2}"), 14
"""A bill or a dashboard has so many beside its chart."""
_FIGURE, _LARGE = re.compile(r"(?!(?:19|20)\d\d$)\W?\d[\d.,]* ?\S{0,3}"), 1.5


def _embedded(perception: Perception, key: tuple[str, ...], texts: Sequence[str]) -> Array:
    return perception.once(EMBEDDER, (*key, *texts), lambda embedder: embedder.embed(texts))


class PageReader:
    def __init__(self, perception: Perception, page: Page, box: Box) -> None:
        self._perception, self._digest = perception, page.digest
        self.layout: Layout = reading.layout_of(perception, page, box)
        key = ("contents", page.digest, tuple(box), perception.model(EMBEDDER).identity)
        self.contents: Contents = perception.cache.transient(key, self._contents)

    def _contents(self) -> Contents:
        # With the page's digest in their keys, its words are erased with its runs.
        embed = partial(_embedded, self._perception, (self._digest,))
        return contents_of(
            entries.statements_of(entries.grid_of(self.layout, embed)), essentials.of(self.layout), embed
        )

    def relevance(self, question: str) -> Relevance:
        return Relevance(self.contents, asked_in(question), partial(_embedded, self._perception, ()))

    def extract(self, question: str, text: str) -> Array:
        key = (self._digest, question, text)
        return self._perception.once(EXTRACTOR, key, lambda extractor: extractor.extract(question, text))

    def answer(self, question: str) -> Found | None:
        if not self.contents.entries:
            return None
        best, offers = answers.answer(self.contents, relevance := self.relevance(question), self.extract)
        if not best or best.chance >= comprehension.CLEAR:
            return best
        given = relevance.asked.text, comprehension.text_for(self.contents, relevance)

        def chances_of(proposals: Sequence[str]) -> dict[str, float]:
            key = (self._digest, *given, *proposals)
            return self._perception.once(COMPREHENDER, key, lambda model: model.chances_of_answers(*given, proposals))

        read = partial(comprehension.answer, self.contents, relevance.asked, offers, chances_of)
        return self._if_comprehended(read) or best

    def verdict(self, question: str) -> Found | None:
        if not self.contents.entries:
            return None
        told = claims.verdict(self.contents, relevance := self.relevance(question))
        if told.chance >= comprehension.CLEAR:
            return told
        given = relevance.asked.text, comprehension.text_for(self.contents, relevance)

        def reconsidered() -> Found:
            key = (self._digest, "yes", *given)
            yes = self._perception.once(COMPREHENDER, key, lambda model: model.chance_of_yes(*given))
            return comprehension.verdict(told, yes)

        return self._if_comprehended(reconsidered) or told

    def _if_comprehended(self, read: Callable[[], Found]) -> Found | None:
        try:
            return read()
        except ModelError as error:
            self._perception.listener(Progress(f"The page was read by its labels alone: {error}", note=True))
            return None


def readers(perception: Perception, picture: Picture, box: Box, question: str) -> Iterator[PageReader]:
    """Yields a reader for each of the few pages that have most of the question's words."""
    for page in pages_about(perception, picture, question)[:_PAGES_READ]:
        yield PageReader(perception, page, box)


def _has_tiles(layout: Layout, points: list[Point]) -> bool:
    """Tells whether large figures stand apart from the chart, as on a dashboard."""
    least = _LARGE * statistics.median(cell.height for cell in layout.cells)
    charted = {word for point in points for word in (*point.name.words, *point.figure.words)}
    figures = [cell for cell in layout.cells if _FIGURE.fullmatch(cell.text) and charted.isdisjoint(cell.words)]
    return sum(cell.height > least for cell in figures) > 1


def is_worded(perception: Perception, picture: Picture) -> bool:
    """Tells a document whose words say what it holds from a photo, and from a chart, whose marks say that."""

    def is_a_chart() -> bool:
        layout = reading.layout_of(perception, pages_of(picture)[0], picture.box)
        points = charts.points_of(layout)
        charted = {word for point in points for cell in (point.name, point.series) if cell for word in cell.words}
        phrases = [cell for cell in layout.cells if charted.isdisjoint(cell.words) and _PHRASE.search(cell.text)]
        is_mostly_charted = len(points) > len(layout.cells) * _LEAST_CHARTED and len(phrases) < _PHRASES_OF_A_PAGE
        return is_mostly_charted and not _has_tiles(layout, points)

    if not reading.reads_as_a_document(perception, picture):
        return False
    return len(pages_of(picture)) > 1 or not perception.cache.get(("only a chart", picture.digest), is_a_chart)
