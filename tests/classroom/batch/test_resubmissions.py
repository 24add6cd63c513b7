"""An answer file that comes again on its own is graded with the notebook that came before."""

import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.records import AnswerFile, Cell, MasterCell, MasterRelease
from tests.helpers.batches import EchoGrader, grade
from tests.helpers.downloads import notebook, written
from tests.helpers.gradebooks import RELEASE

ASKING = MasterRelease(
    RELEASE.name,
    RELEASE.questions,
    student_files=("knn.py",),
    answer_files=(AnswerFile("knn.py", b"k = 3", b"k = ..."),),
    cells=(MasterCell(Cell("code", "0"), "answer", RELEASE.questions[0].name),),
)
FIRST = {"a_101_9001_hw.ipynb": notebook("2"), "a_101_9002_knn.py": b"k = 1"}
SECOND = {"a_LATE_101_9500_knn-1.py": b"k = 2"}


class EagerGrader(EchoGrader):
    """As with several lanes, it takes each job before any result is stored."""

    def grade(self, jobs):
        return super().grade(list(jobs))


def graded(course, *downloads, release=ASKING):
    """The submission that counts in the end, and its notebook."""
    for files in downloads:
        folder = written(course.folder / min(files).partition(".")[0], files)
        outcome = grade(folder, course.grades, release, EagerGrader(), kind="canvas")
    [entry] = [row.entry for row in outcome.standings if row.entry.handin.file in SECOND]
    with Gradebook.open(course.grades) as book:
        return book.submission(entry.id), book.notebook(entry.id)


@pytest.mark.parametrize("downloads", [(FIRST, SECOND), (FIRST | SECOND,)])
def test_it_goes_with_the_earlier_notebook_through_regrades(course, downloads):
    for release in (ASKING, replace(ASKING, seed=1)):
        submission, shown = graded(course, *downloads, release=release)
        assert (submission.files["knn.py"], submission.lacks_notebook) == (b"k = 2", False)
        assert (submission.cells[0].source, shown) == ("2", notebook("2"))


def test_it_takes_no_other_students_notebook(course):
    submission, _ = graded(course, {"b_102_9001_hw.ipynb": notebook("2")}, SECOND)
    assert (submission.cells[0].source, submission.lacks_notebook) == ("0", True)
