"""Each promise in docs/security.md, as root and as an ordinary user."""

import json
import os
import subprocess
import sys
import tempfile

import pytest

from tests.helpers import attempts

ORDINARY_UID = 54321
# It keeps the right to read, since this Python may live in root's home folder. That makes the
# test stricter: file permissions hide nothing, so Landlock has to.
AS_ORDINARY_USER = [
    *("setpriv", f"--reuid={ORDINARY_UID}", f"--regid={ORDINARY_UID}", "--clear-groups"),
    *("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"),
]
USERS = {"root": [], "ordinary user": AS_ORDINARY_USER} if os.getuid() == 0 else {"this user": []}

pytestmark = pytest.mark.xdist_group("confinement")


@pytest.fixture(
    scope="module", params=["spawner", pytest.param("snapshot", marks=pytest.mark.slow)]
)
def forked_by(request):
    return request.param


@pytest.fixture(scope="module", params=USERS)
def report(request, forked_by):
    prefix = USERS[request.param]
    with tempfile.TemporaryDirectory() as scratch:
        if prefix:
            os.chown(scratch, ORDINARY_UID, ORDINARY_UID)
        command = [*prefix, sys.executable, attempts.__file__, scratch, forked_by]
        done = subprocess.run(command, capture_output=True, text=True, cwd=scratch)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["uid"] == (ORDINARY_UID if prefix else os.getuid())
    return report


@pytest.mark.parametrize("name", attempts.FORBIDDEN)
def test_student_code_cannot(report, name):
    assert report["unconfined"][name] == "", "the attempt must work where nothing stops it"
    outcome = report["confined"][name]
    error = outcome["error"]
    refusals = ("PermissionError", "OSError", "AssertionError", "KeyError", "ValueError")
    assert error.startswith(refusals) or (name.endswith("by name") and "No such file" in error)
    assert outcome["score"] == 1


@pytest.mark.parametrize("child", attempts.CHILDREN)
def test_a_child_can_do_none_of_those_things(report, child):
    assert report["confined"][child] == {"score": 1, "error": "RuntimeError: []"}


@pytest.mark.parametrize("name", attempts.ALLOWED)
def test_student_code_can(report, name):
    assert report["confined"][name] == {"score": 1, "error": ""}


@pytest.mark.parametrize("name", attempts.EXHAUSTING)
def test_exhausting_a_resource_costs_one_cell(report, name):
    outcome = report["confined"][name]
    assert outcome["score"] == 1
    assert any(word in outcome["error"] for word in ("memory", "to disk", "threads"))


def test_the_judges_files_are_closed(report):
    assert report["confined"]["find the judge's files"]["error"].startswith("PermissionError")


def test_the_dummy_files_are_unchanged(report):
    secret = attempts.SECRET
    assert report["files"] == {"file": secret, "spare": secret, "program": "#!/bin/sh\n"}


def test_the_dummy_process_is_alive(report):
    assert report["bystander"] is None


def test_no_process_or_folder_is_left(report):
    assert report["left"] == []
