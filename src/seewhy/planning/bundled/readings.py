"""Drafts that only read a page. They check themselves, since they fail where their labels are not written."""

import re
from collections.abc import Iterable

from seewhy.language.documents import arithmetic_asked

_LEAST_PROBABILITY = 0.04
_READS = re.compile(r"scene\.(?:read_(?:values?|numbers?|labels|rows)|value_is|days_between|ranked_labels|label_of)\(")
_LOOKS = re.compile(r"\.(?:find|the|count|exists|bearer|simple_query)\(")
_LOOKUP = re.compile(r'.*\n.*\n +return scene\.read_(?:value|number)\("([^"]*)"(?:, "([^"]*)")?\)\s*')
_CONTRARY = {
    "largest": r"min\(|ranked_labels\([^)]*\)\[-|\[:\d\]",
    "smallest": r"max\(|ranked_labels\([^)]*\)\[\d|\[-\d:\]",
    "sum": r"\) - |^(?!.*(?:\+|sum\())",
    "difference": r"^(?!.* - )",
    "median": r"^(?!.*median\()",
}


def only_reads(program: str) -> bool:
    return bool(_READS.search(program)) and not _LOOKS.search(program)


def labels_looked_up(program: str) -> list[str] | None:
    """Gives the label and any column of a program that does no more than look one value up."""
    found = _LOOKUP.fullmatch(program)
    return [label for label in found.groups() if label] if found else None


def contradicts(program: str | None, question: str) -> bool:
    """Tells whether a reading draft computes something else than was asked, such as the least for "the most"."""
    if not (program and only_reads(program)):
        return False
    result = program.strip().splitlines()[-1]
    return any(re.search(_CONTRARY[asked], result) for asked in arithmetic_asked(question))


def worth_trying(drafts: Iterable[tuple[str | None, float]]) -> list[tuple[str, float]]:
    return [(text, chance) for text, chance in drafts if text and only_reads(text) and chance >= _LEAST_PROBABILITY]
