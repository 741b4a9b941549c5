"""The pages of a PDF or TIFF. Any other picture is its own single page."""

from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image

from seewhy.core.errors import InputError
from seewhy.core.text import TextLine
from seewhy.media.images import WORKING_SIDE, Picture


@dataclass(frozen=True)
class Page:
    """A page whose pixels are made only when they are needed."""

    whole: Picture
    number: int

    @property
    def _is_at_hand(self) -> bool:
        return self.number == (self.whole.page or 1)

    @property
    def digest(self) -> str:
        return self.whole.digest if self._is_at_hand else f"{self.whole.digest}#{self.number}"

    @cached_property
    def full_size(self) -> tuple[int, int]:
        return self.whole.source.size(self.number) if self.whole.source else self.whole.pixels.size

    @property
    def working_size(self) -> tuple[int, ...]:
        scale = min(WORKING_SIDE / max(self.full_size), 1)
        return self.whole.pixels.size if self._is_at_hand else tuple(round(side * scale) for side in self.full_size)

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        """The frame of the page's boxes. Programs know one size for a file, so a later page is scaled to fit it."""
        if self._is_at_hand:
            return self.whole.box
        width, height = self.full_size
        scale = min(self.whole.width / width, self.whole.height / height)
        return 0, 0, max(round(width * scale), 1), max(round(height * scale), 1)

    def pixels(self, longest_side: int = WORKING_SIDE) -> Image.Image:
        if not self.whole.source or (self._is_at_hand and longest_side == WORKING_SIDE):
            return self.whole.pixels
        return self.whole.source.render(self.number, min(longest_side, max(self.full_size)))

    def text_layer(self) -> tuple[list[TextLine], bool]:
        """Gives the text that the file itself holds, and whether the page has no other."""
        return self.whole.source.text_layer(self.number) if self.whole.source else ([], False)

    def picture(self) -> Picture:
        """Gives this page alone."""
        *_, width, height = self.box
        pixels = self.pixels()
        return replace(self.whole, digest=self.digest, width=width, height=height, pixels=pixels, page=self.number)


def pages_of(picture: Picture, number: int = 0) -> list[Page]:
    """Lists the pages that a picture stands for, or only the one with that number."""
    if only := picture.page or number:
        if only > picture.page_count:
            raise InputError(f"there is no page {only}; the file has {picture.page_count}")
        return [Page(picture, only)]
    return [Page(picture, place) for place in range(1, picture.page_count + 1)]
