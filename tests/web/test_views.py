import json
import re

import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.packing import Code
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.totals import standings
from pengrade.records import Result, Submission
from pengrade.release_files import MANIFEST, manifest_bytes
from pengrade.system.files import write_files
from tests.helpers import toy
from tests.helpers.browser import words
from tests.helpers.gradebooks import hand_in, handin


def shown(response):
    """What the marking page would send back with a mark."""
    return {
        "digest": re.search('data-digest="(.*?)"', response.text)[1],
        "seen": json.loads(re.search("data-seen='(.*?)'", response.text)[1]),
    }


@pytest.mark.parametrize("url", ["/", "/students", "/todo", "/held", "/download", "/mark/why"])
def test_an_empty_gradebook_has_every_page(client, url):
    assert "hw" in words(client.get(url))


@pytest.mark.parametrize(
    "url",
    [
        "/students/9",
        "/students/0",
        "/attempts/9",
        f"/students/{10**30}",
        "/mark/vote",
        "/figures/1/0/0",
        "/figures/1/9/0",
    ],
)
def test_what_is_not_there_is_not_found(client, book, url):
    hand_in(book, 1)
    assert client.get(url).status_code == 404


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


@pytest.mark.parametrize("release", [toy.RELEASE])
def test_explain_says_why_it_cannot_run(book, client, release, tmp_path):
    def refusal():
        response = client.post("/attempts/1/explain")
        assert response.status_code == 400
        return response.text

    book.store(handin(1), "digest", Result("graded"), code=Code(Submission(())))
    copy = tmp_path / "release"
    book.database.set_fact("graded_with", {"release": str(copy), "container": False})
    assert f"no longer at {copy}" in refusal()
    write_files(copy, {MANIFEST: manifest_bytes(replace(release, seed=7))})
    assert "has changed since" in refusal()
    book.database.run("DELETE FROM code")
    assert "an older pengrade stored it" in refusal()
    for address in ("9/explain", f"{10**30}/explain", "1/explain?question=why"):
        assert client.get(f"/attempts/{address}").status_code == 404
