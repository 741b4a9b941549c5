"""Reads a question's wording once, into a `Question`."""

import re
from functools import lru_cache

from seewhy.core.question import AnswerForm, Question
from seewhy.language import choices, wording
from seewhy.language.numbers import NUMBER_WORDS

_COURTESY = re.compile(
    r"^(?:(?:hey|hi|hello|ok|okay|so|please|quick question|question)\b[\s,:!]*"
    r"|(?:can|could|would|will) you (?:please )?(?:tell me|say|check|let me know)[\s,:]*"
    r"|(?:tell me|check|do you know|i wonder|i (?:want|need) to know|i'd like to know)[\s,:]+"
    r"|(?:in|looking at) (?:this|the) (?:image|picture|photo)[\s,:]+)+"
)
_AUXILIARY = re.compile(
    r"(?:am(?= i\b)|is|are|was|were|do|does|did|has|have|had|can|could|will|would|shall|should|must|might|may|any)"
    r"(?:n't)?\b"
)
_REQUEST = re.compile(
    r"(?:(?:can|could|would|will) you (?:please )?)?"
    r"(?:describe|name|list|read|explain|identify|give|write|caption|summari[sz]e|"
    r"translate|find|show|about|add|subtract|transcribe)\b"
)
_WISH = re.compile(
    r"(?:(?:i|we) (?:just )?(?:need|want|would like)|i'd like|(?:i'm|i am) looking for) (?:the|my|our)\b"
)
_QUESTION_WORD = re.compile(r"\b(?:what|what's|which|who|who's|whose|whom|where|when|why|how)\b")
_LATE_QUESTION = re.compile(r"\b(?:what|how much|which (?:colou?r|side|one))\b|, which\b")
_SUPPOSING = re.compile(r"if\b.*(?:, |\bthen )(?:wh\w+|how)\b[^,]*$")
_COUNTING = re.compile(
    r"\bhow many\b|^(?:(?:can|could|would|will) you )?(?:please )?count\b|"
    r"^what(?: is|'s) the (?:total|combined|difference (?:between|in) the) numbers? of "
)
_NUMBER = rf"(?:\d+|{'|'.join(NUMBER_WORDS)})"
_CHOICE_OF_NUMBERS = re.compile(
    rf"(?:(?:are there|is there|is it|do you see) )?{_NUMBER}((?: [a-z]+){{1,3}}),? or {_NUMBER}"
)
_VERB = re.compile(r"\b(?:is|are|isn't|aren't|was|were|has|have|contains?|shows?|says?|reads|there's|outnumber|can)\b")
_WANTS_SENTENCE = re.compile(
    r"\b(?:why|describe|explain|caption|summari[sz]e|tell me about|happening|going on|differen(?:t|ce) between)\b"
)
_ABOUT_TEXT = re.compile(
    r"\b(?:says?|written|writing|read|text|words?|letters?|title|label|mail|envelope|address(?:ed)?|receipt|invoice|"
    r"price|date|expir\w+|ingredients|brand|author|headline|licen[sc]e plate|speed limit|error|screenshot|document)\b"
)
_OFTEN_WRITTEN = re.compile(
    r"\d|\b(?:names?|number|time|year|signs?|logo|company|airline|team|store|shop|street|city|country|language|cost)\b"
)
_COPULA = re.compile(
    r"(?P<subject>(?:(?!\b(?:that|which|who|and|if)\b).)+?) (?P<verb>is|are|was|were|can) (?P<rest>.+)"
)
_DEFINITE = re.compile(r"\bthe (?=((?:[\w'-]+ ?){1,5}))")
_SUBJECT_AND_ONE_WORD = re.compile(r"(?:is|are|was|were) the ((?:[\w-]+ ){1,3})\w+")
_ABOUT_ABSENCE = re.compile(r"\b(?:missing|absent|gone|removed|hidden|nowhere|without|not?|out of)\b|n't\b")
_LOGICAL_WORDS = {"not", "no", "neither", "and", "both", "same", "than", "exactly", "least", "most", "total"}


@lru_cache(maxsize=256)
def parse(whole: str, offered: tuple[str, ...] = ()) -> Question:
    """Reads a question. Choices that are `offered` with it replace any that it lists."""
    text, listed = choices.listed_in(whole)
    plain, lowered, form = wording.normalise(text), text.lower(), _answer_form(text)
    opening, offered = _COURTESY.sub("", plain), offered or listed
    if offered:
        form = _form_of_choices(offered, form)
    elif form == "open" and _WANTS_SENTENCE.search(lowered):
        form = "long"
    return Question(
        text=whole.strip(),
        stem=text,
        plain=plain,
        form=form,
        is_asked=text.rstrip().endswith("?") or any(p.match(opening) for p in (_QUESTION_WORD, _REQUEST, _AUXILIARY)),
        asks_what=bool(_QUESTION_WORD.match(opening)),
        choices=_choices(plain) if form == "open" else (),
        offered=offered,
        has_options=" or " in plain,
        takes_logic=not _LOGICAL_WORDS.isdisjoint(wording.words(lowered)),
        is_about_text=bool(_ABOUT_TEXT.search(lowered)),
        may_be_written=bool(_OFTEN_WRITTEN.search(lowered)),
        asks_the_time="what time" in plain,
        states_its_format="yes or no" in lowered,
        presupposed=_presupposed(plain),
    )


def as_statement(phrase: str) -> str:
    """Turns a bare phrase, such as "a dog on a beach", into a claim about the image."""
    return f"The image shows {phrase}"


def as_question(question: Question) -> str:
    """Turns "The cat is asleep." into "is the cat asleep?", for a model that was trained on questions alone."""
    if question.form != "statement":
        return question.stem
    parts = _COPULA.fullmatch(question.plain)
    return f"{parts['verb']} {parts['subject']} {parts['rest']}?" if parts else f"{question.plain}?"


def _answer_form(question: str) -> AnswerForm:
    """What sort of answer the wording calls for, which decides how the VLM is asked."""
    whole = wording.normalise(wording.without_quotations(question))
    text = _COURTESY.sub("", whole)
    if _COUNTING.search(text) or as_count(whole):
        return "number"
    if re.search(r"\byes ?(?:or|/) ?no\b|\btrue or false\b|^(?:if|whether)\b", text) and not _SUPPOSING.match(whole):
        return "yes_no"
    if any(opening.match(text) for opening in (_REQUEST, _WISH, _QUESTION_WORD)) or _LATE_QUESTION.search(text):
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


def _form_of_choices(offered: tuple[str, ...], worded: AnswerForm) -> AnswerForm:
    if choices.are_yes_and_no(offered):
        return "statement" if worded == "statement" else "yes_no"
    return "number" if worded == "number" and choices.are_numbers(offered) else "open"


def as_count(question: str) -> str | None:
    """Rewords "Two planes or one?" as the count that it asks for. "Two or three planes?" may be happy with either."""
    offered = _CHOICE_OF_NUMBERS.fullmatch(_COURTESY.sub("", wording.normalise(question)))
    return offered and f"How many{offered[1]} are there?"


def _choices(plain: str) -> tuple[str, ...]:
    sides = re.search(
        r"\b(left|right|top|bottom) (?:side |part )?or (?:(?:to|on|in|at) )?(?:the )?(left|right|top|bottom)\b", plain
    )
    if series := re.search(r"(?:^(?:is|are|does|do) [^,]* |, )(\w+(?:, (?:an? )?\w+)+,? or (?:an? )?\w+)$", plain):
        return tuple(re.split(r",? or (?:an? )?|, (?:an? )?", series[1]))
    pair = sides or re.search(r"(?:, |^(?:is|are|does|do) .* )(?:an? |the )?(\w+) or (?:an? |the )?(\w+)$", plain)
    return pair.groups() if pair else ()


def _presupposed(plain: str) -> tuple[str, ...]:
    if _ABOUT_ABSENCE.search(plain):
        return ()
    # In "Is the cat asleep", the last word is what is asked.
    subject = _SUBJECT_AND_ONE_WORD.fullmatch(plain)
    return (*_DEFINITE.findall(plain), *(subject.groups() if subject else ()))


def speaks_of_two(question: Question) -> bool:
    """Tells whether it takes two of a kind for granted, as "both men" does and "both red and round" does not."""
    words = wording.words(question.text.lower())
    return "both" in words and "and" not in words
