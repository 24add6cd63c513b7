"""The staff's pages of the course site, through Flask's test client."""

import base64
import html
import io
import re
import shutil
from contextlib import contextmanager

import pytest

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.packing import Code
from pengrade.classroom.site import receipts, regrade_requests, tasks
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from pengrade.records import Result, Submission
from pengrade.service.graders import Backend
from pengrade.web import explain_view
from tests.helpers.browser import words
from tests.helpers.gradebooks import TQDM, notebook, result

HW = "/staff/hw1"
FUTURE = "2099-01-20"


def number_of(site, student):
    return site.standing(1, student).member.id


def ask(site, student=1, question="vote", reason="Ties were <b>not</b> defined."):
    row = site.standing(1, student)
    regrade_requests.ask(site.store, "hw1", f"student:s{student}", question, reason, row)


def mark_full(client, address=HW):
    shown = client.get(f"{address}/mark/why").text
    digest = re.search('data-digest="(.*?)"', shown)[1]
    seen = dict.fromkeys(re.findall(r'"(\d+)": null', re.search("data-seen='(.*?)'", shown)[1]))
    mark = {"digest": digest, "seen": seen, "items": [], "full": True}
    return client.post(f"{address}/mark/why", json=mark).json


def test_every_link_stays_under_the_prefix_and_leads_somewhere(site):
    site.send("s1")
    site.grade_queue(result(vote=1, holds=(TQDM,)))
    site.send("s2")
    ask(site)
    ask(site, question="why")
    client, prefix = site.client("lead"), "/services/pengrade"
    waiting, seen = [f"{prefix}/staff/"], set()
    while waiting:
        address = waiting.pop()
        assert address.startswith(f"{prefix}/")
        response = client.get(
            address.removeprefix(prefix), base_url=f"http://localhost{prefix}", buffered=True
        )
        assert response.status_code in (200, 302), address
        if response.mimetype == "text/html":
            assert not re.search("Marking as|pengrade review|pengrade grade", response.text)
            found = re.findall('(?:href|src|data-frame|data-home)="(/[^"#]*)', response.text)
            waiting += {*map(html.unescape, found)} - seen
            seen |= {*waiting}
    for page in ("hw1/requests/2", "hw1/receipts/2/file", "hw2/publish", "hw2/mark/why"):
        assert f"{prefix}/staff/{page}" in seen


def test_namesakes_on_the_staff_mark_apart_and_only_meet_within_a_homework(site):
    site.edit('lead = "instructor"', 'lead = { name = "TA 1", role = "instructor" }')
    for homework in (1, 2):
        site.send("s1", homework)
    site.grade_queue()
    one, other = site.client("ta1"), site.client("lead")
    one.set_cookie("pengrade-marker", "Somebody else")
    one.get(f"{HW}/mark/why")
    assert "has this answer open" not in words(other.get("/staff/hw2/mark/why"))
    assert "TA 1 (ta1) has this answer open" in words(other.get(f"{HW}/mark/why"))
    assert mark_full(one)["who"] == "TA 1 (ta1)"
    assert mark_full(other, "/staff/hw2")["who"] == "TA 1 (lead)"


def test_the_course_page_follows_each_homework(site):
    def line(name):
        return words(client.get("/staff/")).partition(f" {name} ")[2]

    client = site.client("ta1")
    site.edit("2020-01-15", FUTURE)
    site.send("s1", 2)
    assert line("hw2").startswith("Open Tue 20 Jan 2099, 23:59 UTC 0 of 3 1 0 0 0")
    site.grade_queue(result(holds=(TQDM,)))
    assert " 1 of 3 0 1 1 0 " in line("hw2")
    mark_full(client, "/staff/hw2")
    assert " 1 of 3 0 1 0 0 " in line("hw2")
    ask(site)
    assert re.match("Open for late work .*? 0 of 3 0 3 0 1 hw2", line("hw1"))
    site.edit("[homeworks.hw1]", "[homeworks.hw1]\ncloses = 2020-02-01")
    assert line("hw1").startswith("Closed")


def test_a_homework_with_no_gradebook_says_why(site):
    shutil.rmtree(site.grades(1))
    shutil.rmtree(site.folder / "dist/hw1")
    client = site.client("ta1")
    assert "hw1 Not released" in words(client.get("/staff/"))
    assert "It is not released" in words(client.get(f"{HW}/mark/why"))
    tasks.note_problem(site.store, "hw1", "The release is damaged.")
    for address in ("/staff/", f"{HW}/"):
        assert "The release is damaged." in words(client.get(address))
    assert "no gradebook yet" in client.post(f"{HW}/grading/again").text
    assert client.get("/staff/hw9/").status_code == 404


def test_explain_runs_only_where_the_site_grades(site, monkeypatch):
    used = []

    @contextmanager
    def record(backend, _release):
        used.append(backend)
        raise PengradeError("The cluster is away.")
        yield

    with site.grading(1) as book:
        receipt = receipts.find(site.store, site.send("s1").json["id"])
        attempt = book.store(receipt.handin, "d", result(), code=Code(Submission(())))
    monkeypatch.setattr(Backend, "open", record)
    monkeypatch.setattr(explain_view, "_release", lambda book, _path: book.release)
    site.app.config["BACKEND"] = Backend(32, scheduler="the scheduler")
    assert "is away" in site.client("ta1").post(f"{HW}/attempts/{attempt}/explain").text
    assert used == [Backend(1, scheduler="the scheduler")]


def test_an_answer_keeps_the_score_before_and_after(site):
    site.hand_in(1, 1, outcome=result(vote=1, state="untouched"))
    ask(site)
    client, address = site.client("ta1"), f"{HW}/requests/1"
    assert "Regrade requests 1" in words(client.get(f"{HW}/students"))
    assert "Ties were <b>not</b> defined." in words(client.get(address))
    assert client.get("/staff/hw2/requests/1").status_code == 404
    assert client.post(address, json={"answer": " "}).status_code == 400
    site.rule(1, 1, "override", question="vote", points=2, reason="Fair")
    assert client.post(address, json={"answer": "You are right."}).status_code == 200
    assert client.post(address, json={"answer": "No."}).status_code == 409
    site.rule(1, 1, "zero")
    [answered] = regrade_requests.requests(site.store, "hw1")
    assert (answered.answer, answered.answered_by) == ("You are right.", "TA 1 (ta1)")
    assert answered.outcome == "The question's score went from 1 to 2. The total went from 3 to 4."
    assert answered.outcome in words(client.get(f"{HW}/requests?answered"))
    assert "No request is open" in words(client.get(f"{HW}/requests"))


@pytest.mark.parametrize("due", ["due = 2020-01-08 23:59:00", ""])
def test_an_extension_opens_a_closed_homework_to_a_student_with_no_work(site, due):
    site.edit("due = 2020-01-08 23:59:00", f"{due}\ncloses = 2020-01-10")
    client, address, student = site.client("ta1"), f"{HW}/extensions", number_of(site, 1)
    for wrong in ({}, {"until": "2019-01-01"}, {"until": "soon"}, {"days": 1, "until": FUTURE}):
        assert client.post(address, json={"student": student, **wrong}).status_code == 400
    assert "Nobody has one" in words(client.get(address))
    client.post(address, json={"student": student, "until": FUTURE, "reason": "Ill"})
    assert "Student 001 Tue 20 Jan 2099, 23:59 UTC running" in words(client.get(address))
    assert [site.send(who).status_code < 300 for who in ("s1", "s2")] == [True, False]
    client.post(address, json={"student": student, "take_back": True})
    assert site.send("s1").status_code == 403


def test_publishing_waits_for_the_queue_and_for_a_go_ahead_on_each_warning(site):
    def publish(level="results", despite="", who="lead"):
        return site.client(who).post(f"{HW}/publish", json={"level": level, "despite": despite})

    site.edit("2020-01-08", "2098-01-08")
    site.send("s1")
    assert "yet to grade 1 hand-in" in publish(despite="due").text
    site.grade_queue(result(holds=(TQDM,)))
    site.rule(1, 2, "extend", days=2)
    shown = site.client("lead").get(f"{HW}/publish").text
    despite = re.search('name="despite" value="(.*?)"', shown)[1]
    assert despite == "due unmarked held extensions"
    assert "Student 002: until 2098-01-10 23:59" in publish(despite="due unmarked held").text
    assert publish(despite=despite, who="ta1").status_code == 403
    assert publication(site.store, "hw1").level == ""
    publish("tests", despite)
    assert publication(site.store, "hw1")[:2] == ("tests", "lead")
    assert "deadline has not passed" in shown
    assert "deadline has not passed" not in site.client("lead").get(f"{HW}/publish").text
    assert [site.send(who).status_code < 300 for who in ("s1", "s2")] == [False, True]
    publish("")
    assert publication(site.store, "hw1").level == ""


def test_site_work_is_exported_onto_a_sheet_that_is_given_once(site):
    def export(**more):
        return site.client("ta1").post(f"{HW}/download", json={"to": "canvas", **more}).json

    site.send("s1")
    site.grade_queue(result(state="untouched"))
    assert "as the LMS's sheet" in export()["words"]
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,hw1 (55)\n    Points Possible,,,,,7\n"
        '"001, Student",9001,s1,student001@example.invalid,A,\n'
    )
    given = {"name": "../grades.csv", "content": base64.b64encode(sheet.encode()).decode()}
    for answer in (export(sheet=given), export()):
        upload = base64.b64decode(answer["files"][0]["content"]).decode()
        assert re.search(r"9001,s1,.*,4\s*$", upload)
    site.send("s1")
    site.grade_queue(result(vote=1, state="untouched"))
    with Gradebook.open(site.grades(1)) as book:
        assert [row.total for row in standings(book)] == [3, None, None]


def test_the_terms_csv_needs_a_go_ahead_past_unmarked_answers(site):
    for homework in (1, 2):
        site.hand_in(homework, 1, outcome=result())
    refusal = site.client("ta1").post("/staff/", json={}).json
    assert refusal["can_go_on"]
    assert "--allow" not in refusal["words"]
    [file] = site.client("ta1").post("/staff/", json={"allow_unmarked": True}).json["files"]
    assert b"s1,Student 001,student001@example.invalid,4,4," in base64.b64decode(file["content"])


def test_a_students_page_has_every_receipt_and_its_file(site):
    client, address = site.client("ta1"), f"{HW}/students/{number_of(site, 1)}"
    site.send("s1")
    assert "Queued" in words(client.get(address))
    assert "1 hand-in in the queue" in words(client.get(f"{HW}/grading"))
    site.grade_queue()
    site.send("s1", content=notebook("Another"))
    site.grade_queue(Result("ungradable", "It is another homework."))
    assert "so it does not count: It is another homework." in words(client.get(address))
    file = client.get(f"{HW}/receipts/2/file")
    assert (file.data, file.mimetype) == (notebook("Another"), "application/octet-stream")
    assert client.get("/staff/hw2/receipts/2/file").status_code == 404


def test_a_download_is_left_for_the_grader_and_what_moved_links_to_the_student(site):
    client, address = site.client("ta1"), f"{HW}/grading"
    assert client.post(f"{address}/download").status_code == 400
    cut = {"download": (io.BytesIO(b"PK\x03\x04"), "all.zip")}
    assert "cut short" in client.post(f"{address}/download", data=cut).text
    sent = {"download": (io.BytesIO(b"z" * 2**21), "../s1.ipynb"), "kind": "canvas"}
    client.post(f"{address}/download", data=sent)
    for _ in range(2):
        client.post(f"{address}/again")
    dropped, again = tasks.waiting(site.store, "hw1")
    assert (site.folder / "site" / dropped.order.download).stat().st_size == 2**21
    assert (dropped.order.kind, again.order) == ("canvas", tasks.Order("TA 1 (ta1)"))
    site.hand_in(1, 2)
    assert "1 graded so far" in words(client.get(address))
    changes = ((site.standing(1, 2).entry.handin.file, "vote", 1.0, 2.0),)
    tasks.finish(site.store, dropped.id, tasks.Outcome("done", "Graded.", changes))
    for response in (client.get(address), client.get(f"{address}/{dropped.id}")):
        assert "Student 002 Vote 1 2" in words(response)
        assert f'{HW}/students/{number_of(site, 2)}"' in response.text
