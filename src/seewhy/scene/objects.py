"""The one set of objects that seewhy believes a picture to hold for a noun, whatever the question."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

from seewhy.core.boxes import Region, share_inside
from seewhy.core.errors import ModelError
from seewhy.language import nouns
from seewhy.media.images import Picture
from seewhy.scene import attributes, candidates, crowds, presence
from seewhy.scene.candidates import LEAST_CHANCE
from seewhy.scene.drawings import find_drawn
from seewhy.scene.emptiness import emptiness
from seewhy.scene.graphics import is_illustrated
from seewhy.scene.perception import Perception
from seewhy.scene.written_nouns import written_objects

BELIEVED = 0.5
"""An object belongs to the set from this score on, so that the set's size is the median count."""
_SURE_AFTER_ONE_LOOK = 0.6
_TOO_MANY_FOR_THE_DETECTOR = 20
_EXACT = ("drawing", "text")
_MAY_BE_A_CROWD = ("detector", "wider", "finder")


@dataclass(frozen=True)
class ObjectSet:
    """The objects of one noun in one picture.

    It settles first whether there is any, and only on demand how many; the second never overturns the first.
    """

    perception: Perception
    picture: Picture
    noun: str
    """The same for all words that mean the same."""
    method: str
    """drawing, text, detector, narrower, wider or finder."""
    boxes: list[Region]
    """The candidates, best first, each with its own chance. The finder's chances take for granted that there is any."""
    classes: frozenset[str] = frozenset()
    """The detector's classes, if the boxes are all its own."""

    @cached_property
    def best_chance(self) -> float:
        """The chance that there is any, by the model that gave the boxes."""
        if self.method == "finder":
            return candidates.chance_by_name(self.perception, self.picture, self.noun)
        return _best(self.boxes)

    @cached_property
    def _like_things(self) -> list[Region]:
        """The boxes of a crowd that outnumbers the candidates, whether or not it is of this noun."""
        if self.method not in _MAY_BE_A_CROWD or self.noun == "object" or emptiness(self.perception, self.picture):
            return []
        if self.picture.is_glanced:
            return []
        try:
            if self.classes and not self._may_overwhelm_the_detector():
                return []
            known = len(_believed(self.boxes)) if self.best_chance >= BELIEVED else 0
            return crowds.crowd_of(self.perception, self.picture, self.noun, known)
        except ModelError:
            return []

    def _may_overwhelm_the_detector(self) -> bool:
        if sum(box.score for box in self.boxes) >= _TOO_MANY_FOR_THE_DETECTOR:
            return True
        is_lost = candidates.is_detector_lost(self.perception, self.picture)
        return is_lost and crowds.is_crowded(self.perception, self.picture)

    @property
    def crowd(self) -> list[Region]:
        """The boxes of a crowd, if there are more like things than the candidates hold. Their number is an estimate."""
        return self._like_things if _best(self._like_things) >= BELIEVED else []

    @cached_property
    def presence(self) -> float:
        """The chance that there is at least one."""
        best = self.best_chance
        as_a_crowd = _best(self._like_things) if best < presence.SURE else 0.0
        if as_a_crowd >= BELIEVED or self.method in _EXACT or self.noun == "object" or not self.boxes:
            return max(best, as_a_crowd)
        if self.picture.is_glanced and self.method != "finder":
            return best
        return max(presence.chance_of_any(self.perception, self.picture, self.noun, self.method, best), as_a_crowd)

    @cached_property
    def ranked(self) -> list[Region]:
        """The candidates, with the nth scored by the chance that there are at least n."""
        boxes = self.crowd or self.boxes or self._like_things
        if self.method in _EXACT or not boxes:
            return boxes
        if not self.crowd and self.presence >= BELIEVED and _chance_of_likeliest_count(boxes) < _SURE_AFTER_ONE_LOOK:
            boxes = self._after_a_second_look()
        scores = [self.presence, *(min(box.score, self.presence) for box in boxes[1:])]
        return [replace(box, score=score) for box, score in zip(boxes, scores, strict=True) if score >= LEAST_CHANCE]

    def _after_a_second_look(self) -> list[Region]:
        if self.picture.is_glanced:
            return self.boxes
        if self.classes:
            second = candidates.detected(self.perception, self.picture, self.classes, again=True)
        elif self.method == "finder":
            second = candidates.found_by_name(self.perception, self.picture, self.noun, again=True)
        else:
            return self.boxes
        return candidates.of_both_looks(self.boxes, second)

    @property
    def members(self) -> list[Region]:
        return _believed(self.ranked)


def _believed(regions: list[Region]) -> list[Region]:
    return [region for region in regions if region.score >= BELIEVED]


def _best(regions: list[Region]) -> float:
    return max((region.score for region in regions), default=0.0)


def _chance_of_likeliest_count(boxes: list[Region]) -> float:
    at_least = [1.0, *(box.score for box in boxes[1:]), 0.0]
    return max(chance - next_chance for chance, next_chance in pairwise(at_least))


def objects_of(perception: Perception, picture: Picture, name: str) -> ObjectSet:
    key = (picture.digest, nouns.cleaned(name))
    if key not in perception.beliefs:
        perception.beliefs[key] = _new_set(perception, picture, name)
    return perception.beliefs[key]


def _new_set(perception: Perception, picture: Picture, name: str) -> ObjectSet:
    new, noun = partial(ObjectSet, perception, picture), nouns.singular(nouns.cleaned(name))
    if drawn := find_drawn(perception, picture, name):
        shapes, description = drawn
        regions = [Region(0, shape.box, shape.kind) for shape in shapes]
        if description:
            regions = [replace(one, score=attributes.fits(perception, picture, one, description)) for one in regions]
        return new(noun, "drawing", _best_first(regions))
    if (written := written_objects(perception, picture, name)) is None:
        return _shown(perception, picture, name)
    if written and picture.page_count == 1 and is_illustrated(picture):  # A worksheet names the coins that it shows.
        shown, named = _shown(perception, picture, name), sum(region.quantity for region in written)
        if shown.best_chance >= presence.SURE and len(_believed(shown.boxes)) > named:
            return shown
    return new(noun, "text", written)


def _shown(perception: Perception, picture: Picture, name: str) -> ObjectSet:
    new, noun = partial(ObjectSet, perception, picture), nouns.singular(nouns.cleaned(name))
    if emptiness(perception, picture):
        return new(noun, "detector", [])
    meaning = nouns.meaning_of(name, perception.labels())
    if not meaning or (meaning.phrase and meaning.scope == "wider" and meaning.word != "object"):
        return new(noun, "finder", candidates.found_by_name(perception, picture, noun))
    if meaning.scope == "narrower" or meaning.phrase:
        classes = _of_classes(perception, picture, meaning)
        narrowed = [candidates.narrowed(perception, picture, member, meaning) for member in classes.members]
        return new(meaning.phrase or meaning.word, "narrower", sorted(narrowed, key=lambda region: -region.score))
    known = candidates.detected(perception, picture, meaning.labels)
    if meaning.scope == "wider" and meaning.word != "object":
        chance = candidates.chance_by_name(perception, picture, meaning.word)
        found = candidates.found_by_name(perception, picture, meaning.word)
        others = [replace(region, score=min(region.score, chance)) for region in found]
        return new(meaning.word, "wider", candidates.merged(known, others))
    return new(meaning.shared_name, "detector", known, meaning.labels)


def _of_classes(perception: Perception, picture: Picture, meaning: nouns.Meaning) -> ObjectSet:
    if len(meaning.labels) == 1 or meaning.word == "object":
        return objects_of(perception, picture, meaning.shared_name)
    known = candidates.detected(perception, picture, meaning.labels)
    return ObjectSet(perception, picture, meaning.word, "detector", known, meaning.labels)


def _best_first(regions: list[Region]) -> list[Region]:
    return sorted((region for region in regions if region.score >= LEAST_CHANCE), key=lambda region: -region.score)


def inside(regions: list[Region], patch: Region) -> list[Region]:
    """Keeps those mostly inside a patch, cut to fit; and one that holds the whole of a crop, which then shows it."""
    left, top, right, bottom = patch.box
    return [
        replace(region, image=patch.image, box=(max(x0, left), max(y0, top), min(x1, right), min(y1, bottom)))
        for region in regions
        for x0, y0, x1, y1 in [region.box]
        if share_inside(region.box, patch.box) >= 0.5 or (not patch.name and share_inside(patch.box, region.box) >= 0.8)
    ]
