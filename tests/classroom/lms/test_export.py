import io

import nbformat
import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import file_decision
from pengrade.errors import PengradeError
from tests.helpers.batches import EchoGrader, grade, read_rows
from tests.helpers.downloads import notebook, otter_export, written
from tests.helpers.gradebooks import RELEASE, mark, override
from tests.helpers.lms import GRADEBOOK, GRADESCOPE, MOODLE, WORKSHEET, column, unzipped

HIDDEN_HINT = "Ties go to the nearest neighbour."
CANVAS = {
    "student001_101_9001_hw.ipynb": notebook("2"),
    "student002_LATE_102_9002_hw.zip": otter_export(notebook("0.5")),
    "student003_103_9003_hw.ipynb": b'{"cells": [',
    "student005_105_9005_hw.ipynb": notebook("2"),
    "student009_109_9009_hw.ipynb": notebook("2"),
}


def mark_everyone(course, outcome):
    with Gradebook.open(course.grades) as book:
        for row in outcome.standings:
            if row.written:
                mark(book, row.entry.id, 0)


def test_canvas_round_trip(course):
    mark_everyone(course, course.grade(CANVAS))
    feedback = course.folder / "feedback.zip"
    course.export("canvas", GRADEBOOK, allow_unmarked=False, feedback=feedback, show_hidden=True)
    assert course.output.read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,HW (55)",
        "    Points Possible,,,,,7",
        '"001, Student",101,00001,s1,A,6',
        "'=1+1,102,00002,s2,A,4.5",
    ]
    for part in ["cut off", "005, Student is excused", "9009_hw.ipynb: it matches nobody", "(104)"]:
        assert part in course.said
    assert "not penalised, as there is no --late policy (1)" in course.said

    # Canvas finds the student by the ids in the name, and serves the file under its old name.
    files = unzipped(feedback)
    assert files.keys() == CANVAS.keys()
    as_notebook = nbformat.reads(files["student001_101_9001_hw.ipynb"].decode(), 4)
    nbformat.validate(as_notebook)
    assert "Says that body mass dominates" in as_notebook.cells[0].outputs[0].data["text/html"]
    as_zip = unzipped(io.BytesIO(files["student002_LATE_102_9002_hw.zip"]))
    assert HIDDEN_HINT in as_zip["feedback.html"].decode()


def test_canvas_without_a_roster_uses_the_ids_in_the_file_names(course):
    course.grade(CANVAS)
    rows = course.export("canvas", assignment="Homework (55)")
    assert column(rows, "ID", "Homework (55)") == {"101": "4", "102": "2.5", "105": "4", "109": "4"}


def test_canvas_never_picks_another_assignments_column(course):
    course.grade(CANVAS)
    renamed = GRADEBOOK.replace("HW (55)", "Penguins (55)")
    assert list(course.export("canvas", renamed)[0])[-1] == "hw"
    assert column(course.export("canvas", renamed, assignment="quiz"), "ID", "Quiz (54)") == {
        "101": "2.86",
        "102": "1.79",
        "105": "2.86",
    }
    assert "scaled from 7 points to the LMS's 5" in course.said
    with pytest.raises(PengradeError, match=r"Penguins \(55\)"):
        course.export("canvas", renamed, assignment="Pengiuns")


def test_moodle_round_trip(course):
    mark_everyone(course, course.grade(MOODLE))
    feedback = course.folder / "feedback.zip"
    rows = course.export("moodle", WORKSHEET, allow_unmarked=False, feedback=feedback)
    downloaded = read_rows(course.file("plain.csv", WORKSHEET.lstrip("\ufeff")))
    assert rows == [
        row
        | {"Grade": score}
        | ({"Last modified (grade)": "2037-12-31 23:59"} if score in ("6", "4.5") else {})
        for row, score in zip(downloaded, ["6", "4.5", "6.00", ""], strict=True)
    ]
    files = unzipped(feedback)
    # As Moodle reads a name: the participant, then the plugin.
    assert [name.split("_", 4)[1:] for name in files] == [
        [participant, "assignsubmission", "file", "feedback.html"]
        for participant in ["11", "12", "13"]
    ]
    assert not any(HIDDEN_HINT.encode() in page for page in files.values())


def test_a_translated_worksheet_with_another_maximum(course):
    course.grade(MOODLE)
    worksheet = """ID;Vollständiger Name;Status;Bewertung;Bestwertung;Änderbar;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)
Teilnehmer/in11;Student 001;x;;70,00;Ja;-;-
Teilnehmer/in12;Student 002;x;;70,00;Ja;-;-
"""
    rows = course.export("moodle", worksheet)
    assert column(rows, "ID", "Bewertung") == {"Teilnehmer/in11": "40", "Teilnehmer/in12": "25"}


def test_a_moodle_team_shares_its_grade_and_one_page(course):
    course.grade({"Team A_13_assignsubmission_file/hw.ipynb": notebook("2")})
    worksheet = """Identifier,Full name,Group,Grade,Maximum Grade
Participant 11,Student 001,Team A,,7
Participant 12,Student 002,Team A,,7
Participant 13,Student 003,Team B,,7
"""
    rows = course.export("moodle", worksheet, feedback=course.folder / "f.zip")
    assert [row["Grade"] for row in rows] == ["4", "4", ""]
    assert list(unzipped(course.folder / "f.zip")) == [
        "Team A_13_assignsubmission_file_feedback.html"
    ]


def test_gradescope_round_trip(course):
    course.grade(GRADESCOPE)
    assert column(course.export("csv"), "id", "total") == {"00001": "4", "00002": "4", "00003": "3"}
    rows = course.export("canvas", GRADEBOOK)
    assert column(rows, "ID", "HW (55)") == {"101": "4", "102": "4", "103": "3"}
    assert [row["Grade"] for row in course.export("moodle", WORKSHEET)] == ["4", "4", "3", ""]


def test_a_plain_csv_has_every_part_and_no_silent_zero(course):
    outcome = course.grade(
        {"007.ipynb": notebook("1"), "008.ipynb": b"", "@x.ipynb": notebook("2")}
    )
    with Gradebook.open(course.grades) as book:
        mark(book, outcome.standings[0].entry.id, 1)
    course.export("csv", "ID,Name\n007,A\n008,B\n009,C\n")
    assert course.output.read_text().splitlines() == [
        "id,name,email,file,vote,distance,why,"
        "autograded,written,override,days_late,late_penalty,total,possible,status",
        "007,A,,007.ipynb,1,2,1,3,1,,0,0,4,7,Completed",
        "008,B,,008.ipynb,,,,,,,,,,7,No score: The file is empty.",
        ",,,'@x.ipynb,2,2,,4,0,,0,0,4,7,"
        '"Unmarked, counted as 0: why; matches nobody on the roster"',
        "009,C,,,,,,,,,,,,7,Missing",
    ]


def test_an_override_scores_ungradable_work_but_moodle_takes_nothing_above_its_maximum(course):
    first, _, third = (row.entry.id for row in course.grade(MOODLE).standings)
    with Gradebook.open(course.grades) as book:
        file_decision(
            book.database, "total", "override", entry=book.entry(first), value=8, who="ta"
        )
        override(book, third, 5, reason="Read the PDF", who="ta")
    assert [row["Grade"] for row in course.export("moodle", WORKSHEET)] == ["", "2.5", "5", ""]
    assert "no grade above 7" in course.said


def test_two_submissions_from_one_student_upload_neither(course):
    course.grade(
        {"s1.ipynb": notebook("1"), "00001.ipynb": notebook("2"), "s2.ipynb": notebook("2")}
    )
    assert column(course.export("canvas", GRADEBOOK), "ID", "HW (55)") == {"102": "4"}
    assert "which of their files is the latest" in course.said


@pytest.mark.parametrize(
    ("to", "options", "cause"),
    [
        ("csv", {"allow_unmarked": False}, "why: 2 answers"),
        ("csv", {"show_hidden": True}, "Add --feedback"),
        ("moodle", {}, "Download grading worksheet"),
        ("moodle", {"roster": WORKSHEET.replace("Participant 1", "Participant 9")}, "no score to"),
        ("moodle", {"roster": WORKSHEET.replace("Maximum Grade", "Scale")}, "grade type"),
        ("moodle", {"roster": WORKSHEET.replace("1.00,7.00", "1.00,")}, "not one number"),
        ("canvas", {}, "no Canvas ids"),
    ],
)
def test_a_refusal_writes_nothing(course, to, options, cause):
    course.grade(MOODLE)
    with pytest.raises(PengradeError, match=cause):
        course.export(to, **options)
    assert not course.output.exists()


def test_inputs_are_never_overwritten_and_both_files_are_written_or_neither(course):
    course.grade(MOODLE)
    with pytest.raises(PengradeError, match="file in use"):
        course.export("moodle", WORKSHEET, output=course.folder / "roster.csv")
    with pytest.raises(PengradeError, match=r"Cannot write .*f\.zip"):
        course.export("csv", feedback=course.folder / "absent" / "f.zip")
    assert not course.output.exists()


def test_a_half_regraded_class_is_not_exported(course):
    def interrupt(count):
        raise KeyboardInterrupt

    course.grade(MOODLE)
    other = written(course.folder / "late", {"a.ipynb": notebook("2")})
    fixed = replace(RELEASE, seed=1)
    with pytest.raises(KeyboardInterrupt):
        grade(other, course.grades, fixed, EchoGrader(interrupt))
    with pytest.raises(PengradeError, match="was stopped"):
        course.export("csv")
    # The other download's work is graded again from the gradebook.
    assert grade(other, course.grades, fixed).stored == 3
    assert [row["total"] for row in course.export("csv")] == ["4", "2.5", "", "4"]
