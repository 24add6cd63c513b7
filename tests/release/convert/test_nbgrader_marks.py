"""An imported master gives nbgrader's marks. The slow tests ask nbgrader what those are."""

import json

import pytest

from pengrade.backends.local import LocalGrader
from pengrade.notebooks.ipynb import read_submission
from pengrade.points import autograded_possible, autograded_total
from pengrade.records import Job
from pengrade.release.convert.commands import import_all
from pengrade.release.pack import build_release
from tests.helpers.commands import BIN, PENGRADE, graded_rows, run
from tests.helpers.nbgrader_courses import (
    SOURCES,
    copy_example_course,
    handed_in,
    marks_in_nbgrader,
    read_example,
    save,
)

pytestmark = pytest.mark.slow

EXAMPLES = sorted(path.stem for path in SOURCES.glob("*.txt"))
# These masters need a supplied cell that nbgrader's handout lacks.
PUT_BACK = {"Supplied cells that had been changed or deleted were put back."}
# As much of nose as the examples use, so that nbgrader can run them.
NOSE = """\
from unittest import TestCase
assert_equal, assert_raises = TestCase().assertEqual, TestCase().assertRaises
assert_almost_equals = TestCase().assertAlmostEqual
"""


def notebook_of(pupil, source):
    return handed_in(source, pupil.answers, blank=pupil.name == "blank")


def without_metadata(notebook):
    cells = [cell | {"metadata": {}, "id": f"new-{n}"} for n, cell in enumerate(notebook["cells"])]
    return notebook | {"cells": cells}


def graded(release, notebooks, prover):
    jobs = [
        Job(name, read_submission(json.dumps(each).encode())) for name, each in notebooks.items()
    ]
    with LocalGrader(release, policy="if available", warm=prover.warm) as grader:
        return dict(grader.grade(jobs))


@pytest.mark.parametrize("name", EXAMPLES)
def test_notebooks_begun_from_nbgraders_handout_get_its_marks(name, tmp_path, warm_prover):
    source, pupils = read_example(name)
    [imported] = import_all(save(tmp_path / "hw.ipynb", source), tmp_path / "out", warm_prover)
    release = build_release(imported.master, warm_prover).release
    assert autograded_possible(release) == 127

    # Every other student's editor has renamed the cells and dropped their metadata.
    notebooks = {
        pupil.name: (without_metadata if number % 2 else dict)(notebook_of(pupil, source))
        for number, pupil in enumerate(pupils)
    }
    results = graded(release, notebooks, warm_prover)
    totals = {name: autograded_total(release, each.full) for name, each in results.items()}
    assert totals == {pupil.name: pupil.points for pupil in pupils}
    assert [hold for each in results.values() for hold in each.full.holds] == []
    right = results["right"]
    assert right.full.errors == ()
    repairs = {repair for question in right.full.questions for repair in question.repairs}
    assert repairs == (PUT_BACK if name in ("draws", "tallies") else set())
    assert {answer.state for answer in results["blank"].written} <= {"untouched"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_nbgrader_gives_the_marks_that_the_examples_state(name, tmp_path):
    source, pupils = read_example(name)
    save(tmp_path / "source" / "ps" / "hw.ipynb", source)
    (tmp_path / "source" / "ps" / "nose").mkdir()
    (tmp_path / "source" / "ps" / "nose" / "tools.py").write_text(NOSE)
    for pupil in pupils:
        save(tmp_path / "submitted" / pupil.name / "ps" / "hw.ipynb", notebook_of(pupil, source))
    marks = marks_in_nbgrader(tmp_path, "ps")
    totals = {student: sum(cells.values()) for (student, _), cells in marks.items()}
    assert totals == {pupil.name: pupil.in_nbgrader for pupil in pupils}


@pytest.mark.parametrize("name", EXAMPLES)
def test_stock_otter_assigns_an_imported_master(name, tmp_path, warm_prover):
    source = save(tmp_path / "hw.ipynb", read_example(name)[0])
    import_all(source, tmp_path / "out", warm_prover)
    # It grades the solution too, and fails unless that passes every test.
    run(BIN / "otter", "assign", "hw.ipynb", tmp_path / "dist", cwd=tmp_path / "out")
    assert "YOUR CODE HERE" in (tmp_path / "dist" / "student" / "hw.ipynb").read_text()


def test_nbgraders_example_course_gets_its_marks_but_for_errors_carried_forward(tmp_path):
    course, masters = copy_example_course(tmp_path / "course"), tmp_path / "masters"
    assert "will stop" not in run(*PENGRADE, "import", course, "-o", masters)
    theirs = marks_in_nbgrader(course, "ps1")

    def ours(assignment, notebook):
        release, grades = tmp_path / assignment / notebook, tmp_path / f"{assignment}-{notebook}"
        run(*PENGRADE, "release", masters / assignment / f"{notebook}.ipynb", "-o", release)
        run(*PENGRADE, "grade", release, course / "submitted", "-o", grades)
        return {row["file"]: row for row in graded_rows(grades)}

    def by_question(student):
        cells = theirs[student, "problem1"]
        return {
            "q1_squares": cells["correct_squares"] + cells["squares_invalid_input"],
            "q2_sum_of_squares": cells["correct_sum_of_squares"]
            + cells["sum_of_squares_uses_squares"],
        }

    expected = {student: by_question(student) for student in ("bitdiddle", "hacker")}
    assert expected == {
        "bitdiddle": {"q1_squares": 1, "q2_sum_of_squares": 0.5},
        "hacker": {"q1_squares": 2, "q2_sum_of_squares": 1},
    }
    # The one difference. bitdiddle's `squares` starts at 0, which costs a point of question 1 in
    # both graders. Their `sum_of_squares` is right, but calls it, so nbgrader charges it again.
    expected["bitdiddle"]["q2_sum_of_squares"] += 0.5

    def scores(rows):
        return {s: {q: float(rows[s][q]) for q in questions} for s, questions in expected.items()}

    assert scores(ours("ps1", "problem1")) == expected
    assert ours("ps1", "problem2").keys() == expected.keys()
    # The same homework with autotests has no sample students of its own.
    for student in expected:
        (course / "submitted" / student / "ps1").rename(
            course / "submitted" / student / "ps1_autotest"
        )
    assert scores(ours("ps1_autotest", "problem1")) == expected
