"""What words mean in a drawing of shapes."""

from dataclasses import dataclass

from seewhy.core.boxes import Box, in_pixels, share_inside
from seewhy.language import nouns
from seewhy.language.shapes import SHAPE_WORDS, kinds_named
from seewhy.media.images import Picture
from seewhy.scene.perception import Perception
from seewhy.scene.shapes import find_shapes


@dataclass(frozen=True)
class Shape:
    kind: str
    box: Box
    color: list[int]

    def fits(self, description: str) -> float | None:
        kinds = kinds_named(description)
        return None if kinds is None else float(self.kind in kinds)


def drawn_shapes(perception: Perception, picture: Picture) -> list[Shape]:
    """Lists the shapes of a drawing. Empty for a photograph."""
    found = perception.cache.get(("drawn", picture.digest), lambda: find_shapes(picture.pixels))
    return [Shape(part["kind"], in_pixels(part["box"], picture.box), part["color"]) for part in found]


def find_drawn(perception: Perception, picture: Picture, name: str) -> tuple[list[Shape], str] | None:
    """The shapes that a phrase's last word names, and the words before it. None for a photograph or another word."""
    description, _, head = nouns.cleaned(name).rpartition(" ")
    kinds = kinds_named(head)
    shapes = drawn_shapes(perception, picture) if kinds else []
    if not kinds or not shapes:
        return None
    if kinds == {"panel"} and all(shape.kind != "panel" for shape in shapes):
        kinds = SHAPE_WORDS["rectangle"]
    return [shape for shape in shapes if shape.kind in kinds], description


def frame_of(perception: Perception, picture: Picture, box: Box) -> Box:
    """The panel that holds the box, or else the image."""
    panels = (shape.box for shape in drawn_shapes(perception, picture) if shape.kind == "panel" and shape.box != box)
    return next((panel for panel in panels if share_inside(box, panel) > 0.9), picture.box)
