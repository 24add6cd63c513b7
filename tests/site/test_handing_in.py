"""The API and the rules for taking a file."""

import hashlib
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from pengrade.classroom.site import receipts
from pengrade.classroom.site.accounts import Account
from pengrade.classroom.site.coursework import Coursework
from pengrade.classroom.site.handing_in import (
    FREE_WRONG_FILES,
    RefusedError,
    UsedUpError,
    hand_in,
    why_shut,
)
from pengrade.classroom.site.publishing import publish
from pengrade.classroom.standing.course_file import read_course
from pengrade.records import Result
from tests.helpers.gradebooks import RELEASE, notebook, result

ADDRESS = "/api/homeworks/hw1/attempts"
BODY = notebook("a=b&c=%20+d")


def set_keys(site, keys):
    site.edit("[homeworks.hw1]\n", f"[homeworks.hw1]\n{keys}\n")


def work_at(site, at):
    course = read_course(site.folder)
    who = Account("s1", "Student 001", "student")
    return Coursework(site.store, course, course.homeworks["hw1"], None, who, at)


@pytest.fixture
def released(site):
    site.write("{}", "dist/hw1/autograder/release.json")
    return site


def test_the_body_is_the_file_whatever_it_calls_itself(site):
    client = site.client("s1")
    kinds = [None, "application/x-www-form-urlencoded", "application/json", "multipart/form-data"]
    answers = [client.post(ADDRESS, data=BODY, content_type=kind).json for kind in kinds]
    answers.append(client.post(ADDRESS, data={"any": (io.BytesIO(BODY), "mine.ipynb")}).json)
    for number, answer in enumerate(answers, start=1):
        assert receipts.content_of(site.store, answer["id"]) == BODY
        assert (answer["attempt"], answer["size"]) == (number, len(BODY))
        assert answer["sha256"] == hashlib.sha256(BODY).hexdigest()
    assert [each["file"] for each in answers[-2:]] == ["hw1.ipynb", "mine.ipynb"]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("..\\../a\r\n\u202e.ipynb", "a.ipynb"),
        ("..", "hw1.zip"),
        ("é" * 99 + ".zip", "é" * 58 + ".zip"),
    ],
)
def test_a_name_is_made_safe_and_the_file_comes_back(site, given, kept):
    client = site.client("s1")
    assert client.post(ADDRESS, query_string={"name": given}, data=b"PK..").json["file"] == kept
    back = client.get("/homeworks/hw1/attempts/1/file")
    assert (back.data, back.mimetype) == (b"PK..", "application/octet-stream")
    assert site.client("s2").get("/homeworks/hw1/attempts/1/file").status_code == 404
    assert site.client("s2").get("/homeworks/hw1?attempt=1").status_code == 404
    assert site.client("s2").get("/api/attempts/1").status_code == 404


def test_each_refusal_names_its_cause_and_keeps_nothing(site):
    def refusal(**options):
        response = site.client("s1").post(ADDRESS, **({"data": BODY} | options))
        return f"{response.status_code} {response.json['error']}"

    assert refusal(data=b"").startswith("400 No file came")
    form = {"content_type": "multipart/form-data"}
    assert refusal(data={"file": "hw1.ipynb"}, **form).startswith("400 No file came")
    two = [(io.BytesIO(BODY), name) for name in ("a/x.py", "b/x.py")]
    assert refusal(data={"file": two}).startswith("400 Each file needs a name")
    set_keys(site, "closes = 2020-02-01")
    assert refusal().startswith("403 hw1 closed on 1 Feb 2020 at 23:59 UTC")
    publish(site.store, "hw1", "results", "lead")
    assert refusal().startswith("403 The results of hw1 are published")
    site.edit("closes = 2020-02-01\ndue = 2020", "opens = 2098-01-01\ndue = 2099")
    assert refusal() == "403 hw1 is not open yet. It opens on 1 Jan 2098 at 00:00 UTC."
    assert receipts.queued(site.store) == []


def test_several_files_are_kept_as_one_zip(site):
    files = {"hw1.ipynb": BODY, "knn.py": b"k = 1"}
    sent = [(io.BytesIO(content), f"../{name}") for name, content in files.items()]
    answer = site.client("s1").post(ADDRESS, data={"file": sent}).json
    with zipfile.ZipFile(io.BytesIO(receipts.content_of(site.store, answer["id"]))) as kept:
        assert {name: kept.read(name) for name in kept.namelist()} == files
    assert answer["file"] == "hw1.zip"


def test_a_bare_notebook_is_told_what_it_lacks_before_it_is_graded(site, monkeypatch):
    monkeypatch.setattr(Coursework, "files_to_hand_in", ("lib/knn.py",))
    assert site.send("s1").json["missing"] == ["lib/knn.py"]
    assert "This came without lib/knn.py" in site.client("s1").get("/homeworks/hw1").text
    assert "missing" not in site.send("s1", content=b"PK..").json


def test_parallel_requests_cannot_pass_the_limit(site):
    set_keys(site, "attempts_per_day = 2")
    clients = [site.client("s1") for _ in range(8)]
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda each: each.post(ADDRESS, data=BODY), clients))
    assert sorted(each.status_code for each in answers) == [200] * 2 + [429] * 6
    refused = next(each for each in answers if each.status_code == 429)
    assert "The next is possible on" in refused.json["error"]
    assert site.send("s2").status_code == site.send("s1", 2).status_code == 200


def test_a_publication_after_the_page_was_read_still_ends_the_hand_ins(released):
    work = work_at(released, datetime.now(UTC))
    assert not why_shut(work)
    publish(released.store, "hw1", "results", "lead")
    with pytest.raises(RefusedError, match="published"):
        hand_in(work, "", BODY)


def test_the_day_is_the_courses_even_when_the_clocks_change(released):
    released.edit('"UTC"', '"America/Los_Angeles"')
    set_keys(released, "attempts_per_day = 1")
    midnight = datetime(2027, 3, 14, 8, tzinfo=UTC)
    hand_in(work_at(released, midnight - timedelta(seconds=1)), "", BODY)
    hand_in(work_at(released, midnight), "", BODY)
    with pytest.raises(UsedUpError, match="15 Mar 2027 at 00:00 PDT"):
        hand_in(work_at(released, midnight + timedelta(hours=22, minutes=59)), "", BODY)
    hand_in(work_at(released, midnight + timedelta(hours=23)), "", BODY)


def test_faults_and_a_few_wrong_files_use_no_attempt(site):
    set_keys(site, "attempts_per_day = 1")
    client = site.client("s1")
    for status in ["fault", *["ungradable"] * (FREE_WRONG_FILES + 1)]:
        assert client.post(ADDRESS, data=BODY).status_code == 200
        site.grade_queue(Result(status, "Why."))
    assert client.post(ADDRESS, data=BODY).status_code == 429


def test_the_pause_grows_with_the_queue(site):
    pauses = [site.send(who).json["ask_again_in"] for who in ("s1", "s2", "s3")]
    assert pauses == [0.15, 0.3, 0.45]
    assert site.client("s3").get("/api/attempts/3").json["ahead"] == 2


def test_scores_are_for_the_staff_until_they_are_published(site):
    site.send("s1")
    site.grade_queue(result(vote=1.0, suspicions=("Reads the tests.",)))
    own, staff = (site.client(who).get("/api/attempts/1").json for who in ("s1", "ta1"))
    assert [(q["name"], q["public_tests_passed"]) for q in own["questions"]] == [
        ("vote", 1),
        ("distance", 1),
    ]
    assert staff["result"]["suspicions"] == ["Reads the tests."]
    assert not {"result", "total", "scores", "hints"} & own.keys()
    publish(site.store, "hw1", "results", "lead")
    own = site.client("s1").get("/api/attempts/1").json
    assert (own["total"], own["scores"]["vote"]) == (site.standing(1, 1).total, 1)
    assert "Reads the tests" not in str(own)


def test_a_receipt_never_shows_work_that_took_its_id_in_a_restored_gradebook(site):
    site.send("s1")
    receipts.note_attempt(site.store, 1, site.hand_in(1, 2))
    assert site.client("s1").get("/api/attempts/1").json["status"] == "queued"


def test_the_handout_is_the_student_folder_alone_and_waits_for_the_opening(site):
    def names():
        packed = site.client("s1").get("/homeworks/hw1/handout.zip").data
        return zipfile.ZipFile(io.BytesIO(packed)).namelist()

    for name in ("student/hw1.ipynb", "student/__pycache__/a.pyc", "autograder/hw1.ipynb"):
        site.write("{}", f"dist/hw1/{name}")
    (site.folder / "dist/hw1/student/up").symlink_to("../autograder")
    (site.folder / "dist/hw1/student/key.ipynb").symlink_to("../autograder/hw1.ipynb")
    assert names() == ["hw1/hw1.ipynb"]
    site.write("1", "dist/hw1/student/data/a.csv")
    assert names() == ["hw1/data/a.csv", "hw1/hw1.ipynb"]
    site.edit("due = 2020-01-08", "opens = 2098-01-01\ndue = 2099-01-08")
    assert site.client("s1").get("/homeworks/hw1/handout.zip").status_code == 403
    assert "handout" not in site.client("s1").get("/homeworks/hw1").text


def test_a_homework_with_no_release_takes_nothing(site):
    site.write(f"{site.path.read_text()}\n[homeworks.hw3]\n")
    assert "have not released it" in site.send("s1", 3).json["error"]
    assert "have not released it" in site.client("s1").get("/homeworks/hw3").text
    assert "/homeworks/hw3" not in site.client("s1").get("/").text


@pytest.mark.parametrize("name", ["hw2", "another course's", None])
def test_the_handout_of_a_release_that_the_grader_would_refuse_is_not_served(site, name):
    site.write("Next week's questions", "dist/hw1/student/hw.ipynb")
    site.hand_in(1, 2)
    client, address = site.client("s1"), "/homeworks/hw1/handout.zip"
    assert client.get(address).status_code == 200
    if name:
        site.release(1, name=name, questions=RELEASE.questions)
    else:
        site.write("{", "dist/hw1/autograder/release.json")
    assert client.get(address).status_code == 404
    assert address not in client.get("/homeworks/hw1").text
    site.release(1, questions=RELEASE.questions)
    assert client.get(address).status_code == 200
