"""On a document a noun is a word to look for: a receipt lists bananas, and shows none."""

import re
from collections.abc import Iterator

from seewhy.core.boxes import Box, Region, around, in_pixels
from seewhy.documents import marks, tables
from seewhy.documents.labelling import mentions
from seewhy.documents.layout import Cell, Layout
from seewhy.documents.lookup import Lookup
from seewhy.language import labels, nouns
from seewhy.language.documents import BEARERS, CONTROLS
from seewhy.media.images import Picture
from seewhy.scene import reading
from seewhy.scene.perception import Perception

_LEAST_WEIGHT, _LEAST_CELLS = 0.9, 4
_FOUND = 0.95


def written_objects(perception: Perception, picture: Picture, name: str) -> list[Region] | None:
    """Gives the places where a document names a thing, or has a control of that name.

    None if the picture is a photo, which is then not read, or if the thing may be shown rather than named.
    """
    name = nouns.cleaned(name)
    words, _, last = name.rpartition(" ")
    control = nouns.singular(last) if words and nouns.singular(last) in CONTROLS else ""
    if not control and {*nouns.singulars(name)} & {*BEARERS, *nouns.ANYTHING}:
        return None
    is_a_document = reading.is_a_document(perception, picture)
    if not (is_a_document or control):
        return None
    found, cells = [], 0
    for layout in reading.layouts(perception, picture, picture.box):
        cells += len(layout.cells)
        places = _controls(layout, words, control) if control else _named(layout, name)
        found += [Region(0, whole_pixels(box, layout), name, _FOUND, layout.page, count) for box, count in places]
    if control:
        return found if found or is_a_document else None
    return found if found and cells >= _LEAST_CELLS else None


def whole_pixels(box: Box, layout: Layout) -> Box:
    return in_pixels(
        [min(max(edge / side, 0), 1) for edge, side in zip(box, layout.box[2:] * 2, strict=True)], layout.box
    )


def _controls(layout: Layout, words: str, control: str) -> Iterator[tuple[Box, int]]:
    """Yields the controls that bear the words. Running text that has them is no button."""
    spelled = re.compile(r"\W*".join(map(re.escape, re.findall(r"\w+", words))) + r"\b", re.IGNORECASE)
    named = [
        (cell, cell.part(*found.span()))
        for cell in layout.cells
        for found in spelled.finditer(cell.text)
        if not cell.text[: found.start()][-1:].isalnum()
    ]
    alone = [(cell, part) for cell, part in named if part and len(cell.words) <= len(part.words) + 1]
    boxes = [(marks.surround(layout, cell), cell) for cell, _ in alone]
    drawn = [box for box, cell in boxes if box != cell.shown]
    if control == "column":
        cells = [found.value.shown for found in tables.column(layout, words)]
        yield from ((around([cell.shown, *cells]), 1) for cell, _ in alone[:1])
    elif boxes:
        yield from ((box, 1) for box in (drawn if control == "button" and drawn else [box for box, _ in boxes]))
    else:
        for cell, part in named:
            if (box := marks.surround(layout, cell)) != cell.shown and len(cell.words) < 6:
                yield box, 1
            elif part and (control != "button" or len(cell.words) < 6):
                yield part.shown, 1


def _named(layout: Layout, name: str) -> Iterator[tuple[Box, int]]:
    lookup = Lookup(layout)
    is_a_field = labels.concept_of(name) == "title" or labels.kind_of(name) != "text"
    if is_a_field and (found := lookup.value(name)):
        yield found.value.shown, 1
        return
    written = [mention for mention in mentions(layout, name) if mention.weight >= _LEAST_WEIGHT]
    bars: dict[Cell, Box | None] = {point.name: point.mark for point in lookup.points} if written else {}
    for mention in written:
        yield bars.get(mention.cell) or mention.words.shown, tables.quantity_of(layout, mention.cell)
