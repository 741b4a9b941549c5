"""What the labels on a page mean: their words, their other names, and the kind of value that each calls for."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, cast

from seewhy.language.values import MONTHS, Kind

Stems = tuple[str, ...]

_TOKEN = re.compile(
    r"\b(?:sub[ -]total|e-mail|wi[ -]fi|check[ -](?:in|out))\b|['’]s\b|[^\W\d_]+|\d+(?:\.\d+)?|[#№]", re.IGNORECASE
)
_SLIGHT = frozenset(["the", "a", "an", "of", "your", "my", "our", "s", "is", "was", "and", "for", "on", "at", "in"])
_SAME = {
    "no": "number", "nr": "number", "num": "number", "#": "number", "nummer": "number", "numero": "number",
    "ref": "reference", "amt": "amount", "qty": "quantity", "inv": "invoice", "rcpt": "receipt", "acct": "account",
    "tel": "phone", "telephone": "phone", "dept": "department", "doc": "document", "disc": "discount", "nett": "net",
    "desc": "description", "incl": "including", "inc": "including", "inclusive": "including", "excl": "excluding",
    "exclusive": "excluding", "hrs": "hours", "avg": "average", "cust": "customer", "conf": "confirmation",
    "licence": "license", "labour": "labor", "colour": "color", "departure": "depart", "arrival": "arrive",
    "approval": "approve", "renewal": "renew", "usage": "use", "used": "use", "ver": "version", "pts": "points",
}  # fmt: skip
_SAME |= {name[:3]: name for name in f"{MONTHS} monday tuesday wednesday thursday friday saturday sunday".split()}
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|(?<=[sxho])es|ing|ed|(?<![su])s)$")
_LOOK_ALIKE = str.maketrans("01i|58", "olllsb")
_KIND_OF_WORD: dict[Kind, str] = {
    "email": "email",
    "phone": "phone fax mobile helpline hotline",
    "link": "website url link",
    "date": "date deadline",
    "time": "time",
    "address": "address",
    "id": "number id code reference sku pin isbn",
    "amount": "total amount price cost fee charge balance salary pay rent premium deposit refund budget revenue profit",
}
_GENERIC = (
    "number id code reference date time name amount value total address level percentage rate count type current by"
)


class Token(NamedTuple):
    stem: str
    start: int
    end: int


def plain(text: str) -> str:
    """Gives a text in lower case and without accents."""
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter)
    )


@lru_cache(maxsize=32768)
def _stem(word: str) -> str:
    word = re.sub(r"[ '’-]", "", plain(word))
    word = _SAME.get(word, word)
    if word in _SLIGHT or not word.isalpha():
        return word
    short = _ENDING.sub("", word)
    return re.sub(r"(?<=\w{3})[ey]$|(?<=([^\W\d]))\1$", "", short)


@lru_cache(maxsize=8192)
def tokens_of(text: str) -> tuple[Token, ...]:
    """Splits a label into the stems of its telling words. "Product A" keeps its A."""
    tokens = [Token(_stem(found[0]), *found.span()) for found in _TOKEN.finditer(text)]
    return tuple(token for token in tokens if token.stem not in _SLIGHT or (token.stem == "a" and token is tokens[-1]))


def stems_of(text: str) -> Stems:
    return tuple(token.stem for token in tokens_of(text))


def stem_set(words: str) -> frozenset[str]:
    return frozenset(stems_of(words))


_NUMBERING = stem_set("number id code reference")
GENERIC = stem_set(_GENERIC)
"""Words that a label may add or leave out and still name the same thing."""


@lru_cache(maxsize=65536)
def likeness(wanted: str, written: str) -> float:
    """Scores two stems: 1 if they are the same, less if the written one may be a misreading or an abbreviation."""
    if wanted == written:
        return 1.0
    if wanted in _NUMBERING and written in _NUMBERING:
        return 0.9
    if not (wanted.isalpha() and written.isalpha()) or min(len(wanted), len(written)) < 4:
        return 0.0
    if wanted.translate(_LOOK_ALIKE) == written.translate(_LOOK_ALIKE):
        return 0.95
    if written in known_stems() and wanted in known_stems():
        return 0.0
    is_slip = abs(len(wanted) - len(written)) <= 1 and max(len(wanted), len(written)) >= 5
    return 0.75 if is_slip and SequenceMatcher(None, wanted, written).ratio() > 0.82 else 0.0


@dataclass(frozen=True)
class _Concept:
    kind: Kind
    names: tuple[Stems, ...]
    lesser_names: tuple[Stems, ...]


@cache
def _concepts() -> dict[str, _Concept]:
    concepts = {}
    for line in Path(__file__).with_name("labels.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, _, names = line.partition(": ")
            same, lesser = ([name.strip() for name in part.split(",") if name] for part in names.partition(">")[::2])
            concepts[same[0]] = _Concept(cast(Kind, kind), tuple(map(stems_of, same)), tuple(map(stems_of, lesser)))
    return concepts


@cache
def known_stems() -> frozenset[str]:
    """The stems of all the words that labels are known to consist of."""
    named = {stem for concept in _concepts().values() for name in concept.names + concept.lesser_names for stem in name}
    return frozenset(named) | GENERIC | stem_set(" ".join(_KIND_OF_WORD.values()) + " " + _FIELD_WORDS)


_FIELD_WORDS = """seat gate row section flight terminal boarding group zone train room table order policy member patient
    employee manager department city country nationality gender sex age signature notes remarks comments reason
    priority version language plan period weight size model provider contact emergency currency event doors nights"""


def concept_of(label: str) -> str:
    """Gives the first name of what a label means, such as "total" for "Summe". Empty if it is no known label."""
    stems = sorted(stems_of(label))
    named = [name for name, concept in _concepts().items() if any(sorted(one) == stems for one in concept.names)]
    return next((name for name in named if sorted(stems_of(name)) == stems), named[0] if named else "")


def kind_of(label: str) -> Kind:
    if concept := concept_of(label):
        return _concepts()[concept].kind
    stems = stems_of(label)
    for kind, words in _KIND_OF_WORD.items():
        # An e-mail address is no street address, and a phone number no id; otherwise the last word decides.
        if stem_set(words) & set(stems if kind in ("email", "phone") else stems[-1:]):
            return "id" if kind == "address" and {"ip", "mac"} & set(stems) else kind
    return "text"


@lru_cache(maxsize=256)
def wordings_of(label: str) -> dict[Stems, float]:
    """Gives the ways in which a label may be written, each with how surely it means the same."""
    own = stems_of(label)
    telling = tuple(stem for stem in own if stem not in GENERIC)
    found: list[tuple[Stems, float]] = [(own, 1.0)]
    for stems, weight in ((own, 1.0), (telling, 0.85)):
        found.append((stems, weight))
        names = [name for name, concept in _concepts().items() if stems in concept.names]
        for concept in (_concepts()[name] for name in ([concept_of(label)] if stems == own else names) if name):
            found += [(name, weight * 0.95) for name in concept.names]
            found += [(name, weight * (0.84 - 0.01 * place)) for place, name in enumerate(concept.lesser_names)]
        if concept_of(label):
            break
    if telling and telling != own and kind_of(label) != "text":
        found.append((telling, 0.8))
    wordings: dict[Stems, float] = {}
    for stems, weight in found:
        if stems:
            wordings[stems] = max(weight, wordings.get(stems, 0))
    return wordings


def is_label(text: str) -> bool:
    """Tells whether a text by itself looks like the name of a field."""
    if re.match(r"[^\d:]{2,30}(?::(?!\d\d|//)|#$)", text):
        return True
    stems = stems_of(text)
    known = [stem in known_stems() for stem in stems]
    is_named = bool(stems) and (all(known) or (len(stems) > 1 and stems[-1] in GENERIC))
    return is_named and len(stems) <= 4 and not re.search(r"\d", text)
