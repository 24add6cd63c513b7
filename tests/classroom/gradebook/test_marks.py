import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.marks import ConflictError, mark_history, save_mark
from pengrade.classroom.standing.totals import standings
from pengrade.records import Result
from tests.helpers.gradebooks import hand_in, handin, mark, result


def answer(book, entry):
    return standings(book, entry)[0].written[0]


def test_a_mark_outlives_regrades_and_is_flagged_while_its_answer_differs(book):
    entry = hand_in(book, 1, "Mass dominates.")
    mark(book, entry, 0, comment="Units?")
    book.store(handin(1), "pdf", Result("ungradable", "A PDF."))
    attempts = itertools.count(2)
    for text, stale in [("Mass  dominates.\n", False), ("No.", True), ("Mass dominates.", False)]:
        now = answer(book, hand_in(book, 1, text, attempt=next(attempts)))
        assert (now.points, now.mark.comment, now.stale) == (2, "Units?", stale)


def test_marking_a_changed_answer_clears_the_flag_and_keeps_the_history(book):
    entry = hand_in(book, 1, "First")
    mark(book, entry, 0)
    entry = hand_in(book, 1, "Second")
    mark(book, entry, 1, who="ta2")
    assert not answer(book, entry).stale
    assert [each.who for _, each in mark_history(book.database, entry)] == ["ta1", "ta2"]


def test_a_mark_taken_back_leaves_the_answer_unmarked_and_stays_in_the_history(book):
    entry = hand_in(book, 1)
    mark(book, entry, 0)
    marked = answer(book, entry)
    save_mark(book.database, "why", {entry: marked.mark.id}, marked.digest, who="ta1", items=None)
    assert answer(book, entry).points is None
    assert [each.taken_back for _, each in mark_history(book.database, entry)] == [False, True]


def test_a_latecomer_takes_the_mark_of_identical_answers_if_they_agree(book):
    mark(book, hand_in(book, 1), 0)
    assert answer(book, hand_in(book, 2)).points == 2
    mark(book, 2, 1)
    assert answer(book, hand_in(book, 3)).points is None


@pytest.mark.parametrize(
    ("text", "state"), [("![](attachment:image.png)", "answered"), ("", "unlocated")]
)
def test_answers_that_text_cannot_tell_apart_are_not_identical(book, text, state):
    for number in (1, 2):
        book.store(handin(number), f"notebook {number}", result(text, state=state))
    assert answer(book, 1).digest != answer(book, 2).digest


def test_a_mark_made_without_seeing_anothers_saves_nothing(book):
    first, second = hand_in(book, 1), hand_in(book, 2)
    digest = answer(book, first).digest
    mark(book, second, 0, who="ta2")
    with pytest.raises(ConflictError, match="ta2 marked"):
        save_mark(book.database, "why", {first: None, second: None}, digest, who="ta1")
    assert [answer(book, entry).points for entry in (first, second)] == [None, 2]


def test_a_mark_for_an_answer_that_was_just_replaced_is_refused(book):
    entry = hand_in(book, 1, "First")
    digest = answer(book, entry).digest
    hand_in(book, 1, "Second")
    with pytest.raises(ConflictError, match="replaced"):
        save_mark(book.database, "why", {entry: None}, digest, who="ta1")


def test_two_markers_at_once_lose_nothing(book, tmp_path):
    entries = [hand_in(book, number, f"Answer {number}") for number in range(30)]

    def mark_all(who):
        saved = {}
        with Gradebook.open(tmp_path) as mine:
            for entry in entries:
                try:
                    digest = answer(mine, entry).digest
                    save_mark(mine.database, "why", {entry: None}, digest, who=who)
                except ConflictError:
                    continue
                saved[entry] = who
        return saved

    with ThreadPoolExecutor() as pool:
        one, two = pool.map(mark_all, ["ta1", "ta2"])
    assert not one.keys() & two.keys()
    assert {entry: answer(book, entry).mark.who for entry in entries} == one | two
