"""Phrases that could pick out one object of a kind, and how well each fits each candidate."""

from collections.abc import Sequence
from functools import partial

from seewhy.core.boxes import Box, Region, area
from seewhy.execution.sampling import SAMPLE_COUNT, Sample
from seewhy.language import referring
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.media.images import Picture
from seewhy.scene import attributes, layout, objects
from seewhy.scene.perception import Perception

Fits = dict[str, list[float]]
_MOST_TO_COLOR, _MOST_LANDMARKS = 5, 4
_CLEAR_LEAD = {"largest": 0.25, "smallest": 0.25, "topmost": 0.3, "bottommost": 0.3, "leftmost": 0.1, "rightmost": 0.1}
"""How far the first must be ahead of the second, in its own size, for people to agree that it is."""


def _size_along(order: str, box: Box) -> float:
    if order in ("largest", "smallest"):
        return area(box)
    return box[2] - box[0] if order in ("leftmost", "rightmost") else box[3] - box[1]


def position_fits(noun: str, candidates: Sequence[Region]) -> Fits:
    """Scores phrases of position and size: the share of the samples in which each lands clearly on each candidate."""
    fits: Fits = {referring.definite(noun): [candidate.score for candidate in candidates]}
    boxes = [candidate.box for candidate in candidates]
    for index in range(SAMPLE_COUNT):
        sample = Sample(index)
        present = [place for place, found in enumerate(candidates) if sample.holds(found.score, found.name)]
        for order, lead in _CLEAR_LEAD.items() if len(present) > 1 else ():
            keys = layout.order_keys(order, boxes, lambda _: 0.0)
            ranked = sorted(present, key=keys.__getitem__)
            is_sideways = order in ("leftmost", "rightmost")
            ranks = min((len(ranked) + 1) // 2, referring.MOST_RANKS) if is_sideways else 1
            for rank, place in enumerate(ranked[:ranks]):
                gap = min(abs(keys[place] - keys[other]) for other in ranked if other != place)
                margin = gap / max(_size_along(order, boxes[place]), 1)
                phrase = referring.by_order(noun, order, rank)
                fits.setdefault(phrase, [0.0] * len(boxes))[place] += min(0.5 + 0.5 * margin / lead, 1) / SAMPLE_COUNT
    return fits


def all_fits(perception: Perception, picture: Picture, noun: str, candidates: Sequence[Region]) -> Fits:
    fits = position_fits(noun, candidates)
    if len(candidates) == 1:
        return fits
    if len(candidates) <= _MOST_TO_COLOR and noun != "person":
        likeliest = {
            int(attributes.color_probabilities(perception, picture, candidate).argmax()) for candidate in candidates
        }
        for color in (EVERYDAY_WORDS[place] for place in sorted(likeliest)):
            fits[referring.definite(noun, color)] = [
                found.score * attributes.fits(perception, picture, found, color) for found in candidates
            ]
    others = objects.objects_of(perception, picture, "object").boxes
    names = [other.name for other in others if other.score > 0.25]
    landmarks = [other for other in others if other.score > 0.8 and other.name != noun and names.count(other.name) == 1]
    for landmark in landmarks[:_MOST_LANDMARKS]:
        for relation in referring.LANDMARK_RELATIONS:
            chance = partial(layout.relation_chance, relation, b=landmark.box, depth=None)
            fits[referring.by_landmark(noun, relation, landmark.name)] = [
                found.score * landmark.score * chance(found.box) for found in candidates
            ]
    return fits
