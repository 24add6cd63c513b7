"""What the homework's checks are written with. Keep this file beside the notebook, unchanged.

A check goes in stages (answered, type, shape, values) and stops at the first that fails, with one
sentence. In a notebook, `checking/` adds the evidence. There are no answers in here.
"""

import base64
import copy
import functools
import numbers
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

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


def grader() -> Any:
    """The notebook's `grader`, whose `check` runs a question's file in `tests/`."""
    import otter

    if not is_watched():
        return otter.Notebook()
    from checking.grader import Grader

    return Grader()


@contextmanager
def needs(questions: str) -> Iterator[None]:
    """Say what to do, in place of a traceback, when a supplied cell cannot run yet."""
    try:
        yield
    except Exception as error:
        if is_watched():
            from checking.progress import waiting_for

            _display(waiting_for(questions, error))


def hand_in() -> None:
    """Say what is unfinished, and which file to upload."""
    import otter  # noqa: F401 (the first cell may not have been run)

    if is_watched():
        from checking import progress

        _display(progress.hand_in())


def is_watched() -> bool:
    """Whether a student is watching. A grader gets fixed sentences, which give no input away."""
    notebook = getattr(sys.modules.get("otter"), "Notebook", None)
    return not getattr(notebook, "_grading_mode", True)


def when_watched(draw: Callable[..., Any]) -> Callable[..., Any]:
    """Have a function that only draws do nothing while the notebook is being graded."""

    @functools.wraps(draw)
    def drawing(*args: Any, **kwargs: Any) -> Any:
        return draw(*args, **kwargs) if is_watched() else None

    return drawing


def _display(report: Any) -> None:
    from IPython.display import display

    display(report)


# --- Stage 1: answered ---


def require(condition: Any, hint: str, **values: Any) -> None:
    """`yours=` and `expected=` are shown under the hint. `yours` is the last result by default."""
    if not condition:
        _fail(hint, values)


def _fail(hint: str, values: Mapping[str, Any], *tolerances: float) -> NoReturn:
    if not is_watched():
        raise AssertionError(hint)
    from checking import failures

    raise failures.mismatch(hint, values, lambda one, other: same(one, other, *tolerances))


@contextmanager
def part(name: str) -> Iterator[None]:
    """Have any failure inside say which part of the answer it is about."""
    try:
        yield
    except AssertionError as error:
        report = getattr(error, "report", None) if is_watched() else None
        if report:
            report.name_part(name)
        raise


def answered(*values: Any, **named: Any) -> None:
    for value in (*named.values(), *values):
        # Otter passes None for a name that was never defined.
        if value is ... or value is None:
            blanks = {name: each for name, each in named.items() if each is value}
            if is_watched():
                from checking import failures

                raise failures.unanswered(blanks, value)
            require(not blanks, f"Not answered yet: {', '.join(blanks)}.")
            require(value is None, "Not answered yet.")
            _fail("Not answered yet, or its cell stopped with an error.", {})


def call(
    function: Callable[..., Any],
    *args: Any,
    raises: Mapping[str, str] | None = None,
    **kwargs: Any,
) -> Any:
    """Call a student's function on copies of the arguments, which it must leave unchanged.

    `raises` maps a pattern for "TypeName: message" to a guess, which is shown with the error.
    """
    answered(function)
    hint = "This name should be a function. Has a later line reused it?"
    require(callable(function), hint, yours=function)
    given, named = copy.deepcopy((args, kwargs))

    def guess(error: Exception) -> str:
        text = f"{type(error).__name__}: {error}"
        return next((hint for sign, hint in (raises or {}).items() if re.search(sign, text)), "")

    if is_watched():
        from checking import failures

        this = failures.Call(failures.running_test(), function, args, kwargs)
        result = failures.run(this, given, named, guess)
        if not _unchanged((args, kwargs), (given, named)):
            raise failures.changed_argument(given, named, _unchanged)
        if result is None or result is ...:
            raise failures.no_result()
        return result
    try:
        result = function(*given, **named)
    except Exception as error:
        if raises and (hint := guess(error)):
            _fail(f"Your code raised {type(error).__name__}: {error}\n{hint}", {})
        raise
    require(
        _unchanged((args, kwargs), (given, named)),
        "Your function changes one of its arguments, so the caller's data is different afterwards.",
    )
    require(
        result is not None and result is not ...,
        "Your function returns nothing. It is unfinished, or can end without reaching a `return`.",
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
    require(isinstance(value, numbers.Real), "The result should be a single number.", yours=value)
    return float(value)


def array(value: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """The value as an array, whether it came as an array, a list or a pandas object."""
    answered(value)
    kinds = (np.ndarray, list, tuple, range, pd.Series, pd.DataFrame, pd.Index)
    require(
        isinstance(value, (*kinds, pd.api.extensions.ExtensionArray)),
        "The result should be an array (a list will do).",
        yours=value,
    )
    try:
        result = np.asarray(value)
    except ValueError:
        _fail("The rows of the result have different lengths.", {"yours": value})
    if shape is not None and result.shape != shape:
        _fail("The result has the wrong shape.", {"yours": result, "shape": shape})
    return result


def parts(value: Any, count: int, hint: str) -> tuple[Any, ...]:
    """The items of a result such as `(centers, labels)`."""
    answered(value)
    require(isinstance(value, tuple | list) and len(value) == count, hint, yours=value)
    answered(*value)
    return tuple(value)


def frame(value: Any) -> pd.DataFrame:
    answered(value)
    require(isinstance(value, pd.DataFrame), "The result should be a DataFrame.", yours=value)
    return value


def traces(figure: Any) -> list[dict[str, Any]]:
    """A plotly figure's traces as dictionaries, with `x`, `y` and `z` as arrays."""
    import plotly.graph_objects as go

    answered(figure)
    require(
        isinstance(figure, go.Figure),
        "The result should be a plotly figure.",
        yours=figure,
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
        if actual.dtype == expected.dtype != object and actual.tobytes() == expected.tobytes():
            return True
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
    reveal: bool = True,
) -> None:
    """Pass if `actual` is `expected`. If not, name the first mistake that would give `actual`.

    `mistakes` maps each hint to the value that its mistake gives, or to a function that computes
    that value (called only after a failure). `otherwise` is the hint when none of them fits.
    Turn `reveal` off where the expected value is itself the answer.
    """
    answered(actual)
    if same(actual, expected, atol, rtol):
        return
    if isinstance(actual, np.ndarray) and actual.shape != np.shape(expected):
        otherwise = "The result has the wrong shape."
    elif _looks_rounded(actual, expected):
        otherwise = "The result seems to be rounded. Leave it unrounded."
    hints = (
        hint
        for hint, value in (mistakes or {}).items()
        if same(actual, value() if callable(value) else value, atol, rtol)
    )
    _fail(next(hints, otherwise), _both(actual, expected, reveal), atol, rtol)


def _looks_rounded(actual: Any, expected: Any) -> bool:
    """Only where enough digits agree that it cannot be luck, as 0.8 for 0.75 could be."""
    if not same(actual, expected, atol=0.5):
        return False
    expected = np.asarray(expected)
    if expected.dtype.kind != "f":
        return False
    near = (np.round(expected, places) for places in range(5))
    digits = (re.sub(r"\D", "", str(each)).strip("0") for each in np.unique(actual))
    return sum(map(len, digits)) >= 3 and any(same(actual, each, 1e-9, 0) for each in near)


def _both(actual: Any, expected: Any, reveal: bool) -> dict[str, Any]:
    return {"yours": actual, "expected": expected} if reveal else {"yours": actual}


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
    mistakes: Mapping[str, Any] | None = None,
    reveal: bool = True,
) -> None:
    """`compare` for tables, whatever their index, their dtypes and the order of their columns."""
    table = frame(actual)
    hint = "The result does not have the columns that the question asks for."
    require(set(table) == set(expected), hint, yours=list(table), labels=list(expected))

    def matches(other: pd.DataFrame) -> bool:
        return all(same(table[name], other[name]) for name in other)

    if not matches(expected):
        hints = (
            hint
            for hint, other in (mistakes or {}).items()
            if matches(other() if callable(other) else other)
        )
        _fail(next(hints, otherwise), _both(table, expected, reveal))


def labelled(value: Any, rows: list[Any], columns: list[Any]) -> pd.DataFrame:
    """A grid with these labels in this order, even if it came reordered or transposed."""
    table = frame(value)
    table = table.set_axis(table.columns.get_level_values(-1), axis="columns")
    if (set(table.index), set(table)) == (set(columns), set(rows)):
        table = table.T
    hint = "The rows are not labelled as the question asks."
    require(set(table.index) == set(rows), hint, yours=list(table.index), labels=rows)
    hint = "The columns are not labelled as the question asks."
    require(set(table) == set(columns), hint, yours=list(table), labels=columns)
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
        yours={f"{axis} axis": next(filter(None, titles), None)},
    )
