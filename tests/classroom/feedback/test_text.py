import pytest

from pengrade.classroom.feedback.text import errors_text, question_text, with_titles
from pengrade.points import points_text
from pengrade.records import CaseResult, CellError, QuestionResult, Report

TITLES = {"q1": "Question 1: Sums, again", "one": "One"}


@pytest.mark.parametrize(
    ("points", "shown"), [(100.0, "100"), (0, "0"), (-0.001, "0"), (2 / 3, "0.67"), (-0.5, "-0.5")]
)
def test_points(points, shown):
    assert points_text(points) == shown


def test_a_question_lists_repairs_then_failures():
    cases = (CaseResult("shape", False, True), CaseResult("ties", True, False, "Got 1\nnot 2"))
    assert question_text(
        QuestionResult("q", 1, 2, cases, repairs=("Cell 3 was left out.",)), None, {}, "tests"
    ) == (
        "Cell 3 was left out.\n"
        "Hidden test ties: FAILED\n    Got 1\n    not 2\n"
        "Public test shape: passed"
    )


def test_errors_start_with_the_root_cause():
    errors = (CellError(4, 2, "NameError: k", "f(k)", "q1"), CellError(7, 0, "It never ended."))
    assert errors_text(Report(errors=errors, notes=("Out of time.",)), TITLES).splitlines() == [
        "Start here. This is the first error in your notebook:",
        "Cell 4, line 2 (Question 1: Sums, again)",
        "    f(k)",
        "    NameError: k",
        "",
        "Later errors, which may follow from the first:",
        "Cell 7",
        "    It never ended.",
        "",
        "Out of time.",
    ]
    assert errors_text(Report(), TITLES) == ""


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        (
            "Your answer to q1 and one did not pass, so one.",
            "Your answer to “Question 1: Sums, again” and “One” did not pass, so one.",
        ),
        ("With the instructor's version of one.", "With the instructor's version of “One”."),
        (
            "It raises an error with the solution to one.",
            "It raises an error with the solution to “One”.",
        ),
        ("Cell 3 sets `one` again.", "Cell 3 sets `one` again."),
    ],
)
def test_stored_sentences_name_questions_by_title(stored, read):
    assert with_titles(stored, TITLES) == read
