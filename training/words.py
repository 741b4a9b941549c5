"""List the English words that are no typos: python -m training.words DATA."""

import sys
from collections import Counter
from pathlib import Path

from seewhy.language import wording
from training.common import json_lines, save

_ENGLISH_SOURCES = ("gqa_programs", "vqav2", "tallyqa", "okvqa", "nlvr2", "refcocog", "vsr", "vizwiz")
_SHORT_NOUNS = ("tv", "pc", "cd")


def main(data: Path) -> None:
    rows = (row for name in _ENGLISH_SOURCES for row in json_lines(data / f"questions/{name}.jsonl"))
    uses = Counter(word for row in rows for word in wording.words(row["text"].lower()))
    known = (
        word
        for word, count in uses.items()
        if count >= 2 and word.isalpha() and (len(word) > 2 or word in _SHORT_NOUNS)
    )
    save("words", {"known": sorted(known)}, None)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
