import pytest
from msgspec.structs import replace

from pengrade.classroom.intake.contents import read_one
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import open_submissions
from pengrade.errors import UngradableError
from pengrade.records import AnswerFile, Part
from tests.helpers.downloads import notebook, written, zipped
from tests.helpers.toy import RELEASE

NAME = "lib/knn.py"
BLANK = b"def vote(labels):\n    ...\n\ndef predict(X):\n    ...\n"
WORKED = BLANK.replace(b"...", b"return 1")
ASKING = replace(
    RELEASE,
    files={"lib/other/knn.py": b"supplied = True"},
    student_files=(NAME,),
    answer_files=(AnswerFile(NAME, WORKED, BLANK, (Part(NAME, "vote"),)),),
)


def read(folder, files, release=ASKING):
    return read_one(written(folder, {"hw.ipynb": notebook("import lib.knn"), **files}), release)


@pytest.mark.parametrize(
    "name",
    [
        *(NAME, "knn.py", "Lib/KNN.PY", "work/deep/lib/knn.py", "knn-1.py", "knn (2).py"),
        *("knn.py.txt", "doejane_123_456_knn.py", "my answers.py"),
    ],
)
def test_it_is_found_under_any_name_and_in_any_folder(tmp_path, name):
    contents = read(tmp_path, {name: WORKED})
    assert (contents.submission.files, contents.notes) == ({NAME: WORKED}, ())


def test_it_is_found_in_a_zip_beside_the_notebook(tmp_path):
    assert (
        read(tmp_path, {"code.zip": zipped({"a/knn.py": WORKED})}).submission.files[NAME] == WORKED
    )


@pytest.mark.parametrize(
    "files",
    [
        {"test_knn.py": b"def test_vote():\n    pass"},
        {"lib/other/knn.py": WORKED},
        {"scratch.py": b"def vote(labels):\n    return 1"},
    ],
)
def test_no_other_file_is_taken_for_it(tmp_path, files):
    assert NAME not in read(tmp_path, files).submission.files


def test_a_worked_copy_comes_before_the_untouched_one(tmp_path):
    contents = read(tmp_path, {NAME: BLANK.replace(b"\n", b"\r\n"), "knn-1.py": WORKED})
    assert (contents.submission.files[NAME], contents.notes) == (WORKED, ())


def test_of_two_worked_copies_the_one_in_its_place_counts_and_the_student_is_told(tmp_path):
    contents = read(tmp_path, {"knn-1.py": WORKED + b"# older", NAME: WORKED})
    assert contents.submission.files[NAME] == WORKED
    assert "knn-1.py" in contents.notes[0].partition("Left out")[2]


def test_the_file_alone_is_enough_only_if_the_notebook_asks_for_nothing(tmp_path):
    folder = written(tmp_path, {"knn.py": WORKED})
    with pytest.raises(UngradableError, match="Hand in the"):
        read_one(folder, ASKING)
    cells = tuple(cell for cell in ASKING.cells if cell.role != "answer")
    assert read_one(folder, replace(ASKING, cells=cells)).submission.files == {NAME: WORKED}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["hw.ipynb", "knn.py"], {"hw.ipynb": True}),
        (["hw.ipynb", NAME], {"hw.ipynb": True}),
        (["s1.ipynb", "s1_knn.py", "s11.ipynb"], {"s1.ipynb": True, "s11.ipynb": False}),
        (["s1.ipynb", "s2_knn.py"], {"s1.ipynb": False, "s2_knn.py": None}),
        (
            ["s1.ipynb", "s2.ipynb", "knn.py"],
            {"s1.ipynb": False, "s2.ipynb": False, "knn.py": None},
        ),
    ],
)
def test_in_a_plain_folder_it_joins_only_the_notebook_that_is_plainly_its_own(
    tmp_path, names, expected
):
    files = {name: WORKED if name.endswith(".py") else notebook(f"a = {name!r}") for name in names}
    homework = LazyHomework(ASKING)
    with open_submissions(written(tmp_path, files), homework) as parcels:
        assert expected == {
            each.handin.file: None
            if each.handin.file.endswith(".py")
            else NAME in each.read(homework).submission.files
            for each in parcels
        }
