import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.roster.class_list import read_roster
from pengrade.classroom.standing.concerns import CONCERNS, to_do
from pengrade.classroom.standing.deciding import Ruling, decide
from pengrade.classroom.standing.totals import standing_of, standings
from pengrade.errors import PengradeError
from pengrade.records import Handin, Report, Result, Student
from tests.helpers.batches import grade
from tests.helpers.downloads import notebook, written
from tests.helpers.gradebooks import (
    MARKERS,
    RELEASE,
    TQDM,
    hand_in,
    handin,
    mark,
    owner,
    result,
    rule,
)
from tests.helpers.lms import GRADEBOOK, GRADESCOPE, column, unzipped

POLICY = 'due = 2027-01-15 23:59:00\ntimezone = "UTC"\npercent_per_day = 10\n'


def enrol(book, text):
    path = book.folder / "roster.csv"
    path.write_text(text)
    book.register.remember(read_roster(path))


def student(book, key):
    return next(member.id for member in book.members() if key in (*member.keys, member.name))


def waiting(book):
    found = to_do(standings(book), has_roster=book.has_roster)
    return {key: [row.member.id for row, _ in rows] for key, rows in found.items()}


def questions(**changes):
    return replace(
        result(state="untouched"),
        full=Report(tuple(replace(each, **changes) for each in result().full.questions)),
    )


@pytest.fixture
def troubled(tmp_path):
    """One student for each concern."""
    with Gradebook.for_grading(tmp_path, replace(RELEASE, seed=1)) as book:
        hand_in(book, 1)
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        enrol(book, "ID,Login\n" + "".join(f"{n:03},s{n}\n" for n in range(1, 14)))
        (tmp_path / "late.toml").write_text(POLICY)
        book.store(handin(2), "", Result("fault", "Oops"))
        book.store(handin(3), "", Result("ungradable", "A PDF."))
        hand_in(book, 4, vote=0, holds=(TQDM,))
        book.store(handin(5), "", questions(answered=False, score=0))
        hand_in(book, 6, suspicions=("It reads the tests.",))
        mark(book, hand_in(book, 7, "First"), 0)
        hand_in(book, 7, "Second", attempt=2)
        hand_in(book, 8, "", state="unlocated")
        book.store(handin(9), "", questions(repairs=("A cell was put back.",)))
        book.store(replace(handin(10), late=True), "", result())
        first = hand_in(book, 11, "One")
        rule(book, owner(book, first), "pick", attempt=first)
        hand_in(book, 11, "Two", attempt=2)
        book.store(handin(13), "", result(), likeness=MARKERS)
        hand_in(book, 99)
        yield book


@pytest.mark.parametrize("kind", ["accept", "zero", "excuse"])
def test_one_decision_each_empties_the_list_and_taking_them_back_fills_it(troubled, kind):
    before, scores = waiting(troubled), [row.total for row in standings(troubled)]
    assert {key: len(ids) for key, ids in before.items()} == dict.fromkeys(CONCERNS, 1)
    for key, [who] in before.items():
        rule(troubled, who, kind, concern=key)
    assert waiting(troubled) == {}
    expected = {"accept": scores, "zero": [0] * len(scores), "excuse": [None] * len(scores)}
    assert [row.total for row in standings(troubled)] == expected[kind]
    for row in standings(troubled):
        newest = max(row.decisions.values(), key=lambda each: each.id)
        rule(troubled, row.member.id, "undo", subject=newest.subject)
    assert waiting(troubled).keys() >= before.keys() - {"attempts"}


@pytest.mark.parametrize("question", ["", "vote"])
@pytest.mark.parametrize("key", ["blank", "suspicious", "repaired"])
def test_an_override_takes_a_notebook_off_the_list(troubled, key, question):
    [who] = waiting(troubled)[key]
    rule(troubled, who, "override", points=1, question=question, reason="Looked")
    assert key not in waiting(troubled)


def test_an_acceptance_lapses_with_the_work(book):
    who = owner(book, hand_in(book, 1, suspicions=("Odd.",)))
    rule(book, who, "accept", concern="suspicious")
    hand_in(book, 1, "Other", attempt=2, suspicions=("Odd.",))
    assert waiting(book) == {"suspicious": [who]}


def test_a_zero_for_missing_work_is_questioned_when_the_work_comes(book):
    enrol(book, "ID\n001\n")
    rule(book, who := student(book, "001"), "zero", reason="Nothing came")
    assert (standing_of(book, who).total, waiting(book)) == (0, {})
    hand_in(book, 1)
    assert waiting(book) == {"changed": [who]}
    rule(book, who, "override", points=3, reason="Late, by agreement")
    assert (standing_of(book, who).total, waiting(book)) == (3, {})


def test_a_zero_for_work_that_we_failed_on_is_questioned_once_it_has_a_score(book):
    rule(book, who := owner(book, book.store(handin(1), "digest", Result("fault"))), "zero")
    book.store(handin(1), "digest", result())
    assert waiting(book) == {"changed": [who]}


def test_a_picked_attempt_counts_with_its_own_mark_and_time(book):
    (book.folder / "late.toml").write_text(POLICY + "flagged_days = 2")
    first = hand_in(book, 1, "First", vote=1)
    mark(book, first, 0)
    second = book.store(replace(handin(1, 2), late=True), "other", result("Second"))
    mark(book, second, 1)
    who = owner(book, second)
    assert standing_of(book, who).total == 3.6
    rule(book, who, "pick", attempt=first)
    assert (standing_of(book, who).total, waiting(book)) == (5, {})
    rule(book, who, "undo", subject="attempt")
    assert (standing_of(book, who).total, waiting(book)) == (3.6, {})


def test_a_matched_file_takes_its_marks_along_and_so_do_its_later_versions(book):
    enrol(book, "ID,Name\n001,Student 001\n")
    stray = book.store(Handin("mine.ipynb"), "first", result(vote=1))
    mark(book, stray, 0)
    rule(book, owner(book, stray), "extend", days=2)
    who = student(book, "001")
    rule(book, owner(book, stray), "match", students=(who,))
    [row] = standings(book)
    assert (row.total, row.decisions["extension"].value, waiting(book)) == (5, 2, {})
    book.store(Handin("mine.ipynb"), "second", result())
    enrol(book, "ID,Name\n001,Student One\n")
    assert [(row.total, row.entry.handin.roster_name) for row in standings(book)] == [
        (6, "Student One")
    ]
    rule(book, who, "undo", subject="owner")
    assert waiting(book).keys() == {"missing", "unmatched"}


def test_two_students_with_one_file_name_can_be_parted(book):
    mark(book, book.store(Handin("knn.ipynb"), "first", result("One", vote=1)), 0)
    second = book.store(Handin("knn.ipynb"), "second", result("Two"))
    rule(book, owner(book, second), "match")
    assert [(row.total, row.unmarked) for row in standings(book)] == [(5, []), (4, ["why"])]


def test_decisions_follow_a_student_from_one_roster_to_another_and_back(book):
    enrol(book, "Login,Name\ns1,Student 001\ns4,Student 004\n")
    rule(book, student(book, "s4"), "excuse", reason="Ill")
    for text in (GRADEBOOK, "Login\ns1\n", "SID,Login\n4,S4\n"):
        enrol(book, text)
    assert [(row.excused, row.member.name) for row in standings(book)] == [(True, "004, Student")]


def test_an_lms_number_is_not_taken_for_someone_elses_id(book):
    enrol(book, "ID,Name\n101,Somebody Else\n")
    rule(book, student(book, "101"), "excuse")
    enrol(book, GRADEBOOK)
    assert [row.member.name for row in standings(book) if row.excused] == ["Somebody Else"]


def test_work_and_decisions_stay_with_a_student_who_leaves_the_roster(book):
    enrol(book, "ID\n001\n002\n")
    rule(book, who := owner(book, hand_in(book, 1)), "excuse")
    enrol(book, "ID\n002\n")
    assert standing_of(book, who).excused and not standing_of(book, who).member.listed


def test_stated_days_late_are_one_attempts(book):
    (book.folder / "late.toml").write_text(POLICY + "flagged_days = 3")
    first = book.store(replace(handin(1), late=True), "first", result())
    rule(book, who := owner(book, first), "late", days=0)
    assert standing_of(book, who).total == 4
    book.store(replace(handin(1, 2), late=True), "second", result())
    assert standing_of(book, who).total == 1.9
    rule(book, who, "late", days=1)
    rule(book, who, "pick", attempt=first)
    assert standing_of(book, who).total == 4


def test_a_change_of_team_changes_no_grade_until_a_person_says_so(book):
    teams = "Login,Team\ns1,red\ns2,{}\ns3,{}\ns4,blue\n"
    enrol(book, teams.format("red", "blue"))
    red = book.store(Handin("red"), "red", result("One"))
    blue = book.store(Handin("blue"), "blue", result("Two", vote=0))
    mark(book, red, 0)
    rule(book, student(book, "s4"), "zero", reason="Copied")

    def totals():
        rows = {row.member.name: row for row in standings(book)}
        return [(rows[f"s{n}"].total, bool(rows[f"s{n}"].override)) for n in (1, 2, 3, 4)]

    before = [(6, False), (6, False), (0, True), (0, True)]
    enrol(book, teams.format("blue", "red"))
    moved = [student(book, "s2"), student(book, "s3")]
    assert (totals(), sorted(waiting(book)["attempts"])) == (before, moved)
    assert not standing_of(book, student(book, "s4")).written[0].mark
    enrol(book, teams.format("red", "blue"))
    assert (totals(), waiting(book)) == (before, {})
    enrol(book, teams.format("blue", "red"))
    rule(book, moved[0], "pick", attempt=blue)
    rule(book, moved[1], "accept", concern="attempts")
    assert (totals(), waiting(book)) == ([(6, False), (0, True), (0, True), (0, True)], {})


def test_another_homework_never_takes_the_place_of_an_attempt(book):
    astray = Result("ungradable", "This notebook is for another homework: hw3, not hw.")
    book.store(handin(1, attempt=9), "astray", astray)
    who = owner(book, hand_in(book, 1))
    assert (standing_of(book, who).total, waiting(book)) == (4, {"attempts": [who]})


def test_a_replacement_has_the_time_of_the_attempt_that_was_picked(book):
    enrol(book, "ID,Login\n001,s1\n")
    (book.folder / "late.toml").write_text(POLICY + "flagged_days = 3")
    first = hand_in(book, 1)
    who = owner(book, book.store(replace(handin(1, 2), late=True), "second", result()))
    rule(book, who, "pick", attempt=first)
    rule(book, who, "pick", attempt=book.store(Handin("s1.ipynb"), "mended", result(vote=1)))
    assert standing_of(book, who).total == 3


def test_lists_with_no_id_in_common_know_a_student_by_a_name_of_their_own(book):
    enrol(book, "Name,Email\nStudent 003,c@example.invalid\nStudent 9,d@example.invalid\n")
    for email in ("c@example.invalid", "d@example.invalid"):
        rule(book, student(book, email), "extend", days=2)
    enrol(book, GRADEBOOK)
    assert [row.member.student.id for row in standings(book) if row.decisions] == ["103", ""]


def test_a_number_on_a_class_list_does_not_give_work_to_another_name(book):
    enrol(book, "ID,Name\n001,Student 002\n5,Student 001\n")
    hand_in(book, 1)
    assert waiting(book).keys() == {"unmatched", "missing"}


def test_a_zero_outlasts_the_renaming_of_a_matched_file(course):
    folder = written(course.folder / "in", {"work.ipynb": notebook("2")})
    grade(folder, course.grades, roster=course.file("r.csv", "Login\ns1\n"))
    with Gradebook.open(course.grades) as book:
        rule(book, student(book, "work.ipynb"), "match", students=(student(book, "s1"),))
        rule(book, student(book, "s1"), "zero")
    (folder / "work.ipynb").rename(folder / "s1.ipynb")
    assert [(row.total, row.stale) for row in grade(folder, course.grades).standings] == [(0, [])]


@pytest.mark.parametrize("zeroed", [0, 1])
def test_what_a_student_was_given_alone_does_not_reach_a_new_partner(course, zeroed):
    pair = (Student("001"), Student("002"))
    with Gradebook.for_grading(course.grades, RELEASE) as book:
        alone = [book.store(Handin(f"s{e.id}", "gradescope", (e,)), e.id, result()) for e in pair]
        mark(book, alone[1], 0)
        mark(book, alone[0], 1, comment="For one only")
        rule(book, owner(book, alone[zeroed]), "zero", reason="Private")
        book.store(Handin("joint", "gradescope", pair), "joint", result())
        assert [row.written[0].mark for row in standings(book)] == [None, None]
    rows = course.export("csv", feedback=course.folder / "f.zip", show_hidden=True)
    assert rows[zeroed]["status"] == "Changed since marked: total; Zero: Private"
    told = {
        name[:3]: b"Private" in page for name, page in unzipped(course.folder / "f.zip").items()
    }
    assert told == {"001": zeroed == 0, "002": zeroed == 1}


def test_a_sheet_for_an_upload_takes_nobody_out_of_the_class(course):
    files = {f"s{n}.ipynb": notebook("2") for n in (1, 3)}
    grade(
        written(course.folder / "in", files), course.grades, roster=course.file("r.csv", GRADEBOOK)
    )
    with Gradebook.open(course.grades) as book:
        rule(book, student(book, "s4"), "excuse")
    before = course.export("csv")
    lines = GRADEBOOK.splitlines(keepends=True)
    for section, uploaded in [(lines[3:5], {"101"}), (lines[5:], {"103", "104"})]:
        rows = course.export("canvas", "".join(lines[:3] + section))
        assert column(rows, "ID", "HW (55)").keys() == uploaded
        assert course.export("csv") == before
    with pytest.raises(PengradeError, match="another class's sheet"):
        course.export("canvas", "".join(lines[:3]) + "Student 900,900,900,s900,A,,,\n")
    assert course.export("csv") == before


def test_an_lms_sheet_takes_nobody_off_the_class_list_but_a_new_class_list_does(book):
    enrol(book, "Login\ns1\ns2\ns9\n")
    enrol(book, GRADEBOOK)
    assert len(book.members()) == 6
    rule(book, student(book, "s9"), "zero")
    enrol(book, "Login\ns1\n")
    assert [(row.member.listed, row.total) for row in standings(book)] == [(True, None), (False, 0)]


def test_a_team_shares_an_override_and_an_extension_but_not_an_excusal(book):
    (book.folder / "late.toml").write_text(POLICY)
    team = tuple(Student(f"00{n}") for n in (1, 2, 3))
    when = "2027-01-17T10:00:00+00:00"
    book.store(Handin("submission_7", "gradescope", team, submitted_at=when), "digest", result())
    one, two, three = (member.id for member in book.members())
    rule(book, one, "excuse")
    rule(book, two, "zero", alone=True)
    rule(book, three, "override", points=6, reason="Oral exam")
    assert [row.total for row in standings(book)] == [None, 0, 4.6]
    rule(book, two, "extend", until="2027-01-16")
    rule(book, one, "undo", subject="total")
    assert [row.total for row in standings(book)] == [5.3, 0, 5.3]


def test_a_team_is_never_told_of_one_members_own_score(course):
    course.grade(GRADESCOPE)
    with Gradebook.open(course.grades) as book:
        rule(book, student(book, "00001"), "zero", alone=True, reason="Took no part")
    course.export("csv", feedback=course.folder / "f.zip", show_hidden=True)
    pages = unzipped(course.folder / "f.zip")
    [told] = [name for name, page in pages.items() if b"Took no part" in page]
    assert len(pages) == 3 and "00002" not in told


def test_decisions_and_their_reasons_reach_the_export(course):
    files = {f"s{n}.ipynb": notebook("2") for n in (1, 2)}
    grade(
        written(course.folder / "in", files), course.grades, roster=course.file("r.csv", GRADEBOOK)
    )
    with Gradebook.open(course.grades) as book:
        rule(book, student(book, "s1"), "override", question="vote", points=1, reason="Copied")
        rule(book, student(book, "s2"), "excuse", reason="Ill")
        rule(book, student(book, "s3"), "zero", reason="Nothing came")
        rule(book, student(book, "s4"), "extend", days=3, reason="Away")
    assert [(row["total"], row["status"]) for row in course.export("csv")] == [
        ("3", "Unmarked, counted as 0: why; vote set to 1: Copied"),
        ("", "Excused: Ill"),
        ("0", "Zero: Nothing came"),
        ("", "Missing; Extension of 3 days: Away"),
        ("", "Missing"),
    ]
    assert column(course.export("canvas"), "ID", "HW (55)") == {"101": "3", "102": "EX", "103": "0"}


def test_the_pages_follow_the_policy_of_the_last_export(course):
    course.grade(GRADESCOPE)
    for late, total in [(POLICY, 3.3), (None, 4)]:
        uploaded = course.export("csv", late=late)[0]["total"]
        with Gradebook.open(course.grades) as book:
            assert standings(book)[0].total == float(uploaded) == total
    assert "The last export had --late" in course.said


def test_a_group_is_decided_whole_or_not_at_all(book):
    first, second = (owner(book, hand_in(book, number)) for number in (1, 2))
    seen = {row.member.id: row.version for row in standings(book)}
    rule(book, second, "excuse", who="ta2")
    with pytest.raises(ConflictError, match="ta2 decided on Student 002"):
        decide(book, seen, Ruling("zero"), "ta1")
    assert standing_of(book, first).total == 4


@pytest.mark.parametrize(
    ("kind", "details", "cause"),
    [
        ("override", {"points": 8, "reason": "Why"}, "from 0 to 7"),
        ("override", {"points": 1, "reason": "Why", "question": "why"}, "no score for why"),
        ("extend", {"days": -1}, "whole number of days"),
        ("extend", {"until": "1/2/27"}, "not a date"),
        ("pick", {"attempt": 9}, "no such attempt"),
        ("match", {"students": (9,)}, "no such student"),
        ("award", {"concern": "blank"}, "nothing called"),
    ],
)
def test_a_bad_decision_names_its_cause(book, kind, details, cause):
    with pytest.raises(PengradeError, match=cause):
        rule(book, owner(book, hand_in(book, 1)), kind, **details)
