import pytest
from hypothesis import given
from hypothesis import strategies as st

from pengrade.errors import UngradableError
from pengrade.notebooks.ipynb import read_submission
from pengrade.notebooks.script import script_as_notebook
from pengrade.records import Cell
from tests.helpers.drafts import code, text
from tests.helpers.exports import EXPORTS

HANDOUT = (
    Cell("markdown", '# Lab\n\nFor example:\n\n    def f():\n        """Doc."""', "title"),
    Cell("code", "%matplotlib inline\nimport math\n\n# The data.\n\nmasses = [\n1,\n2]", "setup"),
    Cell("code", '%%time\nquery = """\nx = 1\n\n"""', "timed"),
    Cell("markdown", "Write `mean`.", "prompt"),
    Cell("code", "def mean(values):\n    ...", "mean"),
    Cell("code", 'grader.check("mean")', "check"),
    Cell("markdown", "Why?\n\nBe brief.", "why"),
    Cell("markdown", "_Type your answer here._", "because"),
    Cell("markdown", "## The end", "end"),
)


def cells_of(script, handout=HANDOUT):
    data = script.encode() if isinstance(script, str) else script
    return read_submission(script_as_notebook("hw.py", data, handout)).cells


def answered(**sources):
    return tuple(Cell(c.kind, sources.get(c.id, c.source), c.id) for c in HANDOUT)


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize(
    "answer",
    [
        "def mean(values):\n    ...",
        "def mean(values):\n    ...\n\n    return 1",
        "def total(v):\n    return sum(v)\n\n\n@cache\ndef mean(v):\n# Left.\n    return total(v)",
        "try:\n    import x\n\nexcept ImportError:\n    pass\nmean = max",
        "def mean(values):\n    return (sum(values) / len(values)",
        "%time mean = max",
    ],
)
def test_an_export_gives_the_notebooks_cells_again(export, answer):
    cells = answered(mean=answer, because='Grams are "large".\n\n- So: scale.')
    assert cells_of(EXPORTS[export](cells)) == cells


@pytest.mark.parametrize("export", EXPORTS)
def test_added_cells_stay_where_they_were(export):
    cells = (*HANDOUT[:6], code("print(mean([1]))"), *HANDOUT[6:8], text("It is big."), HANDOUT[8])
    assert cells_of(EXPORTS[export](cells)) == cells


def test_a_string_left_open_in_colab_costs_its_own_cell():
    cells = answered(mean='def mean(values):\n    """Oops', because="Grams.")
    assert cells_of(EXPORTS["colab"](cells))[-3:] == cells[-3:]


def test_code_typed_into_the_exported_file_leaves_its_prose_as_prose():
    script = EXPORTS["nbconvert"](HANDOUT).replace(b"# ## The end", b"x = 1\n\n# ## The end")
    assert cells_of(script) == (*HANDOUT[:-1], code("x = 1"), HANDOUT[-1])


def test_jupytexts_header_and_markers_are_no_cells():
    header = "# ---\n# jupyter:\n#   jupytext:\n#     format_name: light\n# ---\n\n"
    cells = cells_of(f"{header}# Notes\n\n# +\n# !unzip d.zip\nx = 1\n# -\n", ())
    assert cells == (text("Notes"), code("!unzip d.zip"), code("x = 1"))


def test_a_plain_script_comes_apart_by_statement():
    cells = cells_of('"""Mine."""\n\na = 1\nb = [\n2]\n\n# Since it is large.\n\n# c\nc = 3\n', ())
    sources = [code("a = 1"), code("b = [\n2]"), text("Since it is large."), code("# c\nc = 3")]
    assert cells == (text("Mine."), *sources)


@pytest.mark.parametrize(
    "script",
    [
        "x = 1\n\n# mean = max\n\n",
        'x = 1\n\n"""\nmean = max\n"""\n',
        "# In[1]:\n\n\nx = 1\n\n\n# mean = max\n",
        "x = 1\n# %time mean = max\n",
    ],
)
def test_what_the_student_commented_out_stays_a_comment(script):
    lines = [line for cell in cells_of(script) for line in cell.source.splitlines()]
    assert [line[0] for line in lines if "mean" in line] == ["#"]


def test_a_script_knows_its_own_name():
    assert cells_of("print(__file__)")[0].source == "__file__ = 'hw.py'"


@pytest.mark.parametrize(
    ("data", "cause"), [("x = 1".encode("utf-16"), "not UTF-8"), (b"x\n" * 20_001, "20,000 lines")]
)
def test_what_is_no_script_is_named(data, cause):
    with pytest.raises(UngradableError, match=cause):
        cells_of(data)


PARTS = [
    "\n",
    "\n\n",
    "    ",
    '"""',
    "'",
    "(",
    ")",
    "#",
    "# %%\n",
    "# In[1]:\n",
    "@",
    "\\",
    "else:",
]


@given(st.lists(st.sampled_from([*PARTS, " kept "]), max_size=30))
def test_no_text_is_lost_or_doubled(parts):
    script = "".join(["start = 1\n", *parts]).replace("# %% ", "# ")
    assert "".join(cell.source for cell in cells_of(script)).count("kept") == script.count("kept")
