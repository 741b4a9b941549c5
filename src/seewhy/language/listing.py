"""Reads which things a request for all matches names."""

import re

from seewhy.language.colors import is_color

_OPENING = re.compile(r"^(?:(?:find|locate|show(?: me)?) )?(?:(?:all|each|every)(?: of)? )?(?:(?:the|any|an?) )?")
_OF_A_CLAUSE = re.compile(r"(?<! and)(?<! or)(?<!the) (?:with|without|of|that|who|which|\w{3,}ing) ")
_PLACING = re.compile(
    r" (?:left|right|above|below|under|beneath|over|behind|in front|between|beside|next to|near|on|in|inside|at|"
    r"not|without|except) | (?:left|right)$"
)


def things_in(expression: str) -> list[str]:
    """Splits "all the cups, spoons and saucers" into its nouns. "Black and white cats" is one."""
    things = []
    for part in re.split(r"[,;]", " ".join(expression.lower().split()).rstrip(".?!")):
        part = re.sub(r"^(?:and|or) ", "", part.strip())
        pieces = re.split(r" (?:and|or) ", part)
        is_one = _OF_A_CLAUSE.search(part) or is_placed(part) or any(is_color(_bare(one)) for one in pieces[:-1])
        things += [_bare(thing) for thing in ([part] if is_one else pieces)]
    named = ("object" if thing in ("all", "everything") else thing for thing in things)
    return list(dict.fromkeys(filter(None, named)))


def is_placed(thing: str) -> bool:
    """Tells whether a phrase says where its things are, or rules some out, which takes a program."""
    return bool(_PLACING.search(thing))


def head_of(thing: str) -> str:
    """Gives the words before those that place a thing."""
    return re.sub(r" (?:to the|that (?:is|are)|which (?:is|are))$", "", _PLACING.split(thing)[0])


def _bare(thing: str) -> str:
    return _OPENING.sub("", thing).strip()
