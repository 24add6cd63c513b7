from msgspec.structs import replace

from pengrade.classroom.standing.totals import standings
from pengrade.records import CaseResult, QuestionResult, Report
from pengrade.web.overview import common_mistakes, difficulties, distribution
from tests.helpers.gradebooks import RELEASE, hand_in, handin, mark, result


def test_one_mistake_that_fails_several_tests_is_listed_once(book):
    squared = ["No root. Tried 3, 4.", "Wrong values.", "No root."]
    for number, hints in enumerate([["Manhattan."], squared, squared]):
        cases = tuple(CaseResult(hint, True, False, hint, is_hint=True) for hint in hints)
        report = Report((QuestionResult("distance", 0, 2, cases),))
        book.store(handin(number), "digest", replace(result(), full=report))
    assert common_mistakes(standings(book)) == [
        ("distance", ["No root.", "Wrong values."], 2),
        ("distance", ["Manhattan."], 1),
    ]


def test_figures_take_in_written_marks_without_being_skewed_by_unfinished_marking(book):
    hand_in(book, 1, "", state="untouched", vote=0.5)
    mark(book, hand_in(book, 2, "a"), 0, 1)
    last = hand_in(book, 3, "b")

    def figures():
        rows = standings(book)
        counts = [count for _, count in distribution(RELEASE, rows).bars]
        return counts, difficulties(RELEASE, rows)[-1].mean

    assert figures() == ([0, 0, 1, 0, 2], 3)
    mark(book, last, 0, 1)
    assert figures() == ([0, 0, 1, 0, 0, 0, 0, 2], 2)
