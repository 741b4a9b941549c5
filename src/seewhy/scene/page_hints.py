"""Helps the VLM with a document: chooses the page, tells it the text, and checks its answer against that text."""

from collections.abc import Sequence
from typing import NamedTuple

from seewhy.core.boxes import Box
from seewhy.core.question import Question
from seewhy.documents import phrases
from seewhy.documents.lookup import Lookup
from seewhy.language import documents, labels
from seewhy.language.asked import asked_in
from seewhy.media.images import Picture
from seewhy.media.pages import Page, pages_of
from seewhy.scene import reading
from seewhy.scene.perception import Perception

_HINT_CHARACTERS = 1200
_SMALL_PRINT = 0.035
_LEAST_CELLS = 4


class Checked(NamedTuple):
    text: str
    """The answer as the page spells it."""
    is_unwritten: bool = False
    """Whether it gives a number, date or name that is not on the page."""
    may_be_reckoned: bool = False


def _shared_words(question: str, text: str) -> int:
    return len(labels.stem_set(" ".join(asked_in(question).words)) & labels.stem_set(text))


def pages_about(perception: Perception, picture: Picture, question: str) -> list[Page]:
    """Lists the pages by how many of the question's words they have; of equals, the first comes first."""
    if len(pages := pages_of(picture)) == 1:
        return pages
    shared = [_shared_words(question, layout.text) for layout in reading.layouts(perception, picture, picture.box)]
    return [pages[place] for place in sorted(range(len(pages)), key=lambda place: -shared[place])]


def page_about(perception: Perception, picture: Picture, question: Question) -> Picture:
    pages = pages_about(perception, picture, question.plain)
    return picture if len(pages) == 1 else pages[0].picture()


def text_hint(perception: Perception, shown: Sequence[tuple[Picture, Box]], question: Question) -> str:
    """Gives the text by rows, if some is too small for the VLM, which reads large print better unprompted.

    Of a long text it keeps the rows that share words with the question, their neighbours, and the first ones.
    """
    rows, has_small_print = [], False
    for picture, box in shown:
        layout = reading.layout_of(perception, pages_of(picture)[0], box)
        has_small_print |= any(cell.height < _SMALL_PRINT * (box[3] - box[1]) for cell in layout.cells)
        rows += layout.text.splitlines()
    shared = [_shared_words(question.plain, row) for row in rows]
    kept, room = [], _HINT_CHARACTERS
    for place in sorted(range(len(rows)), key=lambda at: -shared[at] - max(shared[max(at - 1, 0) : at + 2])):
        if (room := room - len(rows[place]) - 1) >= 0:
            kept.append(place)
    return "\n".join(rows[place] for place in sorted(kept)) if has_small_print else ""


def checked(perception: Perception, pictures: Sequence[Picture], question: Question, answer: str) -> Checked:
    """Looks for the VLM's answer on the pages that it was shown. Answers about photos pass as they are."""
    if question.form not in ("open", "number") or question.offered:
        return Checked(answer)
    pages = [picture for picture in pictures if reading.is_a_document(perception, picture)]
    layouts = [layout for page in pages for layout in reading.layouts(perception, page, page.box)]
    if len(pages) < len(pictures) or sum(len(layout.cells) for layout in layouts) < _LEAST_CELLS:
        return Checked(answer)
    for layout in layouts:
        for found in phrases.found_in(layout, answer)[:1]:
            return Checked(found.value.text)
    is_unwritten = any(map(str.isdecimal, answer)) or documents.asks_for_a_name(question.plain)
    may_be_reckoned = documents.asks_to_reckon(question.plain) or any(Lookup(layout).points for layout in layouts)
    return Checked(answer, is_unwritten, may_be_reckoned)
