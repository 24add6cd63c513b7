"""From a download and its sheet to the upload. test_export.py has more of Canvas and Moodle."""

import pytest

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.deciding import Ruling, decide
from tests.helpers.batches import grade
from tests.helpers.downloads import notebook, written
from tests.helpers.lms import (
    BLACKBOARD,
    BRIGHTSPACE,
    BRIGHTSPACE_GRADES,
    GRADE_CENTER,
    GRADEBOOK,
    GRADESCOPE,
    GRADESCOPE_GRADES,
    MOODLE,
    WORKSHEET,
    column,
    unzipped,
)

LATE = 'due = 2027-01-15 23:59:00\ntimezone = "America/Los_Angeles"\npercent_per_day = 10\n'
ON_BLACKBOARD = ("Username", "HW [Total Pts: 7 Score] |55")
ON_BRIGHTSPACE = ("Username", "HW Points Grade <Numeric MaxPoints:7 Weight:10>")


def rule(course, name, ruling):
    with Gradebook.open(course.grades) as book:
        [member] = [each for each in book.members() if each.name == name]
        decide(book, {member.id: None}, ruling, "ta")


def test_blackboard_as_xls_with_the_latest_attempt_and_its_time(course):
    course.grade(BLACKBOARD)
    sheet, upload = course.folder / "gc.xls", course.folder / "upload.xls"
    sheet.write_text(GRADE_CENTER.replace(",", "\t"), "utf-16")
    late, feedback = course.file("late.toml", LATE), course.folder / "f.zip"
    options = ExportOptions("blackboard", upload, sheet, None, late, True, feedback)
    export_grades(course.grades, options)
    rows = [line.split("\t") for line in upload.read_text("utf-16").splitlines()]
    assert [(row[2], row[-1]) for row in rows] == [ON_BLACKBOARD, ("s_1", "4"), ("s_2", "1.1")]
    assert [name.split("-")[0] for name in unzipped(feedback)] == [
        "Student_001_s_1",
        "Student_002_s_2",
    ]


def test_brightspace_with_the_latest_attempt_its_time_and_a_zero(course):
    course.grade(BRIGHTSPACE)
    course.export("brightspace", BRIGHTSPACE_GRADES)
    rule(course, "Student 003", Ruling("zero"))
    course.export("brightspace", late=LATE, feedback=course.folder / "f.zip")
    assert course.output.read_text().splitlines() == [
        f"OrgDefinedId,Username,{ON_BRIGHTSPACE[1]},End-of-Line Indicator",
        "#00001,#s1,4,#",
        "#00002,#s2,1.1,#",
        "#00003,#s3,0,#",
    ]
    assert list(unzipped(course.folder / "f.zip")) == [
        "71-9 - Student 001 - Jan 15, 2027 1110 PM/feedback.html",
        "72-9 - Student 002 - Jan 17, 2027 1205 AM/feedback.html",
    ]


@pytest.mark.parametrize(
    ("to", "sheet", "columns"),
    [
        ("csv", None, ("id", "total")),
        ("canvas", GRADEBOOK, ("ID", "HW (55)")),
        ("blackboard", GRADE_CENTER, ON_BLACKBOARD),
        ("brightspace", BRIGHTSPACE_GRADES, ON_BRIGHTSPACE),
    ],
    ids=["csv", "canvas", "blackboard", "brightspace"],
)
def test_gradescope_with_its_own_sheet_goes_to_any_other(course, to, sheet, columns):
    roster = course.file("gradescope.csv", GRADESCOPE_GRADES)
    grade(written(course.folder / "in", GRADESCOPE), course.grades, roster=roster)
    scores = column(course.export(to, sheet, LATE), *columns)
    assert [score for score in scores.values() if score] == ["4", "4", "1.6"]


def test_decisions_reach_moodle_and_canvas_each_in_its_way(course):
    course.grade(MOODLE)
    course.export("moodle", WORKSHEET)
    rule(course, "Student 001", Ruling("override", "Regraded in person", points=5))
    rule(course, "Student 002", Ruling("excuse", "Ill"))
    first, second, *_ = course.export("moodle")
    assert (first["Grade"], second["Grade"]) == ("5", "1.00")
    assert "Regraded in person" in first["Feedback comments"]
    assert "tick Excluded" in course.said
    assert column(course.export("canvas", GRADEBOOK), "ID", "HW (55)") == {"101": "5", "102": "EX"}


def test_repositories_and_a_teams_folder_with_a_roster_that_has_both(course):
    course.grade({"team3/hw.ipynb": notebook("2"), "hw05-trees-s3/hw.ipynb": notebook("1")})
    rows = course.export("csv", "Login,Team\ns1,Team 3\ns2,Team 3\ns3,\n")
    assert column(rows, "id", "total") == {"s1": "4", "s2": "4", "s3": "3"}


def test_a_moodle_team_in_a_dutch_worksheet_gets_its_own_grade(course):
    course.grade({"Team A_13_assignsubmission_file/hw.ipynb": notebook("2")})
    worksheet = """ID,Volledige naam,Status,Groep,Cijfer,Maximum,Gewijzigd (inzending),\
Gewijzigd (cijfer),Feedback
Deelnemer 11,Student 001,x,Team A,,"7,00",-,-,- bene
Deelnemer 12,Student 002,x,Team A,,"7,00",-,-,
Deelnemer 13,Student 003,x,Team B,,"7,00",-,-,
"""
    rows = course.export("moodle", worksheet)
    assert [(row["Cijfer"], row["Feedback"]) for row in rows] == [
        ("4", "- bene"),
        ("4", ""),
        ("", ""),
    ]
