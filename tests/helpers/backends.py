"""What the tests of the container, the cluster and Gradescope share."""

import json
import os
import subprocess
import time

import pytest

from pengrade.grading.master_notebooks import blank_submission, solved_submission
from pengrade.records import Job
from tests.helpers.classes import LIGHT, mistakes_of

MEASURED = "measured = penguins.dropna(subset=FEATURES)\n"


def setting(name):
    if not os.environ.get(name):
        pytest.fail(f"{name} is not set. Run `. .ci/containers.sh` first.")
    return os.environ[name]


def engine(*arguments, check=True):
    command = [setting("PENGRADE_ENGINE"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert not (check and done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def without_landlock(folder):
    """The engine's option for a container that looks as if its kernel had no Landlock."""
    calls = ["landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"]
    rule = {"names": calls, "action": "SCMP_ACT_ERRNO", "errnoRet": 38}
    profile = folder / "no-landlock.json"
    profile.write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [rule]}))
    return f"--security-opt=seccomp={profile}"


def under_gvisor():
    return [f"--runtime={setting('PENGRADE_TEST_GVISOR')}"]


def mixed_jobs(release):
    """Right, blank and wrong work for the light homework, and work that crashes or hogs memory."""
    wrong = {m["name"]: {m["question"]: m["code"]} for m in mistakes_of(LIGHT / "master.txt")}
    wrong["crash"] = {"q2": "import os\nos._exit(1)"}
    wrong["hog"] = {"q2": "hoard = bytearray(8 * 2**30)"}
    return [
        Job("right", solved_submission(release)),
        Job("blank", blank_submission(release)),
        *(Job(name, solved_submission(release, answers)) for name, answers in wrong.items()),
    ]


def attempts_code(**attempts):
    """An answer to q1 that ends in an error, which lists the attempts that were let through."""
    return f"""{MEASURED}
import glob, os, socket
allowed = []
for name, code in {attempts!r}.items():
    try:
        exec(code)
        allowed.append(name)
    except OSError:
        pass
raise RuntimeError(f"allowed: {{allowed}}")
"""


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value
