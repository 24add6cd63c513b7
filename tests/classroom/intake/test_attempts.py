import os

import pytest

from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import open_submissions
from pengrade.errors import PengradeError, UngradableError
from tests.helpers.downloads import notebook, written, zipped
from tests.helpers.lms import BLACKBOARD, BRIGHTSPACE, blackboard_attempt
from tests.helpers.toy import RELEASE

HOMEWORK = LazyHomework(RELEASE)
A, B, C = (notebook(source) for source in "abc")


def attempts(path, kind=None):
    """Each as its student's id or else its file, its time or serial, and its code."""

    def describe(parcel):
        handin = parcel.handin
        try:
            source = parcel.read(HOMEWORK).submission.cells[0].source
        except UngradableError:
            source = None
        who = handin.students[0].id if handin.students else handin.file
        return who, handin.submitted_at or handin.serial, source

    with open_submissions(path, HOMEWORK, (), kind) as parcels:
        assert len({parcel.handin.file for parcel in parcels}) == len(parcels)
        return list(map(describe, parcels))


@pytest.mark.parametrize("packing", ["unpacked", "zipped", "both"])
@pytest.mark.parametrize(
    ("files", "one", "two", "times"),
    [
        (BLACKBOARD, "s_1", "s_2", ["14T09:00:00", "15T23:10:00", "17T01:00:00"]),
        (BRIGHTSPACE, "71", "72", ["09T09:00:00", "15T23:10:00", "17T00:05:00"]),
    ],
    ids=["blackboard", "brightspace"],
)
def test_every_attempt_comes_once_with_its_time(tmp_path, files, one, two, times, packing):
    archive = {"class.zip": zipped(files)}
    written(tmp_path, {"unpacked": files, "zipped": archive, "both": files | archive}[packing])
    times = [f"2027-01-{time}" for time in times]
    assert attempts(tmp_path) == list(zip([one, one, two], times, ["0", "2", "0.5"], strict=True))


def test_blackboards_receipt_is_no_file_of_the_students(tmp_path):
    files = blackboard_attempt(1, "2027-01-15-23-10-00", A)
    files["HW_2_s_1_attempt_2027-01-15-23-10-00_helpers.py"] = b"k = 3"
    files["HW_2_s_2_attempt_2027-01-15-23-10-00.txt"] = b"Name: Student 002 (s_2)"
    with open_submissions(written(tmp_path, files), HOMEWORK) as (first, second):
        assert first.read(HOMEWORK).submission.files == {"helpers.py": b"k = 3"}
        assert str(second.handin.students[0]) == "Student 002 (s_2)"


def test_blackboards_numeric_usernames_are_not_taken_for_canvas_ids(tmp_path):
    names = [f"HW_2_100{n}_attempt_2027-01-15-23-10-00_hw{n}.ipynb" for n in "123"]
    found = attempts(written(tmp_path, dict.fromkeys(names, A)))
    assert [who for who, _, _ in found] == ["1001", "1002", "1003"]


def test_a_name_of_another_lms_inside_a_students_own_changes_nothing(tmp_path):
    files = {"a_101_9001_hw.ipynb": A, "b_102_9002_x_a_attempt_2027-01-15-23-10-00_hw.ipynb": B}
    assert attempts(written(tmp_path, files)) == [("101", 9001, "a"), ("102", 9002, "b")]


@pytest.mark.parametrize(
    ("written_as", "time"),
    [
        ("Sep 20, 2026 1035 PM", "2026-09-20T22:35:00"),
        ("Sep 20, 2026 120 AM", "2026-09-20T01:20:00"),
        ("Sep 20, 2026 1220 PM", "2026-09-20T12:20:00"),
        ("Sep 2, 2026 10_35\u202fPM", "2026-09-02T22:35:00"),
        ("20 September 2026 2235", "2026-09-20T22:35:00"),
        ("20 août 2026 22 h 35", "2026-08-20T22:35:00"),
        ("3 juillet 2026 905", "2026-07-03T09:05:00"),
        ("20 mrt. 2026 2235", "2026-03-20T22:35:00"),
        ("2026-09-20 1035 PM", "2026-09-20T22:35:00"),
        ("03-04-2026 2235", 0),
    ],
)
def test_brightspaces_times(tmp_path, written_as, time):
    written(tmp_path, {f"71-9 - Student 001 - {written_as} - my - hw.ipynb": A})
    assert attempts(tmp_path) == [("71", time, "a")]


OLD = {"a_101_9001_hw.ipynb": A, "b_102_9002_hw.ipynb": B}
NEW = {"a_101_9500_hw-1.ipynb": C, "b_102_9002_hw.ipynb": B}


@pytest.mark.parametrize(
    "files", [{"1.zip": zipped(NEW), "2.zip": zipped(OLD)}, OLD | NEW], ids=["zips", "unpacked"]
)
def test_two_canvas_downloads_hold_two_attempts(tmp_path, files):
    expected = [("101", 9001, "a"), ("101", 9500, "c"), ("102", 9002, "b")]
    assert attempts(written(tmp_path, files)) == expected


def test_a_canvas_students_files_are_one_attempt_however_far_apart_their_ids(tmp_path):
    written(tmp_path, {"a_101_9001_hw.ipynb": A, "a_101_9900_helpers.py": b"k = 3"})
    assert attempts(tmp_path) == [("101", 9900, "a")]


def test_two_moodle_downloads_hold_two_attempts_in_the_order_of_their_files(tmp_path):
    one, two = (f"Student 00{n}_1{n}_assignsubmission_file/hw.ipynb" for n in "12")
    written(tmp_path, {f"new/{one}": C, f"new/{two}": B, f"old/{one}": A, f"old/{two}": B})
    os.utime(tmp_path / "old" / one, (1, 1))
    assert attempts(tmp_path) == [("11", 0, "a"), ("11", 0, "c"), ("12", 0, "b")]


@pytest.mark.parametrize(
    ("folder", "who"),
    [
        ("Student_001_11_assignsubmission_file", "11"),
        ("Default group_assignsubmission_file", "0"),
        ("71-9 - Student 001 - Jan 9, 2027 900 AM", "71"),
    ],
)
def test_one_folder_of_a_download_keeps_its_owner(tmp_path, folder, who):
    written(tmp_path, {f"{folder}/hw.ipynb": A})
    assert [found for found, _, _ in attempts(tmp_path / folder)] == [who]


@pytest.mark.parametrize(
    "names",
    [
        [*(f"hw_02_100{n}_s{n}.ipynb" for n in "1234"), "hw_2_1005_x.ipynb"],
        [*(f"knn_02_100{n}_s{n}.ipynb" for n in "1234"), "knn_2_1005_x.ipynb"],
        [*(f"knn_2_100{n}_s{n}.ipynb" for n in "1234"), "knn_3_1005_x.ipynb"],
        ["hw_2_1005_x.ipynb"],
        ["cs1-lab_2_1005_x.ipynb", "cs1-lab_2_1006_y.ipynb"],
    ],
    ids=range(5),
)
def test_a_class_that_numbers_its_files_is_no_canvas_download(tmp_path, names):
    assert attempts(written(tmp_path, dict.fromkeys(names, A))) == [(n, 0, "a") for n in names]


@pytest.mark.parametrize(
    ("names", "users"),
    [
        (["knn_2_1001_a.ipynb", "knn_2_1002_b.ipynb"], ["2"]),
        ([*(f"knn_2_100{n}_s{n}.ipynb" for n in "123"), "trees_3_1005_x.ipynb"], ["2", "3"]),
    ],
)
def test_what_reads_in_two_ways_is_refused_until_from_says_which(tmp_path, names, users):
    written(tmp_path, dict.fromkeys(names, A))
    with pytest.raises(PengradeError, match=r"--from canvas .* --from folder"):
        attempts(tmp_path)
    assert [who for who, _, _ in attempts(tmp_path, "canvas")] == users
    assert [who for who, _, _ in attempts(tmp_path, "folder")] == names


def test_a_canvas_student_with_many_notebooks_needs_no_flag(tmp_path):
    names = [f"a_101_900{n}_{name}.ipynb" for n, name in enumerate(["hw", "old", "scratch"])]
    written(tmp_path, dict.fromkeys([*names, "b_102_9005_hw.ipynb"], A))
    assert [who for who, _, _ in attempts(tmp_path)] == ["101", "102"]


def test_a_download_that_is_not_from_the_named_lms_is_refused(tmp_path):
    written(tmp_path, {"class.zip": zipped(BLACKBOARD)})
    assert len(attempts(tmp_path, "blackboard")) == 3
    with pytest.raises(PengradeError, match="named as Moodle names"):
        attempts(tmp_path, "moodle")
    with pytest.raises(PengradeError, match="--from takes one of"):
        attempts(tmp_path, "sakai")
