"""What the match box offers, and in which order."""

import re

import pytest

from pengrade.classroom.standing.totals import standings
from pengrade.web.matches import candidates
from tests.helpers.browser import words
from tests.helpers.gradebooks import owner, rule
from tests.helpers.rostered_class import enrol, store, student

TEAMS = dict.fromkeys(range(1, 9), "Team E") | {9: "Team D", 10: "Team D", 11: "Team D2"}
NAMES = {12: "Anna Sample", 13: "Joann Sample", 14: "Ann Sample"}


@pytest.fixture
def offered(book):
    """Team D and Ann have work, which would put them last if nothing were typed."""
    enrol(book, range(1, 15), TEAMS, NAMES)
    store(book, "Team D")
    store(book, "1014")
    stray = store(book, "sent by email")

    def names(typed, row=None):
        found = candidates(book, standings(book), row or standings(book, stray)[0], typed)
        return [each.team or each.owners[0].member.name for each in found]

    return names


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("Team D", ["Team D", "Student 009", "Student 010", "Student 011"]),
        ("ann", ["Ann Sample", "Anna Sample", "Joann Sample"]),
        ("login010", ["Student 010", "Team D"]),
    ],
)
def test_whole_words_come_first_and_a_student_comes_with_their_team(offered, typed, first):
    assert offered(typed)[: len(first)] == first


def test_a_file_is_offered_to_a_missing_students_team_too(book, offered):
    assert offered("", student(book, 1)) == ["Student 001", "Team E"]
    assert offered("nothing is called this") == []


def test_those_who_share_work_are_a_team(book, offered):
    pair = tuple(student(book, number).member.id for number in (12, 13))
    rule(book, owner(book, store(book, "ours")), "match", students=pair)
    assert offered("joann") == ["Joann Sample", "The 2 who share work"]


def test_the_list_of_students_has_the_nearest_first(client, offered):
    listed = re.findall(r"Student (\d+)", words(client.get("/students?search=team d")))
    assert listed[:3] == ["009", "010", "011"]
