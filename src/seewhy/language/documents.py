"""The words by which documents are laid out: states, firms, sums and controls."""

import re

from seewhy.language.colors import colors_in
from seewhy.language.labels import plain, stem_set, stems_of
from seewhy.language.numbers import NUMBER_WORDS
from seewhy.language.wording import ORDINALS

_STATES = {
    "on": "on(?! time| hold)|enabled|active|activated|ticked|checked|selected|connected|online|yes|true|running",
    "off": "off|disabled|inactive|deactivated|unticked|unchecked|disconnected|offline|no|false|stopped|blocked",
    "successful": "success(?:ful(?:ly)?)?|succeed(?:ed)?|completed?|finished|done|passed|ok",
    "failed": "fail(?:ed|ure|ing|s)?|unsuccessful|error|could(?: not|n't)|unable|incomplete",
    "approved": "approved|accepted|confirmed|granted",
    "rejected": "rejected|declined|denied|refused",
    "paid": "paid|settled|bezahlt",
    "unpaid": "unpaid|outstanding",
    "overdue": "overdue|past due",
    "pending": "pending|processing|in progress|waiting|awaiting|on hold|queued|draft",
    "shipped": "shipped|dispatched|in transit|out for delivery",
    "delivered": "delivered",
    "cancelled": "cancell?ed|void(?:ed)?",
    "delayed": "delayed|late",
    "on time": "on time",
    "refunded": "refunded",
    "expired": "expired",
}
_IMPLIED = {
    "approved": "successful", "paid": "successful", "rejected": "failed", "overdue": "unpaid", "delivered": "shipped",
}  # fmt: skip
_STATE = re.compile(rf"\b(not (?:yet |been )*)?({'|'.join(sorted(_STATES.values(), key=len, reverse=True))})\b")
_ONLY_ALONE = ("on", "no", "yes", "ok", "off", "late", "done", "true", "false")
"""In a sentence these tell a state only at its end."""

ESSENTIALS = ("total", "issuer", "title", "date")
"""The labels whose values are told by the whole page, and need no label on it."""
SUMMARY = stem_set("total subtotal summe gesamt zwischensumme totale totaal jumlah balance net netto 合計 合计 小計")
"""Stems that mark the end of a list of items."""
NOT_THE_TOTAL = stem_set("subtotal quantity item saving saved discount excluding before points change tendered weight")
TAXES = stem_set("tax vat gst sst hst mwst tva iva")
WITH_TAX = stem_set("including with after ttc inkl")
FINAL = stem_set("grand rounded rounding round net final payable due")
PAID_WITH = re.compile(
    r"\b(?:cash(?! ?(?:sale|bill|refund|back))|visa|master ?card|amex|american express|(?:credit|debit) card|debit|"
    r"paypal|apple pay|google pay|bank transfer|card(?! ?(?:no|number|#)))\b",
    re.IGNORECASE,
)
LEGAL_FORM = re.compile(
    r"\b(?:ltd|limited|llc|llp|inc|corp|corporation|plc|gmbh|(?-i:AG|KG|SA|BV|AB|Oy)|sarl|s\.?r\.?l|s\.a|b\.v|pty|pte|"
    r"pvt|sdn|bhd|berhad|s/b|& co|(?-i:Co)(?=\.?$)|company(?=$)|enterprises?|trading)\b\.?|sdn\.? ?bhd\.?",
    re.IGNORECASE,
)
NO_NAME = re.compile(
    r"invoice|receipt|rechnung|facture|factura|quittung|statement|boarding pass|\b(?:bill|ticket|order|quote|quotation|"
    r"estimate|copy|original|duplicate|cash sales?|thank|please|welcome(?! to)|page|tel|fax|date|paid|reg|no)\b"
    r"|@|www\.",
    re.IGNORECASE,
)
"""What stands at the head of a document and is not its issuer."""
BEFORE_A_NAME = re.compile(r"(?:welcome to|[\w ]{2,12} by\b:?|[\w ]{2,12}:(?= \w+ \w+ \w+$)) *", re.IGNORECASE)
LINKING = re.compile(r"(?: (?:is|was|are|will be)\b)+(?: (?:on|at)\b)?:?| (?:on|at|by|of)(?= \W?\d)", re.IGNORECASE)
"""What joins a label to its value in a sentence."""
COUNT_BEFORE = re.compile(r"(?:^|[·|(] ?|, )(\d[\d.,]*(?:[%kKM]|st|nd|rd|th| ?[KMGT]B)?) $")
ROUTE = re.compile(r"([^\W\d][^\d→>]{1,30}?) ?(?:→|➔|➜|✈|->|>| to ) ?([A-Z][^\d→>]{1,30})")
PERSON = re.compile(r"^(?:Mr|Mrs|Ms|Miss|Mx|Dr|Herr|Frau)\.? [A-Z][^\d:,]{2,40}$")
TEMPERATURE = re.compile(r"-?\d+(?:\.\d)? ?°[CF]?")
JOURNEY = stem_set("gate seat platform flight boarding departure coach passenger")
CARD = re.compile(r"card|visa|amex|american express|debit|credit", re.IGNORECASE)
_MARKS = stem_set("bar line slice segment section part area colour color coloured light dark")
STREET = re.compile(
    r"^(?:no\b|lot\b|unit\b|level\b|suite\b)?.{0,12}\d.*\b(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|blvd|"
    r"boulevard|square|place|court|rue|via|calle|jalan|jln|floor)\b|^\D*(?:str\.|stra(?:ss|ß)e|weg|platz|gasse) ?\d",
    re.IGNORECASE,
)
CONTROLS = (
    "button",
    "link",
    "tab",
    "menu",
    "field",
    "toggle",
    "switch",
    "checkbox",
    "option",
    "column",
    "row",
    "heading",
)
BEARERS = frozenset(
    ["receipt", "invoice", "bill", "ticket", "menu", "sign", "label", "poster", "page", "document", "form", "letter",
     "note", "card", "chart", "graph", "bar", "line", "table", "screen", "text", "word", "signature", "logo", "stamp",
     "photo", "picture", "image", "person", "banner", "box", *CONTROLS]
)  # fmt: skip
"""Nouns that mean the paper or a mark on it, even where the word is written too."""
_OCCASIONS = stem_set(
    """ticket flight train trip concert show event match meeting appointment booking reservation order parcel package
    delivery invoice bill payment transfer transaction application request claim signed purchase"""
)
TICKED, UNTICKED = re.compile(r"[☑☒✓✔✅◉]|\[[xX]\]"), re.compile(r"[☐□○]|\[ ?\]")
QUANTITY = re.compile(r"^(\d{1,4}) ?[x×@](?![a-z])|^(\d{1,2}) (?=[^\W\d]{2})|(?<!\w)[x×] ?(\d{1,4})$", re.IGNORECASE)
_PAGE = re.compile(
    rf"\bpage (\d{{1,5}}|{'|'.join(NUMBER_WORDS)})\b|\bthe ({'|'.join(ORDINALS)}|last|final) page\b", re.IGNORECASE
)
_ARITHMETIC = {
    "largest": "(?<!at )most|largest|highest|biggest|greatest|longest|tallest|maximum|peak(?:ed)?|priciest",
    "smallest": "(?<!at )least|smallest|lowest|shortest|fewest|minimum|cheapest",
    "sum": "sum of|add(?! up to)|combined",
    "difference": "difference|subtract",
    "median": "median (?:value|of)",
}
_ASKS_FOR_A_NAME = re.compile(r"^who(?:se)?\b|\b(?:name|called|company|shop|store)\b")
_ASKS_TO_RECKON = re.compile(
    r"\b(?:how many|sum|add|average|mean|difference|ratio|percent\w*|times|together|more|less)\b"
)


def states_in(text: str) -> list[tuple[frozenset[str], tuple[int, int]]]:
    """Finds the words that tell a state, such as "failed" or "not paid", each with all the states that it implies."""
    found = []
    for match in _STATE.finditer(text.lower()):
        if match[2] in _ONLY_ALONE and (text[match.end() :].strip(" .!") or text.lower().endswith("no.")):
            continue
        state = next(name for name, words in _STATES.items() if re.fullmatch(words, match[2]))
        if match[1]:
            state = {"paid": "unpaid", "on": "off", "successful": "failed"}.get(state, f"not {state}")
        found.append((frozenset({state, _IMPLIED.get(state, state)}), match.span()))
    return found


def state_named(words: str) -> str | None:
    text = re.sub(r"^(?:turned|switched) ", "", plain(words))
    return next((name for name, pattern in _STATES.items() if re.fullmatch(pattern, text)), None)


def rate_of(label: str) -> str | None:
    """Gives the "tax" of "tax rate", whose percentage is then what is wanted."""
    found = re.fullmatch(r"(.+) (?:rate|percentage|percent)", label)
    return found and found[1]


def names_a_mark_by_color(words: str) -> bool:
    others = [word for word in words.lower().split() if not colors_in(word)]
    return bool(colors_in(words.lower())) and set(stems_of(" ".join(others))) <= _MARKS


def is_summary(label: str) -> bool:
    return bool(SUMMARY & set(stems_of(label)[:2]))


def page_named(question: str, page_count: int) -> int | None:
    """Gives the number of the page that a question is about, if it names exactly one."""
    named = [(number or place).lower() for number, place in _PAGE.findall(question)]
    if len(named) != 1:
        return None
    numbers = NUMBER_WORDS | {word: place for place, word in enumerate(ORDINALS, 1)}
    return int(named[0]) if named[0].isdecimal() else numbers.get(named[0], page_count)


def arithmetic_asked(question: str) -> set[str]:
    """Names what a question's own words ask to be computed. Opposites that are both asked for cancel out."""
    asked = {name for name, words in _ARITHMETIC.items() if re.search(rf"\b(?:{words})\b", question.lower())}
    return asked.difference(*(pair for pair in ({"largest", "smallest"}, {"sum", "difference"}) if pair <= asked))


def asks_for_a_name(plain_question: str) -> bool:
    return bool(_ASKS_FOR_A_NAME.search(plain_question))


def asks_to_reckon(plain_question: str) -> bool:
    return bool(_ASKS_TO_RECKON.search(plain_question))


def names_an_occasion(label: str) -> bool:
    """Tells whether a label may name what a whole document is about, and so need not be written on it."""
    return bool(_OCCASIONS & set(stems_of(label)))
