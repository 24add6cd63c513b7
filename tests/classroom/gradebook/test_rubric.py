import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.rubric import add_item, edit_item, rubric
from pengrade.classroom.standing.totals import standings
from pengrade.records import RubricItem
from tests.helpers.gradebooks import RELEASE, RUBRIC, WHY, hand_in, mark

MASS, UNITS = RUBRIC


@pytest.fixture
def rerelease(tmp_path):
    """Mark one answer with both items, the first cut to 1.5, then regrade with a new rubric."""
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        mark(book, hand_in(book, 1), 0, 1)
        edit_item(book.database, rubric(book.database, "why")[0].id, "ta1", points=1.5)

    def with_rubric(*items):
        questions = (*RELEASE.autograded, replace(WHY, rubric=items))
        with Gradebook.for_grading(tmp_path, replace(RELEASE, questions=questions)) as book:
            hand_in(book, 1)
            shown = [(item.text, item.points) for item in rubric(book.database, "why")]
            return shown, standings(book)[0].written_points

    return with_rubric


def test_edited_points_survive_and_the_rest_follows_the_master(rerelease):
    reworded = RubricItem("Says that the body mass dominates.", 2)
    assert rerelease(replace(UNITS, points=0.5), reworded) == (
        [(UNITS.text, 0.5), (reworded.text, 1.5)],
        2,
    )


def test_a_dropped_item_counts_for_those_who_have_it_and_an_unused_one_goes(rerelease):
    assert rerelease(MASS, RubricItem("Quotes a figure", 0.25)) == (
        [(MASS.text, 1.5), ("Quotes a figure", 0.25), (UNITS.text, 1)],
        2.5,
    )
    assert rerelease(MASS) == ([(MASS.text, 1.5), (UNITS.text, 1)], 2.5)


def test_a_question_with_no_rubric_gets_one_item_for_all_its_points(rerelease):
    assert rerelease()[0][0] == ("Correct", 3)


def test_a_change_of_points_reaches_everyone_within_the_questions_bounds(book):
    penalty = add_item(book.database, "why", "Contradicts itself", -1.5, "ta1")
    for number, items in enumerate([(0, 1), (0, 2), (1, 2)]):
        mark(book, hand_in(book, number, f"Answer {number}"), *items)
    assert [row.written_points for row in standings(book)] == [3, 0.5, 0]
    edit_item(book.database, penalty, "ta2", points=-0.5)
    edit_item(book.database, rubric(book.database, "why")[0].id, "ta2", points=2.5)
    assert [row.written_points for row in standings(book)] == [3, 2, 0.5]
