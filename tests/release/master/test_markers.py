import pytest

from tests.helpers.masters import block, cell, config, question

SOLUTION_CELL = 4


@pytest.mark.parametrize(
    ("solution", "said"),
    [
        ("total = 42 # solution", "does not hide"),
        ("total = 42 #  SOLUTION", "does not hide"),
        ("total = 42 # SOLUTOIN", "does not hide"),
        ("total = 42 # the sum SOLUTION", "does not hide"),
        ("total = 42 # Solution: add them", "does not hide"),
        ("# SOLUTION\ntotal = 42", "does not hide"),
        ("#BEGIN SOLUTION\ntotal = 42\n#END SOLUTION", "does not hide"),
        ("x = 1\n# begin solution\ntotal = 42\n# end solution", "does not hide"),
        ("### BEGIN SOLUTION\ntotal = 42\n### END SOLUTION", "do not pair up"),
        ("# BEGIN SOLUTION\ntotal = 42", "do not pair up"),
        ("# BEGIN SOLUTION\ntotal = 42\n# END SOLUTION (done)", "do not pair up"),
        ("total = 42 # SOLUTION\n# BEGIN IGNORE\nprint(1)", "do not pair up"),
        ("total = 42", "No line of this solution cell is marked"),
        ("total = sum([ # SOLUTION\n    40, 2])", "several lines"),
        ("total = (40 +\n    2) # SOLUTION", "several lines"),
        ("total = (40 + # SOLUTION NO PROMPT\n    2)", "several lines"),
        ("total = 40 + \\\n    2 # SOLUTION", "several lines"),
        ("total, a = 42, [1]\na[0] = a[0] == 1 # SOLUTION", "part of this answer"),
        ("d = {}\nd['a'] = sorted(d['b'], key=abs) # SOLUTION", "part of this answer"),
        ("d = {}\nd['a'].fill(d['b'], value=0) # SOLUTION", "part of this answer"),
    ],
)
def test_a_marker_that_would_not_hide_the_answer(problems, solution, said):
    assert said in problems(question(solution=solution))[SOLUTION_CELL]


@pytest.mark.parametrize(
    ("solution", "handout"),
    [
        ("total = 42 # SOLUTION: add them", "total = ..."),
        ("total = 42 # the sum # SOLUTION", "total = ..."),
        ("total = int(\n    42 # SOLUTION\n)", "total = int(\n    ...\n)"),
        ("# YOUR SOLUTION HERE\ntotal = 42 # SOLUTION", "# YOUR SOLUTION HERE\ntotal = ..."),
        ("dpi = 9 # resolution\ntotal = 42 # SOLUTION", "dpi = 9 # resolution\ntotal = ..."),
        ("%%time\ntotal = 42 # SOLUTION\nprint(total) # IGNORE", "%%time\ntotal = ..."),
    ],
)
def test_markers_that_work(build, solution, handout):
    built = build(question(solution=solution))
    assert [c.handout.source for c in built.release.cells if c.role == "answer"] == [handout]
    assert built.warnings == ()


@pytest.mark.parametrize(
    ("stray", "said"),
    [
        (cell("code", "x = 1 # SOLUTION"), "outside a solution block"),
        (cell("code", "# BEGIN SOLUTION\nx = 1\n# END SOLUTION"), "outside a solution block"),
        (cell("markdown", "Why?\n\n# BEGIN SOLUTION\nBecause.\n# END SOLUTION"), "hides nothing"),
        (cell("markdown", "**SOLUTION:** because."), "hides nothing"),
        (cell("markdown", "```python\nx = 1 # SOLUTION\n```"), "hides nothing"),
        (cell("code", "# HIDDEN\n1 + 1 == 2"), "outside a tests block"),
        (cell("code", '""" # BEGIN TEST CONFIG\n""" # END TEST CONFIG\n1'), "outside a tests"),
    ],
)
def test_a_marker_outside_its_block(problems, stray, said):
    assert said in problems(stray + question())[1]


def test_prose_may_speak_of_solutions(build):
    prose = cell("markdown", "# Solution\n\nStaff mark lines with `# SOLUTION`.")
    assert build(prose + question()).warnings == ()


def test_markers_count_everywhere_when_otter_strips_everywhere(build):
    master = config("strip_solutions_from_all_cells: true") + cell("code", "x = 17 # SOLUTION")
    built = build(master + question(solution="total = x + 25 # SOLUTION"))
    assert b"17" not in built.student["hw.ipynb"]


def test_a_raw_cell_in_a_solution_block(problems):
    solution = cell("raw", "Add them up.") + cell("code", "total = 42 # SOLUTION")
    assert "raw cell as it is" in problems(question(solution=solution))[SOLUTION_CELL]


@pytest.mark.parametrize("forgotten", ["count = 7", "As mass is in grams."])
def test_a_second_answer_with_no_marker(problems, forgotten):
    solution = cell("code", forgotten) + cell("code", "total = 42 # SOLUTION")
    assert "would get all of it" in problems(question(solution=solution, tests=["total, count"]))[4]


def test_an_unmarked_cell_beside_a_marked_one_is_a_warning(build):
    solution = cell("code", "half = 21") + cell("code", "total = 2 * half # SOLUTION")
    assert [warning.cell for warning in build(question(solution=solution)).warnings] == [4]


@pytest.mark.parametrize(
    ("old", "new", "number", "said"),
    [
        ("--- raw\n# BEGIN TESTS", "--- code\n# BEGIN TESTS", 6, "Make it a raw cell"),
        ("--- raw\n# BEGIN SOLUTION", "--- markdown\n# BEGIN SOLUTION", 3, "Make it a raw cell"),
        ("# BEGIN TESTS", "# BEGIN TEST", 6, "`# BEGIN TESTS`"),
        ("# BEGIN TESTS", "#BEGIN TESTS", 6, "`# BEGIN TESTS`"),
        ("# BEGIN TESTS", "\n# BEGIN TESTS", 6, "very first line"),
        ("# END SOLUTION\n--- raw\n", "# END SOLUTION\n", 5, "one marker a cell"),
        ("--- raw\n# END SOLUTION\n", "", 3, "`# BEGIN SOLUTION` is never closed"),
        ("--- raw\n# BEGIN TESTS\n", "", 7, "closes nothing"),
        ("Question q1.", "```otter\n# BEGIN PROMPT", 2, "never closed"),
    ],
)
def test_a_broken_block(problems, old, new, number, said):
    assert said in problems(question().replace(old, new))[number]


def test_a_block_outside_a_question(problems):
    master = block("SOLUTION", cell("code", "x = 1 # SOLUTION")) + question()
    assert list(problems(master)) == [1]


def test_a_comment_that_makes_otter_drop_its_cell(build):
    built = build(cell("code", "# ignore warnings\nimport warnings") + question())
    assert "leaves this cell out" in str(built.warnings[0])
