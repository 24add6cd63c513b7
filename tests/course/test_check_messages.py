"""What a student reads in the notebook, under stock Otter."""

import os
import signal

import pytest

CHECK = 'grader.check("q1_double")'
RIGHT = "def double(values):\n    return np.array(values) * 2.0"
TABLE = "import pandas as pd\nt = pd.DataFrame({'mass': values})\n"
EMPTY = ("written", "_Type your answer here, replacing this text._")


@pytest.fixture(autouse=True)
def question(desk):
    body = """
        guesses = {"KeyError: 'x'": "There is no x."}
        result = checks.array(checks.call(double, [1.25, 2.0, 3.0], raises=guesses))
        checks.compare(result, [2.5, 4, 6], "Not doubled.", {"Squared.": [1.5625, 4, 9]})
    """
    desk.ask("q1_double", "double", body, by_hand=["numpy.multiply", "statistics"])


def function(body):
    return "def double(values):\n    " + body.replace("\n", "\n    ")


def test_a_wrong_value_is_shown_with_its_input_and_the_right_one(desk):
    assert desk.run(function("return [2.5, 4, values[2]]"), CHECK).split("\n") == [
        "Not doubled.",
        "The check called `double` with:",
        *("`values`:", "    [1.25, 2.0, 3.0]"),
        *("Your result:", "    [2.5, 4. , 3. ]", "    (an array of floats with shape (3,))"),
        *("Expected:", "    [2.5, 4. , 6. ]", "    (an array of floats with shape (3,))"),
        "The first difference is at [2], where you have 3.0 and not 6.0.",
        "Question 1 does not pass its check yet.",
    ]


@pytest.mark.parametrize(
    ("body", "first", "later"),
    [
        ('"""Twice."""\n...', "`double` is not answered yet.", "Shift+Enter"),
        ("out = ...\nreturn out", "`double` is not finished", ""),
        ("return np.array(values) ** 2", "Squared.", "1.5625"),
        ("return [[1], [2]]", "The result has the wrong shape.", "shape (2, 1)"),
        ("return [2, 4, 6]", "The result seems to be rounded", "never uses its argument `values`"),
        ("print(values)", "`double` has no `return` with a value", "`print` shows"),
        (
            "if not values:\n    return []",
            "`double` returned None on this input. It can get",
            "1.25",
        ),
        ("out = list(values)\nreturn out.sort()", "`double` returned None", "`out.sort()` makes"),
        ("values[0] = 9\nreturn values", "`double` changes its argument `values`", "[9, 2.0"),
        ("i = 3\nreturn values[i]", "Your code raised IndexError: list index", "`i` was 3"),
        ("return (1 +\n  values)", "Your code raised TypeError", "return (1 +\n"),
        ("return valeus", "Your code raised NameError", "Did you mean `values`?"),
        (TABLE + "return t[mass]", "Your code raised NameError", 'needs quotes: `"mass"`'),
        (
            TABLE + "t = t.copy\nt['a'] = 1",
            "Your code raised TypeError",
            "the method `copy` itself",
        ),
        (
            "a = np.array(values)\nreturn a * a.max",
            "Your code raised TypeError",
            "`a.max` is a method",
        ),
        ("return np.array(values) ^ 2", "Your code raised TypeError", "a power is written `**`"),
        ("return np.array(values) or 0", "Your code raised ValueError", "need one True or False"),
        (TABLE + "return t or 0", "Your code raised ValueError", "need one True or False"),
        (
            "import statistics\nreturn statistics.median([np.ones(2), np.ones(2)])",
            "Your code raised ValueError",
            "was given many values where it expects one thing",
        ),
        ("best = None\nreturn best", "`double` returned `best`, which was None", ""),
        ("return {}['x']", "Your code raised KeyError: 'x'", "There is no x."),
        (
            "out = []\nfor v in values:\n    out = out.append(v)\nreturn out",
            "Your code raised AttributeError: 'NoneType'",
            "`out.append(v)` makes its change in place",
        ),
    ],
)
def test_a_failure_leads_with_one_sentence(desk, body, first, later):
    said = desk.run(function(body), CHECK)
    assert said.startswith(first) and later in said
    assert "Error at line" not in said and "checks." not in said


HELPERS = """
outside = np.ones(2)
def split(rows, count):
    head, tail = np.array(rows[:count]), np.array(rows[count:])
    return head, tail
"""


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("rows, count = values, 1\nsplit(count, rows)", "`split` takes `(rows, count)`, in that"),
        ("tail, head = split(values, 'a')", "`split` returns `head, tail`, in that order"),
        ("both = split(values, 1)\nsplit(values, both)", "`both` is a pair"),
        ("return outside + values", "`outside` comes from outside `double`"),
        ("t = np.eye(2)\nfor k in t:\n    t[k]", "makes `k` a whole row"),
        ("split = split(values, 1)", "hides the function of that name"),
        ("total += values[0]", "Does it need a starting value?"),
        ("two = 2\nreturn two(values)", "Multiplying needs `*`"),
        ("return np.array(values).sum / 2", "`.sum` is a method"),
        ("a = np.array(values)\nreturn a.shape(0)", "`a.shape` is a value and not a method"),
        ("return cdist(values)", "run that cell first"),
        ("a = np.array(values)\na.astype(int)\nreturn a", "`a.astype(int)` makes a new value"),
        ("values.copy()\nvalues[0] = 9", "`values.copy()` makes a new value"),
    ],
)
def test_a_slip_in_the_source_is_named(desk, body, cause):
    assert cause in desk.run(HELPERS, function(body), CHECK)


def test_sound_lines_on_the_way_to_an_error_are_not_blamed(desk):
    body = "rows, outside = values, 'a'\nhead, tail = split(rows, outside)"
    said = desk.run(HELPERS, function(body), CHECK)
    assert "TypeError" in said and "in that order" not in said and "from outside" not in said


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("t['mas']", "`t` has no column `mas`. Its columns are `mass` and `tag`."),
        ("t.groupby('tag')['mas']", "`t` has no column `mas`."),
        ("t.sort_value('mass')", "Did you mean `sort_values`?"),
        ("t.crosstab()", "not a method: `pd.crosstab(...)`"),
        ("np.array(values).median()", "not a method: `np.median(...)`"),
    ],
)
def test_a_missing_column_or_attribute_is_explained(desk, line, cause):
    assert cause in desk.run(function(f"{TABLE}t['tag'] = 1\nreturn {line}"), CHECK)


def test_inplace_is_named_when_it_changes_an_argument(desk):
    desk.ask("q2_clean", "clean", "import pandas as pd; checks.call(clean, pd.Series([1, None]))")
    answer = "def clean(column):\n    return column.dropna(inplace=True)"
    assert "Leave out `inplace=True`" in desk.run(answer, 'grader.check("q2_clean")')


def test_an_endless_loop_is_stopped(desk, monkeypatch):
    monkeypatch.setattr("checking.patience.SECONDS", 0.2)
    # As a kernel does. A process that was started in the background ignores interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    said = desk.run(function("while values:\n    values[0] += 1"), CHECK)
    assert said.startswith("Your code was stopped after 0.2 seconds")
    assert "in `double`" in said and "[1.25, 2.0, 3.0]" in said


def test_a_guess_needs_its_evidence(desk):
    said = desk.run(function("return {}['y'], values"), CHECK)
    assert "KeyError: 'y'" in said and "There is no x" not in said


def test_an_error_in_a_helper_shows_both_lines(desk):
    said = desk.run("def half(v):\n    return v / 0", function("return half(values[0])"), CHECK)
    assert said.index("return v / 0") < said.index("return half(values[0])")
    assert "line 2 of its cell, in `half`" in said


@pytest.mark.parametrize("use", ["half(values)", "half(values)[0]", "[half(v) for v in values]"])
def test_an_unfinished_helper_is_named(desk, use):
    said = desk.run("def half(v):\n    ...", function(f"return {use}"), CHECK)
    assert "`double` needs `half`, which is not answered yet." in said


def test_a_cell_that_did_not_run_is_not_taken_for_its_older_self(desk):
    said = desk.run(RIGHT, function("return (values"), CHECK)
    assert said.startswith("The cell that sets `double` stopped with SyntaxError")
    assert desk.run(RIGHT + "\ndouble(1, 2)", CHECK) == "Question 1 passed.\nWell done."


def test_plain_otter_shows_the_same_evidence(desk):
    said = desk.run(
        function("return values[7]"), 'import otter\notter.Notebook().check("q1_double")'
    )
    assert "Your code raised IndexError" in said and "return values[7]" in said


def test_a_grader_is_told_only_the_fixed_sentence(desk, monkeypatch):
    monkeypatch.setattr("otter.Notebook._grading_mode", True)
    said = desk.run(function("return np.array(values) * 7"), f"checks.{CHECK.replace('.', '().')}")
    assert said.endswith("AssertionError: Not doubled.") and "8.75" not in said


def test_a_students_text_is_not_taken_for_html(desk):
    page = desk.run(function("raise ValueError('<b>')"), f"{CHECK}._repr_html_()")
    assert "&lt;b&gt;" in page and "<b>" not in page


@pytest.mark.parametrize(
    ("cell", "first"),
    [
        ("rows = ...\ncolumns = ...", "`rows` and `columns` are not answered yet."),
        ("rows = 344\ncolumns = ...", "`columns` is not answered yet."),
        ("rows = 344\ncolums = 8", "`columns` is not defined yet."),
        ("rows = 344\ncolumns = print(8)", "`columns` is None"),
        ("rows = 344\ncolumns = [][0]", "The cell that sets `columns` stopped with IndexError"),
        ("rows = 344\ncolumns = 7", "`columns`: Count again.\nYour result:\n    7\nQuestion 2"),
    ],
)
@pytest.mark.parametrize("arguments", ["rows, columns", "rows=rows, columns=columns"])
def test_a_part_done_question_names_the_part(desk, cell, first, arguments):
    body = f"""
        checks.answered({arguments})
        with checks.part("columns"):
            checks.compare(columns, 8, "Count again.", reveal=False)
    """
    desk.ask("q2_size", "rows, columns", body)
    assert desk.run(cell, 'grader.check("q2_size")').startswith(first)


@pytest.mark.parametrize(
    ("body", "barred"),
    [
        ("return np.multiply(values, 2)", True),
        ("from numpy import multiply as m\nout = m(values, 2)\nreturn out", True),
        ("import statistics as s\nreturn [s.mean([v]) * 2 for v in values]", True),
        ("return list(map(np.multiply, values, [2] * 3))", True),
        ("return theirs(values)", True),
        ("out = np.zeros(3)\nout[:] = np.multiply(values, 2)\nreturn out", True),
        (
            "out = np.array(values) * 2\nassert all(out == np.multiply(values, 2))\nreturn out",
            False,
        ),
        ("check = theirs(values)\nprint(check)\nreturn np.array(values) * 2", False),
        ("if not values:\n    return np.multiply(values, 2)\nreturn np.array(values) * 2", False),
    ],
)
def test_a_barred_tool_may_check_an_answer_but_not_make_it(desk, body, barred):
    said = desk.run("def theirs(v):\n    return np.multiply(v, 2)", function(body), CHECK)
    assert said.startswith("This question is to be done by hand" if barred else "Question 1 passed")


def test_a_supplied_cell_says_what_to_run(desk, capsys):
    first = 'with checks.needs("Question 1"):\n    table = double([1])[0]'
    second = 'with checks.needs("Questions 1 to 3"):\n    share = 1 / (table - 2).item()'
    desk.save("mine.ipynb", "## Question 1: twice", first, second)
    desk.run(function("..."), first, second)
    assert capsys.readouterr().out.count("This cell is waiting for Question 1.") == 2
    desk.run(RIGHT, second)
    said = capsys.readouterr().out
    assert "the one that sets `table`" in said and "table = double([1])[0]" in said
    desk.run(first, second)
    assert capsys.readouterr().out.startswith("This cell stopped with ZeroDivisionError")


def test_the_last_cell_lists_what_is_left_in_the_notebook_that_is_running(
    desk, capsys, monkeypatch
):
    monkeypatch.setenv("JPY_SESSION_NAME", "old name.ipynb")
    wrong = function("return values")
    written = ("## Question 2: why", EMPTY, "## Question 3: how", ("written", "Thus."))
    desk.save("my work.ipynb", wrong, *written)
    desk.save("old name.ipynb", function("..."), "## Question 3: how", EMPTY)
    (desk.folder / "broken.ipynb").write_text("[")
    os.utime(desk.folder / "my work.ipynb", (0, 0))
    desk.run(wrong, "checks.hand_in()")
    said = capsys.readouterr().out.split("\n")
    assert said[:3] == [
        "2 questions are unfinished.",
        "Question 1: Not doubled.",
        "Question 2: the written answer is empty.",
    ]
    assert "save now" in said[3] and "`my work.ipynb`" in said[3]


def test_the_last_cell_calls_work_finished_only_if_it_has_read_the_file(desk, capsys):
    desk.run(RIGHT, "checks.hand_in()")
    assert capsys.readouterr().out.startswith("Some of your work could not be checked.")
    desk.save("a.ipynb", "## Question 2: why", ("written", f"{EMPTY[1]} Because."))
    desk.run("checks.hand_in()")
    assert capsys.readouterr().out.startswith("Every check passes")
