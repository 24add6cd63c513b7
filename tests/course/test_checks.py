"""The helpers that every homework's tests are written with."""

import base64
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io as pio
import pytest

from tests.helpers.classes import ROOT

CHECKS = runpy.run_path(str(ROOT / "solutions/_shared/checks.py"))
checks = SimpleNamespace(**CHECKS)
TABLE = pd.DataFrame({"island": ["Dream", "Biscoe"], "mass": [3.0, np.nan]})
GRID = pd.DataFrame([[1, 2, 3], [4, 5, 6]], index=["a", "b"], columns=["x", "y", "z"])
ROWS, CENTERS = np.zeros((3, 2)), np.ones((2, 2))


@pytest.fixture(autouse=True)
def being_graded(monkeypatch):
    """test_check_messages.py has what a student sees in the notebook."""
    monkeypatch.delitem(sys.modules, "otter", raising=False)


def hint(text):
    return pytest.raises(AssertionError, match=text)


@pytest.mark.parametrize(
    ("name", "arguments", "text"),
    [
        ("require", (0, "Mine."), "^Mine.$"),
        ("answered", (1, ...), "^Not answered yet.$"),
        ("answered", (None,), "stopped with an error"),
        ("call", (...,), "Not answered yet"),
        ("call", (3,), "should be a function"),
        ("call", (lambda: None,), "returns nothing"),
        ("call", (lambda: ...,), "returns nothing"),
        ("number", (...,), "Not answered yet"),
        ("number", ("3",), "single number"),
        ("number", (np.array([3]),), "single number"),
        ("array", (...,), "Not answered yet"),
        ("array", ({1, 2},), "should be an array"),
        ("array", ([[1], [2, 3]],), "different lengths"),
        ("array", ([1, 2], (2, 1)), "^The result has the wrong shape.$"),
        ("parts", (..., 2, "Two."), "Not answered yet"),
        ("parts", ((1, 2, 3), 2, "Two."), "Two."),
        ("parts", ("ab", 2, "Two."), "Two."),
        ("parts", ((1, ...), 2, "Two."), "Not answered yet"),
        ("frame", (...,), "Not answered yet"),
        ("frame", (TABLE["mass"],), "should be a DataFrame"),
        ("traces", (...,), "Not answered yet"),
        ("traces", ({"data": []},), "should be a plotly figure"),
        ("compare", (..., 1, "Other."), "Not answered yet"),
        ("compare", (2, 1, "Other.", {"Triple.": 3}), "Other."),
        ("compare", (2, 1, "Other.", {"Triple.": 3, "Double.": 2, "Plus one.": 2}), "Double."),
        ("compare", (2, 1, "Other.", {"Double.": lambda: 2}), "Double."),
        ("compare", (2.05, 1, "Other.", {"Double.": 2}, 0.1), "Double."),
        ("compare", (np.ones(2), [[1], [1]], "Other."), "wrong shape"),
        ("compare", (np.ones(2), [[1], [1]], "Other.", {"Flat.": [1, 1]}), "Flat."),
        ("compare", (0.667, 2 / 3, "Other."), "rounded"),
        ("compare", (0.8, 0.75, "Other."), "Other."),
        ("compare", (0.668, 2 / 3, "Other."), "Other."),
        (
            "compare_rows",
            (TABLE[::-1], TABLE, "No.", {"Upturned.": lambda: TABLE[::-1]}),
            "Upturned",
        ),
        ("array_pair", (CENTERS,), "as a pair"),
        ("clustering", (([0, 1, 0], CENTERS), ROWS, 2), "wrong order"),
        ("clustering", ((CENTERS, [0, 1, 0]), ROWS, 3), "wrong shape"),
        ("clustering", ((CENTERS, [0, 1]), ROWS, 2), "wrong shape"),
        ("clustering", ((CENTERS, [1, 2, 1]), ROWS, 2), "index of a centre"),
        ("clustering", ((CENTERS, [0, 0.5, 1]), ROWS, 2), "index of a centre"),
        ("partition", ([0, 1], 3), "wrong shape"),
        ("compare_rows", (TABLE.assign(extra=1), TABLE, "Other."), "not have the columns"),
        ("compare_rows", (TABLE.fillna(0), TABLE, "Other.", {"Upturned.": TABLE[::-1]}), "Other."),
        ("compare_rows", (TABLE[::-1], TABLE, "Other.", {"Upturned.": TABLE[::-1]}), "Upturned."),
        ("labelled", (GRID, ["a", "c"], ["x", "y", "z"]), "The rows are not"),
        ("labelled", (GRID, ["a", "b"], ["x", "y"]), "The columns are not"),
    ],
)
def test_a_mistake_gets_its_hint(name, arguments, text):
    with hint(text):
        CHECKS[name](*arguments)


@pytest.mark.parametrize(
    ("actual", "expected", "equal"),
    [
        (0.1 + 0.2, 0.3, True),
        (1.0001, 1, False),
        (1e9 + 1, 1e9, True),
        (1e-7, 0, True),
        ([1, np.nan], [1, np.nan], True),
        ([1, np.nan], [1, 0], False),
        ([1, 1], 1, False),
        ([[1], [2]], [1, 2], False),
        (np.array([0.1 + 0.2], dtype=object), [0.3], True),
        (["1"], [1], False),
        (pd.Series(["a", None]), np.array(["a", np.nan], dtype=object), True),
        (["a", "b"], ["a", None], False),
        (["a", "b"], ["a", "B"], False),
        ([[1], [2, 3]], [1, 2], False),
        ({}, 1, False),
    ],
)
def test_same(actual, expected, equal):
    assert checks.same(actual, expected) is equal


@pytest.mark.parametrize("tolerance", ["atol", "rtol"])
def test_a_right_answer_within_the_tolerance_computes_no_mistake(tolerance):
    expected, near, far = (10, 10.05, 10.5) if tolerance == "atol" else (10, 10.5, 12)
    checks.compare(near, expected, "Other.", {"Never.": pytest.fail}, **{tolerance: 0.1})
    with hint("Other."):
        checks.compare(far, expected, "Other.", **{tolerance: 0.1})


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: [2, 1], list.sort),
        (lambda: [1], lambda values: values.append(2)),
        (lambda: {"a": ["x"]}, lambda table: table["a"].__setitem__(0, "y")),
        (lambda: np.array([1.0, np.nan]), lambda values: values.__iadd__(1e-9)),
        (TABLE.copy, lambda table: table.dropna(inplace=True)),
    ],
)
def test_a_function_may_read_its_arguments_but_not_change_them(make, change):
    def changing(given):
        change(given)
        return 1

    original = make()
    assert checks.call(len, original) == len(original)
    with hint("changes one of its arguments"):
        checks.call(changing, original)
    with hint("changes one of its arguments"):
        checks.call(changing, given=original)
    assert repr(original) == repr(make())


def test_a_guess_comes_with_the_error_and_only_when_its_pattern_fits():
    guesses = {"KeyError": "Key.", "IndexError: list": "Empty."}
    with hint("^Your code raised IndexError: list index out of range\nEmpty.$"):
        checks.call(lambda: [][0], raises=guesses)
    with pytest.raises(IndexError):
        checks.call(lambda: ()[0], raises=guesses)


def test_the_blank_parts_are_named():
    with hint("^Not answered yet: b, c.$"):
        checks.answered(a=0, b=..., c=...)


@pytest.mark.parametrize("zero", [0, np.float32(0), np.array(0)])
def test_zero_is_an_answer_and_a_number(zero):
    assert repr(checks.number(checks.call(lambda x: x, zero))) == "0.0"


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pd.Index, pd.array])
def test_any_sequence_will_do_for_an_array(kind):
    found = checks.array(kind([1, 2]), (2,))
    assert isinstance(found, np.ndarray) and found.tolist() == [1, 2]


def test_a_clusterings_labels_can_index_its_centres():
    centers, labels = checks.clustering([[[5, 5], [7, 7]], [1.0, 0.0, 1.0]], ROWS, 2)
    assert centers[labels, 0].tolist() == [7, 5, 7]


def test_a_partition_forgets_the_names_of_its_groups():
    assert checks.partition(["z", "a", "z", "m"], 4).tolist() == [0, 1, 0, 2]


def test_rows_match_whatever_the_index_the_dtypes_and_the_columns_order():
    checks.compare_rows(TABLE[["mass", "island"]].set_axis([7, 8]).astype(object), TABLE, "Other.")


@pytest.mark.parametrize("grid", [GRID.T, GRID.iloc[::-1, ::-1], pd.concat({"mass": GRID}, axis=1)])
def test_a_grid_is_put_in_the_order_asked_for(grid):
    assert checks.labelled(grid, ["a", "b"], ["x", "y", "z"]).equals(GRID)


def test_traces_hold_arrays_even_after_json():
    packed = {"dtype": "f8", "bdata": base64.b64encode(np.arange(6.0)).decode(), "shape": "2, 3"}
    scatter, heatmap = checks.traces(go.Figure([go.Scatter(x=[1, 2]), go.Heatmap(z=packed)]))
    assert scatter["x"].tolist() == [1, 2] and "y" not in scatter
    assert heatmap["z"].tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("title", [None, "Length", "length_(mm)", "Summary"])
def test_an_axis_needs_words_and_a_unit(title):
    figure = go.Figure(layout={"xaxis": {"title": title}, "yaxis2": {"title": "Depth (MM)"}})
    checks.axis_title(figure, "y", "mm|millimet")
    with hint("no title in words"):
        checks.axis_title(figure, "x", "mm|millimet")


def test_a_supplied_cell_that_fails_is_silent_for_a_grader(capsys):
    with checks.needs("Question 2"):
        raise ValueError
    assert capsys.readouterr().out == ""


def test_nothing_is_drawn_for_a_grader(monkeypatch):
    draw = checks.when_watched(lambda size: size)
    assert draw(3) is None
    student = SimpleNamespace(Notebook=SimpleNamespace(_grading_mode=False))
    monkeypatch.setitem(sys.modules, "otter", student)
    assert draw(size=3) == 3


def test_new_figures_take_the_courses_colours(monkeypatch):
    monkeypatch.setattr(pio.templates, "default", "plotly")
    checks.use_course_style()
    assert list(go.Figure().layout.template.layout.colorway) == checks.PALETTE
