"""What words mean in a drawing of shapes."""

from dataclasses import dataclass

from seewhy.core.boxes import Box, in_pixels, share_inside
from seewhy.language import nouns
from seewhy.media.images import Picture
from seewhy.perception.senses import Senses
from seewhy.perception.shapes import SHAPE_WORDS, find_shapes

_ADJECTIVES = {"round": "circle", "circular": "circle", "triangular": "triangle", "rectangular": "rectangle"}


@dataclass(frozen=True)
class Shape:
    kind: str
    box: Box
    colour: list[int]

    def fits(self, description: str) -> float | None:
        kinds = _kinds_named(_ADJECTIVES.get(description, description))
        return None if kinds is None else float(self.kind in kinds)


def _kinds_named(word: str) -> set[str] | None:
    return next((SHAPE_WORDS[form] for form in nouns.singulars(word) if form in SHAPE_WORDS), None)


def drawn_shapes(senses: Senses, picture: Picture) -> list[Shape]:
    """Empty for a photograph."""
    found = senses.cache.get(("shapes", picture.digest), lambda: find_shapes(picture.pixels))
    return [Shape(part["kind"], in_pixels(part["box"], picture.box), part["colour"]) for part in found]


def find_drawn(senses: Senses, picture: Picture, name: str) -> tuple[list[Shape], str] | None:
    """The shapes that a phrase's last word names, and the words before it. None for a photograph or another word."""
    description, _, head = nouns.cleaned(name).rpartition(" ")
    kinds = _kinds_named(head)
    shapes = drawn_shapes(senses, picture) if kinds else []
    if not kinds or not shapes:
        return None
    panels = [shape for shape in shapes if shape.kind == "panel"]
    if panels and (kinds == {"panel"} or (description in ("grey", "gray") and "square" in kinds)):
        return panels, "" if description in ("grey", "gray") else description
    kinds = SHAPE_WORDS["rectangle"] if kinds == {"panel"} else kinds
    return [shape for shape in shapes if shape.kind in kinds], description


def frame_of(senses: Senses, picture: Picture, box: Box) -> Box:
    """The panel that holds the box, or else the image."""
    panels = (shape.box for shape in drawn_shapes(senses, picture) if shape.kind == "panel" and shape.box != box)
    return next((panel for panel in panels if share_inside(box, panel) > 0.9), picture.box)
