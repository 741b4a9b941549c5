"""PDF files, through PDFium: their pages as pixels, and their text layers."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
from PIL import Image

from seewhy.core.boxes import Box, area, around, centre, share_inside
from seewhy.core.errors import InputError
from seewhy.core.text import TextLine

_PIXELS_A_POINT = 150 / 72
_LONGEST_SIDE = 30_000
_GRID = 1 << 20
_MOST_CHARACTERS = 100_000
_LEAST_IMAGE = 0.02
_LOCK = threading.RLock()
"""PDFium is not thread-safe, even across documents."""


class Pdf:
    is_a_document = True

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        with self._opened() as document:
            self.page_count = len(document)

    @contextmanager
    def _opened(self) -> Iterator[pdfium.PdfDocument]:
        # An open document keeps the fonts and images of every page that it has shown.
        try:
            with _LOCK, closing(pdfium.PdfDocument(self._data)) as document:
                document.init_forms()
                yield document
        except pdfium.PdfiumError as error:
            is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
            fault = "needs a password; save a copy without one" if is_locked else "is cut off or damaged"
            raise InputError(f"{self._name}: the PDF {fault}") from None

    @contextmanager
    def _page(self, number: int) -> Iterator[pdfium.PdfPage]:
        with self._opened() as document:
            if document.formenv:
                # What was typed into a form belongs to the text layer only once the page is flattened.
                with closing(document[number - 1]) as page:
                    page.flatten()
            yield document[number - 1]

    def size(self, number: int) -> tuple[int, int]:
        with self._opened() as document:
            width, height = document.get_page_size(number - 1)
        scale = min(_PIXELS_A_POINT, _LONGEST_SIDE / max(width, height, 1))
        return max(round(width * scale), 1), max(round(height * scale), 1)

    def render(self, number: int, longest_side: int) -> Image.Image:
        with self._page(number) as page:
            return page.render((longest_side - 0.01) / max(*page.get_size(), 1)).to_pil().convert("RGB")

    def text_layer(self, number: int) -> tuple[list[TextLine], bool]:
        """Gives a page's own text with boxes as shares, and whether that is all: a scan or a picture may hold more."""
        with self._page(number) as page:
            placing = pdfium.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))

            def in_shares(bounds: Box) -> Box:
                (x0, y0), (x1, y1) = placing.to_bitmap(*bounds[:2]), placing.to_bitmap(*bounds[2:])
                return min(x0, x1) / _GRID, min(y0, y1) / _GRID, max(x0, x1) / _GRID, max(y0, y1) / _GRID

            lines = []
            for words in _lines_of(page.get_textpage()):
                placed = [(text, box) for text, bounds in words if _is_on_the_page(box := in_shares(bounds))]
                if placed:
                    texts, boxes = zip(*placed, strict=True)
                    lines.append(TextLine(text=" ".join(texts), score=1.0, box=around(boxes), words=list(boxes)))
            images = [in_shares(one.get_bounds()) for one in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
        written = "".join(line["text"] for line in lines)
        if not lines or written.count("\ufffd") > len(written) / 20:
            return [], False
        return lines, all(
            sum(share_inside(line["box"], image) > 0.5 for line in lines) > 2
            for image in images
            if area(image) >= _LEAST_IMAGE
        )


def _is_on_the_page(box: Box) -> bool:
    return share_inside(box, (0, 0, 1, 1)) > 0.5


def _is_off_the_line(text: pdfium.PdfTextPage, place: int, bounds: Box, last: Box) -> bool:
    """Tells whether a letter is not level with the last. PDFium gives a column of short entries as one line."""
    angle = pdfium.raw.FPDFText_GetCharAngle(text, place)
    across, down = (abs(now - before) for now, before in zip(centre(bounds), centre(last), strict=True))
    size = max(bounds[2] - bounds[0], bounds[3] - bounds[1])
    return abs(down * abs(math.cos(angle)) - across * abs(math.sin(angle))) > 0.7 * size


def _lines_of(text: pdfium.PdfTextPage) -> Iterator[list[tuple[str, Box]]]:
    """Yields each line's words, with their bounds in points."""
    words: list[tuple[str, Box]] = []
    letters: list[tuple[str, Box]] = []
    last: Box = (0, 0, 0, 0)
    count = min(text.count_chars(), _MOST_CHARACTERS)
    for place in range(count + 1):
        letter = chr(min(pdfium.raw.FPDFText_GetUnicode(text, place), 0x10FFFF)) if place < count else "\n"
        # PDFium marks a hyphen that ends a line with this code, and then leaves the line break out.
        is_hyphen = letter in "\x02\ufffe"
        if not letter.isspace():
            shown = "-" if is_hyphen else letter if letter.isprintable() else "\ufffd"
            bounds = text.get_charbox(place, loose=True)
            if words and not letters and _is_off_the_line(text, place, bounds, last):
                yield words
                words = []
            letters.append((shown, last := bounds))
        if letters and (letter.isspace() or is_hyphen):
            words.append(("".join(shown for shown, _ in letters), around([bounds for _, bounds in letters])))
            letters = []
        if words and (letter in "\r\n" or is_hyphen):
            yield words
            words = []
