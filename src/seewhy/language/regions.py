"""The nouns for parts of a scene that have no shape of their own, such as sky."""

import re

from seewhy.language import nouns

_KINDS = {
    "sky": "sky, blue sky, cloudy sky",
    "cloud": "clouds",
    "water": "water, the sea, waves, a lake, a river",
    "grass": "grass, a grassy field",
    "tree": "trees, bushes, a forest",
    "sand": "sand, a sandy beach",
    "snow": "snow",
    "dirt": "dirt ground, gravel",
    "rock": "rocks",
    "mountain": "mountains, hills",
    "road": "a road, asphalt",
    "pavement": "a sidewalk, paving",
    "floor": "a floor, a carpet",
    "wall": "a wall, a tiled wall",
    "ceiling": "a ceiling",
    "building": "a building, houses",
}
CAPTIONS = {kind: wordings.split(", ") for kind, wordings in _KINDS.items()}
"""How the matcher is asked about each kind."""
OVERHEAD = {"sky", "cloud", "ceiling"}
UNDERFOOT = {"water", "grass", "sand", "snow", "dirt", "road", "pavement", "floor"}
INDOORS = {"floor", "ceiling"}
OUTDOORS = _KINDS.keys() - INDOORS - {"wall"}
SETTINGS = ("a photo taken indoors, in a room.", "a photo taken outdoors, in the open air.")
OTHER_THINGS = (
    "a person", "people", "an animal", "a vehicle", "furniture", "a table", "food", "a window", "a door", "a fence",
    "a sign", "an object", "an appliance", "fabric",
)  # fmt: skip
BACKGROUND = "background"
_AFTER_THE_HEAD = re.compile(r" (?:of|in|on|with) .*")
_COVERING = {
    "sky": "sky cloud",
    "sea ocean lake river pond wave": "water",
    "lawn meadow field pasture": "grass",
    "forest woods foliage bush": "tree",
    "vegetation greenery": "tree grass",
    "beach desert": "sand",
    "soil mud earth gravel": "dirt",
    "hill": "mountain",
    "street asphalt": "road",
    "sidewalk": "pavement",
    "carpet flooring": "floor",
    "ground": "grass sand snow dirt road pavement floor",
    "land": "grass tree sand snow dirt rock mountain road pavement building",
}


def kinds_of_region(name: str) -> list[str]:
    """Gives the kinds that a noun covers. Empty if it names no region."""
    for form in nouns.singulars(_AFTER_THE_HEAD.sub("", nouns.cleaned(name)).rpartition(" ")[2]):
        if covered := next((kinds.split() for words, kinds in _COVERING.items() if form in words.split()), None):
            return covered
        if form in _KINDS:
            return [form]
    return []
