"""Yes and no, in each language that questions are read in."""

_NO_AND_YES = {
    "en": ("no", "yes"),
    "es": ("no", "sí"),
    "de": ("nein", "ja"),
    "fr": ("non", "oui"),
    "pt": ("não", "sim"),
    "ru": ("нет", "да"),
    "zh": ("否", "是"),
}


def yes_or_no(value: bool, language: str) -> str:
    """In English, if the language is none of those."""
    no, yes = _NO_AND_YES.get(language, _NO_AND_YES["en"])
    return yes if value else no
