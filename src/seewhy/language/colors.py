"""The everyday words for colours."""

import re

EVERYDAY_WORDS = ("black", "white", "gray", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")
_SHADES = {
    "grey": "gray", "silver": "gray", "gold": "yellow", "golden": "yellow", "tan": "brown", "beige": "brown",
    "cream": "white", "navy": "blue", "teal": "blue", "turquoise": "blue", "cyan": "blue", "maroon": "red",
    "violet": "purple",
}  # fmt: skip
_COLOR = re.compile(rf"\b(?:{'|'.join((*EVERYDAY_WORDS, *_SHADES))})\b")
_AROUND_COLORS = re.compile(r"\b(?:and|light|dark|bright|pale|painted|mostly|colou?r(?:ed)?)\b|[ ,-]")


def everyday_word(shade: str) -> str:
    return _SHADES.get(shade, shade)


def is_color(description: str) -> bool:
    """Tells whether a description says nothing but colours."""
    return bool(_COLOR.search(description)) and not _AROUND_COLORS.sub("", _COLOR.sub("", description))


def colors_in(description: str) -> list[int]:
    """Gives the place in `EVERYDAY_WORDS` of each colour that is named."""
    return [EVERYDAY_WORDS.index(everyday_word(word)) for word in _COLOR.findall(description)]


def in_every_color(description: str) -> list[str]:
    return [_COLOR.sub(word, description) for word in EVERYDAY_WORDS]
