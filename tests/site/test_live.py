"""The real command and the real grader: a receipt is kept through kills and a full disk."""

import json
import random
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site import links, receipts
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.classroom.standing.totals import standings
from pengrade.points import autograded_possible
from tests.helpers.backends import eventually
from tests.helpers.classes import master_of, notebook_with
from tests.helpers.live_site import make_course, serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def light(release_folder, released, tmp_path_factory):
    master = master_of("light", tmp_path_factory.mktemp("light"))
    return release_folder(master), released(master)


def solved(light, signature, **answers):
    return json.dumps(notebook_with(*light, answers, signature)).encode()


def with_full_marks(course):
    with Gradebook.open(course / "grades" / "light") as book:
        full = autograded_possible(book.release)
        return [row.member.attempts for row in standings(book) if row.autograded == full]


def grader_of(server):
    [grader] = psutil.Process(server.process.pid).children()
    return grader


def test_three_kills_lose_no_receipt_and_leave_no_process(tmp_path, light):
    tokens, given = make_course(tmp_path, light[0], "light", students=12), []
    with serving(tmp_path, "--jobs=2") as server:
        for round_number in range(3):
            work = [(each, solved(light, f"{round_number} {each}")) for each in tokens]
            given += [(each, server.hand_in(each, "light", content)) for each, content in work]
            server.outcome(*given[-12])
            family = psutil.Process(server.process.pid).children(recursive=True)
            server.kill()
            eventually(lambda: not any(map(is_alive, family)))  # noqa: B023
            server.start()
        assert {server.outcome(*each)["status"] for each in given} == {"graded"}
    assert with_full_marks(tmp_path) == [3] * 12


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_grader_that_dies_is_replaced(tmp_path, light):
    [token] = make_course(tmp_path, light[0], "light", students=1)
    with serving(tmp_path, "--jobs=1") as server:
        for kill in (lambda grader: grader.children()[0].kill(), psutil.Process.kill):
            server.outcome(token, server.hand_in(token, "light", solved(light, f"{kill}")))
            kill(grader_of(server))
        number = server.hand_in(token, "light", solved(light, "last"))
        assert server.outcome(token, number)["status"] == "graded"
    assert with_full_marks(tmp_path) == [3]


def test_a_notebook_that_hangs_keeps_nobody_waiting(tmp_path, light):
    slow, quick = make_course(tmp_path, light[0], "light", students=2)
    with serving(tmp_path, "--jobs=1") as server:
        hanging = solved(light, "slow", q1="import time\ntime.sleep(3600)")
        first = server.hand_in(slow, "light", hanging)
        server.outcome(quick, server.hand_in(quick, "light", solved(light, "quick")))
        assert server.call("GET", f"/api/attempts/{first}", slow).json()["status"] == "queued"


@contextmanager
def small_disk(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_on_a_full_disk_work_is_refused_or_kept_and_then_graded(tmp_path, light):
    chance = random.Random(0)
    with small_disk(tmp_path):
        tokens = make_course(tmp_path, light[0], "light", students=40)
        with closing(open_store(tmp_path)) as store:
            staff = links.issue(store, accounts(read_course(tmp_path))["staff:instructor"])
        with serving(tmp_path, "--jobs=1") as server:
            given = [(tokens[0], server.hand_in(tokens[0], "light", solved(light, "first")))]
            server.outcome(*given[0])
            (tmp_path / "filler").write_bytes(bytes(psutil.disk_usage(tmp_path).free - 2**19))
            for token in tokens[1:]:
                content = solved(light, chance.randbytes(20_000).hex())
                answer = server.call("POST", "/api/homeworks/light/attempts", token, data=content)
                if not answer.ok:
                    break
                given.append((token, answer.json()["id"]))
            assert answer.status_code == 503 and "not been handed in" in answer.text
            assert str(tmp_path) not in answer.text
            assert "disk has only" in server.call("GET", "/staff/", staff).text
            # The grader meets the full disk too.
            time.sleep(2)
            (tmp_path / "filler").unlink()
            assert {server.outcome(*each)["status"] for each in given} == {"graded"}
        with closing(open_store(tmp_path)) as store:
            assert not receipts.queued(store)
        assert with_full_marks(tmp_path) == [1] * len(given)
