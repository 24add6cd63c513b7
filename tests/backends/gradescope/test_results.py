import pytest
from msgspec.structs import replace

from pengrade.backends.gradescope.results import results_json, staff_text
from pengrade.records import (
    Case,
    CaseResult,
    Hold,
    Question,
    QuestionResult,
    Release,
    Report,
    Result,
)
from tests.helpers.gradescope_results import read_results

RELEASE = Release("hw", (Question("q1", 4, (Case("a", "function", "", 4, False),)),))
PUBLIC = CaseResult("a", hidden=False, passed=True)
HINTED = CaseResult("b", hidden=True, passed=False, message="Mind the ties.", is_hint=True)
TELLING = CaseResult("c", hidden=True, passed=False, message="Expected 4711")
RESULT = Result(
    "graded",
    full=Report((QuestionResult("q1", 3, 4, (PUBLIC, HINTED, TELLING)),)),
    public=Report((QuestionResult("q1", 1, 1, (PUBLIC,)),)),
    suspicions=("It patches numpy.",),
)


def results(result=RESULT, **settings):
    return read_results(results_json(replace(RELEASE, **settings), result))


def test_what_shows_at_once_does_not_depend_on_hidden_results():
    ours = results(show_hidden=True)
    other = results(replace(RESULT, full=Report(notes=("Out of time.",))))
    assert (ours.output, ours.shown("visible")) == (other.output, other.shown("visible"))
    assert [(e.status, e.score) for e in ours.shown("visible")] == [("passed", None)]
    assert ours.stdout_visibility == "hidden"


def test_scores_show_once_published():
    entry = results().shown("after_published")[0]
    assert (entry.name, entry.score, entry.max_score) == ("q1", 3, 4)


def test_only_show_hidden_publishes_more_than_hints():
    assert "Mind the ties." in results().text("after_published")
    assert "4711" not in results().text("after_published")
    assert "4711" in results(show_hidden=True).text("after_published")


def test_a_hidden_multiple_choice_test_keeps_its_key_and_gives_its_advice():
    case = Case("c", "doctest", ">>> answer == 3\nTrue", 4, True, failure_message="See part 2.")
    message = "Test:\n    answer == 3\nExpected:\n    True\nGot:\n    False\nSee part 2."
    full = Report((QuestionResult("q1", 0, 4, (CaseResult("c", True, False, message),)),))
    ours = results(replace(RESULT, full=full), questions=(Question("q1", 4, (case,)),))
    assert "Question 1\nHidden test c: FAILED\n    See part 2.\n" in ours.text("after_published")
    assert "answer == 3" not in ours.text("after_published")


def test_staff_alone_see_everything():
    assert "4711" in staff_text(RESULT) and "patches numpy" in staff_text(RESULT)
    assert b"patches numpy" not in results_json(RELEASE, RESULT)


@pytest.mark.parametrize(
    ("settings", "score"),
    [
        ({}, 3),
        ({"points_possible": 100}, 75),
        ({"score_threshold": 0.75}, 4),
        ({"score_threshold": 0.8, "points_possible": 2}, 0),
    ],
)
def test_otters_scoring_settings(settings, score):
    assert results(**settings).score == score


def test_a_fault_is_ours_and_its_cause_is_for_staff():
    fault = Result("fault", "hidden input 4711")
    assert "our fault" in results(fault).text("visible")
    assert b"4711" not in results_json(RELEASE, fault)
    assert "4711" in staff_text(fault)


HOLD = Hold("environment", "needs the file 4712.csv", "Ask for it.", ("q1",), "It opens 4712.csv.")
HELD = replace(RESULT, full=replace(RESULT.full, holds=(HOLD,)))


def test_a_hold_that_hidden_tests_found_shows_to_staff_and_after_publishing():
    held = results(HELD)
    assert (held.output, held.shown("visible")) == (results().output, results().shown("visible"))
    assert (held.score, held.extra_data) == (3, {"status": "graded", "held": ["q1"]})
    assert "“Question 1” are provisional" in held.text("after_published")
    assert b"4712" not in results_json(RELEASE, HELD)
    assert "4712" in results(HELD, show_hidden=True).text("after_published")
    assert staff_text(HELD).startswith("HELD (q1): needs the file 4712.csv. Ask for it.")


def test_a_public_hold_shows_at_once():
    held = results(replace(HELD, public=replace(RESULT.public, holds=(HOLD,))))
    assert "this work needs the file 4712.csv" in held.text("visible")


def test_unclaimed_prose_holds_no_points_here():
    prose = replace(RESULT.full, holds=(replace(HOLD, kind="unclaimed prose"),))
    assert results(replace(RESULT, full=prose)) == results()
