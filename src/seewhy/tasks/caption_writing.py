"""Alt text and captions for a chart or document: its kind, its heading and what else it says."""

from dataclasses import dataclass
from statistics import median

from seewhy.core.odds import softmax
from seewhy.core.text import TextLine
from seewhy.language import captions
from seewhy.language.phrasing import with_article
from seewhy.media.images import Picture
from seewhy.scene import reading
from seewhy.scene.graphics import is_graphic
from seewhy.scene.perception import Perception

_FEWEST_LINES, _LEAST_SCORE = 3, 0.8
_HEADING_ZONE, _LONGEST_HEADING = 0.15, 120
_ALIKE, _STANDS_OUT = 0.75, 1.15
"""Ratios of lines' heights."""
_LEAST_CHANCE_OF_KIND = 0.4


@dataclass(frozen=True)
class Writing:
    heading: str
    """With the kind of picture."""
    rest: str
    confidence: float


def as_writing(perception: Perception, picture: Picture) -> Writing | None:
    """Describes the picture by its text if it is a chart or a document."""
    lines = [line for line in reading.lines_in(perception, picture, picture.box) if line["score"] >= _LEAST_SCORE]
    if len(lines) < _FEWEST_LINES or not (is_graphic(perception, picture) or reading.fill_a_page(lines, picture)):
        return None
    kinds = (*captions.CHARTS, *captions.DOCUMENTS, *captions.PHOTOS)
    chances = softmax(perception.match(picture, picture.box, [with_article(kind) for kind in kinds], 0.0))
    kind, chance = kinds[int(chances.argmax())], float(chances.max())
    if kind in captions.PHOTOS:
        return None
    is_chart = kind in captions.CHARTS
    heading = _heading(lines, picture, is_chart)
    rest = [line["text"] for line in lines if line not in heading]
    if chance < _LEAST_CHANCE_OF_KIND:
        kind, chance = "chart" if is_chart else "document", 1 - _LEAST_CHANCE_OF_KIND
    return Writing(
        captions.titled(kind, " ".join(line["text"] for line in heading)),
        captions.labelled(rest) if is_chart else captions.quoting(rest) if rest else "",
        min(chance, reading.sureness(lines)),
    )


def _height(line: TextLine) -> float:
    return line["box"][3] - line["box"][1]


def _heading(lines: list[TextLine], picture: Picture, is_chart: bool) -> list[TextLine]:
    """Gives the first words, or far larger ones near the top, and the lines that continue them if they stand out."""
    top = min(line["box"][1] for line in lines) + _HEADING_ZONE * picture.height
    candidates = [line for line in lines if line["box"][1] < top and _is_level_wording(line)]
    if not candidates:
        return []
    first = next(line for line in candidates if _height(line) >= _ALIKE * max(map(_height, candidates)))
    if _height(first) < _STANDS_OUT * median(map(_height, lines)):
        return [] if is_chart else [first]  # A chart's first words are as often a label.
    heading = [first]
    for line in lines[lines.index(first) + 1 :]:
        gap = line["box"][1] - heading[-1]["box"][3]
        continues = (
            abs(gap) < _height(first) / 2 and _height(line) >= _ALIKE * _height(first) and _is_level_wording(line)
        )
        if not (is_chart and continues) or sum(len(one["text"]) for one in (*heading, line)) > _LONGEST_HEADING:
            break
        heading.append(line)
    return heading


def _is_level_wording(line: TextLine) -> bool:
    is_level = line["box"][2] - line["box"][0] > _height(line)
    return is_level and sum(map(str.isalpha, line["text"])) > max(len(line["text"]) / 2, 2)
