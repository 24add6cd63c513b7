import html
import json
import re

import pytest

from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.totals import standings
from pengrade.records import Handin, Result, Student
from tests.helpers.gradebooks import hand_in, mark


def words(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.text)).split())


def shown(response):
    """What the marking page would send back with a mark."""
    return {
        "digest": re.search('data-digest="(.*?)"', response.text)[1],
        "seen": json.loads(re.search("data-seen='(.*?)'", response.text)[1]),
    }


@pytest.mark.parametrize("url", ["/", "/students", "/mark/why"])
def test_an_empty_gradebook_has_every_page(client, url):
    assert "hw" in words(client.get(url))


@pytest.mark.parametrize(
    "url", ["/students/9", f"/students/{10**30}", "/mark/vote", "/figures/1/0/0", "/figures/1/9/0"]
)
def test_what_is_not_there_is_not_found(client, book, url):
    hand_in(book, 1)
    assert client.get(url).status_code == 404


def test_the_class_page_says_what_to_reteach_and_who_needs_a_person(client, book):
    hand_in(book, 1, "a", vote=1)
    hand_in(book, 2, "b", vote=0, suspicions=("Patches numpy.",))
    mark(book, hand_in(book, 3, "c"), 0)
    hand_in(book, 3, "d")
    book.store(Handin("essay.pdf"), "digest", Result("ungradable", "It is a PDF."))
    book.set_roster_gaps([Student("009", "Student 009")], ["essay.pdf"])
    page = words(client.get("/"))
    for expected in (
        "3 of 4 submissions graded",
        "3 median",
        "vote 1 / 2 33%",
        "2 vote Ties go to the nearest neighbour.",
        "why 3 to mark",
        "Could not be graded 1 essay.pdf It is a PDF.",
        "Suspicious 1 Student 002 Patches numpy.",
        "Changed since marked 1 Student 003",
        "Nothing handed in 1 Student 009",
    ):
        assert expected in page
    assert "It is a PDF." in words(client.get("/students/4"))


def test_the_list_is_paged_searched_and_filtered(client, book):
    for number in range(1, 103):
        hand_in(book, number, vote=1 if number == 50 else 2)

    def listed(**query):
        return re.findall(r"Student (\d+)", words(client.get("/students", query_string=query)))

    assert listed(page=2) == ["101", "102"]
    assert listed(search="STUDENT 007") == ["007"]
    assert listed(order="total")[0] == "050"
    assert listed(question="vote", hint="Ties go to the nearest neighbour.") == ["050"]


def test_marking_a_group_leaves_a_student_who_was_marked_apart(client, book):
    for number in (1, 2, 3):
        hand_in(book, number)
    alone = shown(client.get("/mark/why?entry=2&alone=1"))
    assert client.post("/mark/why", json={**alone, "items": [2]}).json["points"] == "1"
    client.post("/mark/why", json={**shown(client.get("/mark/why")), "items": [1]})
    assert [row.written_points for row in standings(book)] == [2, 1, 2]


def test_two_markers_are_given_different_answers(visitor, book):
    hand_in(book, 1, "One")
    hand_in(book, 2, "Two")
    first, second = (shown(visitor(name).get("/mark/why")) for name in ("ta1", "ta2"))
    assert first["seen"].keys() != second["seen"].keys()


@pytest.mark.parametrize(
    "change", [{"items": [99]}, {"adjustment": "nan"}, {"seen": {}}, {"comment": "x" * 10_001}]
)
def test_a_bad_mark_is_refused(client, book, change):
    hand_in(book, 1)
    sent = {**shown(client.get("/mark/why")), "items": [1], **change}
    assert client.post("/mark/why", json=sent).status_code in (400, 409)
    assert standings(book)[0].unmarked == ["why"]


def test_a_bad_rubric_edit_saves_none_of_its_rows(client, book):
    response = client.post("/mark/why/rubric", json=[{"id": 1, "points": 1}, {"points": 1}])
    assert "needs some text" in response.text
    assert [item.points for item in rubric(book.database, "why")] == [2, 1]


def test_an_override_is_bounded_and_does_not_bury_anothers(visitor, book):
    hand_in(book, 1)

    def override(name, points):
        sent = {"question": "", "points": points, "reason": "Oral exam", "seen": 0}
        return visitor(name).post("/students/1/override", json=sent).text

    assert "most that it can be is 7" in override("ta1", 65)
    override("ta1", 6.5)
    assert "ta1 changed" in override("ta2", 5)
    assert standings(book)[0].total == 6.5


def test_both_feedback_pages_can_be_previewed(client, book):
    hand_in(book, 1, vote=1)
    assert "Ties go" not in words(client.get("/students/1/feedback"))
    assert "Ties go" in words(client.get("/students/1/feedback?published=1"))
