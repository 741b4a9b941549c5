"""Facts about a question's words that the planner, its grammar and the VLM's prompt share."""

import re
import unicodedata
from typing import Literal

from seewhy.language.numbers import NUMBER_WORDS

AnswerForm = Literal["yes_no", "statement", "number", "open"]

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_IMPLIED_NUMBERS = (
    NUMBER_WORDS
    | {word: place for place, word in enumerate(ORDINALS, 1)}
    | dict.fromkeys(("couple", "pair", "twice", "double", "half", "even", "odd", "both", "most", "majority"), 2)
    | {"trio": 3, "triple": 3, "dozen": 12}
)
_WORD = re.compile(r"\w+(?:['\-&./]\w+)*")
_QUOTED = re.compile(r"[\"“][^\"“”]+[\"”]|(?<!\w)['‘][^'‘’]+['’](?!\w)")
_COURTESY = re.compile(
    r"^(?:(?:hey|hi|hello|ok|okay|so|please|quick question|question)\b[\s,:!]*"
    r"|(?:can|could|would|will) you (?:please )?(?:tell me|say|check|let me know)[\s,:]*"
    r"|(?:tell me|check|do you know|i wonder|i want to know|i'd like to know)[\s,:]+"
    r"|(?:in|looking at) (?:this|the) (?:image|picture|photo)[\s,:]+)+"
)
_AUXILIARY = re.compile(r"(?:is|are|was|were|do|does|did|has|have|can|could|will|would|should|might|may|any)(?:n't)?\b")
_REQUEST = re.compile(
    r"(?:(?:can|could|would|will) you (?:please )?)?"
    r"(?:describe|name|list|read|explain|identify|give|write|caption|summari[sz]e|"
    r"translate|find|show|about|give|add|subtract|transcribe)\b"
)
_QUESTION_WORD = re.compile(r"\b(?:what|what's|which|who|who's|whose|whom|where|when|why|how)\b")
_LATE_QUESTION = re.compile(r"\b(?:what|how much|which (?:colou?r|side|one))\b|, which\b")
_COUNTING = re.compile(
    r"\bhow many\b|^(?:(?:can|could|would|will) you )?(?:please )?count\b|"
    r"^what(?: is|'s) the (?:total|combined|difference (?:between|in) the) numbers? of "
)
_NUMBER = rf"(?:\d+|{'|'.join(NUMBER_WORDS)})"
_CHOICE_OF_NUMBERS = re.compile(
    rf"(?:(?:are there|is there|is it|do you see) )?{_NUMBER}(?: [a-z]+){{1,3}},? or {_NUMBER}"
)
_VERB = re.compile(r"\b(?:is|are|isn't|aren't|was|were|has|have|contains?|shows?|says?|reads|there's|outnumber|can)\b")


def normalise(question: str) -> str:
    """Lower case, single spaces and no closing punctuation: the form that the bundled planner reads."""
    text = unicodedata.normalize("NFKC", question).lower().replace("’", "'")
    text = re.sub(r"[\"“”`]|(?<!\w)'|'(?!\w)", " ", text)
    # "Isn't there a cat?" is answered like "Is there a cat?".
    text = re.sub(r"^\s*(?:(is|are|was|were|do|does)n'?t|(can)'?t)\b", r"\1\2", text)
    return re.sub(r" (?=[,?.!])", "", " ".join(text.split())).rstrip("?.! ")


def quotations(question: str) -> list[str]:
    """What stands in quotation marks, unless that is the whole question."""
    return [] if _QUOTED.fullmatch(question.strip()) else [quoted[1:-1] for quoted in _QUOTED.findall(question)]


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def numbers_in(text: str) -> set[int]:
    """Every whole number that the text states or implies ("a dozen", "twice", "3rd")."""
    written = {int(digits) for digits in re.findall(r"[0-9]{1,9}", text)}
    return written | {_IMPLIED_NUMBERS[word] for word in re.findall(r"[a-z]+", text) if word in _IMPLIED_NUMBERS}


def answer_form(question: str) -> AnswerForm:
    """What sort of answer the wording calls for, which decides how the VLM is asked."""
    # In `Does it say "what next"?` the quoted words ask nothing.
    whole = normalise(_QUOTED.sub("this", question) if quotations(question) else question)
    text = _COURTESY.sub("", whole)
    if _COUNTING.search(text) or offers_numbers(whole):
        return "number"
    if re.search(r"\byes ?(?:or|/) ?no\b|\btrue or false\b|^(?:if|whether)\b", text):
        return "yes_no"
    if _REQUEST.match(text) or _QUESTION_WORD.match(text) or _LATE_QUESTION.search(text):
        return "open"
    if _AUXILIARY.match(text):
        asks_existence = re.match(
            r"(?:is|are) there (?!more|fewer)|(?:do|can) you (?:see|find|spot)|does .*(?:contain|show|include|have)",
            text,
        )
        offers_choice = re.search(r" or (?!(?:more|fewer|less|not)\b(?! \w+$))", text) and " either " not in text
        return "open" if offers_choice and not asks_existence else "yes_no"
    if question.rstrip().endswith(("?", "？")):
        return "yes_no" if text.startswith("there ") or text.endswith((", right", ", correct")) else "open"
    is_sentence = _VERB.search(text) or question.rstrip("\"”' ").endswith(".")
    return "statement" if is_sentence and "tell me" not in whole else "open"


def asks_what(question: str) -> bool:
    """Or who, where and so on, to which neither yes nor no is an answer."""
    return bool(_QUESTION_WORD.match(_COURTESY.sub("", normalise(question))))


def offers_numbers(question: str) -> bool:
    """As in "Two planes or one?", which asks for a count. "Two or three planes?" may be happy with either."""
    return bool(_CHOICE_OF_NUMBERS.fullmatch(_COURTESY.sub("", normalise(question))))


def is_question(text: str) -> bool:
    opening = _COURTESY.sub("", normalise(text))
    return text.rstrip().endswith("?") or any(
        pattern.match(opening) for pattern in (_QUESTION_WORD, _REQUEST, _AUXILIARY)
    )


def choices_in(question: str) -> list[str]:
    """The two one-word options of a plain either-or question ("open or closed?"), else nothing."""
    text = normalise(question)
    if answer_form(question) != "open":
        return []
    sides = re.search(
        r"\b(left|right|top|bottom) (?:side |part )?or (?:(?:to|on|in|at) )?(?:the )?(left|right|top|bottom)\b", text
    )
    pair = sides or re.search(r"(?:, |^(?:is|are|does|do) .* )(?:an? |the )?(\w+) or (?:an? |the )?(\w+)$", text)
    return list(pair.groups()) if pair else []
