"""What the form of a question says about its answer, before any looking."""

import ast
import re

from seewhy.language import wording

_EXACT_CLAIM_ODDS = 3.0
"""A number is put forward because it may well be right, while a doubtful count spreads over its neighbours."""
_HOW_MANY_MORE = re.compile(r"\bhow many (?:more|fewer|less|extra)\b|\bby how many\b")
_NO_DIFFERENCE_ODDS, _REVERSED_ODDS = 0.1, 0.001
"""To ask how many more there are presupposes that there are more."""


def _returned(program: str) -> ast.expr | None:
    values = [node.value for node in ast.walk(ast.parse(program)) if isinstance(node, ast.Return)]
    return values[0] if len(values) == 1 else None


def favoured(program: str, answers: list[str], question: str) -> list[float]:
    """For each answer, how much a world that gives it counts. This only tips a choice that the scene leaves open."""
    match _returned(program):
        case ast.Compare(ops=[ast.Eq()], comparators=[ast.Constant(value=int(number))]) if number > 1:
            return [_EXACT_CLAIM_ODDS if answer == "yes" else 1.0 for answer in answers]
        case ast.BinOp(op=ast.Sub()) if _HOW_MANY_MORE.search(wording.normalise(question)):
            return [
                _REVERSED_ODDS if answer.startswith("-") else _NO_DIFFERENCE_ODDS if answer == "0" else 1.0
                for answer in answers
            ]
    return [1.0] * len(answers)
