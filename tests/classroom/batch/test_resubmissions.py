"""An attempt that lacks its notebook or an answer file takes the student's latest earlier one."""

import json

import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.records import AnswerFile, Cell, MasterCell, MasterRelease
from tests.helpers.batches import EchoGrader, grade
from tests.helpers.downloads import notebook, written, zipped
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


TWO_FILES = replace(
    ASKING,
    student_files=("knn.py", "tree.py"),
    answer_files=(*ASKING.answer_files, AnswerFile("tree.py", b"d = 3", b"d = ...")),
)
HW, V1, V2 = {"hw.ipynb": notebook("2")}, {"knn.py": b"k = 1"}, {"knn.py": b"k = 2"}
TREE, BLANK, HELPER = {"tree.py": b"d = 1"}, {"knn.py": b"k = ..."}, {"rates.csv": b"1,2"}
CLASSMATE = {"b_102_8000_hw.ipynb": notebook("1")}
WRITING = json.loads(notebook("2"))
WRITING["cells"].append({"cell_type": "code", "source": "%%writefile knn.py\nk = 5"})


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("attempts", "files", "taken"),
    [
        ([HW | V1 | HELPER, HW], V1 | HELPER, "knn.py"),
        ([V1, HW], V1, "knn.py"),
        ([HW | V1, V2, HW], V2, "knn.py"),
        ([V1, TREE, HW], V1 | TREE, "knn.py or tree.py"),
        ([HW | V1 | TREE, HW | V2], V2 | TREE, "tree.py"),
        ([HW | V1, {"hw.ipynb": notebook("fault")} | V2, HW], V2, "knn.py"),
        ([HW | V1 | TREE | HELPER, HW | V2 | TREE], V2 | TREE, ""),
        ([HW | BLANK, HW], {}, ""),
        ([HW | V1, {"hw.ipynb": json.dumps(WRITING).encode()}], {}, ""),
    ],
)
def test_each_piece_is_the_latest_and_the_student_is_told(course, attempts, files, taken, together):
    downloads = [
        {f"a_101_9{number}0{n}_{name}": attempt[name] for n, name in enumerate(attempt)}
        for number, attempt in enumerate(attempts)
    ]
    if together:
        downloads = [{f"{n}.zip": zipped(each | CLASSMATE) for n, each in enumerate(downloads)}]
    for number, download in enumerate(downloads):
        folder = written(course.folder / f"download{number}", download)
        outcome = grade(folder, course.grades, TWO_FILES, EagerGrader(), kind="canvas")
    [row] = [each for each in outcome.standings if each.member.student.id == "101"]
    with Gradebook.open(course.grades) as book:
        assert book.submission(row.entry.id).files == files
        notes = book.result(row.entry.id).public.notes
    assert [note.partition(",")[0] for note in notes] == [
        f"This attempt came without {taken}"
    ] * bool(taken)


def test_an_older_download_takes_nothing_from_a_later_attempt(course):
    for files in (SECOND, {"a_101_9001_hw.ipynb": notebook("2")}):
        grade(written(course.folder / min(files)[:4], files), course.grades, ASKING, kind="canvas")
    with Gradebook.open(course.grades) as book:
        [first, _] = book.attempts_like(book.entries()[0].handin)
        assert book.submission(first.id).files == {}
