"""Ordinary steps that must lose no work, and leave the right attempt counting."""

import shutil
from zipfile import ZipInfo

import pytest
from msgspec.structs import replace

from pengrade.classroom.batch.summary import summary_text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.concerns import to_do
from pengrade.errors import PengradeError
from tests.helpers.batches import EchoGrader, grade, read_rows
from tests.helpers.downloads import gradescope_metadata, notebook, written, zipped
from tests.helpers.gradebooks import RELEASE, mark, override
from tests.helpers.lms import GRADEBOOK, MOODLE, WORKSHEET, column, unzipped

POLICY = 'due = 2027-01-15 23:59:00\ntimezone = "UTC"\npercent_per_day = 10\nflagged_days = 1\n'


@pytest.fixture
def run(course):
    def grade_folder(folder, votes, **options):
        files = {name: notebook(str(vote)) for name, vote in votes.items()}
        return grade(written(course.folder / folder, files), course.grades, **options)

    return grade_folder


def totals(outcome):
    return {row.label: row.total for row in outcome.standings}


def concerns(outcome):
    found = to_do(outcome.standings, has_roster=outcome.has_roster)
    return {key: [row.label for row, _ in rows] for key, rows in found.items()}


@pytest.mark.parametrize("name", ["hw.ipynb", "HW (1).ipynb", "Untitled3.ipynb", "final.ipynb"])
@pytest.mark.parametrize("vote", [1, 2])
def test_a_name_that_is_anyones_is_another_student_in_another_folder(run, name, vote):
    run("a", {name: 2})
    run("b", {name: vote})
    for folder, again in [("a", 2), ("b", vote)]:
        outcome = run(folder, {name: again})
        assert totals(outcome) == {name: 4, f"b/{name}": 2 + vote}
    assert len(list((outcome.grades / "feedback").iterdir())) == 2


def test_so_it_is_when_the_files_are_named_one_by_one(course):
    for folder, vote in [("x/a", "2"), ("y/a", "1"), ("z/a", "0")]:
        written(course.folder, {f"{folder}/hw.ipynb": notebook(vote)})
        outcome = grade(course.folder / folder / "hw.ipynb", course.grades)
    assert totals(outcome) == {"hw.ipynb": 4, "a/hw.ipynb": 3, "z/a/hw.ipynb": 2}


def test_a_class_that_has_moved_or_been_copied_gains_no_student(run, course):
    run("first", {"hw.ipynb": 2, "s1.ipynb": 1})
    copy = shutil.copytree(course.folder / "first", course.folder / "copy")
    outcome = grade(copy, course.grades)
    assert (totals(outcome), outcome.unchanged) == ({"hw.ipynb": 4, "s1.ipynb": 3}, 2)


def test_a_students_own_name_in_another_folder_is_a_resubmission_and_is_pointed_out(run):
    run("class", {"s1.ipynb": 0, "s2.ipynb": 2})
    outcome = run("late", {"s1.ipynb": 1})
    assert totals(outcome) == {"s1.ipynb": 3, "s2.ipynb": 4}
    assert concerns(outcome) == {"attempts": ["s1.ipynb"]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("s1.ipynb", "s1.ipynb"),
        ("a_101_9001_hw.ipynb", "a_101_9500_hw-1.ipynb"),
        ("A_11_assignsubmission_file_hw.ipynb", "A_11_assignsubmission_file_hw.ipynb"),
    ],
)
@pytest.mark.parametrize("release", [RELEASE, replace(RELEASE, seed=1)])
def test_an_old_download_does_not_undo_a_resubmission(run, first, second, release):
    run("download", {first: 0})
    run("resubmitted", {second: 2})
    for folder in ("download", "copy of the download"):
        outcome = run(folder, {first: 0}, release=release)
        [row] = outcome.standings
        assert (row.total, row.member.attempts, row.outdated) == (4, 2, False)
        assert f"another attempt of the same student counts (1):\n  {first}" in summary_text(
            outcome
        )


def test_canvas_tells_the_order_whichever_is_graded_first(run):
    run("resubmitted", {"a_LATE_101_9500_hw-1.ipynb": 1})
    outcome = run("download", {"a_101_9001_hw.ipynb": 2})
    assert (totals(outcome), concerns(outcome)) == ({"a_LATE_101_9500_hw-1.ipynb": 3}, {})


def test_an_old_download_does_not_bring_back_a_late_flag(run):
    run("before", {"a_LATE_101_9001_hw.ipynb": 2})
    run("after the deadline moved", {"a_101_9001_hw.ipynb": 2})
    [row] = run("before", {"a_LATE_101_9001_hw.ipynb": 2}).standings
    assert (row.entry.handin.late, row.member.attempts) == (False, 1)


def test_work_that_is_put_back_in_its_folder_counts_again_with_its_mark(run, course):
    entry = run("class", {"s1.ipynb": 2}).standings[0].entry.id
    with Gradebook.open(course.grades) as book:
        mark(book, entry, 0)
    run("class", {"s1.ipynb": 0})
    assert totals(run("class", {"s1.ipynb": 2})) == {"s1.ipynb": 6}


def test_another_sections_download_under_the_same_name_takes_nobody_away(course):
    course.grade(dict.fromkeys(["a_101_9001_hw.ipynb", "b_102_9002_hw.ipynb"], notebook("2")))
    outcome = course.grade({"c_105_9005_hw.ipynb": notebook("1"), "d_106_9006_hw.ipynb": b""})
    assert (len(outcome.standings), outcome.withdrawn) == (4, [])


def test_a_renamed_file_keeps_its_override(run, course):
    entry = run("class", {"mine.ipynb": 0, "s2.ipynb": 2}).standings[0].entry.id
    with Gradebook.open(course.grades) as book:
        override(book, entry, 5)
    (course.folder / "class" / "mine.ipynb").rename(course.folder / "class" / "s1.ipynb")
    outcome = run("class", {})
    assert (totals(outcome), outcome.withdrawn) == ({"s1.ipynb": 5, "s2.ipynb": 4}, [])


@pytest.mark.parametrize("where", ["by email", "beside it", "in its place"])
def test_a_replacement_under_the_login_has_the_student_penalty_and_canvas_name(run, course, where):
    cut_off = "student002_LATE_102_9002_hw.ipynb"
    roster = course.file("gradebook.csv", GRADEBOOK)
    download = written(course.folder / "download", {cut_off: b'{"cells', "a_101_1_hw.ipynb": b""})
    grade(download, course.grades, roster=roster)
    if where == "in its place":
        (download / cut_off).unlink()
    course.file("grades/late.toml", POLICY)
    outcome = run(where if where == "by email" else "download", {"s2.ipynb": 2})
    assert [row.total for row in outcome.standings if row.member.student.id == "102"] == [3.3]
    feedback = course.folder / "feedback.zip"
    rows = course.export("canvas", feedback=feedback, show_hidden=True)
    assert column(rows, "ID", "HW (55)") == {"102": "3.3"}
    page = unzipped(feedback)[cut_off].decode()
    assert "3.3" in page and "could not be graded" not in page
    assert len(read_rows(course.grades / "final_grades.csv")[1:]) == 2


def test_the_roster_is_remembered(run, course):
    roster = course.file(
        "class.csv", "Login,Name\ns1,Student 001\ns2,Student 002\ns3,Student 003\n"
    )
    run("class", {"s1.ipynb": 2}, roster=roster)
    roster.unlink()
    outcome = run("class", {"s1.ipynb": 1, "s2.ipynb": 2})
    assert [row.member.name for row in outcome.standings] == [f"Student 00{n}" for n in (1, 2, 3)]
    assert "nothing handed in (1):\n  Student 003" in summary_text(outcome)
    assert [row["status"] for row in course.export("csv")][2] == "Missing"


def test_a_roster_that_comes_late_renames_the_pages(run, course):
    run("class", {"s1.ipynb": 2})
    run("class", {"s1.ipynb": 2}, roster=course.file("class.csv", "Login,Name\ns1,Student 001\n"))
    [page] = (course.grades / "feedback").iterdir()
    assert "Student 001" in page.read_text()


def test_the_class_lists_teams_outlast_an_export_with_canvas_sheet(run, course):
    roster = course.file("class.csv", "Login,Team\ns1,team3\ns2,team3\ns3,team4\n")
    run("class", {"team3/hw.ipynb": 2, "team4/hw.ipynb": 1}, roster=roster)
    scores = column(course.export("canvas", GRADEBOOK), "ID", "HW (55)")
    assert scores == {"101": "4", "102": "4", "103": "3"}


@pytest.mark.parametrize(("heading", "total"), [("Late days", "4"), ("Days late", "1.9")])
def test_an_allowance_of_late_days_on_the_roster_is_no_lateness(course, heading, total):
    course.grade({"a_101_9001_hw.ipynb": notebook("2"), "b_102_9002_hw.ipynb": notebook("2")})
    rows = course.export("csv", f"ID,{heading}\n101,3\n102,0\n", POLICY)
    assert [row["total"] for row in rows] == [total, "4"]


def test_a_worksheets_time_stays_with_the_attempt_that_it_was_given_for(run, course):
    course.file("worksheet.csv", WORKSHEET)
    written(course.folder / "first", MOODLE)
    grade(course.folder / "first", course.grades, roster=course.folder / "worksheet.csv")
    course.file("grades/late.toml", POLICY)
    again = {"Student 001_11_assignsubmission_file/hw.ipynb": 1}
    assert concerns(run("second", again))["late"] == ["Student 001_11_assignsubmission_file"]
    later = course.file(
        "later.csv", WORKSHEET.replace("15 January 2027, 11", "16 January 2027, 11")
    )
    row = run("second", again, roster=later).standings[0]
    assert row.total == 2.3
    with Gradebook.open(course.grades) as book:
        times = [each.listed_arrival for each in book.attempts(row.member.id)]
    assert ["15 January" in each for each in times] == [True, False]


def moodle_times(course):
    first = course.export("csv", late=POLICY)[0]
    return first["total"], first["days_late"]


def test_an_old_worksheet_does_not_take_away_a_resubmissions_lateness(run, course):
    old = course.file("old.csv", WORKSHEET)
    new = course.file("new.csv", WORKSHEET.replace("15 January 2027, 11", "16 January 2027, 11"))
    file = "Student 001_11_assignsubmission_file/hw.ipynb"
    run("first", {file: 1}, roster=old)
    run("second", {file: 2}, roster=new)
    run("first", {file: 1}, roster=old)
    course.export("moodle", WORKSHEET, POLICY)
    assert moodle_times(course) == ("3.3", "1")


def test_a_newer_worksheet_neither_makes_graded_work_late_nor_forgets_its_time(run, course):
    course.grade(MOODLE)
    course.export("moodle", WORKSHEET, POLICY)
    newer = WORKSHEET.replace("15 January 2027, 11", "19 January 2027, 11")
    assert course.export("moodle", newer, POLICY)[0]["Grade"] == "4"
    assert "state the days late in review (1)" in course.said
    without = "".join(line for line in WORKSHEET.splitlines(True) if "Participant 11" not in line)
    grade(course.folder / "download.zip", course.grades, roster=course.file("w.csv", without))
    assert moodle_times(course) == ("4", "0")


def test_a_fresh_download_and_worksheet_together_correct_a_time(run, course):
    files = {"Student 001_11_assignsubmission_file/hw.ipynb": 2}
    run("first", files, roster=course.file("old.csv", WORKSHEET))
    new = course.file("new.csv", WORKSHEET.replace("15 January 2027, 11", "16 January 2027, 11"))
    stale = run("first", {}, roster=new).not_downloaded
    assert stale[:2] == ["Student 001_11_assignsubmission_file", "Student 002 (12)"]
    assert moodle_times(course) == ("4", "0")
    assert stale[0] not in run("again", files, roster=new).not_downloaded
    assert moodle_times(course) == ("3.3", "1")


def test_a_newer_worksheet_does_not_make_a_replacement_late(run, course):
    run(
        "download",
        {"Student 001_11_assignsubmission_file/hw.ipynb": 0},
        roster=course.file("w.csv", WORKSHEET),
    )
    run("by email", {"00001.ipynb": 2})
    newer = WORKSHEET.replace("15 January 2027, 11", "19 January 2027, 11")
    assert course.export("moodle", newer, POLICY)[0]["Grade"] == "4"


def test_a_sheet_with_no_teams_leaves_the_teams_as_they_are(run, course):
    head = "Student,ID,SIS Login ID,Section"
    grouped = f"{head},Group\nA,101,s1,1,Red\nB,102,s2,1,Red\nC,103,s3,1,Blue\n"
    run(
        "first",
        {"red_101_1_hw.ipynb": 0, "c_103_2_hw.ipynb": 2},
        roster=course.file("r.csv", grouped),
    )
    course.export("canvas", f"{head}\nA,101,s1,1\nB,102,s2,1\nC,103,s3,1\n")
    outcome = run("second", {"red_101_900_hw.ipynb": 2})
    assert ([row.total for row in outcome.standings], concerns(outcome)) == ([4, 4, 4], {})
    outcome = run("by email", {"s2.ipynb": 1})
    assert "for them alone" in summary_text(outcome)


def test_an_old_export_does_not_undo_a_change_of_partners(course):
    def export(folder, partners):
        metadata = gradescope_metadata({"submission_7": ("2027-01-15 10:00:00 Z", partners)})
        files = {"submission_metadata.yml": metadata, "submission_7/hw.ipynb": notebook("2")}
        roster = course.file("class.csv", "SID\n00001\n00002\n00003\n")
        return grade(written(course.folder / folder, files), course.grades, roster=roster)

    export("old", [1, 2])
    assert "00002: 4 -> no score" in summary_text(export("new", [1, 3]))
    rows = export("old", [1, 2]).standings
    assert {row.member.name: row.total for row in rows} == {"00001": 4, "00002": None, "00003": 4}


def test_another_homeworks_download_is_refused_whole(run, course):
    ours = replace(RELEASE, assignment_name="hw")
    run("class", {"s1.ipynb": 2}, release=ours)
    other = notebook("1").replace(
        b'"metadata": {}', b'"metadata": {"otter": {"assignment_name": "b"}}'
    )
    wrong = written(course.folder / "wrong", {f"s{n}.ipynb": other for n in (1, 2, 3)})
    with pytest.raises(PengradeError, match="another homework's download"):
        grade(wrong, course.grades, ours)
    assert totals(run("class", {}, release=ours)) == {"s1.ipynb": 4}


def test_a_folder_that_moved_with_its_grades_is_still_the_same_source(tmp_path):
    written(tmp_path / "before", {f"class/s{n}.ipynb": notebook("2") for n in (1, 2)})
    grade(tmp_path / "before/class", tmp_path / "before/grades")
    after = (tmp_path / "before").rename(tmp_path / "after")
    (after / "class/s2.ipynb").unlink()
    assert grade(after / "class", after / "grades").withdrawn == ["s2.ipynb"]


def test_a_new_release_regrades_other_downloads_from_the_gradebook(run, course):
    run("class", {"s1.ipynb": 2, "s2.ipynb": 1})
    shutil.rmtree(course.folder / "class")
    grader = EchoGrader()
    outcome = run("late", {"s3.ipynb": 0}, release=replace(RELEASE, seed=1), grader=grader)
    assert (sorted(grader.sources), concerns(outcome)) == (["0", "1", "2"], {})


@pytest.mark.parametrize("given_to", ["grade", "export"])
def test_a_first_worksheet_that_is_newer_than_the_download_dates_no_work(course, given_to):
    file, policy = "Student 001_11_assignsubmission_file", POLICY.replace("2027", "2021")
    # Student 001 handed in again on the 19th. Student 002 was late, and is in both downloads.
    worksheet = WORKSHEET.replace("15 January 2027, 11", "19 January 2027, 11")
    roster = course.file("worksheet.csv", worksheet.replace("2027", "2021"))

    def download(day, vote):
        files = MOODLE | {f"{file}/hw.ipynb": notebook(vote)}
        dated = {ZipInfo(name, (2021, 1, day, 12, 0, 0)): each for name, each in files.items()}
        (path := course.folder / f"{day}.zip").write_bytes(zipped(dated))
        return path

    outcome = grade(
        download(18, "2"), course.grades, roster=roster if given_to == "grade" else None
    )
    assert outcome.not_downloaded == [file] * (given_to == "grade")
    with pytest.raises(PengradeError, match=rf"came in \(1\):\n  {file}\n"):
        course.export("csv", roster.read_text(), policy)
    assert not grade(download(20, "1"), course.grades, roster=roster).not_downloaded
    assert [row["days_late"] for row in course.export("csv", late=policy)[:2]] == ["4", "2"]
