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
LANGUAGES = tuple(code for code in _NO_AND_YES if code != "en")


def yes_or_no(value: bool, language: str) -> str:
    """Gives the language's word for yes or no, or the English one if the language is not listed."""
    no, yes = _NO_AND_YES.get(language, _NO_AND_YES["en"])
    return yes if value else no
