"""The operations that read words. On a whole PDF or TIFF they read every page."""

from __future__ import annotations

import re
import statistics
import unicodedata
from collections.abc import Iterator, Sequence

from seewhy.core.boxes import Box, Region, area
from seewhy.core.errors import LimitError, NotFoundError, OutOfReachError, SeewhyError, UnreadableError
from seewhy.documents import phrases
from seewhy.documents.layout import Cell, Layout
from seewhy.execution.call import Call
from seewhy.execution.operation import Regions, operation
from seewhy.execution.sandbox.limits import ANSWER_CHARACTERS
from seewhy.media.pages import pages_of
from seewhy.models.roles import DETECTOR, TEXT, VLM
from seewhy.operations.objects import members_in, salience
from seewhy.scene import reading
from seewhy.scene.written_nouns import whole_pixels

_SURELY_WRITTEN, _SURELY_READ = 0.9, 0.8
_WORDS_OF_PROSE = 6
_MOST_PATCHES = 1000
_UNSEEN_BEARER = 0.7


def layouts_of(call: Call, patch: Region, *, closer: bool = False) -> Iterator[Layout]:
    call.rests_on("text")
    return reading.layouts(call.perception, call.picture(patch), patch.box, closer)


def region_of(cell: Cell, layout: Layout, patch: Region, score: float | None = None) -> Region:
    box = whole_pixels(cell.shown, layout)
    return Region(patch.image, box, cell.text[:200], cell.score if score is None else score, layout.page)


def show(call: Call, result: str, regions: Sequence[Region]) -> None:
    """Fills in the step, naming the page if the file has several."""
    if page := next((region.page for region in regions), 0):
        call.step["page"] = page
    is_one_page = page and all(region.page == page for region in regions)
    call.show(f"{result} (page {page})" if is_one_page else result, regions)


def _closer(call: Call, patch: Region, layout: Layout) -> Layout:
    return reading.layout_of(call.perception, pages_of(call.picture(patch), layout.page)[0], patch.box, closer=True)


def _unreadable(call: Call, what: str) -> SeewhyError:
    """Words the error for a script that the reader lacks. A small VLM would only guess; a strong one may read it."""
    reason = f"{what} that the text reader cannot read; it reads Latin, Chinese and Japanese writing"
    if call.perception.model(VLM).capabilities.is_suggestible:
        return UnreadableError(f"{reason}. Name a VLM that reads it with --vlm")
    return OutOfReachError(reason)


def is_mostly_unread(layout: Layout) -> bool:
    unread = sum(area(line["box"]) for line in layout.lines if not line["text"])
    return unread > sum(area(line["box"]) for line in layout.lines if line["text"] and line["score"] >= _SURELY_READ)


def check_script(call: Call, layout: Layout) -> None:
    if is_mostly_unread(layout):
        raise _unreadable(call, "the text is in a script")


def _scripts(text: str) -> set[str]:
    names = {unicodedata.name(letter, "?").split()[0].title() for letter in set(text) if letter.isalpha()}
    return names - {"Latin", "Cjk", "Hiragana", "Katakana", "Katakana-Hiragana", "Ideographic", "Fullwidth", "Micro"}


def _check_wanted_script(call: Call, layout: Layout, text: str) -> None:
    """Refuses to say that words are absent from writing whose script the reader would not have recognised."""
    is_read = any(line["score"] < 1 for line in layout.lines)
    if is_read and (lacking := _scripts(text) - _scripts(layout.text)):
        raise _unreadable(call, f"the words are in {min(lacking)}, a script")


def _as_written(layout: Layout) -> str:
    """Gives a page's text by rows. A PDF's prose keeps its own order, which follows its columns."""
    lines = [line["text"] for line in layout.lines if line["score"] == 1]
    is_own = lines and len(lines) == len(layout.lines)
    is_prose = is_own and statistics.median(len(line.split()) for line in lines) >= _WORDS_OF_PROSE
    return "\n".join(lines) if is_prose else layout.text


@operation("ImagePatch", role=TEXT, style="found")
def read_text(call: Call, patch: Region) -> str:
    """The text written in this patch, with its line breaks. Raises if none can be read."""
    texts, regions, lines = list[str](), [], []
    for layout in layouts_of(call, patch):
        check_script(call, layout)
        if not (
            reading.fill_a_page(layout.lines, call.picture(patch)) and reading.sureness(layout.lines) > _SURELY_READ
        ):
            layout = max(layout, _closer(call, patch, layout), key=lambda one: reading.letters_surely_read(one.lines))
        texts += filter(None, [_as_written(layout)])
        if sum(map(len, texts)) <= ANSWER_CHARACTERS:
            regions += [region_of(cell, layout, patch) for cell in layout.cells]
            lines += [(patch.image, line) for line in layout.lines if line["text"]]
        if any(not line["text"] for line in layout.lines):
            call.rests_on("text", _UNSEEN_BEARER)
    text = "\n\n".join(texts)
    show(call, re.sub(r"\s+", " ", text[:300]), regions)
    if not text:
        raise NotFoundError("no text could be read")
    call.trace.lines_read, call.trace.text_read = lines, text
    return text


def _chance_written(layout: Layout, text: str) -> float:
    return phrases.chance_written([cell.text for cell in layout.cells], [cell.score for cell in layout.cells], text)


@operation("ImagePatch", role=TEXT, style="found")
def says(call: Call, patch: Region, text: str) -> bool:
    """Whether these whole words are written in this patch, ignoring case and punctuation."""

    def search() -> tuple[float, list[Region]]:
        best: tuple[float, list[Region]] = (0.0, [])
        for layout in layouts_of(call, patch):
            chance = _chance_written(layout, text)
            if chance < _SURELY_WRITTEN and len(pages_of(call.picture(patch))) == 1:
                _check_wanted_script(call, layout, text)
                closer = _closer(call, patch, layout)
                if (closer_chance := _chance_written(closer, text)) >= chance:
                    layout, chance = closer, closer_chance
            if chance < _SURELY_WRITTEN:
                _check_wanted_script(call, layout, text)
            cells = [found.value for found in phrases.found_in(layout, text)] or layout.cells * (not layout.page)
            if chance > best[0]:
                best = chance, [region_of(cell, layout, patch) for cell in cells]
            if chance >= _SURELY_WRITTEN:
                break
        return best

    call.rests_on("text")
    chance, regions = call.once(("says", patch, text), search, 0)
    is_written = call.holds(chance, patch, "says", text)
    show(call, "yes" if is_written else "no", regions)
    return is_written


@operation("ImagePatch", role=TEXT, style="found")
def find_text(call: Call, patch: Region, text: str) -> Regions:
    """A patch for each place where these words are written, in reading order."""

    def search() -> list[Region]:
        regions = []
        for layout in layouts_of(call, patch):
            if not (found := phrases.found_in(layout, text)):
                _check_wanted_script(call, layout, text)
            if not found and len(pages_of(call.picture(patch))) == 1:
                found = phrases.found_in(_closer(call, patch, layout), text)
            regions += [region_of(one.value, layout, patch, one.chance) for one in found]
        return regions

    call.rests_on("text")
    return _shown(call, call.once(("find_text", patch, text), search, 0), f"text {text!r}")


@operation("ImagePatch", role=TEXT, style="found")
def text_lines(call: Call, patch: Region) -> Regions:
    """A patch for each line or cell of text, in reading order. Its `name` is the text."""
    regions = [region_of(cell, layout, patch) for layout in layouts_of(call, patch) for cell in layout.cells]
    return _shown(call, regions, "text")


def _shown(call: Call, regions: list[Region], name: str) -> Regions:
    if len(regions) > _MOST_PATCHES:
        raise LimitError(
            f"there are {len(regions):,} places, over the limit of {_MOST_PATCHES:,}; take a page at a time"
        )
    show(call, f"{len(regions)} found", regions)
    return Regions(regions, name)


@operation("ImagePatch", style="plain")
def pages(call: Call, patch: Region) -> Regions:
    """A patch for each page of a PDF or TIFF. Any other image has one."""
    picture = call.picture(patch)
    found = [
        Region(patch.image, page.box, "", page=page.number * (picture.page_count > 1)) for page in pages_of(picture)
    ]
    call.show(f"{len(found)} pages" if len(found) > 1 else "1 page")
    return Regions(found, "page")


@operation("ImagePatch", role=DETECTOR, style="found")
def bearer(call: Call, patch: Region, object_name: str) -> Region:
    """The object of that name that has text on it. In a close-up, which shows no more than that, it is this patch."""
    picture = call.picture(patch)

    def letters_on(box: Box) -> int:
        return sum(len(line["text"]) for line in reading.lines_in(call.perception, picture, box))

    lines = reading.lines_in(call.perception, picture, patch.box)
    if len(pages_of(picture)) > 1 or (reading.fill_a_page(lines, picture) and not reading.is_scattered(lines)):
        call.show("the whole page", [patch])
        return patch
    members = members_in(call, patch, object_name)
    if meant := [member for member in members if letters_on(member.box)] or members:
        place = call.sample.choose([salience(member) for member in meant], patch.image, "bearer", object_name)
        call.show("found" if len(meant) == 1 else f"1 of {len(meant)}", meant, kept=[place])
        return meant[place]
    if lines and reading.is_scattered(lines) and not reading.is_a_document(call.perception, picture):
        raise NotFoundError(f"no {object_name} was found, and there is text in several places")
    call.rests_on("text", _UNSEEN_BEARER)
    call.show("none seen; taking the whole image", [patch])
    return patch
