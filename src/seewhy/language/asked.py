"""What a question about a page asks for: its telling words, and the sort of value."""

import re
from dataclasses import dataclass
from typing import Literal

from seewhy.language import labels, values, wording
from seewhy.language.documents import arithmetic_asked

_SLIGHT_WORDS = """a about again all also am an and any anyone anything are as at be been being by can could did do does
    doing exactly for from get gets give go going got had has have he her here him his how i i'd i'm i've if in into is
    it it's its just kind know let like listed many may me mine much must my need needs of on our please pls right say
    says shall she should show shown so some someone sort supposed tell than that the their them there there's these
    they this those to us want was we were what what's whats when when's where where's which who who's whom whose will
    with would you your"""
_SLIGHT = frozenset(_SLIGHT_WORDS.split())
_PAPERS = labels.stem_set(
    "receipt invoice document page screen screenshot form slip image picture one bought buy amount see mention here"
)
_OF_AN_ISSUER = labels.stem_set("name called company business issued")
_WANTS = {
    "who": r"who|whose|whom|who's",
    "name": r"name|called|company|firm|shop|store|business",
    "when": r"when|when's",
    "date": r"date|day|deadline|dob|birthday",
    "time": r"(?<!this )(?<!last )time|how (?:early|late)",
    "where": r"where|where's|address|city|town",
    "money": r"how much|costs?|price|total|amount|fees?|charges?d?|pay|paid|owe[ds]?|spend|balance",
    "sum": r"total|altogether|in all|whole|final|come to|overall",
    "count": r"how many|count|quantity",
    "measure": r"how (?!much|many|d[oi]|is|was|can)\w+|weigh\w*|size|length|duration",
    "share": r"percent\w*|rate|share|chance",
    "phone": r"(?:tele)?phone|mobile|cell|fax|ring|call|tel",
    "email": r"e-?mail",
    "link": r"website|url|link",
    "id": r"number|no|id|code|reference|ref|iban|plate|version",
    "which": r"which",
    "what": r"what|what's",
}
_SORTS = {
    "who": "name words", "count": "number measure", "time": "time", "when": "date time", "email": "email",
    "link": "link", "date": "date", "measure": "measure number time figures", "id": "id number phone",
    "phone": "phone", "share": "percent amount", "money": "amount number measure",
}  # fmt: skip
"""The sorts of value that answer each sign, the most telling sign first."""
_HEAD = re.compile(r"\b(?:which|what(?: (?:kind|type|sort) of)?|how (?:many|much))(?: of the)? (\w+)")
_PAPER = (
    r"(?:document|paper|page|image|picture|photo|scan|screen|screenshot|receipt|invoice|form|letter|chart|text|app)"
)
_LOOKS = re.compile(
    r"\b(?:logo|icon|font|handwrit\w+|blurr\w+|legible|readable|crumpled|torn|upside down|stamp\w*|signature|barcode|"
    rf"qr|background|bold|underlined|highlighted|layout|looks?|tone|gist)\b|\b(?:kind|type|sort) of {_PAPER}\b|"
    rf"^is (?:this|it) (?:\w+ )?an? {_PAPER}$|\b(?:colou?r|language) (?:\w+ ){{1,2}}(?:{_PAPER}|this)\b|"
    r"^what(?: is|'s) (?:this|it)$|\babout$|"
    r"\b(?:buttons?|lines|words|columns|rows|pages)\b|^is (?:this|it|the \w+) signed$"
)
_RECKONING = re.compile(
    r"\b(?:plus|minus|than|same|(?:over|under|above|below) \W?\d+|between|how much (?:more|less)|add up to)\b|"
    r"\band\b.*\b(?:together|add up|in total|altogether|come to)\b|\btotal (?:of|for) .* and\b"
)
_OF_MONEY = re.compile(r"\b(?:dollars|euros|pounds|bucks|quid|yen|yuan|francs|rupees|pesos|ringgit)\b", re.IGNORECASE)
_UNITS = labels.stem_set(
    "hour hr day week month year minute min second sec litre liter l ml gallon kilo kilogram kg gram g mg pound lb "
    "ounce oz ton tonne mile kilometre kilometer km metre meter m cm mm inch foot feet yard square cubic acre hectare "
    "kwh kilowatt watt volt amp therm unit degree gb mb tb gig gigabyte megabyte point credit share star percent time "
    "coin bitcoin cup calorie"
)
"""What "How many" may ask for that comes in fractions."""
_LENGTH_OF_A_LIST = re.compile(
    r"how many (?:(?:different |separate )?(?:line items|entries|rows|lines)(?: are(?: there)?)?|"
    rf"\w+ (?:are|were) (?:listed|itemi[sz]ed))"
    rf"(?: here| (?:on|in) (?:the|this|my) (?:{_PAPER}|bill|table|list))?"
)
_NO_TALLY = re.compile(
    r"\b(?:and|or|than|each|per|average|most|least|more|fewer|less|other|except|apart|besides|excluding|before|after|"
    r"since|first|last|different|who|which|when)\b"
)
_ALL_THE_TEXT = re.compile(r"\b(?:says?|read|reads|text|written|writing|words|transcri\w+)\b")
_DENIAL = re.compile(
    r"\b(?:no|not|non|never|none|cannot|without|off|disabled|inactive|fail\w*|declined|rejected|denied|unpaid|"
    r"down|degraded|cancell?ed|delayed|expired|unavailable|excluded|false|n/a)\b(?!\. ?\d|\.$)|n't\b",
    re.IGNORECASE,
)
_ASSENT = re.compile(
    r"^\W*(?:yes|y|on|enabled|active|pass(?:ed)?|succeed(?:ed)?|ok|included|approved|completed?|connected|healthy|"
    r"success\w*|true|paid|accepted|normal|on time|allowed|valid)\W*$",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"^\W*(?:0+|free|nil|waived)\W*$|(?<![\d.,])0[.,]00\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Asked:
    text: str
    words: tuple[str, ...]
    """Those that tell what it is about."""
    wants: frozenset[str]
    """The signs of the sort of answer, such as "who", "money" or "count"."""
    head: str
    """The "platform" of "Which platform for Basel?". Empty if it has none."""

    def fit_of(self, sort: str) -> int:
        """Gives 1 for the sort of value that is wanted, -1 for another, and 0 if the question does not tell."""
        wanted = next((sorts.split() for sign, sorts in _SORTS.items() if sign in self.wants), None)
        return 0 if wanted is None else 1 if sort in wanted else -1

    def rules_out(self, value: str) -> bool:
        """Tells a value that cannot be the answer: money or a date for a count, or a time of day for a date."""
        has_date, has_time = (bool(values.spans_of(kind, value)) for kind in ("date", "time"))
        if "count" in self.wants:
            has_cents = re.fullmatch(r"[\d.,]*\d[.,]\d\d", value) and _UNITS.isdisjoint(labels.stem_set(self.text))
            return has_date or bool((has_cents or values.currency_in(value)) and not _OF_MONEY.search(self.text))
        only_a_time = has_time and not re.search(r"[^\W\dapm]|[/-]", value, re.IGNORECASE)
        return only_a_time and self.head in ("day", "date") and "time" not in self.wants


def asked_in(question: str) -> Asked:
    plain = wording.normalise(question.replace("#", " number "))
    words = [word.removesuffix("'s") for word in wording.words(plain) if word not in _SLIGHT]
    head = found[1] if (found := _HEAD.search(plain)) and found[1] in words else ""
    wants = frozenset(name for name, signs in _WANTS.items() if re.search(rf"\b(?:{signs})\b", plain))
    is_bare = not re.match(r".*\b(?:wh\w+|how)\b|(?:is|are|was|were|do|does|did|can|has|have|will|am|should) ", plain)
    text = f"What is the {question.strip(' ?.')}?" if is_bare else question.strip(" ?") + "?"
    return Asked(text, tuple(dict.fromkeys(words or wording.words(plain)[-1:] or ["this"])), wants, head)


def question_for(label: str, column: str | None) -> str:
    return f"What is the {column} of the {label}?" if column else f"What is the {label}?"


def says_no_more(question: str, *named: str) -> bool:
    """Tells whether labels, or their other names, cover all of a question's telling words."""
    said = labels.stem_set(question)
    names = [stems for label in named for stems in labels.wordings_of(label) if said.issuperset(stems)]
    covered = labels.stem_set(" ".join(named)).union(*names, _PAPERS, _OF_AN_ISSUER if "issuer" in named else ())
    return labels.stem_set(" ".join(word for word in asked_in(question).words if word not in _SLIGHT)) <= covered


def is_about_looks(plain_question: str) -> bool:
    """Tells whether a question is about how a page looks or what it is, which its words do not say."""
    return bool(_LOOKS.search(plain_question))


def takes_reckoning(plain_question: str) -> bool:
    """Tells whether a question's answer is worked out from several values, and so is not written."""
    return bool(arithmetic_asked(plain_question) or _RECKONING.search(plain_question))


def states_a_figure(plain_question: str) -> bool:
    """Tells whether a question has a number to be compared exactly, which may well be written elsewhere on the page."""
    return bool(re.search(r"(?<!\w)\d+\b", plain_question))


def is_for_a_reason(plain_question: str) -> bool:
    return plain_question.startswith("why ")


def is_for_a_sum(plain_question: str) -> bool:
    return "sum" in asked_in(plain_question).wants


def is_for_a_lists_length(plain_question: str) -> bool:
    return bool(_LENGTH_OF_A_LIST.fullmatch(plain_question))


def tally_asked(plain_question: str) -> Literal["count", "sum"] | None:
    """Tells whether a question may be for the number of some rows, or for the sum of their amounts."""
    if denies(plain_question) or states_a_figure(plain_question) or _NO_TALLY.search(plain_question):
        return None
    asked = asked_in(plain_question)
    if "count" in asked.wants:
        return "count" if _UNITS.isdisjoint(labels.stem_set(asked.head)) else None
    return "sum" if "money" in asked.wants and ("sum" in asked.wants or {"spend", "spent"} & {*asked.words}) else None


def is_for_all_the_text(plain_question: str) -> bool:
    return bool(_ALL_THE_TEXT.search(plain_question))


def names_of(words: tuple[str, ...]) -> dict[labels.Stems, float]:
    """Gives the other names of the known labels among a question's words, each with how surely it means the same."""
    names: dict[labels.Stems, float] = {}
    for length in (1, 2, 3):
        for phrase in (" ".join(words[at : at + length]) for at in range(len(words) - length + 1)):
            for stems, weight in labels.wordings_of(phrase).items() if labels.concept_of(phrase) else ():
                names[stems] = max(names.get(stems, 0), weight * (length / len(words)) ** 0.5)
    return names


def denies(text: str) -> bool:
    return bool(_DENIAL.search(text))


def assents(text: str) -> bool:
    return bool(_ASSENT.match(text))


def is_a_verdict(text: str) -> bool:
    """Tells whether a text is no more than a yes or a no, in any wording."""
    return assents(text) or (denies(text) and text.count(" ") < 2)


def is_nothing(text: str) -> bool:
    return bool(_NOTHING.search(text))
