"""Words that describe an object, and the captions in which the matcher reads them."""

import re

from seewhy.language import nouns
from seewhy.language.colors import is_color

PEOPLE = ("man", "woman", "boy", "girl", "baby")
# How well each word fits someone whom the matcher takes for each of the above.
KINDS_OF_PEOPLE = {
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
OPPOSITE_OF = {word: other for pair in _OPPOSITES.split() for word, other in (pair.split("/"), pair.split("/")[::-1])}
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
_OF_NOTHING = re.compile(r"\b(?:no|none|nothing|nobody|0|blank|empty|plain|solid|dark|nois[ey]|static|grainy?|other)\b")


def caption(noun: str, description: str = "") -> str:
    noun = nouns.singular(nouns.cleaned(noun)) or "thing"
    verb, space, rest = description.partition(" ")
    description = _PARTICIPLES.get(verb, verb) + space + rest
    follows_noun = re.match(r"(?:\w+ing|\w+ed|with|in|on|at|made|near|by|under|behind) ", description)
    phrase = f"{noun} {description}" if follows_noun else f"{description} {noun}"
    return f"a photo of a {phrase.strip()}."


def photo_of(words: str) -> str:
    return f"a photo of {words}."


def may_describe_nothing(words: str) -> bool:
    """Tells whether words could be true of an image that is blank or only noise."""
    return is_color(words.lower()) or bool(_OF_NOTHING.search(words.lower()))
