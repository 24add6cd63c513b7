"""A library that remembers its answers gives the same results as one that does not."""

import subprocess
import sys
import warnings

import pytest

from pengrade.sandbox.worker import remembered
from pengrade.sandbox.worker.warmup import drop_idle_warning_filters

COMPARISON = """
import pkgutil
import numpy as np, pandas as pd, plotly.express as px
from sklearn.metrics import accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from pengrade.sandbox.worker.remembered import FOREGONE, QUESTIONS, remember_answers

table = pd.DataFrame({"x": [1.0, 2, 8, 9], "kind": list("aabb")})

def failure(attempt):
    try:
        attempt()
    except ValueError as error:
        return str(error)
    raise AssertionError("no error")

def results():
    figure = px.histogram(table, x="x", facet_row="kind").update_layout(xaxis_title_text="mm")
    yield figure.to_json(), failure(lambda: figure.update_layout(xaxis_titel="mm"))
    for owner in figure.layout, figure.layout.xaxis2, figure.data[0]:
        yield [name in owner for name in (*sorted(owner._valid_props), "xaxis1", "xaxis9", "nil")]
    yield [failure(lambda: figure.update_traces(each)) for each in ({"opacity": 7}, {"nil": 1})]
    yield figure.add_hline(1).update_annotations(font_size=9).to_json()
    for rows in table[["x"]], table[["x"]].to_numpy(), [[1], [2], [8], [9]]:
        model = KNeighborsClassifier(1).fit(rows, table["kind"])
        yield repr(model), hasattr(model, "feature_names_in_"), model.score(rows, table["kind"])
    yield failure(lambda: accuracy_score([1], [1], normalize="yes"))

before = list(results())
remember_answers()
assert list(results()) == list(results()) == before
assert all(pkgutil.resolve_name(":".join(entry)).__wrapped__ for entry in FOREGONE)
print([entry for entry in QUESTIONS if not pkgutil.resolve_name(":".join(entry)).answers])
"""


def test_figures_models_and_errors_are_the_same_and_every_entry_is_of_use():
    done = subprocess.run([sys.executable, "-c", COMPARISON], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stdout + done.stderr


def test_scipy_keeps_its_docstrings_without_rewriting_them():
    script = (
        "from pengrade.sandbox.worker.warmup import preload\npreload(['scipy.cluster.vq'])\n"
        "from scipy.cluster.vq import whiten\nprint(whiten.__doc__)"
    )
    text = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert text.startswith("Normalize a group") and "Array API" not in text


@pytest.fixture
def library(monkeypatch):
    module = type(sys)("library")
    exec("asked = []\ndef twice(x, n=2): asked.append(x); return x * n", vars(module))
    monkeypatch.setitem(sys.modules, "library", module)
    paths = [("library", "twice"), ("library", "gone"), ("library", "Gone.method"), ("absent", "f")]
    monkeypatch.setattr(remembered, "QUESTIONS", dict.fromkeys(paths, remembered._text))
    remembered.remember_answers()
    return module


def test_only_a_call_with_a_key_is_remembered(library):
    calls = [("a",), ("a",), ("a", 3), ([1],), ([1],)]
    assert [library.twice(*call) for call in calls] == ["aa", "aa", "aaa", [1, 1], [1, 1]]
    assert library.asked == ["a", "a", [1], [1]]


def test_only_the_warning_filters_that_change_nothing_are_dropped():
    with warnings.catch_warnings(record=True) as shown:
        warnings.resetwarnings()
        warnings.filterwarnings("error", "shadowed")
        warnings.simplefilter("ignore")
        warnings.filterwarnings("ignore", "repeated")
        warnings.filterwarnings("always", "shown")
        warnings.filterwarnings("error", "raised")
        warnings.filterwarnings("ignore", "raised but for this")
        drop_idle_warning_filters()
        assert len(warnings.filters) == 4
        for text in ("shadowed", "repeated", "shown", "raised but for this", "any other"):
            warnings.warn(text, stacklevel=1)
        with pytest.raises(UserWarning):
            warnings.warn("raised", stacklevel=1)
    assert [str(each.message) for each in shown] == ["shown"]
