"""GRADES folders that users have stored must keep opening, whole. Never regenerate the samples.

One class was graded twice, from a pengrade release and from a stock Otter zip (kept here without
its install scripts). It was then marked, given an override and exported.
"""

import shutil
from pathlib import Path

import pytest

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.final_grades import write_final_grades
from pengrade.classroom.standing.totals import standings
from pengrade.records import ProvedRelease, StockRelease
from tests.helpers.batches import read_rows
from tests.helpers.commands import PENGRADE, run

STORED = Path(__file__).parent / "grades-version-1"
# Each folder's release, that release's kind, and the students' totals.
FOLDERS = {
    "from-release": ("release", ProvedRelease, [5, 4.5, None]),
    "from-stock-zip": ("stock.zip", StockRelease, [4, 1.5, None]),
}


@pytest.fixture(params=FOLDERS)
def grades(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / request.param)


def test_it_opens_whole(grades):
    _, kind, totals = FOLDERS[grades.name]
    with Gradebook.open(grades) as book:
        assert type(book.release) is kind
        assert [len(question.cases) for question in book.release.autograded] == [2, 1]
        right, wrong, cut_off = rows = standings(book)
        assert [row.total for row in rows] == totals
        assert (wrong.entry.handin.late, wrong.overrides["q1"].reason) == (True, "Nearly right")
        comments = [answer.mark.comment for answer in right.written]
        assert comments == (["Clear."] if kind is ProvedRelease else [])
        assert "cut off" in book.result(cut_off.entry.id).cause
        cases = book.result(wrong.entry.id).full.questions[0].cases
        assert [(case.hidden, case.passed) for case in cases] == [(False, True), (True, False)]
        handed_in = STORED / "submissions" / right.entry.handin.file
        assert book.notebook(right.entry.id) == handed_in.read_bytes()


def test_it_gives_the_sheets_that_it_gave(grades):
    with Gradebook.open(grades) as book:
        write_final_grades(book)
    export_grades(grades, ExportOptions("csv", grades / "exported.csv"))
    before = STORED / grades.name
    assert read_rows(grades / "final_grades.csv") == read_rows(before / "final_grades.csv")
    right, overridden, cut_off = read_rows(before / "exported.csv")
    overridden["status"] = "q1 set to 1.5: Nearly right"
    assert read_rows(grades / "exported.csv") == [right, overridden, cut_off]


def test_grading_goes_on_in_it_and_keeps_what_people_decided(grades, tmp_path):
    release, _, totals = FOLDERS[grades.name]
    handed_in = shutil.copytree(STORED / "submissions", tmp_path / "submissions")
    shutil.copy(handed_in / "student001_101_9001_hw.ipynb", handed_in / "student004_104_9_hw.ipynb")
    run(*PENGRADE, "grade", STORED / release, handed_in, "-o", grades)
    with Gradebook.open(grades) as book:
        # An identical written answer takes the mark that its twin has.
        assert [row.total for row in standings(book)] == [*totals, totals[0]]
