"""List the words that plans must copy, the words that are no typos, and what usually follows what in a plan.

python -m training.planner.words DATA
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from transformers import AutoTokenizer

from seewhy.language import wording
from seewhy.planning.bundled.coverage import copied_words
from seewhy.planning.bundled.lookahead import CONTEXT_LENGTHS, likely_copies, symbols
from seewhy.planning.bundled.notation import HAND_OVER, to_model_text
from training.common import save
from training.planner.generator import Example
from training.planner.train import BASE, mixture
from training.planner.vocabulary import mine_nouns, read_questions

ENGLISH_SOURCES = ("gqa_programs", "vqav2", "tallyqa", "okvqa", "nlvr2", "refcocog", "vsr", "vizwiz")


def continuations(examples: list[Example]) -> dict[str, str]:
    tokenizer = AutoTokenizer.from_pretrained(BASE).backend_tokenizer

    def encode(text: str) -> list[int]:
        return tokenizer.encode(text).ids

    following: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in (example for example in examples if example.plan != HAND_OVER):
        plan = symbols(encode(to_model_text(example.plan)), *likely_copies(wording.normalise(example.question), encode))
        for place, symbol in enumerate([*plan, ""]):
            for context in {" ".join(plan[:place][-length:]) for length in CONTEXT_LENGTHS}:
                following[context][symbol] += 1
    return {context: seen.most_common(1)[0][0] for context, seen in sorted(following.items()) if seen.total() >= 40}


def main(data: Path) -> None:
    seen: Counter[str] = Counter()
    copied: Counter[str] = Counter()
    examples = mixture(data, 54_000, 0)
    for example in examples:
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
    save("words", lists, None)
    save("words", lists | {"continuations": continuations(examples)}, None)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
