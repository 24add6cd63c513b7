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


HALF = BLANK.replace(b"...", b"return 1", 1)
OTHER = BLANK.replace(b"...", b"return 2")
BOTH = replace(
    ASKING,
    answer_files=(AnswerFile(NAME, WORKED, BLANK, (Part(NAME, "vote"), Part(NAME, "predict"))),),
)


@pytest.mark.parametrize(
    ("files", "graded", "spare"),
    [
        ({NAME: HALF, "knn (1).py": WORKED}, f"knn (1).py as {NAME}", NAME),
        ({"knn.py": OTHER, "knn_final.py": WORKED}, f"knn_final.py as {NAME}", "knn.py"),
        ({"knn_old.py": OTHER, "knn.py": WORKED}, f"knn.py as {NAME}", "knn_old.py"),
        ({"a.zip": zipped({NAME: HALF}), NAME: WORKED}, NAME, f"{NAME} in a.zip"),
        ({NAME: WORKED, "mine.py": OTHER}, NAME, "mine.py"),
    ],
)
def test_the_copy_with_more_work_or_the_better_name_counts(tmp_path, files, graded, spare):
    contents = read(tmp_path, files, BOTH)
    assert contents.submission.files[NAME] == WORKED
    assert [*contents.submission.spare_copies[NAME]] == [spare]
    assert contents.notes == (f"Graded {graded}. Left out: {spare}.",)


def test_canvas_copies_go_by_the_names_that_they_came_with(tmp_path):
    files = {"hw.ipynb": notebook(), "knn.py": OTHER, "knn-1.py": WORKED}
    named = {f"a_101_{9000 + n}_{name}": files[name] for n, name in enumerate(files)}
    homework = LazyHomework(BOTH)
    with open_submissions(written(tmp_path, named), homework, kind="canvas") as (parcel,):
        assert parcel.read(homework).notes == (f"Graded knn-1.py as {NAME}. Left out: knn.py.",)


def test_what_the_file_imports_is_no_copy_of_it(tmp_path):
    files = {NAME: b"from .knn_parts import *", "lib/knn_parts.py": WORKED}
    contents = read(tmp_path, files)
    assert (contents.submission.files, contents.notes) == (files, ())


@pytest.mark.parametrize(
    ("line", "placed"),
    [
        ("from lib import mine", ["lib/mine.py", "lib/more.py"]),
        ("from .mine import top", ["lib/mine.py", "lib/more.py"]),
        ("import lib.tools.mine", ["lib/tools/mine.py", "lib/tools/more.py"]),
        ("from numpy import mine", []),
    ],
)
def test_a_flattened_helper_goes_where_it_is_imported_from(tmp_path, line, placed):
    helpers = {"mine.py": b"from . import more", "more.py": b"x = 1"}
    files = read(tmp_path, {"knn.py": f"{line}\n".encode() + WORKED, **helpers}).submission.files
    assert sorted(files.keys() - {NAME, *helpers}) == placed


def test_the_file_alone_is_graded_with_the_handout(tmp_path):
    folder = written(tmp_path, {"knn.py": WORKED})
    cells = tuple(cell for cell in ASKING.cells if cell.role != "answer")
    for release, lacks in [(ASKING, True), (replace(ASKING, cells=cells), False)]:
        submission = read_one(folder, release).submission
        assert (submission.files, submission.lacks_notebook) == ({NAME: WORKED}, lacks)


@pytest.mark.parametrize("content", [BLANK, b"from lib.knn import vote\nprint(vote([1]))"])
def test_a_blank_or_a_namesake_alone_is_no_attempt(tmp_path, content):
    with pytest.raises(UngradableError, match="Hand in the"):
        read_one(written(tmp_path, {"knn.py": content}), ASKING)


def test_a_loose_module_is_not_called_another_homework(tmp_path):
    with pytest.raises(UngradableError, match="is a module"):
        read_one(written(tmp_path, {"mine.py": b"def top(x):\n    return x"}), ASKING)


def test_in_a_plain_folder_its_other_copies_and_its_helper_join_it(tmp_path):
    files = {
        "hw.ipynb": notebook(),
        "knn.py": b"from . import mine\n" + WORKED,
        "mine.py": b"x = 1",
    }
    files |= {"knn (1).py": HALF, "knn_old.py": OTHER}
    with open_submissions(written(tmp_path, files), LazyHomework(ASKING)) as (parcel,):
        assert {node.name for node in parcel.nodes} == files.keys()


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


TREE = "lib/tree.py"
TREE_BLANK = b"class Tree:\n    def predict(self):\n        ...\n"
GROWN = TREE_BLANK.replace(b"...", b"return 1")
TWO_FILES = replace(
    BOTH,
    student_files=(NAME, TREE),
    answer_files=(
        *BOTH.answer_files,
        AnswerFile(TREE, GROWN, TREE_BLANK, (Part(TREE, "Tree.predict"),)),
    ),
)


@pytest.mark.parametrize("folder", ["lib/", ""])
def test_files_under_each_others_names_go_by_their_definitions(tmp_path, folder):
    contents = read(tmp_path, {f"{folder}knn.py": GROWN, f"{folder}tree.py": WORKED}, TWO_FILES)
    submission = contents.submission
    assert (submission.files, submission.spare_copies) == ({NAME: WORKED, TREE: GROWN}, {})
    assert f"{folder}tree.py defines what {NAME} should, and was graded as that." in contents.notes


def test_one_file_under_both_names_leaves_the_other_missing(tmp_path):
    contents = read(tmp_path, {NAME: GROWN, TREE: GROWN}, TWO_FILES)
    assert (contents.submission.files, contents.notes) == ({TREE: GROWN}, ())


def test_a_file_with_any_definition_of_its_own_keeps_its_name(tmp_path):
    files = {NAME: WORKED + GROWN, TREE: b"from .knn import Tree"}
    contents = read(tmp_path, files, TWO_FILES)
    assert (contents.submission.files, contents.notes) == (files, ())


def test_a_swap_that_the_imports_follow_is_left_in_doubt(tmp_path):
    files = {NAME: b"from .tree import vote\n" + GROWN, TREE: WORKED}
    assert [*read(tmp_path, files, TWO_FILES).submission.spare_copies] == [NAME]
