"""Held work from `grade` to the upload, with a stand-in grader."""

import pytest
from msgspec.structs import replace

from pengrade.classroom.batch.summary import summary_text
from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from tests.helpers.batches import EchoGrader, grade, read_rows
from tests.helpers.downloads import notebook, written
from tests.helpers.gradebooks import RELEASE, SEVERAL, TQDM, hand_in, handin, mark, result, settle


@pytest.fixture
def grades(tmp_path):
    return tmp_path / "grades"


@pytest.fixture
def run(tmp_path, grades):
    """Grade a class of which two lose points. Give the summary, and the code that was graded."""
    files = {"a.ipynb": notebook("0"), "b.ipynb": notebook("1"), "c.ipynb": notebook("2")}
    submissions = written(tmp_path / "class", files)

    def held_for(*holds):
        grader = EchoGrader(holds=holds)
        return summary_text(grade(submissions, grades, grader=grader)), grader.sources

    return held_for


def statuses(grades):
    return [row["grading_status"] for row in read_rows(grades / "final_grades.csv")[1:]]


def test_grade_lists_each_cause_with_its_remedy(run, grades):
    summary, _ = run(TQDM, SEVERAL)
    assert "2 need tqdm: install it and grade again (a.ipynb, b.ipynb)" in summary
    assert "2 give several different answers: pick one" in summary
    assert "to settle 2 held submissions" in summary
    assert statuses(grades)[1:] == [
        "Held: needs tqdm; gives several different answers",
        "Completed",
    ]


def test_grading_again_retries_what_the_environment_held_until_it_is_settled(run, grades):
    run(TQDM)
    summary, graded = run(TQDM)
    assert graded == ["0", "1"] and "(1 unchanged, 2 tried again)" in summary
    with Gradebook.open(grades) as book:
        settle(book, 1, "accept")
    summary, graded = run()
    assert graded == ["1"] and "Held" not in summary
    assert statuses(grades) == ["Completed"] * 3


def test_other_holds_are_not_retried(run):
    run(SEVERAL)
    summary, graded = run(SEVERAL)
    assert graded == [] and "2 give several different answers" in summary


def test_export_waits_for_a_hold_as_for_an_unmarked_answer(run, grades, tmp_path):
    def export(**options):
        said = export_grades(grades, ExportOptions("csv", tmp_path / "out.csv", **options))
        return said, [(row["total"], row["status"]) for row in read_rows(tmp_path / "out.csv")]

    run(TQDM)
    with Gradebook.open(grades) as book:
        for entry in (1, 2, 3):
            mark(book, entry, 0, 1)
        settle(book, 1, "award")
        with pytest.raises(PengradeError, match=r"(?s)1 needs tqdm.*b\.ipynb.*--allow-unmarked"):
            export()
        assert not (tmp_path / "out.csv").exists()
        said, rows = export(allow_unmarked=True)
        assert "1 submission, written with provisional scores" in said
        assert rows == [
            ("7", "Hold awarded (needs tqdm)"),
            ("6", "Held: needs tqdm"),
            ("7", "Completed"),
        ]
        settle(book, 2, "accept")
    said, rows = export()
    assert "Held" not in said and rows[1] == ("6", "Hold accepted (needs tqdm)")


def test_before_publishing_a_student_sees_public_holds_alone():
    plain, held = result(vote=0), result(vote=0, holds=(TQDM,))
    assert unpublished_page(RELEASE, handin(1), held) == unpublished_page(RELEASE, handin(1), plain)
    public = replace(held.public, holds=(replace(TQDM, reason="needs the file <b>.csv"),))
    page = unpublished_page(RELEASE, handin(1), replace(held, public=public))
    assert "this work needs the file &lt;b&gt;.csv" in page and "Cell 1 fails." in page


@pytest.mark.parametrize(
    ("decision", "total", "words"),
    [(None, 2, "provisional"), ("accept", 2, "added no points"), ("award", 4, "gave full points")],
)
def test_the_published_page_says_how_a_hold_stands(grades, decision, total, words):
    with Gradebook.for_grading(grades, RELEASE) as book:
        entry = hand_in(book, 1, vote=0, holds=(TQDM,))
        if decision:
            settle(book, entry, decision)
        page = PublishedPages(book).page(standings(book)[0])
    assert f">{total} / 7<" in page and "needs tqdm" in page and words in page
    assert ("provisional" in page) == (decision is None)
