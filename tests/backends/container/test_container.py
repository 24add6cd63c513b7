"""The real image, in a real engine."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from pengrade.backends.container import ContainerGrader
from pengrade.backends.container.engine import find_engine
from pengrade.backends.container.image import ensure_image
from pengrade.errors import PengradeError
from pengrade.grading.master_notebooks import solved_submission
from pengrade.records import Job
from tests.helpers.backends import (
    MEASURED,
    attempts_code,
    engine,
    eventually,
    mixed_jobs,
    setting,
    under_gvisor,
    without_landlock,
)
from tests.helpers.classes import ROOT, mistakes_of, notebook_with, write_class
from tests.helpers.commands import PENGRADE
from tests.helpers.live_site import points_lost_elsewhere

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def image(light):
    setting("PENGRADE_ENGINE"), setting("PENGRADE_BASE_IMAGE")
    return ensure_image(find_engine(), light)


def use_engine_with(options, folder, monkeypatch):
    wrapper = folder / "engine"
    wrapper.write_text(
        f'#!/bin/sh\n[ "$1" = run ] && shift && set -- run {" ".join(options)} "$@"\n'
        f'exec {find_engine()} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PENGRADE_ENGINE", str(wrapper))


@pytest.fixture(scope="module", params=["Landlock", "no Landlock", "gVisor"])
def kernel(request):
    return request.param


@pytest.fixture(scope="module")
def grader(light, kernel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("engine")
    options = {"no Landlock": [without_landlock(folder)], "gVisor": under_gvisor()}
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as monkeypatch:
            use_engine_with(options.get(kernel, []), folder, monkeypatch)
            # gVisor is so slow to hand out pages that a memory hog could run out of time first.
            patient = replace(light, limits=replace(light.limits, step_seconds=60, memory_mb=256))
            grader = stack.enter_context(ContainerGrader(patient, workers=2))
        yield grader


def first_errors(grader, light, *answers):
    jobs = [Job(str(n), solved_submission(light, {"q1": code})) for n, code in enumerate(answers)]
    results = dict(grader.grade(jobs))
    return [results[job.key].public.errors[0].message for job in jobs]


def containers_of(image):
    return set(engine("ps", "--all", "--quiet", "--filter", f"ancestor={image}").split())


def test_a_mixed_class_gets_the_same_results_as_outside(grader, light, local_results):
    assert dict(grader.grade(mixed_jobs(light))) == local_results


def test_jobs_are_drawn_lazily_and_an_abandoned_batch_leaves_no_trace(grader, light):
    jobs = (Job(str(number), solved_submission(light)) for number in range(100))
    answers = grader.grade(jobs)
    next(answers)
    answers.close()
    assert int(next(jobs).key) < 10
    assert [key for key, _ in grader.grade([Job("next", solved_submission(light))])] == ["next"]


@pytest.mark.parametrize("by", ["the worker", "a program"])
def test_students_are_confined_inside_it(grader, kernel, light, by):
    shared = ["/tmp", "/var/tmp", "/run", "/run/lock", "/dev", "/dev/shm", "/dev/mqueue", "../.."]
    attempts = {
        "own_folder": "open('notes.txt', 'w').close()",
        "system_file": "open('/etc/passwd').close()",
        "other_lanes": "os.listdir('../../..')",
        "the_judge": "os.listdir('../../judge')",
        "its_programs": "open('../../programs/pip', 'a').close()",
        "first_process": "open('/proc/1/mem').close()",
        "results": "open('/proc/1/fd/1', 'w').close()",
        "socket": "socket.socket()",
        "root": "os.setuid(0)",
    } | {folder: f"open('{folder}/note', 'w').close()" for folder in shared}
    if by == "a program":
        attempts = {name: in_a_program(code) for name, code in attempts.items()}
    # The system file shows which of the two kinds of confinement was tried.
    allowed = ["own_folder"] if kernel == "Landlock" else ["own_folder", "system_file"]
    assert first_errors(grader, light, attempts_code(**attempts)) == [
        f"RuntimeError: allowed: {allowed}"
    ]


def in_a_program(code):
    command = ["python", "-c", f"import os, socket; {code}"]
    return f"import subprocess\nif subprocess.call({command!r}): raise OSError"


def test_no_student_sees_a_process_of_an_earlier_or_a_simultaneous_one(grader, light):
    code = f"""{MEASURED}
import glob, subprocess, time
subprocess.Popen(["sleep", "MINE"], start_new_session=True)
time.sleep(1)
seen = !cat /proc/[0-9]*/cmdline | grep -aoE 'sleep.900[0-9]'
raise RuntimeError({{line[-4:] for line in seen if line.startswith("sleep")}} - {{"MINE"}})
"""
    answers = [code.replace("MINE", str(9000 + number)) for number in range(4)]
    assert first_errors(grader, light, *answers) == ["RuntimeError: set()"] * 4


def test_processes_work_and_are_limited_inside_it(grader, light):
    pool = f"""{MEASURED}
import multiprocessing
with multiprocessing.Pool(2) as pool:
    raise RuntimeError(pool.map(abs, [-1, -2]))
"""
    hogs = f"""{MEASURED}
import os, time
for _ in range(3):
    if not os.fork():
        hoard = b"x" * 200 * 2**20
        break
time.sleep(60)
"""
    worked, hogged = first_errors(grader, light, pool, hogs)
    assert worked == "RuntimeError: [1, 2]" and "memory" in hogged


def test_the_container_is_locked_down(light):
    with ContainerGrader(light) as grader:
        code = "raise OSError([s for s in open('/proc/self/status') if s[:4] in ('Uid:', 'CapP')])"
        (worker,) = first_errors(grader, light, MEASURED + code)
        name = grader.containers.started[0].name
        first = engine("exec", name, "cat", "/proc/1/status")
        assert engine("exec", name, "ls", "/sys/class/net").split() == ["lo"]
        (details,) = json.loads(engine("inspect", name))
    assert worker.count("65534") == 4 and "0" * 16 in worker
    assert "CapBnd:\t00000000000000eb" in first and "NoNewPrivs:\t1" in first
    limits = details["HostConfig"]
    assert limits["ReadonlyRootfs"] and limits["Memory"] > 0 and limits["PidsLimit"] > 0
    assert not limits["Binds"]


def test_the_image_is_reused_and_holds_no_notebook(image, light, capsys):
    assert ensure_image(find_engine(), light) == image
    assert "Building" not in capsys.readouterr().err
    found = engine("run", "--rm", "--network=none", "--entrypoint=find", image, "/opt/source")
    assert "records.py" in found and ".ipynb" not in found and "bundled" not in found


def test_with_neither_landlock_nor_a_second_user_it_refuses(light, tmp_path, monkeypatch):
    use_engine_with(["--uidmap=0:0:1", without_landlock(tmp_path)], tmp_path, monkeypatch)
    with pytest.raises(PengradeError, match="/etc/subuid"), ContainerGrader(light) as grader:
        list(grader.grade(mixed_jobs(light)))


def test_with_landlock_one_user_id_is_enough(light, local_results, tmp_path, monkeypatch):
    use_engine_with(["--uidmap=0:0:1"], tmp_path, monkeypatch)
    with ContainerGrader(light) as grader:
        assert dict(grader.grade(mixed_jobs(light))) == local_results


def test_an_audit_runs_no_notebook_outside(light_master, tmp_path):
    windows = "import os; del os.fork; from pengrade.cli import main; main()"
    command = [sys.executable, "-c", windows, "audit", light_master, "--container"]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_the_command_writes_the_same_sheet_for_a_shipped_homework(
    release_folder, released, tmp_path
):
    folder, release = release_folder("hw02-knn"), released("hw02-knn")
    mistakes = mistakes_of(ROOT / "solutions" / "hw02-knn" / "hw02-knn.ipynb")
    write_class(tmp_path / "class", folder, release, mistakes, 6, wrong_in_ten=6)
    (tmp_path / "class" / "broken.ipynb").write_text("{")
    sheets = []
    for name, options in [("outside", []), ("inside", ["--container"])]:
        command = [*PENGRADE, "grade", folder, tmp_path / "class", "-o", tmp_path / name, *options]
        subprocess.run(command, check=True)
        sheets.append((tmp_path / name / "final_grades.csv").read_text())
    assert sheets[0] == sheets[1] and sheets[0].count("Completed") == 6


def test_the_course_site_grades_in_it(image, light, light_master, release_folder, tmp_path):
    before = containers_of(image)
    lost = points_lost_elsewhere(tmp_path, release_folder(light_master), light, "--container")
    assert lost == [0, 0, 0, light.questions[1].points]
    eventually(lambda: containers_of(image) <= before)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_container_outlives_the_command(
    ending, image, light, light_master, release_folder, tmp_path
):
    folder, work = release_folder(light_master), tmp_path / "class"
    work.mkdir()
    for number in range(20):
        answers = {"q1": f"{MEASURED}import time; time.sleep({min(number, 2)})"}
        notebook = notebook_with(folder, light, answers, f"Student {number:03}")
        (work / f"student{number:03}.ipynb").write_text(json.dumps(notebook))
    before = containers_of(image)
    command = [*PENGRADE, "grade", folder, work, "-o", tmp_path / "grades", "--container"]
    # A job in the background of a script inherits an ignored SIGINT.
    with subprocess.Popen(
        ["env", "--default-signal=INT", *command], start_new_session=True
    ) as process:
        try:
            eventually(lambda: list(tmp_path.glob("grades/feedback/*.html")))
            ours = containers_of(image) - before
        finally:
            os.killpg(process.pid, ending)
    assert ours
    assert process.returncode == (130 if ending == signal.SIGINT else -ending)
    eventually(lambda: not ours & containers_of(image))
