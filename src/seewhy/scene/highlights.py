"""Chooses the few frames of a video that stand for it, where a model cannot afford them all."""

from collections.abc import Sequence
from contextlib import suppress

from seewhy.core.boxes import area
from seewhy.core.errors import ModelError
from seewhy.core.question import Question
from seewhy.language import nouns
from seewhy.models.roles import VLM
from seewhy.scene import objects
from seewhy.scene.footage import Footage, Still, evenly

_FRAMES_FOR_VLM = {True: 4, False: 8}
"""For a small one, and for any other."""
_VIEWS_TO_COMPARE = 4
_LONG_SECONDS = 300


def varied_stills(footage: Footage, most: int) -> list[Still]:
    """Spreads them evenly over the video's changes, so that a long calm gets no more than a short one.

    A long video would take too long to read for that, so there they are evenly spaced.
    """
    if footage.video.duration > _LONG_SECONDS:
        return [Still(tick, tick + 1) for tick in evenly(range(footage.video.tick_count), most)]
    return evenly(list(footage.sampled(footage.whole)), most)


def fullest_still(footage: Footage, names: Sequence[str], enough: int | None = None) -> Still | None:
    """Gives the still that shows the most of those things, and shows them best: of all, or of `enough` with any."""
    ratings: dict[Still, tuple[int, float]] = {}
    for still in footage.scattered(footage.whole):
        footage.report("Watching", still.tick)
        sets = (objects.objects_of(footage.perception, footage.frame(still), name) for name in names)
        if members := [member for found in sets for member in found.members]:
            ratings[still] = len(members), sum(one.score**4 * area(one.box) ** 0.25 for one in members)
        if len(ratings) == enough:
            break
    return max(ratings, key=ratings.__getitem__, default=None)


def stills_for_vlm(footage: Footage, question: Question, *, may_detect: bool) -> list[Still]:
    """A small VLM muddles several frames, so it gets only the best view of "the dog" if the question has one."""
    perception = footage.perception
    is_small = perception.model(VLM).capabilities.is_suggestible
    with suppress(ModelError):
        for phrase in question.presupposed if is_small and may_detect else ():
            if meaning := nouns.opening_noun(phrase, perception.labels()):
                best = fullest_still(footage, [meaning.shared_name], _VIEWS_TO_COMPARE)
                return [best] if best else varied_stills(footage, 1)
    return varied_stills(footage, _FRAMES_FOR_VLM[is_small])
