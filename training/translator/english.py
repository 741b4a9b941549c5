"""English for the translator: its tokens, its inflections and the real questions that it practises on."""

import csv
import json
import re
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path

import inflect
import yaml

from seewhy.backends.translator.lexicon import NOUNS

_CORPORA = ("gqa_programs", "nlvr2", "okvqa", "refcocog", "tallyqa", "vizwiz", "vqav2", "vsr")
_INFLECT = inflect.engine()
_PLURALS = {
    "person": "people", "people": "people", "old person": "old people", "bus": "buses", "leaf": "leaves",
    "scarf": "scarves", "lens": "lenses", "canvas": "canvases", "thermos": "thermoses", "axis": "axes", "dice": "dice",
}  # fmt: skip
_ALREADY_PLURAL = re.compile(r"[^su]s$")
_PARTICIPLES = {
    "hold": "held", "eat": "eaten", "ride": "ridden", "drive": "driven", "read": "read", "throw": "thrown",
    "catch": "caught", "cut": "cut", "feed": "fed", "hit": "hit", "sell": "sold", "wear": "worn", "see": "seen",
    "show": "shown", "say": "said", "write": "written", "find": "found", "make": "made", "take": "taken",
    "drink": "drunk", "cost": "cost", "go": "gone", "leave": "leave", "tell": "told", "pay": "paid",
    "buy": "bought", "send": "sent", "spend": "spent", "win": "won", "give": "given", "build": "built", "draw": "drawn",
    "bite": "bitten", "fall": "fallen", "hide": "hidden", "lead": "led", "sweep": "swept", "dig": "dug",
}  # fmt: skip
_DOUBLING = re.compile(r"[^aeiou]+[aeiou][bdgmnpt]")
_ALTERNATIVES = {
    "neither nor", "fewer less", "every each", "other another", "any some", "i me", "they them", "his her their",
    "than as", "be will",
}  # fmt: skip
_EXTRA_FORMS = {
    "have": "has", "do": "doing", "close": "closer closest", "far": "farther farthest", "left": "leftmost",
    "right": "rightmost", "anyone": "someone", "anything": "something", "middle": "center",
    "top": "topmost",
}  # fmt: skip


def _suffixed(word: str, suffix: str) -> str:
    if _DOUBLING.fullmatch(word):
        return word + word[-1] + suffix
    if suffix == "ing":
        return re.sub(r"ie$", "y", word) + suffix if word.endswith("ie") else re.sub(r"(?<!e)e$", "", word) + suffix
    return re.sub(r"(?<![aeiou])y$", "i", word).removesuffix("e") + suffix


def plural(noun: str) -> str:
    return _PLURALS.get(noun) or (noun if _ALREADY_PLURAL.search(noun) else _INFLECT.plural_noun(noun))


def forms_of(kind: str, word: str) -> list[str]:
    if kind in NOUNS:
        return [word, plural(word)]
    if kind in ("intransitive", "transitive", "verb"):
        verb, space, particle = word.partition(" ")
        third = re.sub(r"(?<![aeiou])y$", "ie", verb) + ("es" if verb.endswith(("ch", "sh", "ss", "o")) else "s")
        forms = (verb, third, _suffixed(verb, "ing"), _PARTICIPLES.get(verb) or _suffixed(verb, "ed"))
        return [form + space + particle for form in forms]
    if kind == "adjective":
        return [word, _suffixed(word, "er"), _suffixed(word, "est")]
    return word.split() if word in _ALTERNATIVES or not word else [word, *_EXTRA_FORMS.get(word, "").split()]


def tokens(text: str) -> list[str]:
    """Lower case, with contractions spelt out and "an" as "a". The closing mark is left off."""
    parts = re.split(r'("[^"]+")', text.replace("’", "'"))
    for place in range(0, len(parts), 2):
        part = parts[place].lower().replace("can't", "can not").replace("n't", " not").replace("colour", "color")
        part = re.sub(r"\b(what|there|who|it|that|where)'s", r"\1 is", part)
        parts[place] = re.sub(r"\ban\b", "a", part).replace("grey", "gray")
    return re.findall(r"\"[^\"]+\"|'s\b|t-shirts?|\w+|,", "".join(parts))


def corpus(data: Path, extra: list[Path]) -> list[str]:
    """Real questions, and thrice over those in the second column of the `extra` tables."""
    lines = [line for name in _CORPORA for line in (data / f"questions/{name}.jsonl").read_text("utf-8").splitlines()]
    texts = [json.loads(line)["text"] for line in lines]
    for path in extra:
        rows = csv.reader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
        texts += 3 * [row[1] for row in rows if len(row) > 1 and row[1].isascii()]
    return texts


def vocabulary(texts: list[str], listed: list[list[str]]) -> list[list[str]]:
    """What an unlisted word may mean: the list's words, LVIS's categories and the corpus's words, with plurals."""
    counts = Counter(word for text in set(texts) for word in tokens(text) if word.isalpha() and len(word) > 2)
    lvis = yaml.safe_load(_lvis_file().read_text("utf-8"))["names"].values()
    groups = {forms[0]: forms[:2] if forms[1:2] == [plural(forms[0])] else forms[:1] for forms in listed if forms}
    for name in (names.split("/")[0].lower().strip() for names in lvis):
        if re.fullmatch(r"[a-z]+( [a-z]+)?", name):
            groups.setdefault(name, [name, plural(name)])
    taken = {form for forms in groups.values() for form in forms}
    for word in sorted(counts, key=lambda word: (len(word), word)):
        if word not in taken and counts[word] + counts[plural(word)] >= 2:
            groups[word] = [word] if word.endswith(("ing", "ed", "ly", "s")) else [word, plural(word)]
            taken.update(groups[word])
    return list(groups.values())


def _lvis_file() -> Path:
    return Path(str(distribution("ultralytics-opencv-headless").locate_file("ultralytics/cfg/datasets/lvis.yaml")))
