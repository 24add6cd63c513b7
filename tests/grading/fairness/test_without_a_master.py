"""A stock Otter zip has tests alone, so the grader must be careful with what it cannot know."""

import json

import pytest

from pengrade.notebooks.ipynb import read_submission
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
        {"total": "import absent_tables\ntotal = absent_tables.add(1, 5)"},
    ],
)
def test_a_library_that_this_machine_lacks_is_no_students_loss(result_of, notebook):
    (hold,) = result_of(**notebook).full.holds
    assert hold.reason.startswith("needs absent_")


def test_a_missing_library_that_no_point_depends_on_holds_nothing(result_of):
    result = result_of(setup="import absent_plots", total="total = 5")
    assert (lost(result), result.full.holds) == (["total"], ())


@pytest.mark.parametrize("line", ["print(stale)", "print(1", "import os; os._exit(0)"])
def test_a_bad_statement_costs_only_itself(result_of, line):
    result = result_of(total=f"{line}\ntotal = 6")
    assert lost(result) == []
    assert "line 1 of cell 7" in result.full.questions[2].repairs[0]


def test_a_second_guess_below_the_check_earns_nothing(grade):
    sources = ["strict = False", "total = 5", "grader.check('total')", "total = 6"]
    result = grade(RELEASE, Submission(tuple(Cell("code", s) for s in sources), "stock"))
    assert "total" in lost(result)
    assert [(h.kind, h.questions) for h in result.full.holds] == [("several answers", ("total",))]


@pytest.mark.parametrize("metadata", [{"tags": ["otter_ignore"]}, {"otter": {"ignore": True}}])
def test_a_cell_that_otter_is_told_to_skip_is_skipped(grade, metadata):
    cells = [
        {"cell_type": "code", "source": "total = sum([1, 5])"},
        {"cell_type": "code", "source": "total += 1", "metadata": metadata},
    ]
    notebook = {"cells": cells, "metadata": {"otter": {"assignment_name": "stock"}}}
    assert "total" not in lost(grade(RELEASE, read_submission(json.dumps(notebook).encode())))
