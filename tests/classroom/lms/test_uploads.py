import csv
from datetime import datetime

import pytest

from pengrade.classroom.lms.feedback_zip import write_feedback_zip
from pengrade.classroom.lms.grades import Grade, Target
from pengrade.classroom.lms.registry import LMS_BY_NAME
from pengrade.errors import PengradeError
from pengrade.records import Handin, Student
from tests.helpers.lms import (
    BRIGHTSPACE_GRADES,
    GRADE_CENTER,
    GRADEBOOK,
    WORKSHEET,
    roster_of,
    unzipped,
)

SHEETS = {
    "canvas": GRADEBOOK,
    "moodle": WORKSHEET,
    "blackboard": GRADE_CENTER,
    "brightspace": BRIGHTSPACE_GRADES,
}


@pytest.fixture
def export(tmp_path):
    """Upload a total or "excused" for each of a sheet's first students, and read the file."""

    def run(to, sheet, *totals, note="", possible=7, homework="hw", assignment=None):
        roster, lms = roster_of(sheet), LMS_BY_NAME[to]
        grades = [
            Grade(each.student, each, None, None if out else total, excused=out, note=note)
            for each, total in zip(roster.people, totals, strict=False)
            for out in [total == "excused"]
        ]
        upload = lms.upload(grades, Target(homework, possible, assignment), roster)
        lms.write(upload, tmp_path / "upload.csv")
        with (tmp_path / "upload.csv").open(encoding="utf-8", newline="") as file:
            return upload, list(csv.reader(file))

    return run


def test_canvas_takes_an_excusal_and_a_zero_with_no_work(export):
    upload, rows = export("canvas", GRADEBOOK, "excused", 0, None, note="Nothing handed in.")
    assert [(row[1], row[-1]) for row in rows[2:]] == [("101", "EX"), ("102", "0")]
    assert upload.left_out == ["003, Student (103): no score. Nothing handed in."]


@pytest.mark.parametrize(
    ("to", "remedy"), [("moodle", "Excluded"), ("blackboard", "Exempt"), ("brightspace", "Exempt")]
)
def test_an_excusal_that_no_upload_can_carry_is_listed(export, to, remedy):
    upload, _ = export(to, SHEETS[to], "excused", 3)
    [line] = upload.left_out
    assert line.startswith("Student 001")
    assert remedy in line
    assert upload.count == 1


@pytest.mark.parametrize("to", SHEETS)
def test_scores_are_scaled_to_the_lms_and_out_of_agrees(export, to):
    lms, roster = LMS_BY_NAME[to], roster_of(SHEETS[to])
    upload, rows = export(to, SHEETS[to], 45, possible=70)
    assert any("4.5" in row for row in rows)
    assert upload.out_of == lms.out_of(roster, Target("hw", 70)) == 7
    assert lms.out_of(roster, Target("hw", 7)) is None


@pytest.mark.parametrize("to", ["moodle", "blackboard", "brightspace"])
def test_another_sheet_is_refused(export, to):
    with pytest.raises(PengradeError, match="--roster"):
        export(to, GRADEBOOK, 3)


def test_moodle_takes_the_rows_after_a_feedback_upload_or_an_earlier_worksheet(export):
    # Moodle skips a row if it touched the grade after the row's time, and "-" is the year 1970.
    _, rows = export("moodle", WORKSHEET, 3, None)
    modified = rows[0].index("Last modified (grade)")
    assert datetime.fromisoformat(rows[1][modified]).year > 2035
    assert rows[2][modified] == "-"


def test_moodles_cells_go_back_as_they_were_and_reasons_fill_only_empty_comments(export):
    worksheet = """ID,Nome,Telefono,Stato,Voto,Max,Data (consegna),Testo,Data (voto),Commenti
Partecipante 11,Student 001,+39 1,x,,7,-,- punto,-,- bene
Partecipante 12,Student 002,,x,,7,-,=cmd(1),-,
Partecipante 13,Student 003,,x,,7,-,,-,=ok
"""
    upload, rows = export("moodle", worksheet, 3, 4, note="=Overridden: k < 3")
    assert [(row[2], row[4], row[7], row[9]) for row in rows[1:]] == [
        ("+39 1", "3", "- punto", "- bene"),
        ("", "4", "'=cmd(1)", "'=Overridden: k &lt; 3"),
        ("", "", "", "=ok"),
    ]
    assert (
        "Student 001 (11): the LMS's comment is kept, and lacks: =Overridden: k < 3" in upload.notes
    )


def test_blackboard_keeps_comments_and_takes_reasons_as_grading_notes(export):
    sheet = """Last Name,First Name,Username,HW [Total Pts: 7 Score] |55,\
Grading Notes,Notes Format,Feedback to Learner,Feedback Format
001,Student,s1,,,,- good,SMART_TEXT
002,Student,s2,,- seen,SMART_TEXT,,
"""
    _, rows = export("blackboard", sheet, 3, 4, note="Regraded")
    assert [row[2:] for row in rows[1:]] == [
        ["s1", "3", "Regraded", "HTML", "- good", "SMART_TEXT"],
        ["s2", "4", "- seen", "SMART_TEXT", "", ""],
    ]


def test_blackboard_never_makes_a_new_column_or_fills_one_that_is_not_in_points(export):
    with pytest.raises(PengradeError, match=r"(?s)--assignment.*Quiz \[") as refusal:
        export("blackboard", GRADE_CENTER, 3, homework="knn")
    assert "up to" not in str(refusal.value)
    assert export("blackboard", GRADE_CENTER, 7, assignment="quiz")[1][1][-1] == "5"
    percentages = GRADE_CENTER.replace("7 Score", "7 Percentage")
    with pytest.raises(PengradeError, match="Primary Display"):
        export("blackboard", percentages, 3)
    assert LMS_BY_NAME["blackboard"].out_of(roster_of(percentages), Target("hw", 70)) is None


def test_a_translated_grade_center(export):
    sheet = "Apellidos,Nombre,Usuario,HW [Puntos totales: 3,5 Puntuación] |55\n001,Student,s1,\n"
    _, rows = export("blackboard", sheet.replace(",", "\t").replace("3\t5", "3,5"), 7)
    assert rows[1] == ["001", "Student", "s1", "3.5"]


def test_brightspace_says_what_it_will_cap_and_never_picks_another_item(export):
    upload, rows = export("brightspace", BRIGHTSPACE_GRADES, 8)
    assert rows[1] == ["#00001", "#s1", "8", "#"]
    assert any("lowers 8 to 7" in note for note in upload.notes)
    assert (
        export("brightspace", BRIGHTSPACE_GRADES, 3, homework="knn")[1][0][2] == "knn Points Grade"
    )


@pytest.mark.parametrize(
    ("to", "handin", "names"),
    [
        ("canvas", Handin("a_1_9_hw.ipynb", "canvas", (Student("1"),)), ["a_1_9_hw.ipynb"]),
        (
            "moodle",
            Handin("f", "moodle", (Student("13", "Team A"),)),
            ["Team A_13_assignsubmission_file_feedback.html"],
        ),
        (
            "brightspace",
            Handin("7-9 - A - Jan 9, 2027 900 AM - hw.ipynb", "brightspace", (Student("7"),)),
            ["7-9 - A - Jan 9, 2027 900 AM/feedback.html"],
        ),
        # Moodle would take a participant's id for that of a group, and show the page to it.
        ("moodle", Handin("teama"), []),
        ("moodle", Handin("f", "moodle", (Student("0", "Default group"),)), []),
        ("canvas", None, []),
    ],
    ids=range(6),
)
def test_a_team_gets_one_page_or_is_listed(tmp_path, to, handin, names):
    roster = roster_of("Identifier,Group,Grade\nParticipant 11,Team A,\nParticipant 12,Team A,\n")
    pages = [(Grade(each.student, each, handin, 3), "<main></main>") for each in roster.people]
    undelivered = write_feedback_zip(tmp_path / "f.zip", to, pages)
    assert list(unzipped(tmp_path / "f.zip")) == names
    assert len(undelivered) == (0 if names else 2)
