"""Derive calls from the tests' own: with an input negated, tied, reshaped, emptied and so on."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice, permutations
from typing import Any

import numpy as np
import pandas as pd

from .findings import Reach
from .literals import UnwritableError, literal
from .ranges import Ranges, is_number

_FEW_ROWS = 6
_LONGEST_INPUT, _LONGEST_CALL = 120, 600
_SEQUENCES = (list, tuple, np.ndarray, pd.Series, pd.DataFrame)


@dataclass(frozen=True)
class Input:
    keyword: str
    value: Any
    # The notebook's name for it, if it has one and is more than a constant.
    name: str = ""

    @classmethod
    def of(cls, keyword: str, value: Any, names: Mapping[str, Any]) -> "Input":
        is_constant = value is None or isinstance(value, int | float | str)
        known = (n for n, other in names.items() if other is value and not n.startswith("_"))
        name = "" if is_constant else next(known, "")
        if callable(value) and getattr(value, "__module__", "") == "builtins":
            name = name or getattr(value, "__name__", "")
        with suppress(Exception):
            value = copy.deepcopy(value)
        return cls(keyword, value, name)

    @property
    def is_brief(self) -> bool:
        with suppress(UnwritableError, RecursionError):
            return len(str(self)) <= _LONGEST_INPUT
        return False

    def __str__(self) -> str:
        return f"{self.keyword}{'=' * bool(self.keyword)}{self.name or literal(self.value)}"


@dataclass(frozen=True)
class Call:
    name: str
    inputs: tuple[Input, ...]

    def given(self, values: Mapping[int, Any]) -> "Call":
        inputs = (
            Input(old.keyword, values[at]) if at in values else old
            for at, old in enumerate(self.inputs)
        )
        return replace(self, inputs=tuple(inputs))

    @property
    def values(self) -> dict[tuple[str, int | str], Any]:
        return {(self.name, i.keyword or at): i.value for at, i in enumerate(self.inputs)}

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.inputs))})"


def trials_from(
    steps: Sequence[Call], constants: Sequence[float], ranges: Ranges
) -> Iterator[tuple[str, Reach]]:
    """Code to try, the least changed first. Several `steps` make an object and call its methods."""
    small = [_with_rows(call, lambda rows: rows[:_FEW_ROWS], _FEW_ROWS + 1) for call in steps]
    variants = [steps, small]
    numbers = [i.value for call in steps for i in call.inputs if is_number(i.value)]
    for at in reversed(range(len(small))):
        others = _varied_calls(small[at], list(dict.fromkeys([*numbers, *constants])))
        variants += ([*small[:at], other, *small[at + 1 :]] for other in others)
    # A second, different step of a kind, as a second item in a basket.
    for at in range(1, len(small) - 1):
        others = islice(_varied_calls(small[at], numbers), _FEW_ROWS)
        variants += ([*small[: at + 1], other, *small[at + 1 :]] for other in others)
    for first, *rest in variants:
        with suppress(UnwritableError, RecursionError):
            code = "; ".join([f"it = {first}", *(f"it.{c}" for c in rest)]) if rest else str(first)
            if len(code) <= _LONGEST_CALL:
                yield code, max(ranges.reach(call.values) for call in (first, *rest))


def _varied_calls(call: Call, numbers: Sequence[float]) -> Iterator[Call]:
    for at, given in enumerate(call.inputs):
        # Any value may turn up here, and one that resists a change just has fewer variants.
        with suppress(Exception):
            yield from (call.given({at: value}) for value in _varied(given.value, numbers))
    for (at, one), (_, other) in permutations(enumerate(call.inputs), 2):
        if type(one.value) is type(other.value):
            yield call.given({at: other.value})
    for (at, one), (to, other) in combinations(enumerate(call.inputs), 2):
        if type(one.value) is type(other.value):
            yield call.given({at: other.value, to: one.value})
    for cut in (slice(-1), slice(2), slice(1), slice(0)):
        yield _with_rows(call, lambda rows: rows[cut], 1)  # noqa: B023
    yield _with_rows(call, lambda rows: [*rows, rows[0]], 1)
    grids = {at: i.value for at, i in enumerate(call.inputs) if getattr(i.value, "ndim", 0) == 2}
    yield call.given({at: np.asarray(grid)[:, :-1] for at, grid in grids.items()})
    # An array's methods have other defaults than those of a Series or a table.
    for at, given in enumerate(call.inputs):
        if isinstance(given.value, pd.Series | pd.DataFrame):
            yield call.given({at: given.value.to_numpy()})
        elif isinstance(given.value, np.ndarray) and given.value.ndim == 1:
            with suppress(Exception):
                yield call.given({at: pd.Series(given.value)})


def _with_rows(call: Call, choose: Callable[[list[int]], list[int]], fewest: int) -> Call:
    """The same choice of rows in each input, so that features and labels stay in step."""
    return call.given(
        {
            at: _rows(given.value, choose(list(range(len(given.value)))))
            for at, given in enumerate(call.inputs)
            if isinstance(given.value, _SEQUENCES)
            and getattr(given.value, "ndim", None) != 0
            and len(given.value) >= fewest
        }
    )


def _rows(value: Any, rows: list[int]) -> Any:
    if isinstance(value, pd.Series | pd.DataFrame):
        chosen = value.iloc[rows]
        return chosen.reset_index(drop=True) if isinstance(value.index, pd.RangeIndex) else chosen
    if isinstance(value, np.ndarray):
        return value[rows]
    return (list if isinstance(value, list) else tuple)(value[row] for row in rows)


def _varied(value: Any, numbers: Sequence[float]) -> Iterator[Any]:
    """`numbers` are the other inputs and the solution's constants, where its boundaries lie."""
    match value:
        case bool() | np.bool_():
            yield not value
        case _ if is_number(value):
            yield from (-value, *numbers, 0, 1, value + 1, value - 1, value * 10)
            yield from (number + step for number in numbers for step in (1, -1))
            yield from (value + 0.125, value - 0.125, value / 2)
        case str():
            yield from (value.swapcase(), f" {value} ", value[::-1], value * 2, f"{value}!", "")
            yield from (value[:-1], value[:1])
        case dict() if value:
            yield from (
                dict(zip(value, v, strict=False)) for v in _varied([*value.values()], numbers)
            )
        case set():
            yield from map(set, _varied(sorted(value), numbers))
        case list() | tuple():
            yield from map(list if isinstance(value, list) else tuple, _varied_list(value, numbers))
        case np.ndarray():
            yield from (np.array(v).reshape(value.shape) for v in _cells(value.ravel(), numbers))
            yield from (value[::-1], value[:-1])
        case pd.Series():
            yield from (pd.Series(v, value.index, name=value.name) for v in _cells(value, numbers))
        case pd.DataFrame():
            yield value.iloc[::-1]
            for column in value:
                for cells in _cells(value[column], numbers):
                    table = value.copy()
                    table[column] = cells
                    yield table


def _cells(values: Any, numbers: Sequence[float]) -> Iterator[list[Any]]:
    """Variants of an array's or a column's cells, of the same length."""
    cells = values.tolist()
    yield from (other for other in _varied_list(cells, numbers) if len(other) == len(cells))
    if cells:
        missing = math.nan if is_number(cells[0]) else None
        yield from ([missing, *cells[1:]], [*cells[:-1], missing], [missing] * len(cells))


def _varied_list(items: Sequence[Any], numbers: Sequence[float]) -> Iterator[list[Any]]:
    if not items:
        return
    first, *rest = items
    if all(map(is_number, items)):
        yield [-item for item in items]
        yield [*items[:-1], max(items) * 10 + 1]
        if len(items) > 1:
            yield [max(items), *rest[:-1], max(items)]
            yield [min(items), *rest[:-1], min(items)]
    yield [first, first, *rest[1:]]
    yield [first] * len(items)
    yield [*items[::-1]]
    yield from ([other, *rest] for other in _varied(first, numbers))
    yield [*items[:-1]]
