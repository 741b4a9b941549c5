"""Which column of a question file holds what."""

import re
from collections.abc import Iterable

from seewhy.core.errors import InputError

# For each column, its names from the surest to the loosest. A looser name is an extra column beside a surer one.
_NAMES = {
    "image": (
        "image",
        "images imagename imagepath",
        "imagefile imagefilename imagefiles imagepaths img imgpath photo photos picture pictures",
        "path paths filepath",
        "file files filename filenames",
    ),
    "question": ("question", "query", "questions queries", "prompt prompts"),
    "id": ("id", "sampleid"),
    "choices": ("choices", "possibleanswers"),
    **{column: (column,) for column in ("task", "answer", "box", "kind", "tolerance")},
}
_MEANINGS = {
    name: (column, rank)
    for column, ranks in _NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}


def plain(heading: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", heading.lower())


def column_of(heading: str) -> str | None:
    return _MEANINGS.get(plain(heading), (None,))[0]


def is_header(cells: list[str]) -> bool:
    return {"image", "question"} <= set(map(column_of, cells))


def headings_by_column(headings: Iterable[str], where: str) -> dict[str, str]:
    named: dict[str, list[tuple[int, str]]] = {}
    for heading in headings:
        if meaning := _MEANINGS.get(plain(heading)):
            named.setdefault(meaning[0], []).append((meaning[1], heading))
    for column, found in named.items():
        found.sort()
        if len(found) > 1 and found[0][0] == found[1][0]:
            raise InputError(f"{where}: two columns give the {column}, {found[0][1]!r} and {found[1][1]!r}; rename one")
    return {column: found[0][1] for column, found in named.items()}


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Makes names unique by numbering those that have been used, in any case."""
    used, counts, found = {name.casefold() for name in taken}, dict[str, int](), []
    for name in names:
        free = name
        while free.casefold() in used:
            counts[name] = counts.get(name, 1) + 1
            free = f"{name}_{counts[name]}"
        used.add(free.casefold())
        found.append(free)
    return found
