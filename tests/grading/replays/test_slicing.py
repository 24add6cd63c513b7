import pytest
from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Check, Run
from pengrade.grading.replays.slicing import needed, without_figures
from pengrade.notebooks.python import parse_cell
from tests.helpers.toy import RELEASE, supplied


@pytest.mark.parametrize(
    ("cells", "left_out"),
    [
        (["x = 1", "y = 2", "x"], ["y = 2"]),
        (["x = 1", "x = 2", "x"], ["x = 1"]),
        (["x = 1", "if y: x = 2", "x"], []),
        (["x = 1", "x += 2", "x"], []),
        (["x = []", "x.append(1)", "print(x)", "x"], ["print(x)"]),
        (["x = {}", "x['a'] = 1", "x.dropna(inplace=True)", "x"], []),
        (["def f(): return y", "y = 1", "f()"], []),
        (["def f(y): return y", "y = 1", "f(2)"], ["y = 1"]),
        (["y = 1", "[y for y in z]"], ["y = 1"]),
        (["def f(t): t['a'] = 1", "x = {}", "f(x)", "plot(x)", "x"], ["plot(x)"]),
        (["y = 1", "eval('y')"], []),
        (["x = np.random.rand()", "y = table.sample(3)", "np.random.rand()"], []),
        (["x = np.random.rand()", "np.random.default_rng(0).random()"], ["x = np.random.rand()"]),
        (["%%time\nx = 1", "%time y = x", "y"], []),
    ],
)
def test_what_the_last_cell_needs(cells, left_out):
    kept = needed(cells, lambda cell: parse_cell(cell).names, lambda cell: cell is cells[-1])
    assert [cell for cell in cells if cell not in kept] == left_out


@pytest.mark.parametrize(
    ("source", "numbers", "expected"),
    [
        ("a = 'é'; b = 2; c = 3", [0, 2], "a = 'é'; c = 3"),
        ("a = 1\n\n@wrap\ndef f():\n    pass\nb = 2", [1], "\n\n@wrap\ndef f():\n    pass"),
        ("a = (1,\n 2); b = 2\nc = 3", [1, 2], "\nb = 2\nc = 3"),
        ("a = 1\nb = = 2\nc = 3", [0, 1], "a = 1\n\nc = 3"),
    ],
)
def test_statements_taken_from_a_cell_keep_their_lines(source, numbers, expected):
    cell = parse_cell(source)
    assert cell.only(cell.readable_statements[number] for number in numbers) == expected


@pytest.mark.parametrize(
    ("cell", "is_left_out"),
    [
        ("px.scatter(table, x='a')", True),
        ("fig = px.line(x=xs)\nfig.update_layout(title='A')\nfig.show()", True),
        ("px.scatter(x=rng.normal(size=3))", False),
        ("px.defaults.width = 3", False),
        ("noise = rng.normal()", False),
        ("a = px.line(x=xs)", False),
    ],
)
def test_only_a_cell_that_does_nothing_but_draw_is_a_figure(cell, is_left_out):
    imports = supplied("import plotly.express as px", "imports")
    homework = Homework(replace(RELEASE, cells=(imports, *RELEASE.cells)))
    steps = [Run(cell, "handout"), Check("a", ())]
    assert without_figures(homework, steps) == steps[is_left_out:]
