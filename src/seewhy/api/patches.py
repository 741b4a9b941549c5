"""`ImagePatch` and `Patches`. Their signatures and docstrings are the planner's prompt and the reference page."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from seewhy.api.channel import Image, perceive
from seewhy.api.terms import Edge, Order, Relation, Side
from seewhy.core.errors import NotFoundError


class ImagePatch:
    """A rectangle of an image. The origin is the bottom left, and y grows upward."""

    left: int
    lower: int
    right: int
    upper: int
    width: int
    height: int
    area: int
    horizontal_center: float
    vertical_center: float
    name: str
    score: float

    def __init__(
        self,
        image: Image,
        left: float | None = None,
        lower: float | None = None,
        right: float | None = None,
        upper: float | None = None,
    ) -> None:
        if isinstance(image, ImagePatch):
            image = image._image
        if isinstance(image, list):
            raise ValueError(f"the program was written for one image, but the scene has {len(image)}")
        if not isinstance(image, Image):
            raise TypeError(f"ImagePatch takes the image, not {type(image).__name__}")
        self._image: Image = image
        self.left = _clamped(left or 0, 0, image.width)
        self.lower = _clamped(lower or 0, 0, image.height)
        self.right = _clamped(image.width if right is None else right, self.left, image.width)
        self.upper = _clamped(image.height if upper is None else upper, self.lower, image.height)
        self.width, self.height = self.right - self.left, self.upper - self.lower
        self.area = self.width * self.height
        self.horizontal_center, self.vertical_center = (self.left + self.right) / 2, (self.lower + self.upper) / 2
        self.name, self.score = "", 1.0

    # These two methods are the only place where the programs' origin and the top-left one meet.
    def _region(self) -> dict[str, Any]:
        box = [self.left, self._image.height - self.upper, self.right, self._image.height - self.lower]
        return {"image": self._image._index, "box": box, "name": self.name, "score": self.score}

    def _patch(self, region: dict[str, Any]) -> ImagePatch:
        x0, y0, x1, y1 = region["box"]
        patch = ImagePatch(self._image, x0, self._image.height - y1, x1, self._image.height - y0)
        patch.name, patch.score = region["name"], region["score"]
        return patch

    def _key(self) -> tuple[int, ...]:
        return (self._image._index, self.left, self.lower, self.right, self.upper)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ImagePatch) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"ImagePatch({self.left}, {self.lower}, {self.right}, {self.upper})"

    def find(self, object_name: str) -> Patches:
        """Every such object in this patch, best first. "object" finds anything."""
        found = Patches(map(self._patch, perceive("find", region=self._region(), name=object_name)))
        found._name = object_name
        return found

    def exists(self, object_name: str) -> bool:
        """Whether there is such an object in this patch."""
        return perceive("exists", region=self._region(), name=object_name)

    def count(self, object_name: str) -> int:
        """How many such objects are in this patch."""
        return len(self.find(object_name))

    def the(self, object_name: str) -> ImagePatch:
        """The one object that is meant. Raises if there is none."""
        region = perceive("the", region=self._region(), name=object_name)
        if region is None:
            raise NotFoundError(f"no {object_name} was found")
        return self._patch(region)

    def matches(self, *descriptions: str) -> bool:
        """Whether this object fits every description, such as "red" or "wearing a hat"."""
        return all(perceive("matches", regions=[self._region()], description=text) for text in descriptions)

    def verify_property(self, object_name: str, property: str) -> bool:
        """Whether the named object, which this patch shows, has the property."""
        return perceive("verify", region=self._region(), name=object_name, description=property)

    def best_text_match(self, option_list: list[str], prefix: str | None = None) -> str:
        """The option that describes this patch best. A prefix goes before each option."""
        options = list(option_list)
        return options[perceive("best_text", region=self._region(), options=options, prefix=prefix or "")]

    def color(self) -> str:
        """This object's main colour, as an everyday word."""
        return perceive("color", region=self._region())

    def is_related(self, relation: Relation, other: ImagePatch | Patches) -> bool:
        """Whether this object stands in the relation to the other, or to any of them, as the viewer sees it."""
        return bool(Patches([self]).related(relation, other))

    def is_at(self, side: Side) -> bool:
        """Whether this object is in that part of the image."""
        return bool(Patches([self]).at(side))

    def compute_depth(self) -> float:
        """The median depth of this patch. Larger is farther; only comparisons within one image mean anything."""
        return perceive("depth", region=self._region())

    def read_text(self) -> str:
        """The text written in this patch, in reading order. Raises if none can be read."""
        text = perceive("read", region=self._region())
        if not text:
            raise NotFoundError("no text could be read")
        return text

    def says(self, text: str) -> bool:
        """Whether these words are written in this patch, ignoring case and punctuation."""
        return perceive("says", region=self._region(), text=text)

    def simple_query(self, question: str | None = None) -> str:
        """The vision-language model's short answer about this patch. With no question: what is this?"""
        return perceive("query", regions=[self._region()], question=question or "What is this?")

    def llm_query(self, question: str, long_answer: bool = True) -> str:
        """A language model's answer from general knowledge. It does not see the image."""
        return perceive("llm", question=question, long_answer=bool(long_answer))

    def crop(self, left: float, lower: float, right: float, upper: float) -> ImagePatch:
        """A new patch, in the whole image's pixels."""
        return ImagePatch(self._image, left, lower, right, upper)

    def overlaps_with(self, left: float, lower: float, right: float, upper: float) -> bool:
        """Whether this patch touches or overlaps that rectangle."""
        return self.left <= right and self.right >= left and self.lower <= upper and self.upper >= lower


class Patches(list[ImagePatch]):
    """A list of patches, with methods that narrow it."""

    _name = "object"

    def _subset(self, patches: Iterable[ImagePatch], wording: str) -> Patches:
        subset = Patches(patches)
        subset._name = f"{self._name} {wording}".strip()
        return subset

    def _passing(self, operation: str, wording: str, *, negated: bool = False, **arguments: Any) -> Patches:
        """`operation` answers with the places of the patches that pass, best first."""
        places = perceive(operation, regions=regions_of(self), **arguments) if self else []
        if negated:
            return self._subset((patch for place, patch in enumerate(self) if place not in places), f"not {wording}")
        return self._subset((self[place] for place in places), wording)

    def where(self, description: str) -> Patches:
        """Those that fit a description, such as "red" or "wearing a hat", best first."""
        return self._passing("matches", f"({description})", description=description)

    def where_not(self, description: str) -> Patches:
        """Those that do not fit a description."""
        return self._passing("matches", f"({description})", negated=True, description=description)

    def related(self, relation: Relation, others: Patches | ImagePatch) -> Patches:
        """Those that stand in the relation to any of the others, as the viewer sees it."""
        return self._passing("relate", f"{relation} {_name_of(others)}", relation=relation, others=regions_of(others))

    def not_related(self, relation: Relation, others: Patches | ImagePatch) -> Patches:
        """Those that stand in the relation to none of the others."""
        wording = f"{relation} {_name_of(others)}"
        return self._passing("relate", wording, negated=True, relation=relation, others=regions_of(others))

    def at(self, side: Side) -> Patches:
        """Those in that part of the image."""
        return self._passing("at", f"at the {side}", side=side)

    def touching_edge(self, edge: Edge) -> Patches:
        """Those that touch an edge of the image or, in a diagram, of their panel."""
        return self._passing("edge", "at an edge", edge=edge)

    def clear_of_edge(self, edge: Edge) -> Patches:
        """Those that do not touch that edge."""
        return self._passing("edge", "at an edge", negated=True, edge=edge)

    def sorted_by(self, order: Order) -> Patches:
        """The same patches, starting with the leftmost, largest, nearest and so on."""
        return self._passing("order", "", order=order)

    def pick(self, order: Order, place: int = 1) -> ImagePatch:
        """The leftmost, largest, nearest and so on; `place=2` is the second. Raises if there are too few."""
        if place < 1:
            raise ValueError("places count from 1")
        if len(self) < place:
            raise NotFoundError(f"only {len(self)} {self._name} found" if self else f"no {self._name} was found")
        return self.sorted_by(order)[place - 1]

    def one(self) -> ImagePatch:
        """The one that is meant. Raises if there is none."""
        if not self:
            raise NotFoundError(f"no {self._name} was found")
        return self[perceive("one", regions=regions_of(self)) if len(self) > 1 else 0]

    def all(self, description: str) -> bool:
        """Whether every one fits a description. Raises if there are none."""
        if not self:
            raise NotFoundError(f"no {self._name} was found")
        return not self.where_not(description)


def _clamped(value: float, low: int, high: int) -> int:
    return round(min(max(value, low), high))


def _name_of(patches: Patches | ImagePatch) -> str:
    return patches.name if isinstance(patches, ImagePatch) else getattr(patches, "_name", "another")


def regions_of(patches: Iterable[ImagePatch] | ImagePatch) -> list[dict[str, Any]]:
    members = [patches] if isinstance(patches, ImagePatch) else list(patches)
    for member in members:
        if not isinstance(member, ImagePatch):
            raise TypeError(f"expected a patch, not {type(member).__name__}")
    return [member._region() for member in members]
