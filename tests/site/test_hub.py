"""The site as a hub's service, against a mock hub."""

import io
import json
import os
import re
import shutil
import threading
import zipfile
from contextlib import closing
from importlib import metadata
from urllib.parse import parse_qs, urlsplit

import nbformat
import pytest
from flask import redirect, request

from pengrade.classroom.site import receipts
from pengrade.classroom.standing.course_file import read_course
from pengrade.errors import PengradeError
from pengrade.notebooks.ipynb import read_submission
from pengrade.web.site.hub import server_files
from pengrade.web.site.hub.handout import with_link
from pengrade.web.site.hub.members import account_of
from pengrade.web.site.hub.settings import hub_settings
from tests.helpers.browser import words
from tests.helpers.classes import notebook_with
from tests.helpers.mock_hub import PAGE, PREFIX, HubSite, MockHub, finished
from tests.helpers.terms import LATE, Term

FOLDER = "stat101/hw1"
NOTEBOOK = f"{FOLDER}/hw1.ipynb"
PLACEHOLDER = "_Type your answer here, replacing this text._"
FETCHED = {"Sec-Fetch-Mode": "cors", "Sec-Fetch-Dest": "empty", **PAGE}


@pytest.fixture(scope="module")
def hub():
    mock = MockHub()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in mock.environment().items():
            patch.setenv(name, value)
        yield mock
    mock.server.shutdown()


@pytest.fixture(scope="module")
def shared_site(hub, tmp_path_factory):
    site = HubSite(tmp_path_factory.mktemp("course"), LATE, homeworks=1)
    with closing(site.store):
        yield (
            site,
            {path: path.read_bytes() for path in (site.path, *site.folder.glob("dist/**/*.*"))},
        )


@pytest.fixture
def site(shared_site, hub, tmp_path):
    """One application serves every test, since making it takes longer than most of them."""
    site, files = shared_site
    hub.reset(tmp_path)
    for path, content in files.items():
        path.write_bytes(content)
    site.store.set_fact("hub handout hw1", None)
    return site


class Student:
    def __init__(self, site, hub, name):
        self.site, self.home = site, hub.home
        self.client = site.bearing(hub.token(name, "stat101-students"))

    def open(self):
        return finished(self.client, self.client.post("/api/hub/hw1/open"))

    def look(self, **query):
        asked = self.client.get("/api/hub/hw1/copies", query_string=query)
        return finished(self.client, asked).json

    def copies(self):
        return self.look()["copies"]

    def hand_in(self, path=NOTEBOOK, **form):
        sent = self.client.post("/api/hub/hw1/hand-in", data={"path": path, **form})
        return finished(self.client, sent)

    def handed_in(self, path=NOTEBOOK):
        content = receipts.content_of(self.site.store, self.hand_in(path).json["id"])
        return sorted(zipfile.ZipFile(io.BytesIO(content)).namelist())

    def answer(self, code, path=NOTEBOOK):
        notebook = json.loads((self.home / path).read_text())
        notebook["cells"][-1]["source"] = code
        self.write(path, json.dumps(notebook))

    def write(self, path, text=""):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)

    def files(self):
        found = (each for each in self.home.rglob("*") if each.is_file())
        return {str(each.relative_to(self.home)): each.read_text() for each in found}


@pytest.fixture
def student(site, hub):
    """New to the course, and with the handout on their server."""
    student = Student(site, hub, f"user-{hub.home.name}")
    assert student.open().json["go"].endswith(f"/lab/tree/{NOTEBOOK}")
    return student


def sign_in(site, hub, token, path="/"):
    client = site.app.test_client()
    query = hub.authorize(client.get(path, headers=PAGE).location, token)
    return client, client.get("/oauth_callback", query_string=query)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"HOST": ""}, "public_url"),
        ({"SERVICE_URL": ""}, '"url"'),
        ({"SERVICE_URL": "https://127.0.0.1:10101"}, "internal_ssl"),
        ({"SERVICE_URL": "http://127.0.0.1"}, "with a port"),
        ({"SERVICE_URL": "http://127.0.0.1:99999"}, "with a port"),
    ],
)
def test_a_service_that_cannot_work_says_why(hub, monkeypatch, changes, cause):
    for key, value in changes.items():
        monkeypatch.setenv(f"JUPYTERHUB_{key}", value)
    with pytest.raises(PengradeError, match=cause):
        hub_settings()


def test_only_a_service_needs_the_extra(hub, monkeypatch):
    monkeypatch.setattr(metadata, "version", lambda _: metadata.distribution("no such").version)
    with pytest.raises(PengradeError, match=r"\[hub\]"):
        hub_settings()
    monkeypatch.delenv("JUPYTERHUB_SERVICE_NAME")
    assert hub_settings() is None


ROSTER = """ID,Login,Name,Email
101,one,Student 001,student001@example.invalid
102,twin,Student 002,student002@example.invalid
103,twin,Student 003,student003@example.invalid
104,ta1,Student 004,student004@example.invalid
"""


@pytest.mark.parametrize(
    ("name", "groups", "expected"),
    [
        ("101", [], ("101", "student")),
        ("ONE", [], ("101", "student")),
        ("student001@example.invalid", ["c-students"], ("101", "student")),
        ("student001", [], None),
        ("twin", ["c-students"], None),
        ("new", ["c-students"], ("new", "student")),
        ("ta1", ["c-instructors"], ("TA1", "ta")),
        ("one", ["c-students", "helpers"], ("one", "ta")),
        ("new", ["helpers", "c-instructors"], ("new", "instructor")),
        ("new", ["c-tas", "instructors", "admin"], None),
        ("instructor", [], None),
    ],
)
def test_who_a_hub_user_is(tmp_path, name, groups, expected):
    Term(tmp_path, '[staff]\nTA1 = "ta"\n[site]\nhub_tas = "helpers"').write(ROSTER, "roster.csv")
    found = account_of(read_course(tmp_path), "c", name, groups)
    assert (found and (found.id, found.role)) == expected


def test_students_go_by_their_hub_names_until_a_roster_has_them(hub, tmp_path):
    site = HubSite(tmp_path, homeworks=1)
    site.edit('roster = "roster.csv"', "")
    shutil.rmtree(site.grades(1))
    with site.grading(1):
        pass
    with closing(site.store):
        client = site.bearing(hub.token("student007", "stat101-students"))
        for _ in range(2):
            assert client.post("/api/homeworks/hw1/attempts", data=b"{}").json["id"]
            site.grade_queue()
        assert "Attempt 2 Graded" in words(client.get("/homeworks/hw1"))
        with site.grading(1) as book:
            assert [(each.name, each.attempts) for each in book.members()] == [("student007", 2)]

        site.write("ID,Login,Name\n107,student007,Student 007\n", "roster.csv")
        site.write(f'roster = "roster.csv"\n{site.path.read_text()}')
        assert client.post("/api/homeworks/hw1/attempts", data=b"{}").json["id"]
        site.grade_queue()
        assert "Attempt 3 Graded" in words(client.get("/homeworks/hw1"))
        with site.grading(1) as book:
            assert [(each.name, each.attempts) for each in book.members()] == [("Student 007", 3)]


@pytest.mark.parametrize("path", ["/homeworks/hw1?attempt=3", "/?next=%2F%2Fexample.invalid"])
def test_signing_in_leads_back_to_the_page_that_was_asked_for_and_nowhere_else(site, hub, path):
    client, response = sign_in(site, hub, hub.token("s1"), path)
    assert response.location == PREFIX + path
    assert f"Path={PREFIX};" in response.headers["Set-Cookie"]
    assert "Student 001" in words(client.get("/"))


def test_a_sign_in_works_once_and_only_in_the_browser_that_began_it(site, hub):
    own, other = site.app.test_client(), site.app.test_client()
    tabs = [hub.authorize(own.get("/", headers=PAGE).location, hub.token("s1")) for _ in range(2)]
    other.get("/", headers=PAGE)

    def status(client, query):
        return client.get("/oauth_callback", query_string=query).status_code

    assert status(other, tabs[0]) == status(own, {"code": tabs[0]["code"]}) == 403
    assert status(own, {"state": tabs[0]["state"], "error": "access_denied"}) == 403
    assert [status(own, each) for each in (*tabs, tabs[0])] == [303, 303, 403]


def test_a_revoked_token_ends_the_session(site, hub):
    client, _ = sign_in(site, hub, hub.token("s1"))
    hub.tokens.clear()
    cache = site.app.extensions["hub"].auth.cache
    cache.timestamps = {key: at - 61 for key, at in cache.timestamps.items()}
    assert "/hub/api/oauth2/authorize" in client.get("/", headers=PAGE).location


def test_a_stranger_is_told_whom_to_ask(site, hub):
    client, _ = sign_in(site, hub, hub.token("<b>admin1", admin=True))
    response = client.get("/staff/", headers=PAGE)
    assert response.status_code == 403
    assert "Ask lead to put &lt;b&gt;admin1 on the roster" in response.text


@pytest.mark.parametrize(
    ("model", "status"),
    [({}, 200), ({"scopes": ["access:services!service=other"]}, 403), ({"kind": "service"}, 403)],
)
def test_a_hub_token_must_be_a_users_and_for_this_service(site, hub, model, status):
    token = hub.token("ta1", **model)
    assert site.bearing(token).get("/staff/").status_code == status
    assert sign_in(site, hub, token)[1].status_code == (303 if status == 200 else 403)


def test_a_bad_token_and_a_broken_hub_are_told_apart(site, hub):
    assert [site.bearing(each).get("/").status_code for each in ("unknown", "é", "")] == [401] * 3
    hub.fault = lambda: ("Down", 500)
    assert site.bearing(hub.token("s1")).get("/").status_code == 503


def test_a_script_needs_the_page_key_for_any_page_of_the_staffs(site, hub):
    client, _ = sign_in(site, hub, hub.token("ta1"))
    page = client.get("/staff/", headers={"Sec-Fetch-Mode": "navigate"})
    assert page.headers["Cross-Origin-Opener-Policy"] == "noopener-allow-popups"
    key = re.search('page-key" content="(.+?)"', page.text)[1]
    assert client.get("/staff/", headers=FETCHED | {"X-Page-Key": key}).status_code == 200
    # A refusal's page, and the question whether to change accounts, hold the key too.
    for path in ("/staff/", "/homeworks/hw1", f"/sign-in/{site.token('s1')}"):
        for response in (client.get(path, headers=FETCHED), client.post(path, headers=FETCHED)):
            assert not re.search("page-key|csrf_token", response.text)


def test_every_route_of_the_hubs_turns_away_whom_it_should(site, hub, student):
    ask = student.client.get("/api/hub/hw1/copies").json["ask"].removeprefix(PREFIX)
    other, ta = site.bearing(hub.token("s2")), site.bearing(hub.token("ta1"))
    assert (finished(student.client, student.client.get(ask)).status_code) == 200
    assert other.get(ask).status_code == 404
    assert ta.post("/api/hub/hw1/hand-in").status_code == 403
    by_cookie, _ = sign_in(site, hub, hub.token("s1"))
    assert by_cookie.post("/api/hub/hw1/open").status_code == 403
    for rule in site.app.url_map.iter_rules():
        if rule.endpoint.startswith("notebook."):
            method, path = max(rule.methods & {"GET", "POST"}), re.sub("<.+?>", "hw1", rule.rule)
            assert site.app.test_client().open(path, method=method).status_code == 401


def test_a_homework_that_is_not_open_is_given_to_the_staff_alone(site, hub):
    site.edit("due = 2020-01-08 23:59:00", "opens = 2099-01-01")
    student = Student(site, hub, "s1")
    assert student.client.get("/open/hw1").status_code == student.open().status_code == 403
    assert student.files() == {}
    assert Student(site, hub, "ta1").open().status_code == 200


def test_the_link_adds_and_corrects_files_and_overwrites_no_work(site, student):
    nbformat.validate(json.loads(student.files()[NOTEBOOK]))
    student.answer("answer = 42")
    before = student.files()
    (student.home / FOLDER / "tests/q1.py").unlink()
    site.write("version = 2", "dist/hw1/student/checks.py")
    site.write('{"cells": [], "metadata": {}}', "dist/hw1/student/hw1.ipynb")
    assert student.open().json["notes"] == []
    assert student.files() == before | {f"{FOLDER}/checks.py": "version = 2"}

    student.write(f"{FOLDER}/checks.py", "mine")
    site.write("version = 3", "dist/hw1/student/checks.py")
    assert "corrected checks.py" in student.open().json["notes"][0]
    assert student.files() == before | {f"{FOLDER}/checks.py": "mine"}


@pytest.mark.parametrize("text", ["", "{", "[]", '{"metadata": {"pengrade_folder": "other/hw1"}}'])
def test_whatever_has_the_notebooks_place_is_left_alone(student, text):
    student.write(NOTEBOOK, text)
    assert student.open().status_code == (409 if "other" in text else 200)
    assert student.files()[NOTEBOOK] == text


def test_the_copy_with_the_latest_work_comes_first_wherever_it_is(student, hub):
    blank, paths = student.files()[NOTEBOOK], [".hidden/no.ipynb", "old.ipynb", "a/b/ñew #1.ipynb"]
    for age, path in enumerate(paths):
        student.write(path, blank)
        student.answer(f"answer = {age}", path)
        os.utime(student.home / path, (age, age))
    student.write("other/hw1.ipynb", blank.replace(FOLDER, "other/hw1"))
    student.write("notes.ipynb", '{"cells": [], "metadata": {}}')
    hub.sessions = [{"path": "old.ipynb", "kernel": {"last_activity": "2020-01-01T00:00:00Z"}}]
    found = [(each["path"], each["is_untouched"], each["used_since"]) for each in student.copies()]
    assert found == [(paths[2], False, False), (paths[1], False, True), (NOTEBOOK, True, False)]
    assert student.open().json["go"].endswith("/lab/tree/a/b/%C3%B1ew%20%231.ipynb")


def test_a_blank_from_anywhere_ranks_below_their_work(site, student):
    student.answer("answer = 42")
    os.utime((student.home / NOTEBOOK).rename(student.home / FOLDER / "mine.ipynb"), (1, 1))
    blank = json.loads((site.folder / "dist/hw1/student/hw1.ipynb").read_text())
    blank["cells"] += [blank["cells"][0] | {"source": "", "id": "empty"}]
    student.write(NOTEBOOK, json.dumps(blank))
    assert [each["is_untouched"] for each in student.copies()] == [False, True]
    assert student.look()["chosen"] == f"{FOLDER}/mine.ipynb"
    assert student.open().json["go"].endswith("/mine.ipynb")


def test_of_two_worked_copies_they_choose_and_it_holds_until_the_other_is_saved(student):
    student.answer("answer = 42")
    student.write("old.ipynb", student.files()[NOTEBOOK])
    os.utime(student.home / "old.ipynb", (1, 1))
    assert "chosen" not in student.look()
    assert student.look(path="old.ipynb")["chosen"] == "old.ipynb"
    student.hand_in("old.ipynb")
    assert student.look()["chosen"] == "old.ipynb"
    assert student.open().json["go"].endswith("/old.ipynb")
    os.utime(student.home / NOTEBOOK, (2**32, 2**32))
    assert "chosen" not in student.look()


@pytest.mark.parametrize(("active", "warned"), [("00:00:04", False), ("00:01:00", True)])
def test_the_last_save_is_in_the_courses_zone_and_is_not_itself_use(
    site, student, hub, active, warned
):
    site.edit("[late]", '[late]\ntimezone = "America/Los_Angeles"')
    os.utime(student.home / NOTEBOOK, (0, 0))
    hub.sessions = [{"path": NOTEBOOK, "kernel": {"last_activity": f"1970-01-01T{active}Z"}}]
    [copy] = student.copies()
    assert (copy["saved_text"], copy["used_since"]) == ("31 Dec 1969 at 16:00:00 PST", warned)


def test_their_own_files_go_with_the_notebook_and_no_other_copy_of_it(student):
    student.answer("import mine\n%run helper.ipynb")
    own = {"mine.py": "open('data/more/a.csv')", "data/more/a.csv": "1", "b.csv": "2"}
    own |= {"helper.ipynb": "{}", "checks.py": "changed"}
    rest = ["hw1.py", "hw1-Copy1.ipynb", "export.zip", "venv/site.py", "photo.png", "../c.csv"]
    for name, text in (own | dict.fromkeys(rest, "hw1.ipynb")).items():
        student.write(f"{FOLDER}/{name}", text)
    assert student.look(path=NOTEBOOK)["files"] == sorted(own)
    assert student.handed_in() == sorted([*own, "hw1.ipynb"])


def test_a_file_that_the_homework_asks_for_goes_even_untouched(student, monkeypatch):
    monkeypatch.setattr("pengrade.web.site.hub.handout.files_to_hand_in", lambda _: ("checks.py",))
    assert student.handed_in() == ["checks.py", "hw1.ipynb"]


def test_from_the_top_of_their_files_only_what_the_code_names_is_taken(student):
    student.answer("from first import x")
    (student.home / NOTEBOOK).rename(student.home / "hw1.ipynb")
    for name, text in {"first.py": "import second", "second.py": "", "diary.txt": ""}.items():
        student.write(name, text)
    assert student.handed_in("hw1.ipynb") == ["first.py", "hw1.ipynb", "second.py"]


def test_a_notebook_that_they_may_not_read_stops_nothing(student, hub):
    student.write("shared/locked.ipynb")
    hub.fault = lambda: "locked" in request.path and ("Permission denied", 403)
    assert [each["path"] for each in student.copies()] == [NOTEBOOK]


def test_a_file_that_is_too_large_is_named(student):
    student.write(f"{FOLDER}/big.csv")
    os.truncate(student.home / FOLDER / "big.csv", 11 * 2**20)
    assert "handed in, but without big.csv" in student.hand_in().json["notes"][0]


@pytest.mark.parametrize("path", ["", "gone.ipynb", f"{FOLDER}/checks.py", f"../x/{NOTEBOOK}"])
def test_only_a_notebook_on_their_server_is_handed_in(student, path):
    assert student.hand_in(path).status_code == 404


def test_the_rules_for_handing_in_apply(site, student):
    site.edit("due = 2020-01-08 23:59:00", "attempts_per_day = 1")
    assert [student.hand_in().status_code for _ in range(2)] == [200, 429]


def test_a_stopped_server_is_started_by_the_hub_which_leads_back(site, student, hub):
    hub.is_running = False
    client, _ = sign_in(site, hub, hub.token("s1"))
    for response, back in ((student.open(), "open"), (student.hand_in(), "homeworks")):
        spawn = urlsplit(client.get(response.json["start"].removeprefix(PREFIX)).location)
        query = hub.authorize(parse_qs(spawn.query)["next"][0], hub.token("s1"))
        assert spawn.path == "/hub/spawn"
        assert client.get("/oauth_callback", query_string=query).location == f"{PREFIX}/{back}/hw1"


def test_a_missing_scope_is_named(site, hub):
    client = site.bearing(hub.token("s1", servers=None))
    assert "allowed_scopes" in finished(client, client.post("/api/hub/hw1/open")).json["error"]


@pytest.mark.parametrize("answer", [("", 503), ("", 403), "<html>", "[1]", redirect("/gone")])
def test_a_server_that_misbehaves_is_never_taken_for_an_empty_one(student, hub, answer):
    student.answer("answer = 42")
    before = student.files()
    hub.fault = lambda: request.method == "GET" and "contents" in request.path and answer
    assert student.open().status_code == student.hand_in().status_code == 502
    assert student.files() == before


def test_a_server_that_hangs_holds_no_request_and_is_given_up_on(student, hub, monkeypatch):
    released = threading.Event()
    hub.fault = lambda: "sessions" in request.path and not released.wait()
    asked = [student.client.post("/api/hub/hw1/open") for _ in range(5)]
    assert [each.status_code for each in asked] == [202] * 4 + [429]
    released.set()
    assert finished(student.client, asked[3]).status_code == 200
    released.clear()
    monkeypatch.setattr(server_files, "PATIENCE_SECONDS", 0.01)
    assert student.open().status_code == 504
    released.set()


@pytest.mark.slow
def test_the_link_cell_changes_no_result(release_folder, released, grade):
    """Unclaimed text would hold the work, since its written answers are untouched."""
    notebook = notebook_with(release_folder("hw02-knn"), released("hw02-knn"), {}, PLACEHOLDER)
    work = json.dumps(notebook).encode()
    linked = with_link(work, "stat101/hw02-knn", "https://hub.example.org/")
    plain, found = (grade(released("hw02-knn"), read_submission(each)) for each in (work, linked))
    assert (found.status, found.full.holds) == ("graded", ())
    scores = [[each.score for each in result.full.questions] for result in (plain, found)]
    assert scores[0] == scores[1]
    assert {each.state for each in found.written} == {"untouched"}
