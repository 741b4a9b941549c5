"""Rational Speech Acts (Frank and Goodman 2012): speakers and listeners who reason about each other.

``fit[utterance][referent]`` says how well an utterance fits a referent: 0 for not at all, usually 1 for fully.
``depth`` counts the steps above a literal agent, so it is the usual subscript, and its parity settles who is literal::

    L0 ∝ fit * prior         S1 ∝ exp(rationality * (log L0 - cost))     L2 ∝ S1 * prior     ...
    S0 ∝ fit * exp(-cost)    L1 ∝ S0 * prior     S2 ∝ exp(rationality * (log L1 - cost))     ...

Sandboxed programs import this module as they start, so it imports nothing but ``math``.
"""

import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

Table = list[list[float]]

_IMPOSSIBLE = -math.inf
_TOLERANCE = 1e-6
# At rationality 1 a probability may approach its limit only as 1/rounds, which meets the tolerance near round 1,000.
_MAX_ROUNDS = 2000


def listener(
    fit: "Iterable[Iterable[float]]",
    depth: int | None = 2,
    *,
    prior: "Iterable[float] | None" = None,
    costs: "Iterable[float] | None" = None,
    rationality: float = 1.0,
    start: str | None = None,
) -> Table:
    """Return ``table[utterance][referent]``: the probability of each referent, given the utterance.

    ``depth`` 0 is the literal listener, and None reasons until nothing changes, starting from the literal
    ``"listener"`` (the default) or ``"speaker"``. ``prior`` has a weight for each referent and ``costs`` a number
    for each utterance. The row of an utterance that fits nothing is all zeros.
    """
    return _reason(_Game(fit, prior, costs, rationality), "listener", depth, start)


def speaker(
    fit: "Iterable[Iterable[float]]",
    depth: int | None = 1,
    *,
    prior: "Iterable[float] | None" = None,
    costs: "Iterable[float] | None" = None,
    rationality: float = 1.0,
    start: str | None = None,
) -> Table:
    """Return ``table[referent][utterance]``: the probability of each utterance, given the referent.

    The arguments are those of `listener`. The row of a referent that nothing fits is all zeros.
    """
    return _reason(_Game(fit, prior, costs, rationality), "speaker", depth, start)


class _Game:
    """A checked game. Its tables hold logarithms, so that a high rationality cannot underflow a whole row."""

    def __init__(
        self,
        fit: "Iterable[Iterable[float]]",
        prior: "Iterable[float] | None",
        costs: "Iterable[float] | None",
        rationality: float,
    ) -> None:
        self.fit = [[_log(value) for value in row] for row in _checked_fit(fit)]
        self.prior = [_log(weight) for weight in _checked_prior(prior, len(self.fit[0]))]
        self.costs = _checked_costs(costs, len(self.fit))
        self.rationality = _number(rationality, "rationality")

    def agents(self, start: str) -> "Iterator[Table]":
        """Yield the literal agent, then its partner one step up, and so on without end."""
        if start == "listener":
            hearing = self._listen(self.fit)
            yield hearing
            speaking = self._speak(hearing, self.rationality)
        else:
            speaking = self._speak(self.fit, 1.0)
        while True:
            yield speaking
            hearing = self._listen(_transposed(speaking))
            yield hearing
            speaking = self._speak(hearing, self.rationality)

    def _listen(self, evidence: Table) -> Table:
        return [
            _normalised([value + weight for value, weight in zip(row, self.prior, strict=True)]) for row in evidence
        ]

    def _speak(self, success: Table, rationality: float) -> Table:
        return [
            _normalised([value - cost for value, cost in zip(row, self.costs, strict=True)], rationality)
            for row in _transposed(success)
        ]


def _reason(game: _Game, role: str, depth: int | None, start: str | None) -> Table:
    start = _literal_agent(role, depth, start)
    agents = game.agents(start)
    if depth is not None:
        for _ in range(depth):
            next(agents)
        return _probabilities(next(agents))

    if start != role:
        next(agents)
    next(agents)  # A literal agent ignores the rationality, so agreeing with it is no sign of convergence.
    previous = None
    for _ in range(_MAX_ROUNDS):
        next(agents)
        table = _probabilities(next(agents))
        if previous is not None and _largest_change(previous, table) < _TOLERANCE:
            break
        previous = table
    return table


def _literal_agent(role: str, depth: int | None, start: str | None) -> str:
    if start not in (None, "listener", "speaker"):
        raise ValueError(f"start must be 'listener' or 'speaker', not {start!r}")
    if depth is None:
        return start or "listener"
    if not isinstance(depth, int) or isinstance(depth, bool) or depth < 0:
        raise ValueError(f"depth must be a whole number from 0 up, or None for convergence, not {depth!r}")
    partner = "speaker" if role == "listener" else "listener"
    implied = partner if depth % 2 else role
    if start not in (None, implied):
        raise ValueError(
            f"a {role} of depth {depth} starts from the literal {implied}; for the other, use depth {depth + 1}"
        )
    return implied


def _normalised(logs: list[float], sharpness: float = 1.0) -> list[float]:
    top = max(logs)
    if top == _IMPOSSIBLE:
        return logs
    scaled = [value if value == _IMPOSSIBLE else sharpness * (value - top) for value in logs]
    # fsum does not depend on order: deep reasoning would amplify a rounding error into a preference.
    total = math.log(math.fsum(map(math.exp, scaled)))
    return [value - total for value in scaled]


def _log(value: float) -> float:
    return math.log(value) if value > 0 else _IMPOSSIBLE


def _probabilities(logs: Table) -> Table:
    return [[math.exp(value) for value in row] for row in logs]


def _transposed(table: Table) -> Table:
    return [list(column) for column in zip(*table, strict=True)]


def _largest_change(before: Table, after: Table) -> float:
    return max(abs(a - b) for old, new in zip(before, after, strict=True) for a, b in zip(old, new, strict=True))


def _checked_fit(fit: "Iterable[Iterable[float]]") -> Table:
    try:
        rows = [_numbers(row, f"fit[{index}]") for index, row in enumerate(fit)]
    except TypeError:
        raise ValueError("fit must be a list of rows, one for each utterance") from None
    if not rows or not rows[0]:
        raise ValueError("fit needs at least one utterance and one referent")
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ValueError(f"fit's rows must be equally long: row 0 has {len(rows[0])}, row {index} has {len(row)}")
    return rows


def _checked_prior(prior: "Iterable[float] | None", referents: int) -> list[float]:
    weights = [1.0] * referents if prior is None else _numbers(prior, "prior")
    if len(weights) != referents:
        raise ValueError(f"prior needs one weight for each referent: expected {referents}, got {len(weights)}")
    if not any(weights):
        raise ValueError("prior must not be all zeros")
    return weights


def _checked_costs(costs: "Iterable[float] | None", utterances: int) -> list[float]:
    values = [0.0] * utterances if costs is None else _numbers(costs, "costs")
    if len(values) != utterances:
        raise ValueError(f"costs needs one number for each utterance: expected {utterances}, got {len(values)}")
    return values


def _numbers(values: "Iterable[float]", name: str) -> list[float]:
    try:
        return [_number(value, f"{name}[{index}]") for index, value in enumerate(values)]
    except TypeError:
        raise ValueError(f"{name} must be a list of numbers, not {values!r}") from None


def _number(value: float, name: str) -> float:
    try:
        valid = math.isfinite(value) and value >= 0
    except (TypeError, OverflowError):
        valid = False
    if not valid:
        raise ValueError(f"{name} must be a finite number from 0 up, not {value!r}")
    return float(value)
