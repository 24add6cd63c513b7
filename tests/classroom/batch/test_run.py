import shutil

import pytest
from msgspec.structs import replace

from pengrade.classroom.batch.summary import summary_text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.intake.downloads import Parcel
from pengrade.errors import PengradeError
from tests.helpers.batches import EchoGrader, grade, read_rows
from tests.helpers.downloads import notebook, otter_export, written, zipped
from tests.helpers.gradebooks import RELEASE, mark

CLASS = {
    "001.ipynb": notebook("2"),
    "002.zip": otter_export(notebook("1")),
    "003.ipynb": notebook("2"),
    "004.pdf": b"%PDF",
}


@pytest.fixture
def submissions(tmp_path):
    return written(tmp_path / "submissions", CLASS)


@pytest.fixture
def grades(tmp_path):
    return tmp_path / "grades"


def totals(grades):
    rows = read_rows(grades / "final_grades.csv")[1:]
    return {row["file"]: row["total_points_earned"] for row in rows}


def outputs(grades):
    paths = [grades / "final_grades.csv", *(grades / "feedback").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


def interrupted_at(stop):
    def interrupt(count):
        if count == stop:
            raise KeyboardInterrupt

    return EchoGrader(interrupt)


def test_each_submission_gets_a_row_and_a_page_and_copies_are_each_graded(submissions, grades):
    grader = EchoGrader()
    text = summary_text(grade(submissions, grades, grader=grader))
    assert totals(grades) == {
        "001.ipynb": "4.0",
        "002.zip": "3.0",
        "003.ipynb": "4.0",
        "004.pdf": "",
    }
    assert grader.sources == ["2", "1", "2"]
    assert len(list((grades / "feedback").iterdir())) == 4
    assert {path.name: path.read_bytes() for path in submissions.iterdir()} == CLASS
    for part in [
        "graded 3 of 4",
        "004.pdf: The file is a PDF",
        "final_grades.csv",
        "mark 3 written",
    ]:
        assert part in text


def test_a_rerun_starts_no_grader_and_reads_no_notebook(submissions, grades, monkeypatch):
    grade(submissions, grades)
    before, grader, read = outputs(grades), EchoGrader(), []
    real_read = Parcel.read
    monkeypatch.setattr(
        Parcel, "read", lambda self, hw: read.append(self.handin.file) or real_read(self, hw)
    )
    shutil.rmtree(grades / "feedback")
    outcome = grade(submissions, grades, grader=grader)
    assert (grader.started, outcome.unchanged, read) == (False, 4, ["004.pdf"])
    assert outputs(grades) == before


def test_only_changed_content_is_regraded_and_moves_are_shown(submissions, grades):
    grade(submissions, grades)
    grader = EchoGrader()
    written(submissions, CLASS | {"003.ipynb": notebook("0")})
    text = summary_text(grade(submissions, grades, grader=grader))
    assert grader.sources == ["0"]
    assert "Scores that moved (1):\n  003.ipynb: 4 -> 2 (vote -2)" in text
    assert read_rows(grades / "score_changes.csv") == [
        {"file": "003.ipynb", "question": "vote", "before": "2.0", "after": "0.0"}
    ]


def test_a_changed_release_regrades_everyone(submissions, grades):
    grade(submissions, grades)
    grader = EchoGrader()
    grade(submissions, grades, replace(RELEASE, files={"a.csv": b"2"}), grader)
    assert len(grader.sources) == 3


def test_a_fault_has_no_score_and_is_always_retried(submissions, grades):
    written(submissions, {"005.ipynb": notebook("fault")})
    grade(submissions, grades)
    grader = EchoGrader()
    assert "pengrade itself failed" in summary_text(grade(submissions, grades, grader=grader))
    assert (grader.sources, totals(grades)["005.ipynb"]) == (["fault"], "")


def test_a_bug_in_reading_is_our_fault_and_the_batch_goes_on(submissions, grades, monkeypatch):
    real_read = Parcel.read
    monkeypatch.setattr(
        Parcel,
        "read",
        lambda self, hw: 1 / 0 if self.handin.file == "001.ipynb" else real_read(self, hw),
    )
    statuses = [row.entry.summary.status for row in grade(submissions, grades).standings]
    assert statuses == ["fault", "graded", "graded", "ungradable"]


@pytest.mark.parametrize("stop", range(3))
def test_a_stopped_run_goes_on_to_the_same_result(submissions, grades, tmp_path, stop):
    with pytest.raises(KeyboardInterrupt):
        grade(submissions, grades, grader=interrupted_at(stop))
    written(grades, {"feedback/.001-0123456789.html.0123abcd.tmp": b"half a page"})
    grader = EchoGrader()
    grade(submissions, grades, grader=grader)
    grade(submissions, tmp_path / "unbroken")
    assert len(grader.sources) == 3 - stop
    assert outputs(grades) == outputs(tmp_path / "unbroken")


def test_moves_from_before_a_stop_are_still_shown(submissions, grades):
    grade(submissions, grades)
    written(submissions, {"001.ipynb": notebook("0"), "003.ipynb": notebook("1")})
    with pytest.raises(KeyboardInterrupt):
        grade(submissions, grades, grader=interrupted_at(1))
    assert [move.file for move in grade(submissions, grades).moves] == ["001.ipynb", "003.ipynb"]


def test_a_second_run_is_refused_and_the_first_finishes(submissions, grades):
    def second_run(count):
        with pytest.raises(PengradeError, match="already running"):
            grade(submissions, grades)

    assert grade(submissions, grades, grader=EchoGrader(second_run)).stored == 4


def test_a_full_disk_is_a_clear_error_and_loses_nothing(submissions, grades, monkeypatch):
    real_store = Gradebook.store

    def store(book, *arguments, **options):
        [(pages,)] = book.database.run("PRAGMA page_count")
        book.database.run(f"PRAGMA max_page_count = {pages}")
        return real_store(book, *arguments, **options)

    written(submissions, {"003.ipynb": notebook("2", str([n**7 for n in range(9999)]))})
    with monkeypatch.context() as patch, pytest.raises(PengradeError, match="disk is full"):
        patch.setattr(Gradebook, "store", store)
        grade(submissions, grades)
    outcome = grade(submissions, grades)
    assert (outcome.unchanged, outcome.stored) == (2, 2)


def test_submissions_are_read_only_as_the_grader_asks(submissions, grades, monkeypatch):
    read, ahead = [], []
    real_read = Parcel.read
    monkeypatch.setattr(Parcel, "read", lambda self, hw: read.append(self) or real_read(self, hw))
    grade(submissions, grades, grader=EchoGrader(lambda count: ahead.append(len(read) - count)))
    assert ahead == [1, 1, 1]


def test_a_removed_file_leaves_and_comes_back_with_its_marks(submissions, grades):
    first = grade(submissions, grades).standings[0].entry.id
    with Gradebook.open(grades) as book:
        mark(book, first, 0)
    (submissions / "001.ipynb").unlink()
    assert grade(submissions, grades).withdrawn == ["001.ipynb"]
    assert len(totals(grades)) == len(list((grades / "feedback").iterdir())) == 3
    assert grade(written(submissions, CLASS), grades).standings[0].total == 6


def test_a_cut_off_download_does_not_push_the_class_out(tmp_path, grades):
    download = written(tmp_path, {"class.zip": zipped(CLASS)}) / "class.zip"
    grade(download, grades)
    download.write_bytes(zipped(CLASS)[:300])
    with pytest.raises(PengradeError, match="download it again"):
        grade(download, grades)
    assert len(totals(grades)) == 4


def test_one_late_file_joins_the_class(submissions, grades, tmp_path):
    grade(submissions, grades)
    grade(written(tmp_path, {"005.ipynb": notebook("0")}) / "005.ipynb", grades)
    assert "1 kept from other downloads" in summary_text(grade(submissions, grades))
    assert len(totals(grades)) == 5


def test_a_canvas_resubmission_replaces_the_earlier_one(tmp_path, grades):
    grade(written(tmp_path / "1", {"s_101_9001_hw.ipynb": notebook("0")}), grades)
    grade(written(tmp_path / "2", {"s_LATE_101_9002_hw-1.ipynb": notebook("2")}), grades)
    assert totals(grades) == {"s_LATE_101_9002_hw-1.ipynb": "4.0"}


def test_the_roster_and_grades_may_lie_among_the_submissions(submissions):
    written(submissions, {"roster.csv": b"ID,Name\n001,A\n002,B\n004,D\n009,Student 009\n"})
    for _ in range(2):
        outcome = grade(submissions, submissions / "grades", roster=submissions / "roster.csv")
        assert len(outcome.standings) == 5
    assert "nothing handed in (1):\n  Student 009 (009)" in summary_text(outcome)
    assert "Match nobody on the roster (1):\n  003.ipynb" in summary_text(outcome)
    with pytest.raises(PengradeError, match="among the submissions"):
        grade(submissions, submissions)


def test_review_shows_the_rosters_names(tmp_path, grades):
    names = ["onestudent_101_9001_hw.ipynb", "redteam_102_9002_hw.ipynb", "x_109_9003_hw.ipynb"]
    download = written(tmp_path / "in", dict.fromkeys(names, notebook("2")))
    roster = tmp_path / "roster.csv"
    roster.write_text('ID,Name,Group\n101,"One, Student",\n102,Two,Red Team\n103,Three,Red Team\n')
    grade(download, grades)
    outcome = grade(download, grades, roster=roster)
    shown = [row.entry.handin.display_name for row in outcome.standings]
    assert shown == ["One, Student", "Red Team", "Red Team", "x"]
    assert outcome.unchanged == 3


def test_what_was_left_out_is_told_to_the_student(tmp_path, grades):
    grade(written(tmp_path / "in", {"a/hw.ipynb": notebook("2"), "a/old.ipynb": b""}), grades)
    [page] = (grades / "feedback").iterdir()
    assert "Left out: old.ipynb: The file is empty." in page.read_text()


def test_a_file_name_cannot_drive_the_terminal(tmp_path, grades):
    text = summary_text(grade(written(tmp_path / "in", {"\x1b[2Jhw.pdf": b"%PDF"}), grades))
    assert "[2Jhw.pdf" in text
    assert "\x1b" not in text
