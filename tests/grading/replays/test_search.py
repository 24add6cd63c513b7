"""Which replays a submission takes, and that they are few."""

import pytest

from pengrade.grading.replay import Check, Run
from tests.helpers.drafts import code, earned, lost
from tests.helpers.toy import BLANK, FIGURE, SOLUTIONS, SOLVED, Rehearsal


@pytest.mark.parametrize(
    "draft", [SOLVED, SOLVED.without_ids(), SOLVED.at_end(code("a = b = c = 0"))]
)
def test_a_correct_notebook_takes_one_replay_without_the_figure(draft):
    rehearsal = Rehearsal(draft)
    assert lost(rehearsal.result) == {}
    assert len(rehearsal.replays) == 1
    assert FIGURE not in rehearsal.sources(0)


def test_a_blank_is_never_repaired():
    rehearsal = Rehearsal(BLANK)
    assert earned(rehearsal.result) == {}
    # The second is for the public report.
    assert len(rehearsal.replays) == 2


def test_a_lost_point_is_retried_with_nothing_skipped():
    rehearsal = Rehearsal(SOLVED.write("c", "c = 0"))
    assert lost(rehearsal.result) == {"c": 2}
    assert [FIGURE in rehearsal.sources(n) for n in range(3)] == [False, True, False]
    assert len(rehearsal.replays) == 3


def test_a_repair_runs_only_what_the_later_question_needs():
    rehearsal = Rehearsal(SOLVED.write("a", "a = 0"))
    assert lost(rehearsal.result) == {"a": 2}
    assert rehearsal.sources(1) == ["base = 10", SOLUTIONS["a"], "double = 2 * a", SOLUTIONS["b"]]
    assert len(rehearsal.replays) == 4


def test_one_replay_repairs_many_questions():
    rehearsal = Rehearsal(SOLVED.delete(0), only=("a", "b", "c"))
    assert lost(rehearsal.result) == {}
    assert len(rehearsal.replays) == 2


def test_a_skipped_cell_that_did_matter_costs_no_point_and_is_no_repair():
    draft = SOLVED.write("c", "import sys; c = 11 + len(sys._getframe().f_globals['figure'])")
    result = Rehearsal(draft).result
    assert lost(result) == {}
    assert not any(q.repairs for q in (*result.full.questions, *result.public.questions))
    assert not result.public.errors


@pytest.mark.parametrize("wrong", ["a", "b", "ab", "abc"])
def test_a_question_is_never_checked_after_its_own_stand_in(wrong):
    draft = SOLVED
    for name in wrong:
        draft = draft.write(name, f"{name} = 0")
    rehearsal = Rehearsal(draft)
    assert lost(rehearsal.result) == dict.fromkeys(wrong, 2)
    steps = [step for replay in rehearsal.replays for step in replay.steps]
    stood_in = {s.question for s in steps if isinstance(s, Run) and s.author == "stand-in"}
    assert ("a" in stood_in) == ("a" in wrong)
    assert {step.question for step in steps if isinstance(step, Check)} == set("abc")
    for replay in rehearsal.replays:
        replaced = set()
        for step in replay.steps:
            if isinstance(step, Run) and step.author == "stand-in":
                replaced.add(step.question)
            assert not isinstance(step, Check) or all(name < step.question for name in replaced)


def test_a_cell_that_hangs_is_waited_for_once():
    rehearsal = Rehearsal(SOLVED.write("a", "a = 0").above("a", code("hang()")))
    assert lost(rehearsal.result) == {"a": 2}
    assert rehearsal.waits == 1


def test_later_questions_do_not_wait_on_an_answer_that_hangs():
    endless = "class Endless:\n    __eq__ = __sub__ = __rmul__ = hang\na = Endless()"
    rehearsal = Rehearsal(SOLVED.write("a", endless), only=("a", "b", "c"))
    assert lost(rehearsal.result) == {"a": 2}
    assert rehearsal.waits == 2


def test_a_blank_question_below_many_hangs_is_still_checked():
    draft = SOLVED.unanswer("c").above("a", *(code(f"hang({n})") for n in range(5)))
    result = Rehearsal(draft).result
    assert lost(result) == {"c": 2}
    assert "not reached" not in repr(result)


def test_until_failure_stops_at_the_first_lost_point():
    rehearsal = Rehearsal(SOLVED.write("a", "a = 0"), only=("a", "b"), until_failure=True)
    assert len(rehearsal.replays) == 1
    assert earned(rehearsal.result) == {}


def test_the_public_report_can_come_before_any_hidden_case():
    rehearsal = Rehearsal(SOLVED, public_first=True)
    checks = [[s for s in replay.steps if isinstance(s, Check)] for replay in rehearsal.replays]
    assert [[len(check.cases) for check in replay] for replay in checks] == [[1] * 3, [2] * 3]
