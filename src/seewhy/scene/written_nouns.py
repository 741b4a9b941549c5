"""On a document a noun is a word to look for: a receipt lists bananas, and shows none."""

import re
from collections.abc import Iterator

from seewhy.core.boxes import Box, Region, around, in_pixels, share_inside
from seewhy.documents import fields, marks, tables
from seewhy.documents.labelling import Mention, mentions
from seewhy.documents.layout import Cell, Layout, joined
from seewhy.documents.lookup import Lookup
from seewhy.language import labels, nouns
from seewhy.language.colors import is_color
from seewhy.language.documents import BEARERS, CONTROLS, state_named
from seewhy.media.images import Picture
from seewhy.media.pages import pages_of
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
    return [region for region in found if region.quantity] if found and cells >= _LEAST_CELLS else None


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
    """Yields a field's value, the cells of a column, or else the words themselves, each with its quantity."""
    lookup = Lookup(layout)
    is_a_field = labels.concept_of(name) == "title" or labels.kind_of(name) != "text"
    if is_a_field and (found := lookup.value(name)):
        yield found.value.shown, 1
        return
    if not (written := [mention for mention in mentions(layout, name) if mention.weight >= _LEAST_WEIGHT]):
        return
    is_a_heading = any(mention.fit >= _LEAST_WEIGHT and len(layout.row_of(mention.cell)) > 2 for mention in written)
    if is_a_heading and len(column := tables.column(layout, name)) > 1 and not _count_at(layout, written[0]):
        # "Hours" or "Guests" heads numbers of them, and "Room" or "Parcels" heads names.
        are_counts = _is_plural(written[0]) and all(re.fullmatch(r"\d{1,4}", found.value.text) for found in column)
        yield from ((found.value.shown, int(found.value.text) if are_counts else 1) for found in column)
        return
    bars: dict[Cell, Box | None] = {point.name: point.mark for point in lookup.points}
    for mention in written:
        counted = None if bars else _count_at(layout, mention)
        quantity = tables.quantity_of(layout, mention.cell)
        yield (
            bars.get(mention.cell) or mention.words.shown,
            counted if quantity == 1 and counted is not None else quantity,
        )


def _is_plural(mention: Mention) -> bool:
    return len([*nouns.singulars(mention.words.text.lower())]) > 1


def _count_at(layout: Layout, mention: Mention) -> int | None:
    """Gives the whole number that a plural is labelled with, as in "Guests: 2" or "3 unread messages"."""
    is_plural = _is_plural(mention)
    found = max(fields.values_at(layout, mention, "number"), key=lambda one: one.chance, default=None)
    if not (is_plural and found and found.chance > 0.6 and re.fullmatch(r"\d{1,3}(?:[,.]?\d{3})*", found.value.text)):
        return None
    return int(re.sub(r"\D", "", found.value.text))


def written_fit(perception: Perception, picture: Picture, region: Region, description: str) -> float | None:
    """Gives the chance that a thing which a document names fits a description, by the text around it.

    None for a thing that is shown, for a colour, or if the text does not tell.
    """
    is_written = any(
        key[-1] == region.name and believed.method == "text" for key, believed in perception.beliefs.items()
    )
    if not is_written or is_color(description.lower()):
        return None
    layout = reading.layout_of(perception, pages_of(picture)[0], picture.box)
    cell = max(layout.cells, key=lambda cell: share_inside(region.box, cell.shown), default=None)
    if cell and not set(labels.stems_of(region.name)) & set(labels.stems_of(cell.text)):
        row = joined(layout.row_of(cell)).text  # It is one of a column.
        return _FOUND if set(labels.stems_of(description)) <= set(labels.stems_of(row)) else 1 - _FOUND
    lookup = Lookup(layout)
    found = None if state_named(description) else lookup.verdict(description, "on")
    found = found or lookup.verdict(region.name, description)
    return 0.5 + (found.chance if found.agrees else -found.chance) / 2 if found else None
