"""What to say when a question compares images that are the same."""

import re

from seewhy.core.question import Question
from seewhy.language import wording

_IMAGES = r"(?:image|picture|photo|photograph|pic|shot|screenshot|frame|scan|version)s?"
_ALIKE = re.compile(r"same|identical|alike|similar|match(?:es|ing)?|equal|duplicates?|cop(?:y|ies)|unchanged")
_UNLIKE = re.compile(r"differ(?:s|ent|ences?)?|chang(?:es?|ed)|added|removed|moved|missing|edited|altered|new")
_ONLY_THE_IMAGES = re.compile(
    rf"{_IMAGES}|is|are|was|were|do|does|did|has|have|been|can|you|see|spot|find|list|describe|tell|me|please|there"
    r"|what|what's|how|many|which|where|any|anything|something|things?|the|a|an|these|those|this|they|them|both|two|2"
    r"|all|first|second|left|right|one|ones|other|each|before|after|and|between|from|to|in|of|as|than|at|here|exactly"
    r"|exact|look|show|shows|scene|not|no|main|or|way"
)
_CHANGE = re.compile(r"\b(?:differ\w*|chang(?:es?|ed)|added|removed|moved?)\b")
_ACROSS_IMAGES = re.compile(
    rf"\bbetween (?:the |these )?(?:two |both |2 )?{_IMAGES}|\b(?:from|than|to) the (?:first|second|other) {_IMAGES}"
)
_WHICH_IMAGE = re.compile(
    rf"(?:in )?which (?:of (?:the|these) (?:two )?)?(?:one|{_IMAGES}) "
    r"(?:.*\b(?:more|fewer|less|most|fewest|least)\b|(?:is|looks) \w+(?:er|est)$)"
)
_COMPARE = re.compile(rf"compare (?:\w+ ){{0,2}}(?:{_IMAGES}|them)")
_NO_DIFFERENCE = "There is no difference: the images are the same."


def answer_for_copies(question: Question) -> str | None:
    """Gives the answer if the question compares the images with each other, and they are all one photo."""
    if _WHICH_IMAGE.match(question.plain):
        return "neither"
    words = wording.words(question.plain)
    says_alike, says_unlike = (any(map(pattern.fullmatch, words)) for pattern in (_ALIKE, _UNLIKE))
    is_bare = all(any(kind.fullmatch(word) for kind in (_ONLY_THE_IMAGES, _ALIKE, _UNLIKE)) for word in words)
    # "Are the dogs in both images different?" may compare within each image.
    is_about_change = bool(_CHANGE.search(question.plain) and _ACROSS_IMAGES.search(question.plain))
    if not (is_about_change or (is_bare and (says_alike or says_unlike))):
        return _NO_DIFFERENCE if _COMPARE.fullmatch(question.plain) else None
    if says_alike and says_unlike:
        return None if question.is_binary else "same"
    if question.is_binary:
        return "yes" if says_alike != ("not" in words or "no" in words) else "no"
    if says_alike:
        return None
    return "0" if question.form == "number" else _NO_DIFFERENCE if "differ" in question.plain else "nothing"
