import pytest
from msgspec.structs import replace

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.errors import PengradeError
from tests.helpers.batches import grade, read_rows
from tests.helpers.downloads import notebook, written
from tests.helpers.gradebooks import RELEASE
from tests.helpers.lms import GRADEBOOK
from tests.helpers.terms import LATE, Term, due, roster_text


def graded(term, homework, names, roster=None):
    folder = written(term.folder / f"download{homework}", dict.fromkeys(names, notebook("2")))
    sheet = roster and term.write(roster, f"sheet{homework}.csv")
    report = grade(folder, term.grades(homework), roster=sheet)
    return {row.member.name: bool(row.entry) for row in report.standings if row.member.listed}


def moodle(homework, participants, *, emails=True):
    """A download and its worksheet. Student 001 is two days late."""
    lines = [
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,"
        "Last modified (submission),Last modified (grade)"
    ]
    for student, number in participants.items():
        email = f"student{student:03}@example.invalid" * emails
        when = f"{due(homework).day + 2 * (student == 1)} January 2020 9:00 AM"
        lines.append(f"Participant {number},Student {student:03},{email},Submitted,,7,{when},-")
    names = [f"Student {s:03}_{n}_assignsubmission_file/hw.ipynb" for s, n in participants.items()]
    return names, "\n".join(lines)


def test_grade_takes_the_roster_and_takes_it_again_when_it_changes(tmp_path):
    term = Term(tmp_path, students=2)
    names = ["s1.ipynb", "s3.ipynb"]
    assert graded(term, 1, names) == {"Student 001": True, "Student 002": False}
    term.write(roster_text([1, 3]), "roster.csv")
    assert graded(term, 1, names) == {"Student 001": True, "Student 003": True}


@pytest.mark.parametrize("emails", [True, False])
def test_moodles_ids_change_with_the_assignment_and_its_worksheet_stays(tmp_path, emails):
    term = Term(tmp_path, f"slip_days = 3\n{LATE}", homeworks=2, students=2)
    graded(term, 1, *moodle(1, {1: 11, 2: 12}, emails=emails))
    names, worksheet = moodle(2, {1: 12, 2: 11}, emails=emails)
    graded(term, 2, names, worksheet)
    term.write(roster_text([1, 2, 3]), "roster.csv")
    assert ("Student 003" in graded(term, 2, names)) == emails
    export_grades(term.grades(2), ExportOptions("moodle", term.output, allow_unmarked=True))
    assert [row["Grade"] for row in read_rows(term.output)] == ["3.3", "4"]
    rows = term.export(allow_unmarked=True).values()
    assert [(row["id"], row["hw2"], row["slip_days_used"]) for row in rows] == [
        ("s1", "3.3", "3"),
        ("s2", "4", "0"),
        ("s3", "", "0"),
    ]


def test_namesakes_with_no_address_are_not_told_apart_by_guess(tmp_path):
    term = Term(tmp_path, homeworks=1)
    term.write("ID,Name\ns1,Student 001\ns2,Student 001\n", "roster.csv")
    graded(term, 1, *moodle(1, {1: 11}, emails=False))
    term.export(allow_unmarked=True)
    assert [row["total"] for row in read_rows(term.output)][:2] == ["", ""]


def test_a_homeworks_own_list_of_the_same_kind_stays(tmp_path):
    term = Term(tmp_path)
    teams = "ID,Name,Group\ns1,Student 001,team1\ns2,Student 002,team1\n"
    both = graded(term, 1, ["team1.ipynb"], teams)
    term.write(roster_text([1, 2, 3, 4]), "roster.csv")
    assert graded(term, 1, ["team1.ipynb"]) == both == {"Student 001": True, "Student 002": True}


def test_an_lms_sheet_may_be_the_courses_roster(tmp_path):
    term = Term(tmp_path, homeworks=2)
    term.write(GRADEBOOK, "roster.csv")
    graded(term, 1, ["student001_101_9001_hw.ipynb"])
    graded(term, 2, ["s1.ipynb"])
    term.export(allow_unmarked=True)
    first = read_rows(term.output)[0]
    assert (first["id"], first["hw1"], first["hw2"]) == ("101", "4", "4")


def test_a_canvas_download_still_goes_back_to_canvas_and_its_sheet_joins_it_up(tmp_path):
    term = Term(tmp_path, homeworks=1)
    graded(term, 1, ["student001_101_9001_hw.ipynb"])
    export_grades(term.grades(1), ExportOptions("canvas", term.output, allow_unmarked=True))
    assert (read_rows(term.output)[-1]["ID"], read_rows(term.output)[-1]["hw"]) == ("101", "4")
    assert term.export(allow_unmarked=True)[1]["total"] == ""
    graded(term, 1, ["student001_101_9001_hw.ipynb"], GRADEBOOK)
    assert term.export(allow_unmarked=True)[1]["total"] == "57.14"


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        (None, "`roster` names .*roster.csv, which is not"),
        (moodle(1, {1: 11})[1], "one assignment"),
    ],
)
def test_a_roster_that_cannot_serve_stops_grade_before_it_writes(tmp_path, roster, cause):
    term = Term(tmp_path)
    term.write(roster, "roster.csv") if roster else (tmp_path / "roster.csv").unlink()
    with pytest.raises(PengradeError, match=cause):
        graded(term, 1, ["s1.ipynb"])
    assert not term.grades(1).exists()


def test_a_homework_is_not_graded_into_anothers_folder(tmp_path):
    term = Term(tmp_path)
    with pytest.raises(PengradeError, match=r"This release is hw2.* -o .*hw2"):
        grade(tmp_path / "dist", term.grades(1), replace(RELEASE, name="hw2"))
