"""One spelling for the ways of typing the same question."""

import re
import unicodedata
from functools import lru_cache

_QUOTED = re.compile(r"(\"[^\"]*\"|(?<!\w)'[^']*'(?!\w))")
_REWRITES = (
    (r"\b(what|where|who|how|there|that|it|when|which)'s\b", r"\1 is"),
    (r"\b(what|where|who|how|there|that)s\b", r"\1 is"),
    (r"'re\b", " are"),
    (r"\b(is|are|was|were|do|does|did|has|have)n'?t\b", r"\1 not"),
    (r"\bcolour", "color"),
    (r"^\s*please\b|,\s*please\W*$", " "),
    (r"[¿¡]|,(?!\d)", " "),
)


@lru_cache(maxsize=4096)
def spelled_out(question: str) -> str:
    """Undoes contractions, and drops case, commas, "please" and closing marks. Quoted words keep their spelling."""
    text = unicodedata.normalize("NFKC", question).casefold().translate(str.maketrans("‘’“”", "''\"\""))
    parts = _QUOTED.split(text)
    for pattern, replacement in _REWRITES:
        parts[::2] = [re.sub(pattern, replacement, part) for part in parts[::2]]
    return " ".join(" ".join(parts).split()).rstrip("?.!。 ")
