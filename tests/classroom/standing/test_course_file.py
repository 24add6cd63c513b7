import re
import shutil
from pathlib import Path

import pytest

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.course_file import read_course
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from pengrade.records import Handin
from tests.helpers.gradebooks import result
from tests.helpers.terms import LATE, Term

ZONE = 'timezone = "Europe/Berlin"\n'
HOMEWORK = "[homeworks.hw1]\ndue = 2027-01-15 23:59:00\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slipdays = 3", "`slipdays` is unknown. Did you mean `slip_days`?"),
        ("percent_per_day = 10", "`percent_per_day` is in the wrong place. Move it under [late]"),
        (f"{ZONE}{HOMEWORK}drop_lowest = 1", "hw1], `drop_lowest` is in the wrong place. Move"),
        (f"{LATE}due = 2027-01-15", "[late], `due` is in the wrong place"),
        ("[extensions]\ns1 = 1", "[homeworks.hw02-knn.extensions]"),
        (f"{LATE}[late.extensions]\ns1 = 2027-01-15", "s1 holds for every homework"),
        (f"{ZONE}{HOMEWORK}[homeworks.hw1.extensions]\nweight = 2", "`weight` is among the"),
        (HOMEWORK, "hw1], `due` needs a zone. At the top, add"),
        ('timezone = "PST8"', "timezone 'PST8' is unknown"),
        (f'{ZONE}[homeworks.hw1]\ndue = "Friday"', "`due` cannot be used: 'Friday' is not a full"),
        (f"{ZONE}[homeworks]\nhw1 = 2027-01-15", "hw1 needs a heading of its own"),
        ('[homeworks."../up"]', "name the homework as its folder"),
        ("[late]\npercent_per_day = 0.1", "[late], percent_per_day = 0.1 looks like a fraction"),
        (f"{LATE}max_percent = 0.5", "max_percent = 0.5 looks like a fraction"),
        ('[late]\npercent_per_day = "10%"', "`percent_per_day` must be a number from 0 to 100"),
        ("[late]\npercent_per_day = 10%\n", "line 2, column 21), in `percent_per_day = 10%`"),
        ("[late]\nmax_percent = 50", "nothing says what lateness costs"),
        (f"{ZONE}{HOMEWORK}weight = -1", "`weight` must be a number, 0 or more"),
        (f"{ZONE}{HOMEWORK}weight = nan", "`weight` must be a number"),
        ("slip_days = 1.5", "`slip_days` must be a whole number"),
        (f"slip_days = 1\n{ZONE}{HOMEWORK}", "slip_days would save nothing"),
        (f"slip_days = 1\n{ZONE}{LATE}{HOMEWORK}", "slip_days needs a roster"),
        (f"drop_lowest = 1\n{ZONE}{HOMEWORK}", "would leave no homework"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_its_fix(tmp_path, text, message):
    (tmp_path / "course.toml").write_text(text)
    with pytest.raises(PengradeError, match=f"course.toml.*{re.escape(message)}"):
        read_course(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "due", ["2027-01-15", "2027-01-15 23:59", '"Jan 15, 2027 11:59pm"', "2027-01-15T22:59:00Z"]
)
def test_a_file_as_people_type_it(tmp_path, due, encoding):
    text = f'name = "Données"\n{ZONE}[homeworks.hw1]\ndue = {due} # Friday\nweight =\xa0"2"\n'
    (tmp_path / "course.toml").write_text(text, encoding, newline="\r\n")
    course = read_course(tmp_path)
    [homework] = course.homeworks.values()
    assert (course.name, homework.weight) == ("Données", 2)
    assert homework.policy.due.isoformat() == "2027-01-15T23:59:00+01:00"


def test_a_homework_lays_its_own_keys_over_the_courses(tmp_path):
    own = 'percent_per_day = 20\ntimes = "t.csv"\n[homeworks.hw1.extensions]\ns2 = "2"'
    term = Term(tmp_path, f"{LATE}[late.extensions]\ns1 = 1\ns2 = 1", own={1: own})
    term.write("ID,Days late\ns3,1\n", "t.csv")
    for homework in (1, 2):
        for student in (1, 2, 3):
            term.hand_in(homework, student, days=2)
    totals = [[term.standing(hw, student).total for student in (1, 2, 3)] for hw in (1, 2)]
    assert totals == [[2.6, 4, 2.6], [3.3, 3.3, 2.6]]


def test_with_no_late_policy_no_time_is_needed(tmp_path):
    term = Term(tmp_path)
    term.hand_in(1, 1, days=2)
    with term.grading(1) as book:
        book.store(Handin("s2.ipynb"), "digest", result(state="untouched"))
    said = export_grades(term.grades(1), ExportOptions("csv", term.output))
    assert "late, but not penalised" in said
    assert [term.standing(1, each).total for each in (1, 2)] == [4, 4]


@pytest.mark.parametrize("name", ["grades/hw1/late.toml", "other.toml"])
@pytest.mark.parametrize(
    ("top", "text", "outcome"),
    [
        ("", "percent_per_day = 10", 2.6),
        (LATE, 'due = 2020-01-08\npercent_per_day = 10.0\nof = "earned"', 3.2),
        (LATE, "percent_per_day = 5", "disagree about `percent_per_day`"),
        (LATE, "due = 2020-01-09", "disagree about `due`"),
        (f"{LATE}extensions.s1 = 1", "extensions.s1 = 2", "disagree about the extension for s1"),
    ],
)
def test_a_policy_file_adds_to_the_course_and_never_overrules_it(
    tmp_path, name, top, text, outcome
):
    term = Term(tmp_path, top)
    term.hand_in(1, 1, days=2)
    path = term.write(text, name)
    options = ExportOptions("csv", term.output, late=path if name == "other.toml" else None)
    if isinstance(outcome, str):
        with pytest.raises(PengradeError, match=outcome):
            export_grades(term.grades(1), options)
    else:
        export_grades(term.grades(1), options)
        assert term.standing(1, 1).total == float(term.export()[1]["hw1"]) == outcome


def lateness_in(folder):
    with Gradebook.open(folder) as book:
        return standings(book)[0].late


def test_the_course_is_found_from_anywhere_and_missed_once_it_is_gone(tmp_path, monkeypatch):
    term = Term(tmp_path / "course", LATE)
    (tmp_path / "disk").mkdir()
    (term.folder / "grades").symlink_to(tmp_path / "disk")
    term.hand_in(1, 1, days=1)
    monkeypatch.chdir(term.grades(1))
    assert lateness_in(Path()).penalty == 0.7
    shutil.copytree(term.folder, tmp_path / "moved")
    assert lateness_in(tmp_path / "moved/grades/hw1").penalty == 0.7
    shutil.copytree(term.grades(1), tmp_path / "alone")
    assert "Put them back in the course" in lateness_in(tmp_path / "alone").unknown
    (tmp_path / "moved/course.toml").write_text("")
    assert "no course.toml lists them" in lateness_in(tmp_path / "moved/grades/hw1").unknown
    shutil.copytree(term.grades(1), term.folder / "grades/hw01")
    assert "no deadline for hw01. Did you mean" in lateness_in(term.folder / "grades/hw01").unknown
