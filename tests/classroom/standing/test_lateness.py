import pytest

from pengrade.errors import PengradeError
from tests.helpers.downloads import notebook
from tests.helpers.lms import (
    GRADEBOOK,
    GRADESCOPE,
    MOODLE,
    WORKSHEET,
    column,
    unzipped,
)

POLICY = 'due = 2027-01-15 23:59:00\ntimezone = "America/Los_Angeles"\npercent_per_day = 10\n'
CANVAS = {
    "student001_101_9001_hw.ipynb": notebook("2"),
    "student002_LATE_102_9002_hw.ipynb": notebook("2"),
}


def late_row(course, cell, heading="Submitted at", policy=POLICY, more=""):
    course.grade(CANVAS)
    course.file("times.csv", f'ID,{heading}\n102,"{cell}"\n')
    on_time, late = course.export("csv", late=f'{policy}times = "times.csv"\n{more}')
    assert on_time["total"] == "4"
    return late


@pytest.mark.parametrize(
    ("time", "more", "days"),
    [
        ("2027-01-15 23:59:59", "", 0),
        ("2027-01-16 00:00", "", 1),
        ("2027-01-16T07:59:00Z", "", 0),
        ("2027-01-16 09:00 GMT+1", "", 1),
        ("2027-01-16 08:59 GMT+1", "", 0),
        ("Jan 16, 2027 11:59pm PST", "", 1),
        ("17/01/2027 00:00", "", 2),
        ("Montag, 1. März 2027, 10:00", "", 45),
        ("martes, 19 de enero de 2027, 00:10", "", 4),
        ("lundi 1er février 2027, 10:00", "", 17),
        ("zaterdag, 16 januari 2027, 11:59 PM", "", 1),
        ("1/17/27 0:00", "", 2),
        ("01.02.2027 12:00", "day_first = true", 17),
        ("01/02/2027 12:00", "day_first = false", 0),
        ("2027-02-01 12:00", "day_first = true", 17),
        ("2027-01-16 00:09", "grace_minutes = 10", 0),
        ("2027-01-18 12:00", "[extensions]\n102 = 2", 1),
        ("2027-01-18 12:00", "[extensions]\n102 = 2027-01-18", 0),
        ("2027-01-18 12:00", "[extensions]\n102 = 2027-01-18 11:00:00", 1),
        ("2027-01-18 12:00", "[extensions]\n101 = 5", 3),
    ],
)
def test_days_late(course, time, more, days):
    assert late_row(course, time, more=more)["days_late"] == str(days)


def test_a_day_stays_a_day_when_the_clocks_go_back(course):
    policy = POLICY.replace("2027-01-15", "2026-10-31")
    assert late_row(course, "2026-11-01 23:30", policy=policy)["days_late"] == "1"


@pytest.mark.parametrize(
    ("days", "more", "total"),
    [
        ("2", "", "2.6"),
        ("1,5", "", "2.6"),
        ("2", 'of = "earned"', "3.2"),
        ("9", "", "0"),
        ("9", "max_percent = 50", "0.5"),
        ("3", "[extensions]\n102 = 2027-01-17", "3.3"),
    ],
)
def test_penalties(course, days, more, total):
    assert late_row(course, days, "Days late", more=more)["total"] == total


@pytest.mark.parametrize(
    ("time", "more", "cause"),
    [
        ("01/02/2027 12:00", "", "line 2: .* day or the month"),
        ("2027-01-16", "", "not a full date and time"),
        ("16 Jan 12:00", "", "not a full date and time"),
        ("2027-01-16 12:00 EST", "", "EST .* not the late policy's timezone"),
        ("", "", "needs to know when"),
        ("2027-01-18 12:00", "[extensions]\n120 = 2", "match nobody.*\n  120"),
        ("2027-01-18 12:00", "[extensions]\n102 = -1", "whole number of days"),
        ("2027-01-18 12:00", "[extensions]\na.b = 1", "needs quotes"),
        ("2027-01-18 12:00", "grace = 5", "`grace` is unknown. Did you mean `grace_minutes`"),
    ],
)
def test_a_penalty_is_never_a_guess(course, time, more, cause):
    with pytest.raises(PengradeError, match=cause):
        late_row(course, time, more=more)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("due = 2027-01-15\npercent_per_day = 10", "needs a zone"),
        (POLICY.replace("Los_Angeles", "Nowhere"), "is unknown"),
        (POLICY.replace("= 10", "= 0.1"), "looks like a fraction"),
        ("percent_per_day = ten", "line 1"),
        ("percent_per_day = 10", "needs `due`"),
    ],
)
def test_a_bad_policy_names_the_cause(course, policy, cause):
    course.grade(GRADESCOPE)
    with pytest.raises(PengradeError, match=cause):
        course.export("csv", late=policy)


def test_the_policy_in_grades_applies_afresh_at_each_export(course):
    course.grade(CANVAS)
    policy = "percent_per_day = 10\nflagged_days = 1\n"
    course.file("grades/late.toml", policy)
    feedback = course.folder / "f.zip"
    assert course.export("csv", feedback=feedback, show_hidden=True)[1]["total"] == "3.3"
    assert b"3.3" in list(unzipped(feedback).values())[1]
    course.file("grades/late.toml", policy + "[extensions]\nS2 = 1\ns4 = 1")
    assert column(course.export("canvas", GRADEBOOK), "ID", "HW (55)")["102"] == "4"


def test_a_times_file_may_use_any_id_that_the_roster_knows(course):
    course.grade(CANVAS)
    course.file("times.csv", "Login,Days late\ns2,1\n")
    policy = POLICY + 'times = "times.csv"'
    assert column(course.export("canvas", GRADEBOOK, policy), "ID", "HW (55)")["102"] == "3.3"
    course.file("times.csv", "Login,Days late\nz2,1\n")
    with pytest.raises(PengradeError, match="line 2 matches no one submission"):
        course.export("canvas", late=policy)


def test_moodles_worksheet_gives_the_times(course):
    course.grade(MOODLE)
    with pytest.raises(PengradeError, match="needs to know when"):
        course.export("csv", late=POLICY)
    rows = course.export("moodle", WORKSHEET, POLICY)
    assert [row["Grade"] for row in rows][:2] == ["4", "1.1"]
    assert [row["total"] for row in course.export("csv", late=POLICY)][:2] == ["4", "1.1"]


def test_gradescopes_times_apply_and_a_group_has_its_longest_extension(course):
    course.grade(GRADESCOPE)
    policy = POLICY.replace("01-15", "01-14")
    assert [row["days_late"] for row in course.export("csv", late=policy)] == ["1", "1", "3"]
    policy += '[extensions]\n"student002@example.invalid" = 1'
    assert [row["days_late"] for row in course.export("csv", late=policy)] == ["0", "0", "3"]
