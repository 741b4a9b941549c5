"""Words that describe an object, and the captions in which the matcher reads them."""

import re
from functools import lru_cache

from seewhy.core.question import Question
from seewhy.language import nouns
from seewhy.language.colors import EVERYDAY_WORDS, colors_in, everyday_word, is_color

PEOPLE = ("man", "woman", "boy", "girl", "baby")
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
_SLIGHT = "a an the is are with has have having wearing wear in on of its their his her one pair some colored coloured"
_SLIGHT_WORDS = {*_SLIGHT.split(), *nouns.ANYTHING}
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_OF_NOTHING = re.compile(r"\b(?:no|none|nothing|nobody|0|blank|empty|plain|solid|dark|nois[ey]|static|grainy?|other)\b")


def _with_participle(description: str) -> str:
    verb, space, rest = description.partition(" ")
    return _PARTICIPLES.get(verb, verb) + space + rest


def question_about(noun: str, description: str) -> str:
    """Words a description as a yes/no question about a crop."""
    noun, description = nouns.singular(nouns.cleaned(noun)) or "thing", _with_participle(description)
    verb, _, rest = description.partition(" ")
    return f"Does the {noun} have {rest}?" if verb == "with" else f"Is the {noun} {description}?"


def caption(noun: str, description: str = "") -> str:
    noun, description = nouns.singular(nouns.cleaned(noun)) or "thing", _with_participle(description)
    follows_noun = re.match(r"(?:\w+ing|\w+ed|with|in|on|at|made|near|by|under|behind) ", description)
    phrase = f"{noun} {description}" if follows_noun else f"{description} {noun}"
    return f"a photo of a {phrase.strip()}."


def photo_of(words: str) -> str:
    return f"a photo of {words}."


def is_kind_of_person(noun: str, description: str) -> bool:
    """Tells whether a description gives only the sex or age of a person, or of an object with no name."""
    return description in ("male", "female", *PEOPLE) and bool(nouns.meaning_of(noun or "person", ["person"]))


def fit_to_people(noun: str) -> tuple[float, ...] | None:
    """Gives how well a noun such as "kid" fits each of `PEOPLE`. None for any other noun."""
    return next((weights for words, weights in _KINDS_OF_PEOPLE.items() if noun in words.split()), None)


def may_describe_nothing(words: str) -> bool:
    """Tells whether words could be true of an image that is blank or only noise."""
    return is_color(words.lower()) or bool(_OF_NOTHING.search(words.lower()))


def fits_an_empty_image(question: Question, answer: str) -> bool:
    """Tells whether an answer could be right of an image that is blank or only noise."""
    if answer == "yes":
        return may_describe_nothing(question.plain) or bool(colors_in(question.plain))
    return may_describe_nothing(answer)


@lru_cache(maxsize=4096)
def content_stems(words: str) -> tuple[str, ...]:
    """Reduces a phrase to what sets it apart, so that "wearing hats" and "with a hat" are the same."""
    kept = (everyday_word(word) for word in re.findall(r"\w+", words.lower()) if word not in _SLIGHT_WORDS)
    forms = (word if word in EVERYDAY_WORDS else _ENDING.sub("", nouns.singular(word)) for word in kept)
    return tuple(form for form in forms if form)


def separate_description(meaning: nouns.Meaning) -> str | None:
    """Gives what a phrase says besides its noun, if that can be judged alone: a colour, or words after the noun.

    None for a phrase such as "sports car", which names a narrower kind.
    """
    rest = " ".join(re.sub(rf"\b{re.escape(meaning.word)}\b", "", meaning.phrase, count=1).split())
    return rest if is_color(rest) or meaning.phrase.startswith(f"{meaning.word} ") else None
