import os

import pytest

from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import open_submissions
from pengrade.errors import PengradeError, UngradableError
from pengrade.records import Handin, Student
from tests.helpers.downloads import gradescope_metadata, notebook, otter_export, written, zipped
from tests.helpers.toy import RELEASE

HOMEWORK = LazyHomework(RELEASE)
A, B, C = (notebook(source) for source in "abc")
STAMP = "2026_11_02T08_05_58_123456"

CANVAS = {
    "student001_101_9001_hw-1.ipynb": A,
    "student001_101_9002_helpers-2.py": b"k = 3",
    "student001_101_9003_hw.pdf": b"%PDF",
    f"studént002_LATE_102_9004_hw_{STAMP}.zip": otter_export(B),
    "student003_103_link.html": b"<html>",
}
CANVAS_ROWS = [
    (
        Handin(
            "student001_101_9001_hw-1.ipynb", "canvas", (Student("101", "student001"),), serial=9003
        ),
        "a",
    ),
    (Handin("student003_103_link.html", "canvas", (Student("103", "student003"),)), None),
    (
        Handin(list(CANVAS)[3], "canvas", (Student("102", "studént002"),), late=True, serial=9004),
        "b",
    ),
]
MOODLE = {
    "Student 001_11_assignsubmission_file/sub/hw.ipynb": A,
    "Student 001_11_assignsubmission_onlinetext/onlinetext.html": b"<p>",
    "Student 002_12_assignsubmission_file_/hw.zip": otter_export(B),
    "Student 003_13_assignsubmission_file_hw_1_2_final.ipynb": C,
}
MOODLE_ROWS = [
    (Handin(name.split("/")[0], "moodle", (Student(f"1{n}", f"Student 00{n}"),)), source)
    for n, name, source in zip("123", [list(MOODLE)[i] for i in (0, 2, 3)], "abc", strict=True)
]
GRADESCOPE = {
    "submission_metadata.yml": gradescope_metadata(
        {
            "submission_7": ("2027-01-15 23:10:00.123456000 -08:00", [1, 2]),
            "submission_8": ("2027-01-16 09:00:00.000000000 Z", [3]),
        }
    ),
    "submission_7/hw.ipynb": A,
}
ONE, TWO, THREE = (
    Student(f"0000{n}", f"Student 00{n}", f"student00{n}@example.invalid") for n in "123"
)
GRADESCOPE_ROWS = [
    (
        Handin(
            "submission_7", "gradescope", (ONE, TWO), "", False, "2027-01-15T23:10:00.123456-08:00"
        ),
        "a",
    ),
    (Handin("submission_8", "gradescope", (THREE,), "", False, "2027-01-16T09:00:00+00:00"), None),
]
PLAIN = {"a.ipynb": A, "b.zip": otter_export(B), "c/hw.ipynb": C, "d.pdf": b"%PDF"}
PLAIN_ROWS = list(
    zip(map(Handin, ["a.ipynb", "b.zip", "c", "d.pdf"]), ["a", "b", "c", None], strict=True)
)


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def rows(path, leave_out=()):
    def source(parcel):
        try:
            return parcel.read(HOMEWORK).submission.cells[0].source
        except UngradableError:
            return None

    with open_submissions(path, HOMEWORK, leave_out) as parcels:
        return [(parcel.handin, source(parcel)) for parcel in parcels]


PACKINGS = {
    "unpacked": lambda files: (files, "."),
    "in a folder": lambda files: (inside("export", files), "."),
    "zipped": lambda files: ({"download": zipped(files)}, "download"),
    "zip in a folder": lambda files: ({"class.zip": zipped(files)}, "."),
    "by Finder": lambda files: (
        {"c.zip": zipped(inside("c", files) | inside("__MACOSX/c", files))},
        "c.zip",
    ),
    "zipped twice": lambda files: ({"c.zip": zipped({"inner.zip": zipped(files)})}, "c.zip"),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (CANVAS, CANVAS_ROWS),
        (MOODLE, MOODLE_ROWS),
        (GRADESCOPE, GRADESCOPE_ROWS),
        (PLAIN, PLAIN_ROWS),
    ],
    ids=["canvas", "moodle", "gradescope", "plain"],
)
def test_a_download_reads_the_same_however_it_is_packed(tmp_path, files, expected, packing):
    packed, start = PACKINGS[packing](files)
    assert rows(written(tmp_path, packed) / start) == expected


def test_a_download_unpacked_beside_its_zip_counts_once(tmp_path):
    assert rows(written(tmp_path, CANVAS | {"submissions.zip": zipped(CANVAS)})) == CANVAS_ROWS


def test_downloads_of_two_sections_are_one_class(tmp_path):
    found = rows(written(tmp_path, {"1.zip": zipped(CANVAS), "2.zip": zipped(MOODLE)}))
    assert found == CANVAS_ROWS + MOODLE_ROWS


def test_a_module_that_canvas_renumbered_keeps_its_name(tmp_path):
    with open_submissions(written(tmp_path, CANVAS), HOMEWORK) as parcels:
        assert parcels[0].read(HOMEWORK).submission.files["helpers.py"] == b"k = 3"


@pytest.mark.parametrize(
    "content",
    [
        A,
        otter_export(A),
        otter_export(A, **{"copy.ipynb": A}),
        zipped({"hw/hw.ipynb": A, "hw/tests/q1.py": b"", f"hw/hw_{STAMP}.zip": otter_export(A)}),
    ],
    ids=["notebook", "export", "export with a copy", "homework folder"],
)
def test_one_students_file_is_not_a_class(tmp_path, content):
    written(tmp_path, {"mine.zip": content})
    assert rows(tmp_path / "mine.zip") == rows(tmp_path) == [(Handin("mine.zip"), "a")]


def test_two_notebooks_in_a_zip_are_two_students_unless_otter_exported_it(tmp_path):
    export = {"a.ipynb": A, "b.ipynb": B, "__zip_filename__": b"a.zip"}
    for files in (export, inside("unpacked", export)):
        written(tmp_path, {"one.zip": zipped(files)})
        assert rows(tmp_path / "one.zip") == [(Handin("one.zip"), None)]
    written(tmp_path, {"two.zip": zipped({"a.ipynb": A, "b.ipynb": B})})
    assert rows(tmp_path / "two.zip") == [(Handin("a.ipynb"), "a"), (Handin("b.ipynb"), "b")]


def test_a_lone_student_with_two_notebooks_is_not_a_class_of_two(tmp_path):
    written(tmp_path, {"mine.zip": zipped({"a.ipynb": A, "b.ipynb": B})})
    assert rows(tmp_path) == [(Handin("mine.zip"), None)]


@pytest.mark.parametrize(
    "names",
    [
        [f"hw02_{STAMP}.zip", "hw02_2026_11_03T09_15_00_654321.zip"],
        [f"hw_2_{STAMP}.zip", "hw_3_2026_11_03T09_15_00_654321.zip"],
        ["a_2026_10_15_hw.ipynb", "b_2025_10_16_hw.ipynb"],
        ["a_10_15_2026.ipynb", "b_11_16_2026.ipynb"],
        ["a_20261015_1230_hw.ipynb", "b_20261016_0900_hw.ipynb"],
        ["a_2_1_final.ipynb", "b_2_1_final.ipynb"],
        ["hw_2_1_a.ipynb", "hw_2_1_b.ipynb"],
        ["hw_2_101_a.ipynb", "hw_2_102_b.ipynb", "hw_2_103_c.ipynb"],
        ["a.ipynb", "b.ipynb", "c_12_345_hw.ipynb"],
    ],
    ids=lambda names: names[-1],
)
def test_names_that_students_type_give_no_identity(tmp_path, names):
    found = rows(written(tmp_path, dict.fromkeys(names, A)))
    assert found == [(Handin(name), "a") for name in names]


@pytest.mark.parametrize(
    ("name", "user", "late"),
    [
        ("s_101_9001_20231234_hw.ipynb", "101", False),
        ("s_101_9001_x_LATE_102_9002_hw.ipynb", "101", False),
        ("s_101_9001_x_12_assignsubmission_file_hw.ipynb", "101", False),
        ("team_1_LATE_101_9001_hw.ipynb", "101", True),
        ("LATE_anon_a1B2c_9001_hw.ipynb", "anon_a1B2c", True),
    ],
)
def test_what_a_student_calls_a_file_does_not_change_whose_it_is(tmp_path, name, user, late):
    [(handin, _)] = rows(written(tmp_path, {name: A}))
    assert (handin.lms, handin.students[0].id, handin.late) == ("canvas", user, late)


def test_a_bad_member_of_a_class_zip_costs_that_submission_alone(tmp_path):
    files = {"a/hw.ipynb": A, "b/hw.ipynb": B, "b/../../x.py": b"", "../c.ipynb": C, "d.ipynb": C}
    found = rows(written(tmp_path, {"c.zip": zipped(files)}) / "c.zip")
    assert {handin.file: source for handin, source in found} == {
        "a": "a",
        "b": None,
        "../c.ipynb": None,
        "d.ipynb": "c",
    }


def test_odd_names_and_odd_files_each_get_a_row(tmp_path):
    written(tmp_path, {os.fsdecode(b"\xff.ipynb"): A, "\\xff.ipynb": B, "new\nline.ipynb": C})
    os.mkfifo(tmp_path / "pipe.ipynb")
    (tmp_path / "link.ipynb").symlink_to("new\nline.ipynb")
    (tmp_path / "empty").mkdir()
    assert {handin.file: source for handin, source in rows(tmp_path)} == {
        "\\xff.ipynb": "b",
        "\\xff.ipynb (2)": "a",
        "new\nline.ipynb": "c",
        "pipe.ipynb": None,
        "link.ipynb": None,
        "empty": None,
    }


def test_grades_among_the_submissions_are_not_one(tmp_path):
    written(tmp_path, {"a.ipynb": A, "out/grades/final_grades.csv": b""})
    assert rows(tmp_path, [tmp_path / "out/grades"]) == [(Handin("a.ipynb"), "a")]


def test_nothing_to_grade_is_an_error(tmp_path):
    with pytest.raises(PengradeError, match="holds no submissions"):
        rows(tmp_path)
    with pytest.raises(PengradeError, match="does not exist"):
        rows(tmp_path / "absent")
    with pytest.raises(PengradeError, match="Export the submissions again"):
        rows(written(tmp_path, GRADESCOPE | {"submission_metadata.yml": b"a: ["}))
