"""The phrases that pick out one object of a kind, and what each costs to say."""

from collections.abc import Sequence

from seewhy.language.wording import ORDINALS

MOST_RANKS = len(ORDINALS)
LANDMARK_RELATIONS = ("left of", "right of", "above", "below")
_VAGUE = ("largest", "smallest", "topmost", "bottommost")


def definite(noun: str, adjective: str = "") -> str:
    return f"the {adjective} {noun}" if adjective else f"the {noun}"


def by_order(noun: str, order: str, rank: int) -> str:
    """Gives "the leftmost dog" for rank 0, "the second dog from the left" for rank 1, and so on."""
    return f"the {ORDINALS[rank]} {noun} from the {order.removesuffix('most')}" if rank else definite(noun, order)


def by_landmark(noun: str, relation: str, landmark: str) -> str:
    return f"the {noun} {relation} the {landmark}"


def word_costs(phrases: Sequence[str]) -> list[float]:
    """Prices phrases by length. Size and height cost more, since people disagree about them more than about sides."""
    return [0.03 * len(words) + 0.15 * any(word in _VAGUE for word in words) for words in map(str.split, phrases)]
