import random
from itertools import combinations

import pytest
from typer.testing import CliRunner

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.course_file import read_course
from pengrade.cli import app
from pengrade.course.folders import add_homework, make_course
from pengrade.errors import PengradeError
from pengrade.records import Handin, Result
from tests.helpers.batches import grade, read_rows
from tests.helpers.downloads import notebook, written
from tests.helpers.gradebooks import SEVERAL, owner, result, rule
from tests.helpers.terms import LATE, Term, timed_handin


def cli(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)))
    return str(done.exception) if done.exception else done.stdout


def test_a_new_course_works_as_it_is_and_with_every_line_turned_on(tmp_path):
    make_course(tmp_path)
    add_homework(tmp_path, "hw05-trees")
    download = written(tmp_path / "in", {"student001_LATE_101_9001_hw.ipynb": notebook("2")})
    for name in ("hw01-data", "hw05-trees"):
        grade(download, tmp_path / "grades" / name)
    said = cli("export", tmp_path, "--to", "csv", "-o", tmp_path / "t.csv", "--allow-unmarked")
    assert "Not graded yet, so left out (3):\n  hw02-knn" in said
    assert [row["total"] for row in read_rows(tmp_path / "t.csv")] == ["57.14"]
    path = tmp_path / "course.toml"
    lines = path.read_text().splitlines()
    on = (
        line.removeprefix("# ") if " = " in line or line.startswith("# [") else line
        for line in lines
    )
    path.write_text("\n".join(on))
    course = read_course(tmp_path)
    assert (course.slip_days, course.penalises, len(course.homeworks)) == (3, True, 5)


def test_each_kind_of_gap(tmp_path):
    term = Term(tmp_path, homeworks=4, students=4, own={1: "weight = 3"})
    term.edit("2020-01-22", "2999-01-22")
    for student in (1, 2, 3):
        term.hand_in(1, student)
    term.hand_in(1, 4, outcome=Result("fault", "Oops"))
    term.hand_in(3, 4)
    term.rule(3, 4, "zero")
    term.hand_in(2, 4)
    term.rule(2, 2, "excuse", reason="Ill")
    term.rule(2, 3, "extend", until="2999-01-01")
    rows = term.export()
    assert [(row["total"], row["status"]) for row in rows.values()] == [
        ("42.86", "hw2: missing, counted as 0; hw3: not due yet"),
        ("57.14", "hw2: excused; hw3: not due yet"),
        ("57.14", "hw2: not due yet; hw3: not due yet"),
        ("", "hw1: no score, so no total. Oops"),
    ]
    assert rows[2]["decisions"] == "hw2: Excused: Ill"
    for words in ("left out (1):\n  hw4", "as 0 (1):\n  Student 001: hw2", "Student 004: hw1"):
        assert words in term.said


def test_an_unmatched_file_keeps_a_missing_student_from_a_zero(tmp_path):
    term = Term(tmp_path, homeworks=1)
    term.hand_in(1, 1)
    with term.grading(1) as book:
        stray = owner(book, book.store(Handin("=who.ipynb"), "x", result(state="untouched")))
    rows = term.export()
    assert [rows[each]["total"] for each in (1, 2, 3)] == ["57.14", "", ""]
    assert rows["'=who.ipynb"]["status"] == "Not on the roster"
    with Gradebook.open(term.grades(1)) as book:
        second = next(each.id for each in book.members() if each.student.id == "s2")
        rule(book, stray, "match", students=(second,))
    assert [row["total"] for row in term.export().values()] == ["57.14", "57.14", "0"]


def test_with_no_roster_nobody_is_taken_to_be_missing(tmp_path):
    term = Term(tmp_path, homeworks=2)
    term.edit('roster = "roster.csv"', "")
    for homework, student in ((1, 1), (1, 2), (2, 1)):
        term.hand_in(homework, student)
    assert [row["total"] for row in term.export().values()] == ["57.14", ""]
    assert "or name a `roster`" in term.said
    term.edit('timezone = "UTC"', 'timezone = "UTC"\nroster = "roster.csv"')
    assert [row["total"] for row in term.export().values()] == ["57.14", "28.57", "0"]


def test_it_waits_for_what_a_single_export_waits_for(tmp_path):
    term = Term(tmp_path)
    term.hand_in(1, 1, outcome=result())
    term.hand_in(2, 1, outcome=result(vote=0, state="untouched", holds=(SEVERAL,)))
    with pytest.raises(PengradeError, match=r"(?s)^hw1: .*unmarked.*\n\nhw2: .*several"):
        term.export()
    assert not term.output.exists()
    status = term.export(allow_unmarked=True)[1]["status"]
    assert status.startswith("hw1: Unmarked, counted as 0: why; hw2: Held: ")
    assert "hw2: out of 7, weight 1; 1 held, unmarked or changed" in term.said


def test_what_the_commands_say_of_a_course(tmp_path):
    term = Term(tmp_path)
    export = ("export", tmp_path, "--to", "csv", "-o")
    assert "is graded yet" in cli(*export, term.output)
    assert "no gradebook yet" in cli("review", tmp_path)
    term.hand_in(2, 1)
    term.hand_in(9, 1)
    assert f"pengrade review {term.grades(2)}\n" in cli("review", tmp_path)
    assert "not listed in course.toml, so left out (1):\n  hw9" in cli(*export, term.output)
    assert "does not apply" in cli("export", term.grades(9), "--to", "csv", "-o", term.output)
    assert "--to canvas is for one" in cli("export", tmp_path, "--to", "canvas", "-o", term.output)
    assert "--late is for one homework" in cli(*export, term.output, "--late", "late.toml")
    for folder in (tmp_path, term.grades(2)):
        for name in ("roster.csv", "course.toml"):
            assert "a file in use" in cli("export", folder, "--to", "csv", "-o", tmp_path / name)
    term.edit("hw1]", "hw01]")
    assert "no such homework in solutions/, dist/ or grades/. Did" in cli(*export, term.output)


def by_the_manual(works, weights, allowance, drop, rate, cap):
    """One student's totals, slip days left, and average for every allowed choice of drops."""
    totals, left = {}, allowance
    for name, (kind, earned, days, extension) in works.items():
        days = max(0, days - extension)
        choices = [
            max(0, earned - 7 * min(cap, rate * d) / 100) for d in (days, max(0, days - left))
        ]
        if kind == "work" and choices[1] > choices[0] + 1e-9:
            left -= min(left, days)
        totals[name] = {"work": max(choices), "zero": 0, "missing": None, "excuse": None}[kind]
    counted = [name for name in works if works[name][0] != "excuse" and weights[name]]
    averages = {}
    for count in range(min(drop, len(counted) - 1) + 1):
        for dropped in combinations(counted, count):
            kept = [name for name in counted if name not in dropped]
            points = sum(weights[name] * (totals[name] or 0) / 7 for name in kept)
            averages[", ".join(dropped)] = 100 * points / sum(weights[name] for name in kept)
    return totals, left, averages


@pytest.mark.parametrize("seed", range(6))
def test_the_term_is_what_the_manual_says(tmp_path, seed):
    chance, homeworks, students = random.Random(seed), range(1, 6), range(1, 21)
    allowance, drop = chance.randrange(1, 6), seed % 4
    rate, cap = chance.choice([5, 10, 25]), chance.choice([30, 100])
    weights = {f"hw{n}": chance.choice([0, 0.1, 1, 1, 2.5, 10]) for n in homeworks}
    top = f"slip_days = {allowance}\ndrop_lowest = {drop}\n{LATE}max_percent = {cap}"
    own = {n: f"weight = {weights[f'hw{n}']}\npercent_per_day = {rate}" for n in homeworks}
    term = Term(tmp_path, top, homeworks=5, students=20, own=own)
    works = {student: {f"hw{n}": None for n in homeworks} for student in students}
    for n in chance.sample(homeworks, 5):
        with term.grading(n) as book:
            ids = {each.student.id: each.id for each in book.members()}
            for student in students:
                kind = chance.choice(["work"] * 7 + ["missing", "excuse", "zero"])
                earned = chance.choice([0, 0.5, 2, 3.25, 5, 7])
                days, extension = chance.choice([0, 0, 1, 2, 3, 8]), chance.choice([0, 0, 1, 2])
                works[student][f"hw{n}"] = kind, earned, days, extension
                number = ids[f"s{student}"]
                if kind != "missing":
                    book.store(timed_handin(n, [student], days), f"{student}", result())
                    details = {"points": earned, "reason": "Why"} if kind == "work" else {}
                    rule(book, number, "override" if details else kind, **details)
                if extension:
                    rule(book, number, "extend", days=extension)
    for student, row in term.export().items():
        totals, left, averages = by_the_manual(works[student], weights, allowance, drop, rate, cap)
        numbers = {name: float(row[name]) if row[name] else None for name in [*totals, "total"]}
        best = max(averages.values(), default=None)
        assert numbers == pytest.approx(totals | {"total": best}, abs=0.0051)
        assert averages.get(row["dropped"]) == pytest.approx(best)
        assert (row["slip_days_used"], row["slip_days_left"]) == (f"{allowance - left}", f"{left}")
