"""The few NumPy functions that programs reach for, over plain lists. Programs see this as `np`."""

import builtins
import math
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any


def _mean(values: Iterable[float]) -> float:
    numbers = list(values)
    return sum(numbers) / len(numbers)


def _median(values: Iterable[float]) -> float:
    numbers = sorted(values)
    return _mean([numbers[(len(numbers) - 1) // 2], numbers[len(numbers) // 2]])


def _variance(values: Iterable[float]) -> float:
    numbers = list(values)
    centre = _mean(numbers)
    return _mean((number - centre) ** 2 for number in numbers)


def _by_place(choose: Callable[..., Any]) -> Callable[[Iterable[float]], Any]:
    def function(values: Iterable[float]) -> Any:
        numbers = list(values)
        return choose(range(len(numbers)), key=numbers.__getitem__)

    return function


def _each(function: Callable[..., float]) -> Callable[..., Any]:
    return lambda value, *rest: (
        [function(item, *rest) for item in value] if isinstance(value, list | tuple) else function(value, *rest)
    )


def numpy_subset() -> SimpleNamespace:
    return SimpleNamespace(
        **{name: getattr(builtins, name) for name in ("sum", "min", "max", "any", "all")},
        **{name: _each(getattr(math, name)) for name in ("sqrt", "floor", "ceil", "exp", "log")},
        abs=_each(abs),
        round=_each(round),
        mean=_mean,
        average=_mean,
        median=_median,
        var=_variance,
        std=lambda values: math.sqrt(_variance(values)),
        argmin=_by_place(min),
        argmax=_by_place(max),
        argsort=_by_place(sorted),
        sort=sorted,
        unique=lambda values: sorted(set(values)),
        hypot=math.hypot,
        inf=math.inf,
        pi=math.pi,
    )
