"""List the words that plans must copy, and the words that are no typos: python -m training.planner.words DATA."""

import json
import sys
from collections import Counter
from pathlib import Path

from seewhy import fitted, wording
from seewhy.planning.coverage import copied_words
from seewhy.planning.notation import HAND_OVER
from training.planner.train import mixture
from training.planner.vocabulary import mine_nouns, read_questions

ENGLISH_SOURCES = ("gqa_programs", "vqav2", "tallyqa", "okvqa", "nlvr2", "refcocog", "vsr", "vizwiz")


def main(data: Path) -> None:
    seen: Counter[str] = Counter()
    copied: Counter[str] = Counter()
    for example in mixture(data, 54_000, 0):
        if example.plan != HAND_OVER:
            words = set(wording.words(wording.normalise(example.question)))
            seen.update(words)
            copied.update(words & copied_words(example.plan))
    content = {word for word, count in seen.items() if copied[word] >= 0.9 * count and word.isalpha() and len(word) > 2}
    uses = Counter(
        word
        for name in ENGLISH_SOURCES
        for row in read_questions(data, name)
        for word in wording.words(row["text"].lower())
    )
    known = {word for word, count in uses.items() if count >= 2 and word.isalpha() and len(word) > 2}
    known |= {word for noun in mine_nouns(data) for word in noun.singular.split() if uses[word] >= 2}
    plurals = {f"{word}s" for word in known}
    lists = {"content": sorted(content & (known | plurals)), "known": sorted(known)}
    (fitted.FOLDER / "words.json").write_text(json.dumps(lists, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
