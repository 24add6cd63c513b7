import pytest

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import standings
from pengrade.points import autograded_total
from pengrade.records import Handin, Question, QuestionResult, Report, Result, StockRelease
from tests.helpers.gradebooks import CASES


@pytest.mark.parametrize(
    ("worth", "earned", "threshold", "total"),
    [
        ([0.1, 0.7], [0.1, 0.7], 1, 0.8),
        ([0.1, 0.7], [0.1, 0.69], 1, 0),
        ([0.1, 0.7], [0.1, 0.7], None, 0.8),
        ([0.1, 0.2, 0.7], [0, 0, 0.7], 0.7, 1),
        ([7, 93], [7, 0], 0.07, 100),
        ([1, 1, 1, 1], [0.333333, 0.333333, 0.333333, 1], 0.5, 4),
    ],
)
def test_a_threshold_is_met_as_on_paper(tmp_path, worth, earned, threshold, total):
    questions = tuple(Question(f"q{n}", points, CASES) for n, points in enumerate(worth))
    release = StockRelease("hw", questions, score_threshold=threshold)
    scores = zip(questions, earned, strict=True)
    report = Report(tuple(QuestionResult(q.name, score, q.points) for q, score in scores))
    with Gradebook.for_grading(tmp_path, release) as book:
        book.store(Handin("a.ipynb"), "digest", Result("graded", full=report))
        assert autograded_total(release, report) == standings(book)[0].total == total
