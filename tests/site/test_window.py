"""When a student may hand in, and when they see results."""

from datetime import timedelta

import pytest

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.coursework import Coursework
from pengrade.classroom.site.handing_in import why_shut
from pengrade.classroom.site.publishing import publish
from pengrade.classroom.standing.course_file import read_course
from pengrade.errors import PengradeError
from tests.helpers.terms import LATE, Term, due


def window_of(site, who, at):
    course = read_course(site.folder)
    with Gradebook.open(site.grades(1)) as book:
        student = accounts(course)[f"student:{who}"]
        return Coursework(site.store, course, course.homeworks["hw1"], book, student, at)


def test_a_homework_takes_work_from_its_opening_to_the_end_of_its_last_minute(site):
    site.edit("[homeworks.hw1]", "[homeworks.hw1]\nopens = 2020-01-02\ncloses = 2020-01-09")
    opens, closes = due(0) + timedelta(minutes=1), due(1) + timedelta(days=1, minutes=1)
    second = timedelta(seconds=1)
    moments = (opens - second, opens, closes - second, closes)
    assert [not why_shut(window_of(site, "s1", at)) for at in moments] == [False, True, True, False]


def test_an_extension_keeps_it_open_and_unpublished_for_that_student_alone(site):
    site.edit("[homeworks.hw1]", f"{LATE}[homeworks.hw1]\ncloses = 2020-01-08")
    site.rule(1, 1, "extend", days=2)
    publish(site.store, "hw1", "results", "lead")
    seen = [
        window_of(site, who, due(1) + timedelta(days=days))
        for who, days in [("s1", 2), ("s2", 2), ("s1", 3)]
    ]
    assert [(not why_shut(each), each.published) for each in seen] == [
        (True, ""),
        (False, "results"),
        (False, "results"),
    ]


def test_a_homework_cannot_close_before_it_is_due(tmp_path):
    Term(tmp_path, own={1: "closes = 2020-01-07"})
    with pytest.raises(PengradeError, match="`closes` is before `due`"):
        read_course(tmp_path)


def test_lateness_goes_by_the_receipt_whatever_a_times_file_says(site):
    site.write("ID,Days late\ns1,0\n", "times.csv")
    site.edit("[homeworks.hw1]", f'{LATE}[homeworks.hw1]\ntimes = "times.csv"')
    number = site.send("s1").json["id"]
    site.grade_queue()
    assert site.client("s1").get(f"/api/attempts/{number}").json["status"] == "graded"
    assert site.standing(1, 1).late.days > 2000
    assert "Student 001" in site.client("ta1").get("/staff/hw1/students").text
