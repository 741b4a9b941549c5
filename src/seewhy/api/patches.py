"""`ImagePatch` and `Patches`. Most of their methods are operations, which `stubs` adds."""

from __future__ import annotations

from typing import Any

from seewhy.api.channel import Image, ask_llm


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
    page: int
    time: float | None

    def __init__(
        self,
        image: Image | ImagePatch,
        left: float | None = None,
        lower: float | None = None,
        right: float | None = None,
        upper: float | None = None,
    ) -> None:
        if hasattr(image, "frame_from_index"):  # ViperGPT's programs write ImagePatch(video_segment, -1).
            image, left = image.frame_from_index(left or 0), None
        self.page, self._quantity = image.page if isinstance(image, ImagePatch) else 0, 1
        if isinstance(image, ImagePatch):
            image = image._image
        if isinstance(image, list):
            raise ValueError(f"the program was written for one image, but the scene has {len(image)}")
        if not isinstance(image, Image):
            raise TypeError(f"ImagePatch takes the image, not {type(image).__name__}")
        if image._clip:
            raise ValueError("ImagePatch takes one of a video's frames, such as VideoSegment(video).at(0)")
        self._image: Image = image
        self.time = image._time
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
        region = {"image": self._image._index, "box": box, "name": self.name, "score": self.score}
        region |= {"page": self.page} if self.page else {}
        return region | ({"quantity": self._quantity} if self._quantity != 1 else {})

    def _patch(self, region: dict[str, Any]) -> ImagePatch:
        x0, y0, x1, y1 = region["box"]
        patch = ImagePatch(self._image, x0, self._image.height - y1, x1, self._image.height - y0)
        patch.name, patch.score = region["name"], region["score"]
        patch.page, patch._quantity = region.get("page", 0), region.get("quantity", 1)
        return patch

    def _key(self) -> tuple[int, ...]:
        return (self._image._index, self.page, self.left, self.lower, self.right, self.upper)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ImagePatch) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"ImagePatch({self.left}, {self.lower}, {self.right}, {self.upper})"

    def count(self, object_name: str) -> int:
        """How many such objects are in this patch; on a document, the quantity that is listed."""
        return sum(found._quantity for found in self.find(object_name))  # type: ignore[attr-defined]

    def llm_query(self, question: str, long_answer: bool = True) -> str:
        """The same as the function `llm_query`."""
        return ask_llm(question, long_answer)

    def crop(self, left: float, lower: float, right: float, upper: float) -> ImagePatch:
        """A new patch, in the whole image's pixels."""
        return ImagePatch(self, left, lower, right, upper)

    def overlaps_with(self, left: float, lower: float, right: float, upper: float) -> bool:
        """Whether this patch touches or overlaps that rectangle."""
        return self.left <= right and self.right >= left and self.lower <= upper and self.upper >= lower


class Patches(list[ImagePatch]):
    """A list of patches, with methods that narrow it."""

    _name = "object"

    def __add__(self, other: Any) -> Patches:  # type: ignore[override]
        return Patches(list.__add__(self, other))


def _clamped(value: float, low: int, high: int) -> int:
    return round(min(max(value, low), high))
