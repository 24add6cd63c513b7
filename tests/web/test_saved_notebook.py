import codecs

import plotly.io
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pengrade.web.saved_notebook import MAX_OUTPUTS, MAX_TEXT, SavedNotebook
from tests.helpers.gradebooks import notebook

FIGURE = {"data": [{"type": "bar", "y": [1, 2]}], "layout": {"title": {"text": "Mass"}}}
KEYS = ["data", "output_type", "text", "ename", "evalue", "text/html", "image/png", "text/plain"]
JUNK = st.recursive(
    st.none() | st.floats() | st.sampled_from(["stream", "error", "<svg", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


def outputs(*saved):
    return SavedNotebook(codecs.BOM_UTF8 + notebook(outputs=saved)).outputs(0)


def test_a_figure_is_found_as_jupyter_and_as_colab_save_it():
    html = plotly.io.to_html(FIGURE, include_plotlyjs=False, validate=False)
    saved = [{"application/vnd.plotly.v1+json": FIGURE}, {"text/html": html.splitlines(True)}]
    assert outputs(*({"data": data} for data in saved)) == [("figure", FIGURE)] * 2


def test_floods_of_output_are_cut_and_say_so():
    flood = {"output_type": "stream", "text": "x" * (MAX_TEXT + 5)}
    shown = outputs(*[flood] * (MAX_OUTPUTS + 2))
    assert shown[0].content.endswith("x\n[5 more characters]")
    assert shown[MAX_OUTPUTS:] == [("text", "[2 more outputs]")]


@pytest.mark.parametrize("data", [b"", b"%PDF", b"[]", b'{"cells": 3}', b"[" * 100_000])
def test_what_is_no_notebook_has_no_cells(data):
    saved = SavedNotebook(data)
    assert (saved.cells, saved.outputs(0), saved.attachments(0)) == ((), [], ())


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(JUNK)
def test_a_malformed_output_does_not_hide_the_next(junk):
    assert outputs(junk, {"data": junk}, {"data": {"text/plain": "3"}})[-1] == ("text", "3")
