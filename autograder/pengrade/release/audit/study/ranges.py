"""How far an input lies from those that the tests give, which the question is sure to allow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from .findings import Reach

# A call's values, by function and parameter.
_Values = Mapping[tuple[str, int | str], Any]

_MOST_CELLS, _DEEPEST = 5000, 4
_TABLES = (np.ndarray, pd.Series, pd.DataFrame)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


class _Range:
    def __init__(self) -> None:
        self.low, self.high = float("inf"), float("-inf")
        self.has_gaps = self.has_fractions = False
        self.types: set[type] = set()

    def add(self, value: Any) -> None:
        self.types.add(type(value))
        for number in islice(_numbers(value), _MOST_CELLS):
            if number is None:
                self.has_gaps = True
            else:
                self.low, self.high = min(self.low, number), max(self.high, number)
                self.has_fractions |= isinstance(number, float)


class Ranges:
    def __init__(self, calls: Iterable[_Values]) -> None:
        # By parameter, and by function for all its parameters together.
        self._ranges: defaultdict[object, _Range] = defaultdict(_Range)
        for values in calls:
            for parameter, value in values.items():
                self._ranges[parameter].add(value)
                self._ranges[parameter[0]].add(value)

    def reach(self, values: _Values) -> Reach:
        reaches = [Reach.WITHIN]
        for parameter, value in values.items():
            own, shared = self._ranges[parameter], self._ranges[parameter[0]]
            if isinstance(value, _TABLES) and type(value) not in own.types:
                reaches.append(Reach.BEYOND)
            reaches += (_reach(n, own, shared) for n in islice(_numbers(value), _MOST_CELLS))
        return max(reaches)


def _reach(number: float | None, own: _Range, shared: _Range) -> Reach:
    if number is None:
        return Reach.WITHIN if own.has_gaps else Reach.ODD
    if number < 0 <= own.low:
        return Reach.ODD
    if number % 1 and not own.has_fractions:
        return Reach.BEYOND
    if own.low <= number <= own.high:
        return Reach.WITHIN
    if shared.low <= number <= shared.high:
        return Reach.SHARED
    return Reach.ZERO_OR_ONE if number in (0, 1) else Reach.BEYOND


def _numbers(value: Any, depth: int = 0) -> Iterator[float | None]:
    """With None for whatever is empty or missing."""
    if isinstance(value, _TABLES):
        value = np.asarray(value).ravel()[:_MOST_CELLS].tolist()
    elif isinstance(value, dict):
        value = [*value.values()]
    elif isinstance(value, np.generic):
        value = value.item()
    if value is None or (isinstance(value, str | list | tuple | set) and not value):
        yield None
    elif is_number(value) and not isinstance(value, complex):
        yield value if value == value else None
    elif isinstance(value, list | tuple | set) and depth < _DEEPEST:
        for item in value:
            yield from _numbers(item, depth + 1)
