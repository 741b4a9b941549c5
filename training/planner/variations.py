"""Varies the written examples anew for each epoch, so that the model learns to copy what it has seldom seen."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

from seewhy.language.nouns import ANYTHING, singulars
from seewhy.language.phrasing import plural
from seewhy.language.wording import normalise, quotations
from training.planner.pairs import Example, FollowUp

_NOUN = re.compile(r'\b(?:find|the|count|exists|tracks)\("([a-z]+(?: [a-z]+)?)"\)')
_NUMBER = re.compile(r"(?<![\w.:\[-])(?:[3-9]|[1-9]\d)(?![\w.:\]%])")
_ROLE_WORDS = {*ANYTHING, "person", "image", "picture", "photo", "box"}
_ABOUT_TIME = re.compile(r"\b(?:ever|when|first|last|long|pass\w*|mov\w+|different|total|leaves?|times?|then|go\w*)\b")
_NOUN_SHARE, _NUMBER_SHARE, _VIDEO_SHARE = 0.3, 0.4, 0.08


def nouns_of(examples: list[Example]) -> list[str]:
    """Lists each noun once, so that a rare one is drawn as often as a common one."""
    found = {noun for example in examples for noun in _NOUN.findall(example.label)} - _ROLE_WORDS
    return sorted(noun for noun in found if not noun.endswith(("s", "button")) and noun in singulars(plural(noun)))


def _swapped(text: str, old: str, new: str) -> str:
    forms = {plural(old): plural(new), old: new}
    text = re.sub(rf"(?<![.\w])(?:{'|'.join(forms)})\b(?!\()", lambda found: forms[found[0]], text)
    return re.sub(rf"\ban? (?={new}\b)", "an " if new[0] in "aeiou" else "a ", text)


def _with_other_nouns(example: Example, nouns: list[str], rng: random.Random) -> Example:
    question, label = normalise(example.question), example.label
    for old in sorted(set(_NOUN.findall(label)).intersection(nouns)):
        new = rng.choice(nouns)
        if re.search(rf"\b(?:{old}|{plural(old)})\b", question) and new.split()[-1] not in question:
            question = _swapped(question, old, new)
            label = re.sub(r'"[^"]*"', lambda string, old=old, new=new: _swapped(string[0], old, new), label)
    return replace(example, question=question, label=label)


def _with_other_numbers(example: Example, rng: random.Random) -> Example:
    said, used = _NUMBER.findall(example.question), _NUMBER.findall(example.label)
    if sorted(said) != sorted(used):
        return example
    others = {number: str(rng.randint(2, rng.choice([12, 60, 400]))) for number in said}
    question, label = (_NUMBER.sub(lambda found: others[found[0]], text) for text in (example.question, example.label))
    return replace(example, question=question, label=label)


def varied(examples: list[Example], nouns: list[str], rng: random.Random) -> Iterator[Example]:
    """Gives each example, some with other nouns or numbers. Some that say nothing of time are asked of a video too."""
    for example in examples:
        if rng.random() < _NOUN_SHARE and not quotations(example.question):
            example = _with_other_nouns(example, nouns, rng)
        if rng.random() < _NUMBER_SHARE:
            example = _with_other_numbers(example, rng)
        yield example
        is_timeless = not _ABOUT_TIME.search(example.question.lower())
        if is_timeless and (example.task, example.image_count) == ("ask", 1) and rng.random() < _VIDEO_SHARE:
            yield replace(example, task="video")


def varied_follow_ups(turns: list[FollowUp], nouns: list[str], rng: random.Random) -> Iterator[FollowUp]:
    """Gives each follow-up as it is, and again with other nouns."""
    for turn in turns:
        yield turn
        texts = [turn.earlier_question, turn.earlier_answer, turn.message, turn.standing_alone or ""]
        whole = "\n".join(texts)
        said = {form for word in re.findall(r"[a-z]+", whole) for form in singulars(word)}
        for old in sorted(said.intersection(nouns)):
            if re.search(rf"\b(?:{plural(old)}\b|(?:an?|the) {old}(?=\W*$| (?:is|on|in)\b))", whole, re.M):
                new = rng.choice(nouns)
                texts = [_swapped(text, old, new) for text in texts]
        yield FollowUp(*texts[:3], texts[3] or None)
