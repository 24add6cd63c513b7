"""Helpers for the homework's checks and figures. Keep this file beside the notebook, unchanged.

A check goes in stages (answered, type, shape, values) and stops at the first that fails, with one
sentence about the likely mistake. There are no answers in here.
"""

import base64
import copy
import numbers
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
SPECIES_COLORS = {"Adelie": "#E69F00", "Chinstrap": "#CC79A7", "Gentoo": "#0072B2"}
SPECIES_SYMBOLS = {"Adelie": "circle", "Chinstrap": "diamond", "Gentoo": "square"}
LABELS = {
    "bill_length_mm": "Bill length (mm)",
    "bill_depth_mm": "Bill depth (mm)",
    "flipper_length_mm": "Flipper length (mm)",
    "body_mass_g": "Body mass (g)",
    "species": "Species",
    "island": "Island",
    "sex": "Sex",
}


# --- For the notebook's own cells ---


def use_course_style() -> None:
    """Give every plotly figure the course's look."""
    import plotly.io as pio

    axis = {"gridcolor": "#E8E8E8", "zeroline": False, "showline": True, "linecolor": "#888888"}
    axis |= {"ticks": "outside", "automargin": True}
    layout = {"colorway": PALETTE, "plot_bgcolor": "white", "font": {"size": 13}}
    pio.templates["course"] = {"layout": {**layout, "xaxis": axis, "yaxis": axis}}
    pio.templates.default = "course"


@contextmanager
def needs(questions: str) -> Iterator[None]:
    """Print one line, not a traceback, when a supplied cell runs before its answers work."""
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".partition("\n")[0][:100]
        # What a mere blank sets off would only puzzle a beginner.
        from_blank = re.search("None|ellipsis|Not answered|NameError", cause, re.IGNORECASE)
        print(
            f"This cell needs a working answer to {questions}.", "" if from_blank else f"[{cause}]"
        )


# --- Stage 1: answered ---


def require(condition: Any, hint: str) -> None:
    if not condition:
        raise AssertionError(hint)


def answered(*values: Any) -> None:
    for value in values:
        require(value is not ..., "Not answered yet.")
        # Otter passes None for a name that was never defined.
        require(value is not None, "Not answered yet, or its cell stopped with an error.")


def call(
    function: Callable[..., Any],
    *args: Any,
    raises: Mapping[type[Exception], str] | None = None,
    **kwargs: Any,
) -> Any:
    """Call a student's function on copies of the arguments, which it must leave unchanged.

    `raises` has a hint for each kind of exception that points to a known mistake on this input.
    """
    answered(function)
    require(callable(function), "This name should be a function. Has a later line reused it?")
    given, named = copy.deepcopy((args, kwargs))
    try:
        result = function(*given, **named)
    except Exception as error:
        require(
            "'NoneType'" not in str(error),
            "Your function uses a value that is None. Is a function that it calls unfinished?",
        )
        for kind, hint in (raises or {}).items():
            require(not isinstance(error, kind), hint)
        raise
    require(
        _unchanged((args, kwargs), (given, named)),
        "Your function changes one of its arguments, so the caller's data is different afterwards.",
    )
    require(
        result is not None and result is not ...,
        "Not answered yet. (If you have written the function, it does not return anything.)",
    )
    return result


def _unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, pd.DataFrame | pd.Series):
        return bool(before.equals(after))
    if isinstance(before, np.ndarray):
        return same(after, before, atol=0, rtol=0)
    if isinstance(before, dict):
        return _unchanged(list(before.items()), list(after.items()))
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_unchanged, before, after))
    if isinstance(before, str | numbers.Number):
        return same(after, before, atol=0, rtol=0)
    return True


# --- Stages 2 and 3: type and shape ---


def number(value: Any) -> float:
    answered(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    require(isinstance(value, numbers.Real), "The result should be a single number.")
    return float(value)


def array(value: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """The value as an array, whether it came as an array, a list or a pandas object."""
    answered(value)
    kinds = (np.ndarray, list, tuple, range, pd.Series, pd.DataFrame, pd.Index)
    require(
        isinstance(value, (*kinds, pd.api.extensions.ExtensionArray)),
        "The result should be an array (a list will do).",
    )
    try:
        result = np.asarray(value)
    except ValueError:
        raise AssertionError("The rows of the result have different lengths.") from None
    if shape is not None:
        require(result.shape == shape, f"The result has shape {result.shape}, not {shape}.")
    return result


def parts(value: Any, count: int, hint: str) -> tuple[Any, ...]:
    """The items of a result such as `(centers, labels)`."""
    answered(value)
    require(isinstance(value, tuple | list) and len(value) == count, hint)
    answered(*value)
    return tuple(value)


def frame(value: Any) -> pd.DataFrame:
    answered(value)
    require(isinstance(value, pd.DataFrame), "The result should be a DataFrame.")
    return value


def traces(figure: Any) -> list[dict[str, Any]]:
    """A plotly figure's traces as dictionaries, with `x`, `y` and `z` as arrays."""
    import plotly.graph_objects as go

    answered(figure)
    require(
        isinstance(figure, go.Figure),
        "The result should be a plotly figure. Note that .show() draws one but returns nothing.",
    )
    found = [trace.to_plotly_json() for trace in figure.data]
    return [t | {key: _decode(t[key]) for key in "xyz" if t.get(key) is not None} for t in found]


def _decode(data: Any) -> np.ndarray:
    # A figure that has been through JSON holds its numbers as base64.
    if not isinstance(data, dict):
        return np.asarray(data)
    values = np.frombuffer(base64.b64decode(data["bdata"]), dtype=data["dtype"])
    return values.reshape([int(size) for size in str(data.get("shape", -1)).split(",")])


# --- Stage 4: values ---


def same(actual: Any, expected: Any, atol: float = 1e-6, rtol: float = 1e-6) -> bool:
    """Equal in shape and values: numbers up to rounding, labels exactly, NaN equal to NaN."""
    try:
        actual, expected = np.asarray(actual), np.asarray(expected)
        if actual.shape != expected.shape:
            return False
        if expected.dtype.kind in "biuf" and actual.dtype.kind in "biufO":
            return bool(np.allclose(actual.astype(float), expected, rtol, atol, equal_nan=True))
        missing = pd.isna(expected)
        return bool(
            np.array_equal(pd.isna(actual), missing)
            and actual[~np.asarray(missing)].tolist() == expected[~np.asarray(missing)].tolist()
        )
    except (TypeError, ValueError):
        return False


def compare(
    actual: Any,
    expected: Any,
    otherwise: str,
    mistakes: Mapping[str, Any] | None = None,
    atol: float = 1e-6,
    rtol: float = 1e-6,
) -> None:
    """Pass if `actual` is `expected`. If not, name the first mistake that would give `actual`.

    `mistakes` maps each hint to the value that its mistake gives, or to a function that computes
    that value (called only after a failure). `otherwise` is the hint when none of them fits.
    Otter prints the calling line, so a test keeps the table in a variable.
    """
    answered(actual)
    if same(actual, expected, atol, rtol):
        return
    for hint, value in (mistakes or {}).items():
        require(not same(actual, value() if callable(value) else value, atol, rtol), hint)
    if isinstance(actual, np.ndarray):
        array(actual, np.shape(expected))
    raise AssertionError(otherwise)


# --- Clusterings ---


def array_pair(value: Any) -> tuple[np.ndarray, np.ndarray]:
    first, second = parts(value, 2, "The function should return two things, as a pair.")
    return array(first), array(second)


def clustering(value: Any, X: np.ndarray, K: int) -> tuple[np.ndarray, np.ndarray]:
    """A result `(centers, labels)` for the rows `X`, with labels that can index the centres."""
    centers, labels = array_pair(value)
    require(centers.ndim >= labels.ndim, "The pair is in the wrong order: the centres come first.")
    centers, labels = array(centers, (K, X.shape[1])), array(labels, (len(X),))
    require(set(labels.tolist()) <= set(range(K)), "Each label should be the index of a centre.")
    return centers, labels.astype(int)


def partition(labels: Any, rows: int) -> np.ndarray:
    """The labels renumbered in order of first appearance, so that their names do not matter."""
    return np.asarray(pd.factorize(array(labels, (rows,)))[0])


# --- Tables and axis titles ---


def compare_rows(
    actual: Any,
    expected: pd.DataFrame,
    otherwise: str,
    mistakes: Mapping[str, pd.DataFrame] | None = None,
) -> None:
    """`compare` for tables, whatever their index, their dtypes and the order of their columns."""
    table = frame(actual)
    require(set(table) == set(expected), "The result has a column too few or too many.")

    def matches(other: pd.DataFrame) -> bool:
        return all(same(table[name], other[name]) for name in other)

    if not matches(expected):
        hints = (hint for hint, other in (mistakes or {}).items() if matches(other))
        raise AssertionError(next(hints, otherwise))


def labelled(value: Any, rows: list[Any], columns: list[Any]) -> pd.DataFrame:
    """A grid with these labels in this order, even if it came reordered or transposed."""
    table = frame(value)
    table = table.set_axis(table.columns.get_level_values(-1), axis="columns")
    if set(table.index) == set(columns):
        table = table.T
    require(set(table.index) == set(rows), "The rows are not labelled as the question asks.")
    require(set(table) == set(columns), "The columns are not labelled as the question asks.")
    return table.loc[rows, columns]


def axis_title(figure: Any, axis: str, unit: str) -> None:
    """Require a title in words on the "x" or "y" axis, with a unit that matches the pattern."""
    titles = [figure.layout[name].title.text for name in figure.layout if f"{axis}axis" in name]
    require(
        any(
            "_" not in title and re.search(rf"\b({unit})", title, re.IGNORECASE)
            for title in filter(None, titles)
        ),
        "An axis has no title in words with its unit. A column's name is not enough.",
    )
