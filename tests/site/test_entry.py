"""Signing in, limits and refusals."""

import os
import re
import socket
import threading
from contextlib import closing

import pytest
import requests
import waitress

from pengrade.classroom.site import handing_in, receipts
from pengrade.classroom.site.links_file import write_links
from pengrade.classroom.standing import last_good
from pengrade.classroom.standing.course_file import read_course
from pengrade.errors import PengradeError
from pengrade.web.site import bodies, limits
from pengrade.web.site.access import MEMBERS, open_to
from pengrade.web.site.app import create_site
from tests.helpers.gradebooks import notebook
from tests.helpers.site import Site

PAGE = {"Accept": "text/html,*/*;q=0.8"}
HAND_IN = "/api/homeworks/hw1/attempts"


def signed_in(site, who):
    browser = site.app.test_client()
    assert browser.get(f"/sign-in/{site.token(who)}").status_code == 303
    return browser


def key_in(response):
    return re.search('name="csrf_token" value="(.+)"', response.text)[1]


def test_a_link_outlasts_a_scanner_and_its_cookie_a_restart(site):
    link = f"/sign-in/{site.token('s1')}"
    site.app.test_client().get(link)
    cookie = site.app.test_client().get(link).headers["Set-Cookie"]
    assert all(part in cookie for part in ("HttpOnly", "SameSite=Lax", "Expires=", "Path=/;"))
    assert "Secure" not in cookie
    again = create_site(site.folder, site.store).test_client(use_cookies=False)
    assert "Student 001" in again.get("/", headers={"Cookie": cookie.split(";")[0]}).text


def test_the_cookie_fits_where_the_site_is(site, tmp_path_factory):
    def cookie(site, **request):
        response = site.app.test_client().get(f"/sign-in/{site.token('s1')}", **request)
        return response.headers["Set-Cookie"]

    assert "Secure" in cookie(site, headers={"X-Forwarded-Proto": "https,http"})
    other = Site(tmp_path_factory.mktemp("other"), '[site]\nurl = "https://ml.invalid/b"')
    with closing(other.store):
        theirs = cookie(other, base_url="http://ml.invalid/b")
    assert "Secure" in theirs and "Path=/b;" in theirs
    assert theirs.split("=")[0] != cookie(site).split("=")[0]


def test_only_known_host_names_are_answered(site):
    client = site.client("s1")
    for host, status in {"[::1]:80": 200, "rebound.invalid": 400, "127.0.0.1.invalid": 400}.items():
        assert client.get("/", headers={"Host": host}).status_code == status
    site.app.config["ANY_HOST"] = True
    assert client.get("/", headers={"Host": "lab.invalid"}).status_code == 200


def test_switching_is_asked_first_and_signing_out_ends_the_session(site):
    browser, link = signed_in(site, "s1"), f"/sign-in/{site.token('s2')}"
    question = browser.get(link)
    assert "Switch to Student 002" in question.text
    assert browser.post(link).status_code == 403
    assert "Student 001" in browser.get("/").text
    browser.post(link, data={"csrf_token": key_in(question)})
    home = browser.get("/")
    assert "Student 002" in home.text
    assert browser.post("/sign-out", data={"csrf_token": key_in(question)}).status_code == 403
    browser.post("/sign-out", data={"csrf_token": key_in(home)})
    page = browser.get("/", headers=PAGE)
    assert page.status_code == 401 and "personal link" in page.text


def test_a_page_key_needs_no_referer_under_https(site):
    browser = signed_in(site, "s1")
    headers = {"X-Page-Key": key_in(browser.get("/")), "X-Forwarded-Proto": "https"}
    assert browser.post(HAND_IN, data=notebook(), headers=headers).status_code < 300


def test_hand_ins_are_limited_by_person(site):
    client = site.client("s1")
    sent = [client.post(HAND_IN, data=b"") for _ in range(limits.CHANGES_A_MINUTE + 1)]
    assert {each.status_code for each in sent[:-1]} == {400}
    assert sent[-1].status_code == 429 and int(sent[-1].headers["Retry-After"]) > 0
    assert "limit of 60" in sent[-1].json["error"]
    assert client.get("/").status_code == 200 and site.send("s2").status_code < 300


def test_failed_sign_ins_never_lock_out_a_valid_one(site, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_A_MINUTE", 2)
    client = site.app.test_client()
    assert [client.get("/sign-in/wrong").status_code for _ in range(3)] == [401, 401, 429]
    assert client.get("/sign-in/x", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 401
    assert client.get(f"/sign-in/{site.token('s1')}").status_code == 303


def test_past_the_quota_only_a_small_file_is_taken(site, monkeypatch):
    monkeypatch.setattr(handing_in, "QUOTA_BYTES", 3 * 2**20)
    large = os.urandom(2**21)
    assert site.send("s1", content=large).status_code < 300
    assert "limit of 3 MB" in site.send("s1", content=large).json["error"]
    assert site.send("s1").status_code < 300 and site.send("s2", content=large).status_code < 300


@pytest.mark.parametrize("error", [PengradeError, RuntimeError])
def test_a_student_is_told_nothing_of_the_server(site, error):
    @site.app.get("/failing")
    @site.app.get("/api/failing")
    @open_to(MEMBERS)
    def failing():
        raise error("/srv/<secret>")

    student = site.client("s1")
    answers = [
        student.get("/failing", headers=PAGE),
        *map(student.get, ("/failing", "/api/failing")),
    ]
    assert [each.mimetype for each in answers] == ["text/html", "text/plain", "application/json"]
    assert all(each.status_code >= 500 and "secret" not in each.text for each in answers)
    told = site.client("ta1").get("/failing", headers=PAGE).text
    assert ("/srv/&lt;secret&gt;" in told) == (error is PengradeError)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("course.toml", "due = = 1"),
        pytest.param("course.toml", "", marks=pytest.mark.slow),
        pytest.param("roster.csv", "", marks=pytest.mark.slow),
        pytest.param("roster.csv", None, marks=pytest.mark.slow),
    ],
)
def test_a_broken_file_stops_no_hand_in_even_after_a_restart(site, name, text):
    path, student, staff = site.folder / name, site.client("s1"), site.client("ta1")
    good = path.read_text()
    path.unlink() if text is None else path.write_text(text)
    del last_good._courses[site.folder]
    with pytest.raises(PengradeError):
        write_links(read_course(site.folder), site.folder / "links.csv")
    create_site(site.folder, site.store)
    assert student.post(HAND_IN, data=notebook()).status_code < 300
    assert name not in student.get("/").text
    for page in ("/", "/staff/hw1/"):
        assert "last good copy" in staff.get(page, follow_redirects=True).text
    assert staff.post("/staff/", json={}).json["words"].startswith("Mend this first.")
    path.write_text(good)
    assert "last good copy" not in staff.get("/", follow_redirects=True).text


@pytest.fixture
def served(site, monkeypatch):
    """The port of a real server, and the size of each piece of a body that it kept."""
    kept, append = [], bodies.OverflowableBuffer.append

    def counting(buffer, data):
        if isinstance(buffer, bodies._Body):
            kept.append(len(data))
        append(buffer, data)

    monkeypatch.setattr(bodies.OverflowableBuffer, "append", counting)
    view = site.app.view_functions[site.app.url_map.bind("").match(HAND_IN, "POST")[0]]
    monkeypatch.setattr(view, "most_bytes", 3 * 2**20)
    server = waitress.create_server(site.app, host="127.0.0.1", port=0, url_prefix="/ml")
    server.channel_class = bodies.sparing_channel(site.app)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    yield int(server.effective_port), kept
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
    thread.join()


def test_the_server_keeps_no_body_that_will_be_refused(site, served):
    port, kept = served
    address, content = f"http://127.0.0.1:{port}/ml{HAND_IN}", os.urandom(2**21)

    def send(token, data):
        kept.clear()
        return requests.post(address, data, headers={"Authorization": f"Bearer {token}"})

    token = site.token("s1")
    for data in (content, iter([content[:9], content[9:]])):
        assert receipts.content_of(site.store, send(token, data).json()["id"]) == content
    assert send("wrong", content).status_code == 401 and sum(kept) <= limits.USUAL_BYTES
    assert send(site.token("ta1"), content).status_code == 403 and sum(kept) <= limits.USUAL_BYTES
    assert "limit of 3 MB" in send(token, 2 * content).json()["error"] and sum(kept) <= 2**20
    assert send(token, iter(4 * [content])).status_code == 413 and sum(kept) <= 3 * 2**20

    token = site.token("s3")
    head = f"POST {HAND_IN} HTTP/1.1\r\nAuthorization: Bearer {token}\r\nExpect: 100-continue\r\n"
    with (
        socket.create_connection(("127.0.0.1", port)) as one,
        socket.create_connection(("127.0.0.1", port)) as another,
    ):
        for unfinished in (one, another):
            unfinished.sendall(f"{head}Content-Length: {3 * 2**20}\r\n\r\n".encode())
            assert b"100 Continue" in unfinished.recv(100)
        assert send(token, content).status_code == 429
        assert send(site.token("s2"), content).ok
