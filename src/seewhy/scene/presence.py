"""Weighs the best box and the VLM's opinion into the chance that there is any of a noun.

`training/presence.py` fits the weights.
"""

from seewhy import fitted
from seewhy.core.errors import ModelError
from seewhy.core.odds import logit, predict
from seewhy.media.images import Picture
from seewhy.models.roles import VLM
from seewhy.scene import asking
from seewhy.scene.perception import Perception

_SURE = 0.8
_FAINTEST = {"detector": 0.02, "narrower": 0.05}
"""Below this chance, the detector rules its class out by itself. A finder's silence proves nothing."""
_UNFITTED = {"bias": 1.0, "box": 0.6, "vlm": 1.0}


def is_doubted(method: str, best_chance: float) -> bool:
    return _FAINTEST.get(method, 0) <= best_chance < _SURE


def features(perception: Perception, picture: Picture, noun: str, method: str, best_chance: float) -> dict[str, float]:
    seen = asking.chance_of_seeing(perception, picture, noun)
    return {"box": logit(best_chance), "vlm": logit(seen, 0.01), "by_finder": float(method not in _FAINTEST)}


def chance_of_any(perception: Perception, picture: Picture, noun: str, method: str, best_chance: float) -> float:
    if not is_doubted(method, best_chance):
        return best_chance
    try:
        evidence = features(perception, picture, noun, method, best_chance)
    except ModelError:
        if method not in _FAINTEST and best_chance < 0.5:
            raise
        return best_chance
    return predict(fitted.load_json("presence").get(perception.model(VLM).name, _UNFITTED), evidence)
