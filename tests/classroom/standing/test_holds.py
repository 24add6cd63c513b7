import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.decisions import histories
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.standing.causes import counted_reason
from pengrade.classroom.standing.deciding import Ruling, decide
from pengrade.classroom.standing.final_grades import write_final_grades
from pengrade.classroom.standing.totals import standings
from tests.helpers.batches import read_rows
from tests.helpers.gradebooks import (
    PROSE,
    SEVERAL,
    TQDM,
    hand_in,
    mark,
    override,
    owner,
    settle,
)


def state(book):
    """The total, and what final_grades.csv gives as the score of `vote` and the status."""
    row = read_rows(write_final_grades(book))[1]
    return standings(book)[0].total, row["vote"], row["grading_status"]


def test_a_decision_settles_a_hold_and_can_be_taken_back(book):
    entry = hand_in(book, 1, vote=0.5, holds=(TQDM,))
    assert state(book) == (2.5, "0.5", "Held: needs tqdm")
    settle(book, entry, "award")
    assert state(book) == (4, "2.0", "Completed")
    settle(book, entry, "accept", who="ta2")
    assert state(book) == (2.5, "0.5", "Completed")
    settle(book, entry, None)
    assert state(book) == (2.5, "0.5", "Held: needs tqdm")
    student = owner(book, entry)
    history = [(each.kind, each.who) for each in histories(book.database, [student])[student]]
    assert history == [("award", "ta1"), ("accept", "ta2"), ("undo", "ta1")]


def test_each_hold_of_a_submission_needs_its_own_decision(book):
    entry = hand_in(book, 1, vote=0.5, holds=(TQDM, SEVERAL))
    assert state(book)[2] == "Held: needs tqdm; gives several different answers"
    settle(book, entry, "accept")
    assert state(book)[2] == "Held: gives several different answers"


@pytest.mark.parametrize(
    ("answer", "hold", "survives"),
    [
        ("Mass.", TQDM, True),
        ("Mass.", replace(TQDM, detail="At 0x7f3a."), True),
        ("Other work.", TQDM, False),
        ("Mass.", replace(TQDM, reason="needs the network"), False),
        ("Mass.", replace(TQDM, questions=("vote", "distance")), False),
    ],
)
def test_a_decision_lasts_as_long_as_the_work_and_the_hold(book, answer, hold, survives):
    settle(book, hand_in(book, 1, "Mass.", vote=0, holds=(TQDM,)), "award")
    hand_in(book, 1, answer, vote=0, holds=(hold,))
    [row] = standings(book)
    assert (row.scores["vote"], row.held) == ((2, []) if survives else (0, [hold]))


def test_an_award_goes_when_the_work_is_no_longer_held(book):
    settle(book, hand_in(book, 1, vote=0, holds=(TQDM,)), "award")
    hand_in(book, 1, vote=1.0)
    assert state(book) == (3, "1.0", "Completed")


@pytest.mark.parametrize("questions", [[""], ["vote", "distance"]])
def test_overriding_the_total_or_every_held_question_settles_it(book, questions):
    hold = replace(TQDM, questions=("vote", "distance"))
    entry = hand_in(book, 1, vote=0.5, holds=(hold,))
    for question in questions:
        assert standings(book)[0].held == [hold]
        override(book, entry, 1, reason="Ran it", who="ta1", question=question)
    assert state(book)[1:] == ("0.5", "Overridden in review")
    hand_in(book, 1, "Other work.", vote=0.5, holds=(hold,))
    assert standings(book)[0].held == [hold]


def test_an_override_outranks_an_award(book):
    entry = hand_in(book, 1, vote=0, holds=(TQDM,))
    override(book, entry, 1, reason="Half right", who="ta1", question="vote")
    settle(book, entry, "award")
    assert standings(book)[0].scores["vote"] == 1


def test_marking_settles_unclaimed_prose(book):
    entry = hand_in(book, 1, state="unlocated", holds=(PROSE,))
    assert standings(book)[0].held == [PROSE]
    mark(book, entry, 0)
    assert state(book) == (6, "2.0", "Completed")


@pytest.mark.parametrize(("decision", "total"), [("accept", 4), ("award", 7)])
def test_a_decision_on_unclaimed_prose_stands_in_for_marks_alone(book, decision, total):
    entry = hand_in(book, 1, state="unlocated", holds=(PROSE,))
    settle(book, entry, decision)
    [row] = standings(book)
    assert (row.total, row.unmarked, row.held) == (total, [], [])
    settle(book, entry, None)
    assert standings(book)[0].unmarked == ["why"]
    settle(book, entry, decision)
    mark(book, entry, 1)
    assert standings(book)[0].total == 5


def test_a_decision_on_what_has_changed_meanwhile_is_refused(book):
    entry = hand_in(book, 1, vote=0, holds=(TQDM,))
    award = Ruling("award", concern="held")
    [before] = standings(book)
    settle(book, entry, "accept", who="ta2")
    with pytest.raises(ConflictError, match="ta2 decided on Student 001"):
        decide(book, {before.member.id: before.version}, award, "ta1")
    [before] = standings(book)
    hand_in(book, 1, "Other work.", vote=0, holds=(TQDM,))
    with pytest.raises(ConflictError, match="graded again"):
        decide(book, {before.member.id: before.version}, award, "ta1")


@pytest.mark.parametrize(
    ("count", "reason", "line"),
    [
        (1, "needs tqdm", "1 needs tqdm"),
        (12, "needs tqdm", "12 need tqdm"),
        (2, "gives several different answers", "2 give several different answers"),
        (2, "has stray text", "2 have stray text"),
        (2, "passes in plain Python", "2 pass in plain Python"),
        (2, "uses newer syntax", "2 use newer syntax"),
    ],
)
def test_a_cause_agrees_with_its_count(count, reason, line):
    assert counted_reason(count, reason) == line
