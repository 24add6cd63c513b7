import random
import shutil

import pytest

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.feedback.pages import PublishedPages
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.rubric import edit_item, rubric
from pengrade.classroom.standing import ledger
from pengrade.classroom.standing.course_roster import CourseRoster
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from pengrade.records import Handin, Result
from tests.helpers.batches import read_rows
from tests.helpers.gradebooks import mark, result
from tests.helpers.terms import LATE, Term


@pytest.fixture
def term(tmp_path):
    """Student 001 is two days late twice, and has three slip days."""
    term = Term(tmp_path, f"slip_days = 3\n{LATE}")
    term.hand_in(1, 1, days=2)
    term.hand_in(2, 1, days=2)
    return term


def spent(term, student=1, homeworks=(1, 2)):
    rows = [term.standing(each, student) for each in homeworks]
    assert [row.late.unknown for row in rows] == [""] * len(rows)
    return [row.late.slip_days for row in rows]


def test_the_standing_the_feedback_and_both_exports_agree(term):
    row = term.standing(2, 1)
    assert (spent(term), row.total) == ([2, 1], 3.3)
    with Gradebook.open(term.grades(2)) as book:
        assert "It uses 1 slip day." in PublishedPages(book).page(row)
    said = export_grades(term.grades(2), ExportOptions("csv", term.output))
    assert "Slip days spent (1):\n  Student 001: 1" in said
    assert read_rows(term.output)[0]["slip_days"] == "1"
    assert read_rows(term.output)[0]["total"] == term.export()[1]["hw2"] == "3.3"


@pytest.mark.parametrize(
    ("kind", "details", "days"),
    [
        ("extend", {"days": 1}, [1, 2]),
        ("late", {"days": 5}, [3, 0]),
        ("excuse", {}, [0, 2]),
        ("zero", {}, [0, 2]),
        ("override", {"points": 0, "reason": "Copied"}, [0, 2]),
    ],
)
def test_a_decision_on_an_earlier_homework_shows_at_once(term, kind, details, days):
    assert spent(term) == [2, 1]
    term.rule(1, 1, kind, **details)
    assert spent(term) == days


def test_so_does_a_change_to_any_file(term):
    assert spent(term) == [2, 1]
    term.write("[extensions]\ns1 = 1\n", "grades/hw1/late.toml")
    assert spent(term) == [1, 2]
    term.write('times = "times.csv"', "grades/hw1/late.toml")
    for days in (3, 0):
        term.write(f"ID,Days late\ns1,{days}\n", "grades/hw1/times.csv")
        assert spent(term) == [days, 0 if days else 2]
    term.edit("slip_days = 3", "slip_days = 1")
    assert spent(term) == [0, 1]


def test_and_a_gradebook_that_is_restored_or_remade(term, tmp_path):
    shutil.copytree(term.grades(1), tmp_path / "backup")
    term.rule(1, 1, "extend", days=1)
    assert spent(term) == [1, 2]
    shutil.copytree(tmp_path / "backup", term.grades(1), dirs_exist_ok=True)
    term.rule(1, 1, "late", days=3)
    assert spent(term) == [3, 0]


def test_marks_decide_whether_slip_days_help_and_cost_no_whole_class(term, monkeypatch):
    # Nine days late, or six after slip days, takes all of 4 points and leaves some of 6.
    entry = term.hand_in(1, 2, days=9, outcome=result())
    term.hand_in(2, 2, days=2)
    assert spent(term, 2) == [0, 2]
    with Gradebook.open(term.grades(1)) as book:
        with monkeypatch.context() as patch:
            patch.setattr(CourseRoster, "identities", None)
            mark(book, entry, 0)
            assert spent(term, 2) == [3, 0]
        edit_item(book.database, rubric(book.database, "why")[0].id, points=0.1, who="ta1")
    assert spent(term, 2) == [0, 2]


@pytest.mark.parametrize("own", ["percent_per_day = 0", "max_percent = 10"])
def test_none_are_spent_where_they_would_save_nothing(tmp_path, own):
    term = Term(tmp_path, f"slip_days = 3\n{LATE}", own={1: own})
    term.hand_in(1, 1, days=4)
    term.hand_in(2, 1, days=3)
    assert spent(term) == [0, 3]


def test_a_teammate_spends_their_own(term):
    term.hand_in(3, 1, 2, days=2)
    assert [term.standing(3, each).total for each in (1, 2)] == [2.6, 4]


@pytest.mark.parametrize(
    ("handin", "outcome", "cause"),
    [
        (Handin("s2.ipynb"), result(), "lateness in hw1 is unknown"),
        (Handin("who.ipynb"), result(), "hw1 has late work that matches nobody"),
        (Handin("s2.ipynb"), Result("fault", "Oops"), "lateness in hw1 is unknown"),
    ],
)
def test_unknown_lateness_is_not_guessed_for_the_next_homework(term, handin, outcome, cause):
    with term.grading(1) as book:
        book.store(handin, "digest", outcome)
    term.hand_in(2, 2, days=1)
    term.hand_in(2, 3)
    assert (spent(term), spent(term, 3, [2])) == ([2, 1], [0])
    with pytest.raises(PengradeError, match=f"cannot be counted for Student 002: .*{cause}"):
        export_grades(term.grades(2), ExportOptions("csv", term.output))


def test_late_work_that_we_failed_on_waits_for_a_decision(term):
    term.hand_in(1, 2, days=3, outcome=Result("fault", "Oops"))
    term.hand_in(2, 2, days=1)
    assert "late, and has no score yet" in term.standing(2, 2).late.unknown
    term.rule(1, 2, "override", points=5, reason="Read it")
    assert spent(term, 2) == [3, 0]


def test_an_earlier_homework_must_be_graded_unless_none_are_left(tmp_path):
    term = Term(tmp_path, f"slip_days = 3\n{LATE}")
    for student, days in ((1, 3), (2, 1)):
        term.hand_in(1, student, days=days)
        term.hand_in(3, student, days=1)
    assert spent(term, 1, [1, 3]) == [3, 0]
    assert "hw2 is due earlier, and is not graded yet" in term.standing(3, 2).late.unknown


def test_a_homework_with_no_deadline_holds_nothing_up_until_it_is_graded(term):
    term.write(term.path.read_text() + "[homeworks.hw4]\n")
    assert spent(term) == [2, 1]
    term.hand_in(4, 1)
    assert "[homeworks.hw4] has no `due`" in term.standing(2, 1).late.unknown


@pytest.mark.parametrize("seed", range(3))
def test_what_is_kept_is_always_what_a_new_process_would_find(term, seed, monkeypatch):
    chance = random.Random(seed)
    for student in (2, 3):
        term.hand_in(2, student, days=3)
    with term.grading(1) as book:
        book.store(Handin("who.ipynb"), "digest", result())
    for _ in range(25):
        student, days = chance.randint(1, 3), chance.choice([0, 1, 2, 9])
        kind = chance.choice(["hand in", "mark", "mark", "extend", "late", "excuse", "undo"])
        row = term.standing(1, student)
        if kind == "hand in":
            term.hand_in(1, student, days=days, outcome=chance.choice([result(), Result("fault")]))
        elif kind == "mark" and row.written:
            with Gradebook.open(term.grades(1)) as book:
                mark(book, row.entry.id, *chance.choice([(), (0,)]))
        elif kind == "undo" and row.decisions:
            term.rule(1, student, kind, subject=chance.choice(sorted(row.decisions)))
        elif kind in ("extend", "excuse") or (kind == "late" and row.entry):
            term.rule(1, student, kind, days=days)
        with Gradebook.open(term.grades(2)) as book, monkeypatch.context() as patch:
            kept = standings(book)
            patch.setattr(ledger, "_kept", {})
            assert kept == standings(book)


def test_a_student_who_left_the_roster_keeps_their_count(term):
    term.write("ID,Name\ns2,Student 002\n", "roster.csv")
    term.hand_in(2, 2)
    assert spent(term) == [2, 1]
