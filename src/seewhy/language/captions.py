"""The wording of alt text and captions, and what an article or a VLM's sentence mentions."""

import difflib
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from seewhy.language import nouns, wording
from seewhy.language.colors import EVERYDAY_WORDS
from seewhy.language.numbers import NUMBER_WORDS
from seewhy.language.phrasing import SPELLED_NUMBERS, plural, with_article

NO_OBJECT = "an image in which no object could be made out"
CHARTS = ("bar chart", "line chart", "pie chart", "scatter plot")
DOCUMENTS = (
    "table", "receipt", "invoice", "form", "letter", "page of text", "menu", "screenshot", "presentation slide",
    "diagram", "map", "poster", "handwritten note",
)  # fmt: skip
PHOTOS = ("photo of an object", "photo of a street", "photo of a person", "photo of a sign", "drawing of shapes")
_LONGEST_QUOTATION = 200
_PERSONAL_GUESS = re.compile(r"\b(an? )?(?:pregnant|obese|overweight|homeless|disabled|drunk) (?!and\b)(\w+)", re.I)
_CLAIM_OF_WORDS = re.compile(
    r",? (?:(?:that|which) (?:says|reads)|reading|saying|called|named|labell?ed|"
    r"titled|with the (?:words?|text|name|number)),?"
    r' "([^"]+)(?:"|$)(?: (?:written )?on it)?'
)
_PHRASE_OPENING = re.compile(
    rf"\b(?:an?|the|some|several|({'|'.join(NUMBER_WORDS)}|\d+)) (?=((?:[\w'-]+ ?){{1,5}}))", re.I
)


@dataclass(frozen=True)
class Mention:
    """A noun phrase whose head is a detector's noun."""

    meaning: nouns.Meaning
    count: int | None
    count_span: tuple[int, int]
    """Where the count is written in the sentence."""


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


def also(listing: str) -> str:
    return f"Also in view: {listing}"


def quoting(texts: Sequence[str]) -> str:
    """Quotes lines of text, as many words of them as alt text has room for."""
    whole = " ".join(texts)
    short = textwrap.shorten(whole, _LONGEST_QUOTATION, placeholder=" …")
    return f'Text reads "{short if short != "…" else whole[:_LONGEST_QUOTATION] + "…"}"'


def titled(kind: str, title: str) -> str:
    return with_article(f'{kind} headed "{title}"' if title else kind)


def labelled(texts: Sequence[str]) -> str:
    """Lists a chart's labels. Its bare numbers mean nothing out of their places."""
    labels = dict.fromkeys(text.rstrip(".,") for text in texts if re.search(r"[^\W\d_]{2}", text))
    return (
        f"Labels: {textwrap.shorten(', '.join(labels), _LONGEST_QUOTATION, placeholder=' and more')}" if labels else ""
    )


def color_topics(color: str) -> frozenset[str]:
    """Gives the words of an article that call for naming that colour."""
    return frozenset([color, "color", "colour"])


def word_uses(article: str) -> Counter[str]:
    """Counts each word, and each singular that it may be the plural of."""
    return Counter(form for word in wording.words(article.lower()) for form in set(nouns.singulars(word)))


def mentions(sentence: str, labels: Collection[str]) -> Iterator[Mention]:
    """Yields the objects that a sentence says are there: "a red bus" and "two dogs play", but not "a bus stop"."""
    for opening in _PHRASE_OPENING.finditer(sentence):
        phrase = opening[2].lower().strip()
        # Without a parser, a verb is told from the second half of a compound by its ending or the plural before it.
        shorter = re.match(r"(.*?\w)(?: \w+(?:[^s]s|ed)\b)", phrase) if not opening[1] else re.match(r"(.*?s) ", phrase)
        meaning = nouns.opening_noun(phrase, labels) or (shorter and nouns.opening_noun(shorter[1], labels))
        if meaning and meaning.word not in EVERYDAY_WORDS:
            written = (opening[1] or "").lower()
            yield Mention(meaning, int(written) if written.isdecimal() else NUMBER_WORDS.get(written), opening.span(1))


def things_named(sentence: str) -> list[str]:
    """Gives the opening words of each noun phrase, such as "large saddle", whether or not a detector knows it."""
    phrases = (nouns.opening_phrase(found[2].lower()) for found in _PHRASE_OPENING.finditer(sentence))
    return [" ".join(words[:2]) for words in phrases if words]


def adds_to(sentence: str, text: str) -> bool:
    """Tells whether written text has a word that the sentence lacks, in any spelling."""
    said = wording.words(sentence.casefold())
    unsaid = (word for word in wording.words(text.casefold()) if not difflib.get_close_matches(word, said, 1, 0.7))
    return any(len(word) > 2 for word in unsaid)


def without_unread(sentence: str, is_written: Callable[[str], bool]) -> str:
    """Cuts "that says ..." out of a sentence, unless the quoted words are really written there."""
    return _CLAIM_OF_WORDS.sub(lambda claim: claim[0] if is_written(claim[1]) else "", sentence)


def without_personal_guesses(sentence: str) -> str:
    """Cuts words about someone's body or circumstances, which a small VLM guesses at and which hurt if it is wrong."""
    return _PERSONAL_GUESS.sub(lambda guess: with_article(guess[2]) if guess[1] else guess[2], sentence)


def recounted(sentence: str, mention: Mention, count: int) -> str:
    start, end = mention.count_span
    return sentence[:start] + SPELLED_NUMBERS.get(count, "many") + sentence[end:]


def classes_named(sentence: str, labels: Collection[str]) -> set[str]:
    """Gives the detector's classes that any word of a sentence may stand for."""
    words = wording.words(sentence.lower().replace("'s", ""))
    uses = word_uses(sentence.replace("'s", "")) + Counter(
        form for pair in pairwise(words) for form in nouns.singulars(" ".join(pair))
    )
    # "A sign" may be the stop sign, but "a dog" is no hot dog and "a bear" no teddy bear.
    heads = {label: {label.split()[-1]} - set(labels) for label in labels}
    return {label for label in labels if any(uses[word] for word in nouns.words_for(label, labels) | heads[label])}
