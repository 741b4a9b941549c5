"""Puts two events in the question's order. The small model sometimes swaps them, and is no less sure when it does."""

import re

_EVENT = r'video\.when\(lambda f: [^"]*"(\w[^"]*)"(?:(?!video).)*?\)'
_ONE_BEFORE_ANOTHER = re.compile(rf"({_EVENT})\.starts_before\(({_EVENT})\)")
_ORDER_WORD = re.compile(r"\b(before|earlier than|ahead of|after|later than)\b")


def in_the_order_asked(expression: str, question: str) -> str:
    """Swaps the events of `a.starts_before(b)` if the question plainly says "b before a" or "a after b"."""
    events, parts = _ONE_BEFORE_ANOTHER.fullmatch(expression), _ORDER_WORD.split(question.lower())
    if not events or len(parts) != 3:
        return expression
    first, first_noun, second, second_noun = events.groups()
    earlier, later = parts[::-2] if parts[1] in ("after", "later than") else parts[::2]

    def is_only_in(noun: str, part: str, other: str) -> bool:
        return bool(re.search(rf"\b{re.escape(noun)}", part)) and noun not in other

    is_swapped = is_only_in(first_noun, later, earlier) and is_only_in(second_noun, earlier, later)
    return f"{second}.starts_before({first})" if is_swapped else expression
