"""The plainest ways to ask whether there is a thing, or how many, which have only one reading."""

import re
from typing import NamedTuple

from seewhy.language import nouns, wording
from seewhy.language.numbers import NUMBER_WORDS
from seewhy.language.phrasing import plural

_SIGNS = {
    "exactly": "==", "more than": ">", "fewer than": "<", "less than": "<", "at least": ">=", "at most": "<=",
    "no more than": "<=",
}  # fmt: skip
_THERE = r"(?:(?:is|are) there|there (?:is|are)|(?:do|can) you see)"
_ONE, _MANY = (rf"(?P<{name}>[a-z]+(?: [a-z]+)??)" for name in ("one", "many"))
_AMOUNT = rf"(?P<sign>{'|'.join(_SIGNS)}) (?P<number>\d{{1,6}}|{'|'.join(NUMBER_WORDS)})"
_IN_THE_PICTURE = r"(?: here| (?:are )?in (?:the|this) (?:image|picture|photo))?"
_FORMS = {
    "ask": {
        rf"how many {_MANY}(?: are there| (?:do|can) you see)?": 'count("{noun}")',
        rf"(?:{_THERE} )?an? {_ONE}": 'exists("{noun}")',
        rf"{_THERE} any {_MANY}": 'exists("{noun}")',
        rf"(?:there (?:is|are) )?no {_MANY}": 'not exists("{noun}")',
        rf"(?:{_THERE} )?{_AMOUNT} {_MANY}": 'count("{noun}") {sign} {number}',
    },
    "locate": {rf"the {_ONE}": 'the("{noun}")'},
}


class PlainForm(NamedTuple):
    expression: str
    is_of_a_common_thing: bool
    """If not, its noun may be no object at all, as in "How many floors?" or "a wedding"."""


def plain_form(question: str, task: str) -> PlainForm | None:
    """Reads a question that is one of the forms around a bare noun."""
    for pattern, template in _FORMS.get(task, {}).items():
        if not (found := re.fullmatch(pattern + _IN_THE_PICTURE, wording.normalise(question, keep_quotes=True))):
            continue
        parts = found.groupdict()
        said = parts.get("one") or parts["many"]
        common = next((form for form in nouns.singulars(said) if form in nouns.common_things()), None)
        if common or " " not in said:
            noun, number = common or parts.get("one") or _singular(said), parts.get("number", "0")
            sign, amount = _SIGNS.get(parts.get("sign", "")), int(NUMBER_WORDS.get(number, number))
            return PlainForm(template.format(noun=noun, sign=sign, number=amount), bool(common))
    return None


def _singular(word: str) -> str:
    """Also undoes the plural of a word that is too rare to be known."""
    if word in nouns.known_words():
        return nouns.singular(word)
    forms = [one for one in list(nouns.singulars(word))[1:] if plural(one) == word]
    return max(forms, key=nouns.known_words().__contains__, default=word)
