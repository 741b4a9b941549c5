"""Finds the candidates for any noun, each with the chance that it is one."""

from dataclasses import dataclass, replace

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region, areas, in_pixels, share_inside, without_duplicates
from seewhy.core.odds import sigmoids
from seewhy.language import nouns
from seewhy.media.images import Picture
from seewhy.perception import attributes, calibration, proposals
from seewhy.perception.drawings import find_drawn
from seewhy.perception.protocols import FINDER
from seewhy.perception.senses import Senses

LEAST_CHANCE = 0.04
_LEAST_FOR_THE_BEST = 0.005
"""Most faint boxes are nothing, but the best one of a kind that someone names is often right."""
_WORTH_VERIFYING = 0.12
_SPECK, _PROMINENT = 0.002, 0.04
"""Shares of the image."""


@dataclass(frozen=True)
class Found:
    regions: list[Region]
    method: str
    """drawing, detector, narrower, wider, finder or proposals."""

    @property
    def can_rule_out(self) -> bool:
        """Whether finding none means that there are none."""
        return self.method not in ("wider", "proposals")


def _regions(rows: Array, picture: Picture, within: Region, names: list[str]) -> list[Region]:
    faint = rows[rows[:, 4] >= _LEAST_FOR_THE_BEST]
    regions = _inside(
        [Region(within.image, in_pixels(row, picture.box), names[int(row[5])], float(row[4])) for row in faint], within
    )
    return [region for region in regions if region.score >= LEAST_CHANCE] or regions[:1]


def _inside(regions: list[Region], within: Region) -> list[Region]:
    """Those mostly inside, cut to fit; and one that holds the whole of a crop, since the crop then shows it."""
    left, top, right, bottom = within.box
    return [
        replace(region, box=(max(x0, left), max(y0, top), min(x1, right), min(y1, bottom)))
        for region in regions
        for x0, y0, x1, y1 in [region.box]
        if share_inside(region.box, within.box) >= 0.5
        or (not within.name and share_inside(within.box, region.box) >= 0.8)
    ]


def detected(senses: Senses, picture: Picture, closer: bool) -> Array:
    looks = [senses.detections(picture, is_closer) for is_closer in (False, True)[: 1 + closer]]
    return senses.cache.transient(
        ("calibrated", picture.digest, closer),
        lambda: calibration.calibrated(looks, senses.toolbox.name("detector") or ""),
    )


def find(senses: Senses, picture: Picture, within: Region, name: str, closer: bool = False) -> Found:
    """Candidates, best first. With `closer`, the detector has a second look."""
    if drawn := find_drawn(senses, picture, name):
        shapes, description = drawn
        regions = [
            Region(within.image, shape.box, name) for shape in shapes if share_inside(shape.box, within.box) >= 0.5
        ]
        if description:
            regions = [
                replace(region, score=attributes.fits(senses, picture, region, description)) for region in regions
            ]
        return Found([region for region in regions if region.score >= LEAST_CHANCE], "drawing")
    meaning = nouns.meaning_of(name, senses.labels())
    if meaning and (meaning.scope != "wider" or meaning.word == "object" or not senses.toolbox.name(FINDER)):
        return _among_detections(senses, picture, within, meaning, closer)
    noun = nouns.singular(nouns.cleaned(name))
    if senses.toolbox.name(FINDER):
        rows = senses.open_detections(picture, noun).copy()
        rows[:, 4] = sigmoids(calibration.default_log_odds(rows[:, 4], FINDER))
        return Found(_regions(rows, picture, within, [name]), "finder")
    return Found(_regions(proposals.propose(senses, picture, noun), picture, within, [name]), "proposals")


def _among_detections(senses: Senses, picture: Picture, within: Region, meaning: nouns.Meaning, closer: bool) -> Found:
    labels = senses.labels()
    rows = detected(senses, picture, closer)
    rows = rows[np.isin(rows[:, 5], [index for index, label in enumerate(labels) if label in meaning.labels])]
    if len(meaning.labels) > 1:
        rows = _one_label_each(rows)
    if within.box == picture.box and meaning.word != "object":
        rows = _without_specks(rows)
    regions = _regions(rows, picture, within, labels)
    needs_verifying = meaning.scope == "narrower" or bool(meaning.phrase)
    if needs_verifying:
        regions = [
            _verified(senses, picture, region, meaning) for region in regions if region.score >= _WORTH_VERIFYING
        ]
        regions = sorted(
            (region for region in regions if region.score >= LEAST_CHANCE), key=lambda region: -region.score
        )
    if meaning.scope == "wider":
        return Found(regions, "wider")
    return Found(regions, "narrower" if needs_verifying else "detector")


def _without_specks(rows: Array) -> Array:
    """Beside a prominent object, people do not count specks of its kind in the distance. In a wide view
    they do.
    """
    sizes = areas(rows) + 1e-9
    bar = _SPECK * min(sizes[rows[:, 4] > 0.5].max(initial=0) / _PROMINENT, 1) ** 2
    rows = np.column_stack([rows[:, :4], rows[:, 4] / (1 + (bar / sizes) ** 2 * (sizes < 10 * bar)), rows[:, 5]])
    return rows[np.argsort(-rows[:, 4], kind="stable")]


def _one_label_each(rows: Array) -> Array:
    """A box that may be a car or a truck is one vehicle."""
    places = np.column_stack([rows[:, :5], np.zeros(len(rows)), np.arange(len(rows))])
    return rows[without_duplicates(places, 0.8)[:, 6].astype(int)]


def _verified(senses: Senses, picture: Picture, region: Region, meaning: nouns.Meaning) -> Region:
    chance = (
        attributes.is_kind_of(senses, picture, region, region.name, meaning.word)
        if meaning.scope == "narrower"
        else 1.0
    )
    region = replace(region, name=meaning.word)
    if meaning.phrase:
        rest = " ".join(meaning.phrase.replace(meaning.word, "", 1).split())
        if attributes.is_colour(rest) or meaning.phrase.startswith(meaning.word):
            chance *= attributes.fits(senses, picture, region, rest)
        else:
            chance *= attributes.is_kind_of(senses, picture, region, meaning.word, meaning.phrase)
    return replace(region, score=region.score * chance)
