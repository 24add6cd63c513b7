"""The real image, in a real engine."""

import json
import os
import signal
import subprocess

import pytest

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
    without_landlock,
)
from tests.helpers.classes import ROOT, mistakes_of, notebook_with, write_class
from tests.helpers.commands import PENGRADE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def image(light):
    setting("PENGRADE_ENGINE"), setting("PENGRADE_BASE_IMAGE")
    return ensure_image(find_engine(), light)


@pytest.fixture(scope="module")
def grader(light):
    with ContainerGrader(light, workers=2) as grader:
        yield grader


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


def test_students_are_confined_inside_it(grader, light):
    code = attempts_code(
        own_folder="open('notes.txt', 'w').close()",
        other_lanes="os.listdir('../../..')",
        the_judge="os.listdir('../../judge')",
        first_process="open('/proc/1/environ').close()",
        shared_folder="open('/tmp/note', 'w').close()",
        socket="socket.socket()",
    )
    ((_, result),) = grader.grade([Job("", solved_submission(light, {"q1": code}))])
    assert result.public.errors[0].message == "RuntimeError: allowed: ['own_folder']"


def test_the_container_is_locked_down(grader, light):
    list(grader.grade([Job("", solved_submission(light))]))

    def inside(*command):
        return engine("exec", grader.name, *command).splitlines()

    status = dict(line.split(":\t") for line in inside("cat", "/proc/1/status") if ":\t" in line)
    assert set(status["Uid"].split()) == {"65534"}
    assert int(status["CapBnd"], 16) == 0 and status["NoNewPrivs"] == "1"
    assert inside("ls", "/sys/class/net") == ["lo"]
    (details,) = json.loads(engine("inspect", grader.name))
    limits = details["HostConfig"]
    assert limits["ReadonlyRootfs"] and limits["Memory"] > 0 and limits["PidsLimit"] > 0
    assert not limits["Binds"]


def test_the_image_is_reused_and_holds_no_notebook(image, light, capsys):
    assert ensure_image(find_engine(), light) == image
    assert "Building" not in capsys.readouterr().err
    found = engine("run", "--rm", "--network=none", "--entrypoint=find", image, "/opt/source")
    assert "records.py" in found and ".ipynb" not in found and "bundled" not in found


def test_without_landlock_it_refuses(light, tmp_path, monkeypatch):
    real, wrapper = find_engine(), tmp_path / "engine"
    wrapper.write_text(
        f'#!/bin/sh\n[ "$1" = run ] && shift && set -- run {without_landlock(tmp_path)} "$@"\n'
        f'exec {real} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PENGRADE_ENGINE", str(wrapper))
    with pytest.raises(PengradeError, match="no Landlock"), ContainerGrader(light) as grader:
        list(grader.grade(mixed_jobs(light)))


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
