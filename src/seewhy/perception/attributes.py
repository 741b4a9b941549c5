"""How well words describe a region: colours, properties and narrower nouns."""

import re
from collections.abc import Sequence

import numpy as np

from seewhy import fitted
from seewhy.core.arrays import Array
from seewhy.core.boxes import Box, Region, iou
from seewhy.core.odds import predict, sigmoid, softmax
from seewhy.language import nouns
from seewhy.media.images import Picture
from seewhy.perception.drawings import drawn_shapes
from seewhy.perception.senses import Senses
from seewhy.pragmatics.color_names import everyday_probabilities
from seewhy.pragmatics.lexicon import EVERYDAY_WORDS

_SHADES = {
    "grey": "gray",
    "silver": "gray",
    "gold": "yellow",
    "golden": "yellow",
    "tan": "brown",
    "beige": "brown",
    "cream": "white",
    "navy": "blue",
    "teal": "blue",
    "turquoise": "blue",
    "cyan": "blue",
    "maroon": "red",
    "violet": "purple",
}
_COLOUR = re.compile(rf"\b(?:{'|'.join((*EVERYDAY_WORDS, *_SHADES))})\b")
_AROUND_COLOURS = re.compile(r"\b(?:and|light|dark|bright|pale|painted|mostly|colou?r(?:ed)?)\b|[ ,-]")
_PEOPLE = ("man", "woman", "boy", "girl", "baby")
# How well each word fits someone whom the matcher takes for each of the above.
_KINDS_OF_PEOPLE = {
    "man gentleman father dad groom": (1, 0, 0.25, 0, 0),
    "woman lady mother mom bride": (0, 1, 0, 0.4, 0),
    "guy dude male": (1, 0, 1, 0, 0.3),
    "female": (0, 1, 0, 1, 0.3),
    "boy": (0.25, 0, 1, 0, 0.5),
    "girl": (0, 0.5, 0, 1, 0.5),
    "kid child": (0, 0, 0.95, 0.8, 1),
    "baby infant toddler": (0, 0, 0.15, 0.15, 1),
    "adult grownup parent": (1, 1, 0.1, 0.3, 0),
}
_OPPOSITES = (
    "open/closed full/empty old/young wet/dry clean/dirty sitting/standing awake/asleep happy/sad cooked/raw real/fake"
)
_OPPOSITE_OF = {word: other for pair in _OPPOSITES.split() for word, other in (pair.split("/"), pair.split("/")[::-1])}
_PARTICIPLES = {
    form: participle
    for forms, participle in {
        "wear wears": "wearing", "hold holds": "holding", "carry carries": "carrying", "ride rides": "riding",
        "eat eats": "eating", "use uses": "using", "pull pulls": "pulling", "look looks": "looking",
        "play plays": "playing", "sit sits": "sitting", "stand stands": "standing", "lie lies": "lying",
        "smile smiles": "smiling", "sleep sleeps": "sleeping", "fly flies": "flying", "graze grazes": "grazing",
        "walk walks": "walking", "run runs": "running", "drink drinks": "drinking", "have has": "with",
    }.items()
    for form in forms.split()
}  # fmt: skip


def caption(noun: str, description: str = "") -> str:
    noun = nouns.singular(nouns.cleaned(noun)) or "thing"
    verb, space, rest = description.partition(" ")
    description = _PARTICIPLES.get(verb, verb) + space + rest
    follows_noun = re.match(r"(?:\w+ing|\w+ed|with|in|on|at|made|near|by|under|behind) ", description)
    phrase = f"{noun} {description}" if follows_noun else f"{description} {noun}"
    return f"a photo of a {phrase.strip()}."


def _pixel_colours(picture: Picture, box: Box) -> Array:
    pixels = np.asarray(picture.crop(box).resize((20, 20), 0))
    # An object fills the middle of its box more surely than the corners.
    towards_centre = np.exp(-(np.linspace(-1.5, 1.5, 20) ** 2))
    return np.average(everyday_probabilities(pixels), axis=(0, 1), weights=np.outer(towards_centre, towards_centre))


def colour_evidence(senses: Senses, picture: Picture, region: Region) -> tuple[Array, Array]:
    """For each everyday word, the matcher's log-odds and the log of its share of the pixels."""
    matched = senses.match(picture, region.box, [caption(region.name, word) for word in EVERYDAY_WORDS])
    return matched, np.log(_pixel_colours(picture, region.box) + 0.02)


def colour_probabilities(senses: Senses, picture: Picture, region: Region) -> Array:
    for shape in drawn_shapes(senses, picture):
        if iou(shape.box, region.box) > 0.8:
            return softmax(3 * np.log(everyday_probabilities(np.array([shape.colour]))[0] + 1e-6))
    return _colour_mix(*colour_evidence(senses, picture, region))


def _colour_mix(matched: Array, counted: Array) -> Array:
    weights = fitted.load_json("matcher")["colour"]
    return softmax(weights["matcher"] * matched + weights["pixels"] * counted)


def is_colour(description: str) -> bool:
    return bool(_COLOUR.search(description)) and not _AROUND_COLOURS.sub("", _COLOUR.sub("", description))


def colour_word(word: str) -> str:
    """The everyday word for a shade."""
    return _SHADES.get(word, word)


def _colour_places(description: str) -> list[int]:
    return [EVERYDAY_WORDS.index(colour_word(word)) for word in _COLOUR.findall(description)]


def _leads(probabilities: Array, places: list[int]) -> float:
    """The chance that these colours are the main ones, from how far the weakest leads the rest."""
    rest = np.delete(probabilities, places).max(initial=1e-6)
    return sigmoid(
        1.5 * float(np.log((probabilities[places].min() + 1e-6) / (rest + 1e-6))) + 0.4 + 1.5 * (len(places) - 1)
    )


def description_evidence(senses: Senses, picture: Picture, region: Region, description: str) -> dict[str, float]:
    described, plain = senses.match(picture, region.box, [caption(region.name, description), caption(region.name)])
    return {"contrast": float(described - plain), "own": float(described)}


def fits(senses: Senses, picture: Picture, region: Region, description: str) -> float:
    """The chance that the object in the region fits the description."""
    description = nouns.cleaned(description)
    places = _colour_places(description)
    if is_colour(description):
        return _leads(colour_probabilities(senses, picture, region), places)
    if shape := next((shape for shape in drawn_shapes(senses, picture) if iou(shape.box, region.box) > 0.8), None):
        known = shape.fits(description)
        if known is not None:
            return known
    if description in ("male", "female", *_PEOPLE) and nouns.meaning_of(region.name or "person", ["person"]):
        return is_kind_of(senses, picture, region, "person", description)
    if len(places) == 1:
        # "In a blue shirt" is best told from the same words with the other colours.
        variants = [caption(region.name, _COLOUR.sub(word, description)) for word in EVERYDAY_WORDS]
        return _leads(
            _colour_mix(
                senses.match(picture, region.box, variants), np.log(_pixel_colours(picture, region.box) + 0.02)
            ),
            places,
        )
    if description in _OPPOSITE_OF:
        return float(option_probabilities(senses, picture, region, [description, _OPPOSITE_OF[description]])[0])
    return predict(
        fitted.load_json("matcher")["description"], description_evidence(senses, picture, region, description)
    )


def is_kind_of(senses: Senses, picture: Picture, region: Region, label: str, narrower: str) -> float:
    """The chance that something detected as `label` is also the narrower noun."""
    for words, weights in _KINDS_OF_PEOPLE.items():
        if narrower in words.split():
            return float(softmax(senses.match(picture, region.box, [caption(kind) for kind in _PEOPLE])) @ weights)
    narrow, wide = senses.match(picture, region.box, [caption(narrower), caption(label)])
    return sigmoid(float(narrow - wide) + 1)


def option_probabilities(
    senses: Senses, picture: Picture, region: Region, options: Sequence[str], prefix: str = ""
) -> Array:
    options = [option.lower() for option in options]
    if not prefix and all(map(is_colour, options)):
        colours = colour_probabilities(senses, picture, region)
        return softmax(np.log([colours[_colour_places(option)].mean() + 1e-9 for option in options]))
    texts = [
        f"{prefix} {option}" if prefix else caption(region.name, option) if region.name else f"a photo of {option}."
        for option in options
    ]
    return softmax(senses.match(picture, region.box, texts))
