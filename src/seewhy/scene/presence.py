"""Weighs the best box and other models' opinions into the chance that there is any of a noun.

`training/presence.py` fits the weights.
"""

from seewhy import fitted
from seewhy.core.errors import ModelError
from seewhy.core.odds import logit, predict
from seewhy.language.phrasing import with_article
from seewhy.media.images import Picture
from seewhy.models.roles import ANSWERER, DETECTOR, FINDER
from seewhy.scene import asking
from seewhy.scene.perception import Perception

SURE = 0.8
_FAINTEST = {"detector": 0.02, "narrower": 0.05}
"""Below this chance, the detector rules its class out by itself. A finder's silence proves nothing."""
_UNFITTED = {
    DETECTOR.name: {"bias": -0.5, "box": 1.0, "answerer": 0.5},
    FINDER.name: {"bias": -0.5, "box": 0.5, "answerer": 1.0},
}


def is_doubted(method: str, best_chance: float) -> bool:
    return _FAINTEST.get(method, 0) <= best_chance < SURE


def features(perception: Perception, picture: Picture, noun: str, best_chance: float) -> dict[str, float]:
    seen = asking.chance_of_yes(perception, picture, picture.box, f"Is there {with_article(noun)} in the picture?")
    return {"box": logit(best_chance, 0.02), "answerer": logit(seen, 0.002)}


def witnesses(perception: Perception, method: str) -> str:
    """Names the two models whose opinions are weighed."""
    return f"{perception.model(DETECTOR if method in _FAINTEST else FINDER).name} and {perception.model(ANSWERER).name}"


def chance_of_any(perception: Perception, picture: Picture, noun: str, method: str, best_chance: float) -> float:
    if not is_doubted(method, best_chance):
        return best_chance
    try:
        evidence = features(perception, picture, noun, best_chance)
    except ModelError:
        if method not in _FAINTEST and best_chance < 0.5:
            raise
        return best_chance
    unfitted = _UNFITTED[DETECTOR.name if method in _FAINTEST else FINDER.name]
    return predict(fitted.load_json("presence").get(witnesses(perception, method), unfitted), evidence)
