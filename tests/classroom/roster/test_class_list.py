import pytest

from pengrade.classroom.roster.class_list import read_roster
from pengrade.classroom.roster.matching import Finder
from pengrade.errors import PengradeError
from pengrade.records import Handin, Student

PLAIN = 'ID,Name,Email\n007,"Studént, 007",s7@example.invalid\n008,Student 008,s8@example.invalid\n'
STUDENTS = [
    Student("007", "Studént, 007", "s7@example.invalid"),
    Student("008", "Student 008", "s8@example.invalid"),
]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,hw (55)
    Points Possible,,,,,7
"001, Student",101,00001,s1,A,
"002, Student",102,101,s2,A,
"Student, Test",999,,,A,
"""
TEAMS = """Identifier,Full name,Group,Grade,Maximum Grade
Participant 11,Student 001,Team 1.1,,7
Participant 12,Student 002,Team 1.1,,7
Participant 13,Student 003,Team 11,,7
"""


@pytest.fixture
def roster(tmp_path):
    def read(content):
        (tmp_path / "roster.csv").write_bytes(content.encode() if type(content) is str else content)
        return read_roster(tmp_path / "roster.csv")

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n").encode("cp1252"),
        PLAIN.replace(",", "\t").replace("t\t 007", "t, 007").encode("utf-16"),
        "sep=;\n" + PLAIN.replace(",", ";").replace("t; 007", "t, 007"),
        "Class list,,\nSpring,ID,\n\n" + PLAIN.replace("\n008", "\n,,\n008") + ",,\n",
        PLAIN.replace("ID,Name,Email", " student id , FULL NAME,E-mail address").replace(
            "\n", "\r"
        ),
        PLAIN.replace("\n007", "\n'007").replace("\n008", '\n="008"'),
        PLAIN + PLAIN,
        PLAIN + "Total,,\n",
    ],
    ids=range(10),
)
def test_a_roster_reads_the_same_however_it_was_saved(roster, content):
    assert [person.student for person in roster(content).people] == STUDENTS


def test_utf8_with_several_scripts_is_not_taken_for_another_encoding(roster):
    people = roster("ID,Name\n1,Zoë Müller\n2,a撅贾奖璃\n").people
    assert [person.name for person in people] == ["Zoë Müller", "a撅贾奖璃"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column of ids"),
        ("Name\nStudent 007\n", "no column of ids"),
        ("ID,Name\n", "lists no students"),
        (b"PK\x03\x04", "save it as CSV"),
        ("ID,Name\n1.23E+11,Student 007\n", "line 2: a spreadsheet has rounded"),
        ("ID,Name\n7,Student 007\n7,Student 008\n", "lines 2 and 3"),
        ("Name,ID\n007, Student,7\n", "line 2 has more cells"),
        ('ID,Name\n7,"Student 007\n8,Student 008\n', "line 2 .* quote"),
    ],
)
def test_a_bad_roster_names_the_cause(roster, content, cause):
    with pytest.raises(PengradeError, match=cause):
        roster(content)


def canvas(file, user, name="s"):
    return Handin(file, "canvas", (Student(user, name),))


def moodle(user, name):
    return Handin("f", "moodle", (Student(user, name),))


def gradescope(*students):
    return Handin("f", "gradescope", students)


@pytest.mark.parametrize(
    ("content", "handin", "ids"),
    [
        (PLAIN, Handin("007.ipynb"), ["007"]),
        (PLAIN, Handin("7.zip"), ["007"]),
        (PLAIN, Handin("S8@example.invalid"), ["008"]),
        (PLAIN, Handin("hw_007.ipynb"), []),
        (PLAIN, Handin("Student 008.ipynb"), []),
        (PLAIN + "07,Student 009,\n", Handin("7.zip"), []),
        (PLAIN + "07,Student 009,\n", Handin("07.zip"), ["07"]),
        ("ID,File\n7,final (2).ipynb\n", Handin("final (2).ipynb"), ["7"]),
        (PLAIN, gradescope(Student("7"), Student("", "", "s8@example.invalid")), ["007", "008"]),
        (PLAIN, gradescope(Student("007", "", "s8@example.invalid")), []),
        (PLAIN, moodle("8", "Somebody Else"), []),
        (CANVAS, canvas("s_101_9_hw.ipynb", "101"), ["101"]),
        (CANVAS, gradescope(Student("101")), ["102"]),
        (CANVAS, Handin("101.ipynb"), []),
        (CANVAS, moodle("101", "Student 001"), []),
        (CANVAS, canvas("team_5_102_9_hw.ipynb", "5", "team"), ["102"]),
        (CANVAS, canvas("team_101_102_9_hw.ipynb", "101", "team"), []),
        ("ID,Group\n1,Red Team\n2,Red Team\n3,\n", canvas("f", "2", "redteam"), ["1", "2"]),
        (TEAMS, moodle("13", "Team 1.1"), ["11", "12"]),
        (TEAMS, moodle("13", "Team 4"), []),
        (TEAMS, moodle("13", "Team 11-Student 003"), ["13"]),
    ],
    ids=range(21),
)
def test_only_a_certain_identity_matches(roster, content, handin, ids):
    owners = Finder(roster(content)).owners(handin)
    assert [person.student.id for person in owners] == ids
