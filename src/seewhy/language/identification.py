"""Which language a question is in. In doubt it is English, whose fragments and typos look like anything."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any

from seewhy.language.listed_words import asks, listed
from seewhy.language.nouns import known_words

_NAMES = {
    "en": "English", "es": "Spanish", "de": "German", "fr": "French", "pt": "Portuguese", "ru": "Russian",
    "zh": "Chinese", "am": "Amharic", "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan",
    "cs": "Czech", "da": "Danish", "el": "Greek", "et": "Estonian", "fa": "Persian", "fi": "Finnish", "gu": "Gujarati",
    "he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian",
    "it": "Italian", "ja": "Japanese", "ka": "Georgian", "kk": "Kazakh", "km": "Khmer", "kn": "Kannada", "ko": "Korean",
    "lo": "Lao", "lt": "Lithuanian", "lv": "Latvian", "ml": "Malayalam", "my": "Burmese", "nl": "Dutch",
    "no": "Norwegian", "pa": "Punjabi", "pl": "Polish", "ro": "Romanian", "si": "Sinhala", "sk": "Slovak",
    "sl": "Slovenian", "sr": "Serbian", "sv": "Swedish", "sw": "Swahili", "ta": "Tamil", "te": "Telugu", "th": "Thai",
    "tl": "Tagalog", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
}  # fmt: skip
_QUOTED = re.compile(r'"[^"]+"|“[^”]+”|„[^“”]+[“”]|«[^»]+»|「[^」]+」|(?<!\w)[\'‘][^\'‘’]+[\'’](?!\w)')
_WORD = re.compile(r"[^\W\d_]+")
_ONLY_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        "the how many much what whats which where who why when does did there this that these those any and with "
        "without from it its they them you your his she my be been not than left right count next behind between can "
        "color colour say says read reads hw mny wht whr ther colr",
    )
)
_ALSO_ENGLISH = frozenset(
    ("are", "for", "her", "has", "have", "all", "one", "two", "was", "were", "plus", "per", "teh", "bale", "bales")
)
_CUES = {
    # Words that make a sentence, unlike the articles of "Los Angeles" and the "de" of "pico de gallo".
    "es": "cuánto cuándo cuántos cuántas cuantos cuantas qué que cuál dónde donde quién quien cómo "
    "está están es una hay ves cuenta tiene lleva nadie ningún ninguna todos todas imagen",
    "de": "wann wie viele wieviele gibt ist sind wo was wer welche welcher welches warum ein eine einen und das zähle "
    "kein keine nicht niemand alle sie es steht liegt siehst worauf bild beschreibe",
    "fr": "quand combien est sont il quel quelle quels quelles où qui que qu une compte décris "
    "vois voit personne aucun aucune tous toutes ne",
    "pt": "cadê quantos quantas qual quais onde quem que há tem é são está estão uma não conte "
    "ninguém todos todas imagem esquerda direita diz",
}
_CUED = {language: frozenset(words.split()) for language, words in _CUES.items()}
_ARTICLES = frozenset(("el", "la", "los", "las", "der", "die", "le", "les", "o", "os"))
_RUSSIAN, _CHINESE = re.compile(r"[а-яё]+"), re.compile(r"[\u3400-\u9fff]+")
_ONLY_RUSSIAN = re.compile(r"[ыэё]|\b(?:что|где|кто|есть|сколько|како[йгм]\w*|какая|слева|справа|стоят|видно)\b")
_HEAD_START, _CUE_WORTH, _RUSSIAN_HEAD_START, _LEAST_LEAD = 3.0, 6.0, 12.0, 12.0
"""In the identifier's scores. A few words of Spanish may as well be Catalan, and of Russian, Bulgarian."""


def language_of(text: str) -> str:
    """An ISO 639-1 code. Quoted words do not count, unless there are no others."""
    text = unicodedata.normalize("NFKC", text[:2000])
    unquoted = _QUOTED.sub(" ", text)
    text = unquoted if _WORD.search(unquoted) else text
    words = _WORD.findall(text.lower())
    plainly_english = sum(word in _ONLY_ENGLISH for word in words)
    other_script = "".join(letter for word in words if not word.isascii() for letter in word if not _is_latin(letter))
    if not other_script:
        return _checked_by_list(_in_latin_script(text, words, plainly_english), text, words)
    is_chinese = _CHINESE.fullmatch(other_script)
    # One Greek letter is a symbol.
    if (
        plainly_english
        or 2 * sum(map(_is_english, words)) > len(other_script) + 1
        or not (is_chinese or other_script[1:])
    ):
        return "en"
    if is_chinese:
        return "zh"
    head_start = _RUSSIAN_HEAD_START + 2 * _CUE_WORTH * len(_ONLY_RUSSIAN.findall(text.lower()))
    head_starts = {"ru": head_start} if _RUSSIAN.fullmatch(other_script) else {}
    return _likeliest(re.sub(r"[A-Za-z]+", " ", text), head_starts)[0]


def _in_latin_script(text: str, words: list[str], plainly_english: int) -> str:
    cues = {language: len(cued.intersection(words)) for language, cued in _CUED.items()}
    cues["es"] += 2 * ("¿" in text)
    english = sum(_is_english(word) for word in words if not any(word in cued for cued in _CUED.values()))
    strange = sum(not _is_english(word) for word in words if len(word) > 2 or not word.isascii())
    if plainly_english >= max(1, *cues.values()) or not (strange or max(cues.values()) > 1):
        return "en"
    has_cue = any(cues.values()) and len(words) > 1
    is_name = text.istitle() and "?" not in text
    opens_with_article = len(words) > 2 and words[0] in _ARTICLES and not text.istitle()
    # Three words may be a dish or a name.
    is_long = len(words) > 3 or (len(words) > 1 and "?" in text and not text.isascii())
    may_be_foreign = strange > max(english, 1) and not is_name and (is_long or opens_with_article)
    if not has_cue and not may_be_foreign:
        return "en"
    language, lead = _likeliest(text, {code: _HEAD_START + _CUE_WORTH * count for code, count in cues.items()})
    if cues.get(language):
        return language if lead + _CUE_WORTH * (cues[language] - english - 1) > 0 else "en"
    return (
        language if may_be_foreign and lead > (0 if opens_with_article else _LEAST_LEAD * (1 + english / 2)) else "en"
    )


def _checked_by_list(language: str, text: str, words: list[str]) -> str:
    """A few words hardly tell Spanish from Portuguese, or either from English with typos."""
    if language in ("es", "pt") and "¿" not in text:
        return max(("es", "pt"), key=lambda code: (len(listed(words, code)), code == language))
    if language != "en" or len(words) < 2 or not _ONLY_ENGLISH.isdisjoint(set(words) - {"color"}):
        return language
    strange = [word for word in words if len(word) > 2 and not _is_english(word)]
    foreign = [word for word in strange if not (word.isascii() and listed([word], "en"))]
    if not foreign:
        return "en"
    language = max(_CUED, key=lambda code: len(listed(words, code)))
    known = listed(words, language)
    # The list lacks most forms of verbs, so one word in three may be missing.
    is_covered = 3 * len(known) >= 2 * len(words) and len(known) > sum(map(_is_english, words))
    is_question = any(asks(word, language) for word in known)
    return language if is_covered and is_question and listed(foreign, language) else "en"


def is_plainly_english(text: str) -> bool:
    return all(_is_english(word) or len(word) < 3 for word in _WORD.findall(text.lower()))


def language_name(code: str) -> str:
    """In English. A code that `language_of` never gives is its own name."""
    return _NAMES.get(code, code)


def _is_english(word: str) -> bool:
    return word in _ONLY_ENGLISH or word in _ALSO_ENGLISH or (len(word) > 2 and word in known_words())


def _is_latin(letter: str) -> bool:
    return unicodedata.name(letter, "").startswith("LATIN")


def _likeliest(text: str, head_starts: Mapping[str, float]) -> tuple[str, float]:
    """The likeliest language other than English, and its score's lead over English."""
    scores = dict(_identifier().rank(text))
    english = scores.pop("en")
    language = max(scores, key=lambda code: scores[code] + head_starts.get(code, 0))
    return language, float(scores[language] - english)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(list(_NAMES))
    return identifier
