import pytest

from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import open_submissions
from pengrade.classroom.roster.matching import Finder
from pengrade.records import Handin
from tests.helpers.downloads import notebook, written
from tests.helpers.lms import BRIGHTSPACE_GRADES, GRADE_CENTER, GRADEBOOK, roster_of
from tests.helpers.toy import RELEASE

LOGINS = """ID,Login,Name,Team
1001,s1,Student 001,Team 3
1002,s-two,Student 002,Team 3
1003,two,Student 003,4
2026,red,Student 004,Team 30
5,s5,Student Red,
"""
TEAMS = """ID,Volledige naam,E-mailadres,Status,{},Cijfer,Maximum cijfer,Te wijzigen,\
Laatst gewijzigd (inzending),Laatst gewijzigd (cijfer),Feedbackcommentaar
Deelnemer 11,Student 001,s1@example.invalid,Ingestuurd,Team A,,"7,00",Ja,-,-,
Deelnemer 12,Student 002,s2@example.invalid,Ingestuurd,Team A,,"7,00",Ja,-,-,
Deelnemer 13,Student 003,s3@example.invalid,Ingestuurd,Team B,,"7,00",Ja,-,-,
"""


def ids(roster, handin):
    return [person.student.id for person in Finder(roster_of(roster)).owners(handin)]


def owners(tmp_path, roster, *names):
    """For each attempt in a download of these names."""
    written(tmp_path, dict.fromkeys(names, notebook()))
    with open_submissions(tmp_path, LazyHomework(RELEASE)) as parcels:
        return [ids(roster, parcel.handin) for parcel in parcels]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("team3", ["1001", "1002"]),
        ("hw05-trees-Team_3.zip", ["1001", "1002"]),
        ("hw05-trees-team-30", ["2026"]),
        ("team4", ["1003"]),
        ("hw05-trees-s1", ["1001"]),
        ("hw05-trees-s-two", ["1002"]),
        ("s1/hw02-knn.ipynb", ["1001"]),
        ("5/hw02-knn.ipynb", ["5"]),
        ("red/hw02-knn.ipynb", ["2026"]),
        ("hw_02_1003_x.ipynb", ["1003"]),
        ("s1_1001.py", ["1001"]),
        ("team3/s1.ipynb", ["1001"]),
        ("s1_2026_11_02T08_05_58_001003.zip", ["1001"]),
        # Two people, two teams, or a person and another's team.
        ("s1/s5.ipynb", []),
        ("hw-1001-1002.ipynb", []),
        ("team3-team30", []),
        ("team3-s5", []),
        # A number, a year, part of a word, and somebody's surname.
        ("hw_5.ipynb", []),
        ("hw_4.ipynb", []),
        ("hw_2026.ipynb", []),
        ("hw05-trees-s10", []),
        ("student-red.ipynb", []),
    ],
)
def test_a_typed_name_matches_the_one_person_or_team_in_it(name, expected):
    assert ids(LOGINS, Handin(name)) == expected


@pytest.mark.parametrize("heading", ["Groep", "Hópur"])
@pytest.mark.parametrize(
    ("team", "expected"), [("Team A_13", ["11", "12"]), ("Team B_11", ["13"]), ("Team C_12", [])]
)
def test_a_moodle_teams_id_is_never_a_persons(tmp_path, heading, team, expected):
    name = f"{team}_assignsubmission_file/hw.ipynb"
    assert owners(tmp_path, TEAMS.format(heading), name) == [expected]


def test_a_moodle_id_is_not_found_among_bare_student_numbers(tmp_path):
    assert owners(tmp_path, "ID\n13\n", "Team A_13_assignsubmission_file/hw.ipynb") == [[]]


def test_a_translated_worksheet_gives_names_emails_teams_and_times():
    roster = roster_of(TEAMS.format("Groep"))
    first = roster.people[0]
    assert (first.name, first.email, first.group) == ("Student 001", "s1@example.invalid", "Team A")
    assert (roster.lms, roster.has_groups, roster.time_column) == ("moodle", True, 8)


def test_a_blind_moodle_worksheet_takes_participants_but_no_team(tmp_path):
    worksheet = """ID,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)
Teilnehmer/in11,Abgegeben,,7,-,-
Teilnehmer/in12,Abgegeben,,7,-,-
"""
    names = [f"{each}_assignsubmission_file/hw.ipynb" for each in ("Team_12", "Teilnehmerin_11")]
    assert owners(tmp_path, worksheet, *names) == [[], ["11"]]
    assert roster_of(worksheet).people[0].name == ""


@pytest.mark.parametrize(
    ("roster", "users", "expected"),
    [
        (GRADE_CENTER, ["s_1", "s_2", "s_9"], [["s_1"], ["s_2"], []]),
        (GRADE_CENTER, ["s_3"], [["s_3"]]),
        (GRADEBOOK, ["s1", "x_s2"], [["101"], []]),
        (LOGINS, ["Team 3", "s5"], [["1001", "1002"], ["5"]]),
    ],
    ids=range(4),
)
def test_blackboards_usernames_without_receipts(tmp_path, roster, users, expected):
    names = [f"HW_2_{user}_attempt_2027-01-15-23-10-00_hw.ipynb" for user in users]
    assert owners(tmp_path, roster, *names) == expected


NAMESAKES = BRIGHTSPACE_GRADES + "#00004,#s4,001,Student,,,#\n"


@pytest.mark.parametrize(
    ("roster", "who", "expected"),
    [
        (BRIGHTSPACE_GRADES, ["Student 001", "002, Student"], [["00001"], ["00002"]]),
        (BRIGHTSPACE_GRADES, ["s3 Student 003", "00002 - Nick Name"], [["00003"], ["00002"]]),
        (BRIGHTSPACE_GRADES, ["00001_Student 001", "Student 009"], [["00001"], []]),
        # The user ids, 1 and 2, are not the institution's.
        (BRIGHTSPACE_GRADES, ["Somebody Else", "Somebody Else"], [[], []]),
        (BRIGHTSPACE_GRADES, ["Student 001", "Student 001"], [[], []]),
        (NAMESAKES, ["Student 001"], [[]]),
        (NAMESAKES, ["s1 Student 001", "s4 Student 001"], [["00001"], ["00004"]]),
        ("ID,Name,Brightspace ID\n8,Student 001,2\n9,Student 001,1\n", ["Student 001"], [["9"]]),
        (LOGINS, ["Team 3 - Student 002", "red Herring"], [["1001", "1002"], []]),
    ],
    ids=range(9),
)
def test_brightspaces_names_match_only_one_person(tmp_path, roster, who, expected):
    names = [f"{n}-9 - {each} - Jan 9, 2027 900 AM/hw.ipynb" for n, each in enumerate(who, 1)]
    assert owners(tmp_path, roster, *names) == expected
