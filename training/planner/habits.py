"""What the planner's decoder needs to know of its training texts: their tokens, and what usually follows what."""

from collections import Counter, defaultdict
from typing import Any

from seewhy.planning.bundled.lookahead import RARE, contexts

_COMMON_TOKENS = 130
_LEAST_USES, _LEAST_SHARE = 12, 0.3


def habits_of(texts: list[list[int]], always: list[int]) -> dict[str, Any]:
    uses = Counter(token for text in texts for token in text)
    common = {token for token, _ in uses.most_common(_COMMON_TOKENS)}
    following: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for text in texts:
        for place, token in enumerate(text):
            for context in set(contexts(text[:place], common)):
                following[context][token if token in common else RARE] += 1
    usual = {}
    for context, seen in sorted(following.items()):
        [(token, count)] = seen.most_common(1)
        if seen.total() >= _LEAST_USES:
            usual[context] = token if count >= _LEAST_SHARE * seen.total() else RARE
    return {"tokens": sorted({*uses, *always}), "common": sorted(common), "usual": usual}
