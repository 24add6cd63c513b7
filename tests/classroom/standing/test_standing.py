import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import histories
from pengrade.classroom.standing.totals import standings, total_possible
from pengrade.errors import PengradeError
from pengrade.records import Result
from tests.helpers.gradebooks import RELEASE, WHY, hand_in, handin, mark, override, owner, rule


def test_untouched_answers_get_zero_and_others_wait(book):
    hand_in(book, 1, "", state="untouched")
    hand_in(book, 2, "", state="unlocated")
    hand_in(book, 3, "An answer")
    mark(book, hand_in(book, 4, vote=1), 1, adjustment=0.5)
    assert [(row.total, row.unmarked) for row in standings(book)] == [
        (4, []),
        (4, ["why"]),
        (4, ["why"]),
        (4.5, []),
    ]


@pytest.mark.parametrize("status", ["ungradable", "fault"])
def test_work_that_was_not_graded_has_no_total_until_a_person_gives_one(book, status):
    book.store(handin(1), "digest", Result(status, "Why"))
    assert standings(book)[0].total is None
    override(book, 1, 0, reason="Nothing of use", who="ta1")
    assert standings(book)[0].total == 0


def test_overrides_outlive_regrades_are_flagged_on_new_work_and_can_be_taken_back(book):
    entry = hand_in(book, 1, vote=0)
    override(book, entry, 1.5, reason="Fair reading", who="ta1", question="vote")
    assert standings(book)[0].total == 3.5
    override(book, entry, 7, reason="Oral exam", who="ta2")
    hand_in(book, 1, vote=1)
    [row] = standings(book)
    assert (row.total, row.unmarked, row.stale) == (7, [], [])
    student = owner(book, hand_in(book, 1, "New work", vote=1))
    assert standings(book)[0].stale == ["total"]
    rule(book, student, "undo", subject="total")
    assert (standings(book)[0].total, standings(book)[0].stale) == (3.5, ["vote"])
    assert [each.points for each in histories(book.database, [student])[student]] == [1.5, 7, None]


@pytest.mark.parametrize(("points", "reason"), [(1, " "), (-1, "Why"), (float("nan"), "Why")])
def test_an_override_needs_a_reason_and_a_score(book, points, reason):
    with pytest.raises(PengradeError, match="An override needs"):
        override(book, hand_in(book, 1), points, reason=reason, who="ta1")


def test_points_possible_scales_the_code_alone(tmp_path):
    with Gradebook.for_grading(tmp_path, replace(RELEASE, points_possible=10)) as book:
        mark(book, hand_in(book, 1, vote=1), 0)
        assert (standings(book)[0].total, total_possible(book.release)) == (9.5, 13)


def test_a_written_question_added_later_counts_as_unmarked(tmp_path):
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        mark(book, hand_in(book, 1), 0)
    longer = replace(RELEASE, questions=(*RELEASE.questions, replace(WHY, name="how")))
    with Gradebook.for_grading(tmp_path, longer) as book:
        [row] = standings(book)
        assert (row.unmarked, row.entry.outdated) == (["how"], True)
