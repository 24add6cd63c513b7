"""The messages here are as the grader has always stored them."""

import pytest

from pengrade.classroom.feedback.findings import Finding, findings
from pengrade.failures import GUESSED, RAISED
from pengrade.records import Case, CaseResult, Excerpt, Question, QuestionResult

SOURCE = '>>> assert answer == KEY, "Count the islands again."\nthe KEY is four'
DOCTEST = "Test:\n    answer == KEY\nExpected:\n    {}\nGot:\n    {}"
TELLING = [
    DOCTEST.format("True", "False"),
    DOCTEST.format("the KEY is four", "2"),
    DOCTEST.format("(nothing)", "AssertionError: expected KEY"),
    DOCTEST.format("True", "False")[:30],
    "Your code raised KeyError: 1 (cell 3, line 2)\n" + DOCTEST.format("KEY", "KeyError: 1"),
    "The test failed at: assert answer == KEY\nAssertionError",
    "Expected KEY, but got 2",
    "the KEY is four",
    "Your code raised ValueError: KEY is not in list",
]


def told(message, disclosure="errors", hidden=True, advice=""):
    question = Question("q", 1, (Case("a", "doctest", SOURCE, 1, hidden, "", advice),))
    cases = (CaseResult("a", hidden, False, message),)
    result = QuestionResult("q", 0, 1, cases, raising_lines=(Excerpt(3, 2, "    return d[1]"),))
    [finding] = findings(result, question, disclosure)
    return finding


@pytest.mark.parametrize("message", TELLING)
def test_a_hidden_test_and_its_values_show_only_on_request(message):
    assert "KEY" not in repr(told(message, "hints")) + repr(told(message, "errors"))
    assert "KEY" in told(message, "tests").detail


@pytest.mark.parametrize(
    ("message", "hint"),
    [
        (GUESSED, GUESSED),
        (
            DOCTEST.format("(nothing)", "AssertionError: Count the islands again."),
            "Count the islands again.",
        ),
        ("Your code raised ValueError: KEY is not in list", RAISED),
    ],
)
def test_hints_and_verdicts_are_kept(message, hint):
    assert told(message) == Finding(hint)
    assert told(f"{message}\nSee part 2.", advice="See part 2.") == Finding(
        hint, advice="See part 2."
    )


def test_an_error_comes_with_the_students_own_line():
    message = "Your code raised KeyError: 7.5 (cell 3, line 2)\nCount the islands again."
    assert told(message) == Finding(
        "Count the islands again.", "KeyError: 7.5", 3, 2, "return d[1]"
    )
    assert told(message, "hints") == Finding("Count the islands again.", "", 3, 2, "return d[1]")


@pytest.mark.parametrize(
    ("message", "detail"),
    [
        (DOCTEST.format("True", "False"), ""),
        (DOCTEST.format("4", "2"), "Expected:\n    4\nGot:\n    2"),
        (DOCTEST.format("4", "NameError: no answer"), "NameError: no answer"),
        ("The test failed at: assert answer.size == KEY\nAttributeError: x", "AttributeError: x"),
        ("Expected 4, but got 2", "Expected 4, but got 2"),
    ],
)
def test_a_public_test_shows_what_it_saw_and_not_its_code(message, detail):
    assert told(message, hidden=False) == Finding(detail=detail)


def test_cases_with_one_hint_share_a_finding():
    question = Question("q", 1, (Case("a", "function", "", 1, False, "", "Tried 3."),))
    cases = (CaseResult("a", False, False, "No root.\nTried 3.", True),)
    cases += (CaseResult("b", True, False, "No root.", True),)
    found = findings(QuestionResult("q", 0, 1, cases), question, "errors")
    assert found == {Finding("No root.", advice="Tried 3."): list(cases)}
