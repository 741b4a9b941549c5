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
_FIRMEST_OPINIONS = (0.05, 0.95)
_TRUSTING_THE_BOX = {"bias": 0.0, "box": 1.0, "answerer": 0.6}
_TRUSTING_THE_ANSWERER = {"bias": -0.5, "box": 0.5, "answerer": 1.0}


def is_doubted(method: str, best_chance: float) -> bool:
    return _FAINTEST.get(method, 0) <= best_chance < SURE


def opinion_of_answerer(perception: Perception, picture: Picture, noun: str) -> float:
    return asking.chance_of_yes(perception, picture, picture.box, f"Is there {with_article(noun)} in the picture?")


def features(best_chance: float, answerers_chance: float = 0.5) -> dict[str, float]:
    return {"box": logit(best_chance, 0.02), "answerer": logit(answerers_chance, 0.002)}


def witnesses(perception: Perception, method: str) -> str:
    """Names the two models whose opinions are weighed."""
    return (
        f"{perception.model(DETECTOR if method == 'detector' else FINDER).name} and {perception.model(ANSWERER).name}"
    )


def _weights(perception: Perception, method: str) -> dict[str, float]:
    if method == "narrower":  # Its chance is the crop's, which the detector's fit would flatter.
        return _TRUSTING_THE_BOX
    unfitted = _TRUSTING_THE_BOX if method == "detector" else _TRUSTING_THE_ANSWERER
    return fitted.load_json("presence").get(witnesses(perception, method), unfitted)


def chance_of_any(perception: Perception, picture: Picture, noun: str, method: str, best_chance: float) -> float:
    """Weighs the best box, and the answerer's opinion too if that could tip the balance."""
    if not is_doubted(method, best_chance):
        return best_chance
    try:
        weights = _weights(perception, method)
        if_denied, if_affirmed = (predict(weights, features(best_chance, seen)) for seen in _FIRMEST_OPINIONS)
        if method in _FAINTEST and not if_denied < 0.5 <= if_affirmed:
            return predict(weights, features(best_chance))
        return predict(weights, features(best_chance, opinion_of_answerer(perception, picture, noun)))
    except ModelError:
        if method not in _FAINTEST and best_chance < 0.5:
            raise
        return best_chance
