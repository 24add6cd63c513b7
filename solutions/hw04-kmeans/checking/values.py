"""Values as short text, and the first place where two of them differ."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

_WIDTH = 56
_MAX_ITEMS = 12
_MAX_CHARACTERS = 900


def shown(value: Any) -> str:
    try:
        text = _text(value)
    except Exception:
        # A student's own class may fail to print, or a list may hold itself.
        text = f"a value of type {type(value).__name__}"
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + " ..."


def shown_with_size(value: Any) -> str:
    size = outline(value) if isinstance(value, np.ndarray | pd.DataFrame | pd.Series) else ""
    return f"{shown(value)}\n({size})" if size else shown(value)


def outline(value: Any) -> str:
    """A few words that fit inside a sentence."""
    if isinstance(value, np.ndarray):
        kind = {"i": "integers", "u": "integers", "f": "floats", "b": "booleans", "U": "strings"}
        return f"an array of {kind.get(value.dtype.kind, 'objects')} with shape {value.shape}"
    if isinstance(value, pd.DataFrame):
        return f"a DataFrame with shape {value.shape}"
    if isinstance(value, pd.Series | list | tuple | dict | set):
        return f"a {type(value).__name__} of length {len(value)}"
    if value is None or isinstance(value, numbers.Number | str | np.generic):
        return _text(value)[:40]
    return f"of type {type(value).__name__}"


def first_difference(yours: Any, expected: Any, same: Callable[[Any, Any], bool]) -> str:
    """Empty where the two do not line up item by item."""
    if isinstance(yours, pd.DataFrame) and isinstance(expected, pd.DataFrame):
        if len(yours) != len(expected):
            return f"Yours has {len(yours)} rows, and should have {len(expected)}."
        for name in filter(yours.columns.__contains__, expected):
            if found := first_difference(yours[name].to_numpy(), expected[name].to_numpy(), same):
                return f"In column `{name}`: {found[0].lower()}{found[1:]}"
        return ""
    try:
        yours, expected = np.asarray(yours), np.asarray(expected)
    except ValueError:
        return ""
    if yours.shape != expected.shape or yours.size < 2:
        return ""
    for place in np.ndindex(yours.shape):
        if not same(yours[place], expected[place]):
            return (
                f"The first difference is at {list(place)}, "
                f"where you have {_text(yours[place])} and not {_text(expected[place])}."
            )
    return ""


def _text(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return repr(float(f"{value:.7g}"))
    if isinstance(value, np.ndarray):
        return np.array2string(
            value, _WIDTH, precision=4, suppress_small=True, separator=", ", threshold=48
        )
    if isinstance(value, pd.DataFrame):
        return value.to_string(max_rows=10, min_rows=6, max_cols=8)
    if isinstance(value, pd.Series):
        return value.to_string(max_rows=10, min_rows=6)
    if isinstance(value, list | tuple):
        return _sequence(value)
    if isinstance(value, dict):
        return "{" + _joined([f"{_text(key)}: {_text(item)}" for key, item in value.items()]) + "}"
    if hasattr(value, "to_plotly_json"):
        return f"a plotly {type(value).__name__}"
    if isinstance(value, np.random.Generator):
        return "a random generator"
    if callable(value) and hasattr(value, "__name__"):
        return f"{value.__name__} (itself, not the result of calling it)"
    return "..." if value is ... else repr(value)


def _sequence(items: list[Any] | tuple[Any, ...]) -> str:
    texts = [_text(item) for item in items[:_MAX_ITEMS]]
    if len(items) > _MAX_ITEMS:
        texts.append(f"and {len(items) - _MAX_ITEMS} more")
    if isinstance(items, list):
        return f"[{_joined(texts)}]"
    return f"({_joined(texts)}{',' * (len(items) == 1)})"


def _joined(texts: list[str]) -> str:
    line = ", ".join(texts)
    is_flat = "\n" not in line and (len(line) <= _WIDTH or max(map(len, texts)) < 14)
    return line if is_flat else ",\n".join(texts).replace("\n", "\n ")
