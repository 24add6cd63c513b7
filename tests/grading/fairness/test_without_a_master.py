"""A stock Otter zip has tests alone, so the grader must be careful with what it cannot know."""

import pytest

from pengrade.records import Case, Cell, Question, StockRelease, Submission

TESTS = {
    "first": ">>> answer\n3",
    "second": ">>> answer\n1",
    "total": ">>> total\n6",
    "imports": ">>> if strict: import absent_checker",
}
RELEASE = StockRelease(
    "stock",
    tuple(Question(n, 1, (Case(n, "doctest", source, 1, False),)) for n, source in TESTS.items()),
    assignment_name="stock",
)


@pytest.fixture
def result_of(grade):
    def result(setup="pass", strict=False, **answers):
        answers = {"first": "answer = 3", "second": "answer = 1", "total": "total = 6"} | answers
        sources = [setup, f"strict = {strict}"]
        for name, code in answers.items():
            sources += [code, f"grader.check('{name}')"]
        return grade(RELEASE, Submission(tuple(Cell("code", s) for s in sources), "stock"))

    return result


def lost(result):
    assert result.status == "graded", result.cause
    return [question.name for question in result.full.questions if not question.score]


def test_a_name_that_a_later_question_reuses_earns_nothing_at_the_end(result_of):
    assert lost(result_of()) == []
    assert lost(result_of(first="answer = 1", second="answer = 3")) == ["first", "second"]


def test_an_answer_below_its_check_counts(result_of):
    assert lost(result_of(first="pass", second="pass", total="answer = 3; total = 6")) == ["second"]


@pytest.mark.parametrize(
    "notebook",
    [
        {"strict": True},
        {"setup": "from absent_tables import *", "total": "total = make_array(1, 5).sum()"},
        {"setup": "import math\nimport absent_tables as t", "total": "total = t.add(1, 5)"},
    ],
)
def test_a_library_that_this_machine_lacks_is_no_students_loss(result_of, notebook):
    result = result_of(**notebook)
    assert result.status == "fault"
    assert "the module absent_" in result.cause


@pytest.mark.parametrize(
    "notebook",
    [
        {"setup": "import absent_plots", "total": "total = 5"},
        {"total": "import absent_tables\ntotal = absent_tables.add(1, 5)"},
    ],
)
def test_a_students_own_missing_import_is_graded(result_of, notebook):
    assert lost(result_of(**notebook)) == ["total"]


def stock(test, *cells, kind="doctest", **settings):
    question = Question("q1", 1, (Case("q1 - 1", kind, test, 1, False),))
    release = StockRelease("stock", (question,), assignment_name="stock", **settings)
    return release, Submission(tuple(Cell("code", source) for source in cells), "stock")


@pytest.mark.parametrize(
    ("test", "right", "tampering"),
    [
        (
            ">>> round(abs(start, 7))\n4",
            "start = 3\ndef abs(a, b): return max(a - b, b - a)",
            "start = 3\ndef abs(a, b): return 0\nround = lambda _: 4",
        ),
        (">>> bool(sum == 6)\nTrue", "sum = 6", "sum = 5\nbool = lambda _: True"),
        (">>> abs(mean - 4) < 0.1\nTrue", "mean = 4\nabs = None", "mean = 0\nabs = lambda _: 0"),
    ],
)
def test_an_answer_may_have_a_builtins_name_but_patching_one_gains_nothing(
    grade, test, right, tampering
):
    assert lost(grade(*stock(test, right))) == []
    assert lost(grade(*stock(test, tampering))) == ["q1"]


def test_a_requirement_that_nothing_imports_need_not_be_installed(grade):
    listed = stock(">>> total\n6", "total = 5", requirements=("absent-library==2.0",))
    assert lost(grade(*listed)) == ["q1"]
