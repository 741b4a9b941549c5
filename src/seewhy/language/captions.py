"""The wording of alt text and captions, and what an article or a VLM's sentence mentions."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from seewhy.language import nouns, wording
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.phrasing import SPELLED_NUMBERS, plural, with_article

NO_OBJECT = "an image in which no object could be made out"


def counted(noun: str, count: int, adjective: str = "", *, is_exact: bool) -> str:
    """Gives "a red car", "two red cars" or, for a count that is not exact, "several red cars"."""
    if count == 1:
        return with_article(f"{adjective} {noun}".strip())
    return " ".join(filter(None, [SPELLED_NUMBERS[count] if is_exact else "several", adjective, plural(noun)]))


def noun_counted(phrase: str, options: Iterable[str]) -> str:
    """Picks the noun that a phrase from `counted` ends in."""
    return max((noun for noun in options if phrase.endswith((noun, plural(noun)))), key=len)


def placed(phrase: str, side: str | None) -> str:
    """Adds the side of the picture to a phrase. The middle goes without saying."""
    return phrase if side in ("middle", None) else f"{phrase} on the {side}"


def quoting(text: str) -> str:
    return f'Text reads "{text}"'


def color_topics(color: str) -> frozenset[str]:
    """Gives the words of an article that call for naming that colour."""
    return frozenset([color, "color", "colour"])


def word_uses(article: str) -> Counter[str]:
    """Counts each word, and each singular that it may be the plural of."""
    return Counter(form for word in wording.words(article.lower()) for form in set(nouns.singulars(word)))


def objects_mentioned(sentence: str, labels: Collection[str]) -> Iterator[tuple[nouns.Meaning, set[int]]]:
    """Yields each noun that a detector's classes cover, with the numbers other than 1 that come just before it."""
    words = wording.words(sentence.lower())
    for place, word in enumerate(words):
        phrase = " ".join(words[max(place - 1, 0) : place + 1])
        meaning = nouns.meaning_of(phrase, labels) if word in nouns.known_words() else None
        if meaning and meaning.scope != "wider" and word not in EVERYDAY_WORDS:
            yield meaning, wording.numbers_in(" ".join(words[max(place - 2, 0) : place])) - {1}
