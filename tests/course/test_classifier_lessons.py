"""Homework 2's supplied cells draw their figures, and show what its text says that they do."""

import runpy
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import nbformat
import plotly.graph_objects as go
import pytest

from tests.helpers.classes import ROOT

FOLDER = ROOT / "solutions" / "hw02-knn"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def solved():
    """The solved notebook's variables, and the figures that it drew, by title."""
    names, drawn = {"display": print}, {}
    cells = nbformat.read(FOLDER / "hw02-knn.ipynb", as_version=4).cells
    # With the real `needs`, an error in a supplied cell would be shown and not raised.
    watched = {
        "needs": nullcontext,
        "when_watched": lambda draw: draw,
        "use_course_style": lambda: None,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(FOLDER)
        patch.setattr(go.Figure, "show", lambda fig: drawn.update({fig.layout.title.text: fig}))
        for module, replaced in [("checks", watched), ("figures", {})]:
            contents = runpy.run_path(str(FOLDER / f"{module}.py")) | replaced
            patch.setitem(sys.modules, module, SimpleNamespace(**contents))
        for cell in cells:
            is_checking = cell.id in ("colab", "otter", "hand-in") or "TEST CONFIG" in cell.source
            if cell.cell_type == "code" and not is_checking:
                exec(cell.source, names)
    return SimpleNamespace(**names, drawn=drawn)


def test_the_harder_pair_overfits_plainly(solved):
    on_train, on_val = solved.harder_curves
    assert on_train[0] - on_val[0] > 0.2 > 0.05 > solved.train_curve[0] - solved.val_curve[0] > 0
    assert on_val.max() - on_val[0] > 0.1
    assert solved.harder_k > solved.chosen_k


def test_the_regions_include_the_chosen_k_and_count_its_misses(solved):
    figure = solved.drawn["Decision regions for bill length and flipper length"]
    assert [note.text for note in figure.layout.annotations] == [
        "<b>k = 1</b><br>misses 3 of 67",
        "<b>k = 3 (chosen)</b><br>misses 1 of 67",
        "<b>k = 125</b><br>misses 14 of 67",
    ]


def test_the_final_misses_are_short_billed_chinstraps_taken_for_adelies(solved):
    assert len(solved.wrong) == len(solved.test) - solved.right == 2
    assert set(zip(solved.wrong.species, solved.wrong.predicted, strict=True)) == {
        ("Chinstrap", "Adelie")
    }
    bills = solved.known.query("species == 'Chinstrap'").bill_length_mm
    assert solved.wrong.bill_length_mm.max() <= bills.quantile(0.05)
