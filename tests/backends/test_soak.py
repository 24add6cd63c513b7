"""A large mixed class, with accidents in it and `grade` killed three times on the way."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from tests.helpers.classes import master_of, mistakes_of, notebook_with
from tests.helpers.commands import grade_command, graded_rows
from tests.helpers.masters import release_master

SIZE = 2000
# Each takes the place of one answer.
ACCIDENTS = [
    "while True: pass",
    "import time; time.sleep(9999)",
    "import os; os._exit(1)",
    "import ctypes; ctypes.string_at(0)",
    "hoard = []\nwhile True: hoard.append(bytearray(2**24))",
    "def again(): again()\nagain()",
    "print('x' * 10**8)\nexit()",
    "def lloyd_step(X, centers):\n    while True: pass",
]


def write_class(folder, release_folder, release, mistakes):
    """Returns the one question that each file should lose points on, if any."""
    folder.mkdir()
    losing = {}
    for number in range(SIZE):
        answers = {}
        if number % 20 == 7:
            question = "q7" if number // 20 % 2 else "q3"
            answers = {question: ACCIDENTS[number // 20 % len(ACCIDENTS)]}
        elif number % 4 == 0:
            mistake = mistakes[number // 4 % len(mistakes)]
            answers = {mistake["question"]: mistake["code"]}
        name = f"student{number:04}.ipynb"
        notebook = notebook_with(release_folder, release, answers, name)
        (folder / name).write_text(json.dumps(notebook))
        losing[name] = answers
    return losing


def processes_using(folder):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR", "").startswith(str(folder)):
                found.append(process)
    return found


@pytest.mark.slow
def test_every_row_is_right_and_nothing_is_left(tmp_path):
    master = master_of("light", tmp_path / "master")
    (master.parent / "pengrade.toml").write_text("[limits]\nstep_seconds = 1\nslowdown = 20\n")
    release = release_master(master, tmp_path / "release").release
    answers = write_class(tmp_path / "class", tmp_path / "release", release, mistakes_of(master))
    handed_in = {path: path.stat().st_mtime_ns for path in (tmp_path / "class").iterdir()}
    scratch, grades = tmp_path / "scratch", tmp_path / "grades"
    scratch.mkdir()
    command = grade_command(tmp_path / "release", tmp_path / "class", grades)
    environment = os.environ | {"TMPDIR": str(scratch)}

    for pages, whole_family in [(150, False), (700, True), (1400, False)]:
        run = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        while len(list(grades.glob("feedback/*.html"))) < pages:
            assert run.poll() is None
            time.sleep(0.5)
        for process in [run, *(run.children(recursive=True) if whole_family else [])]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        run.wait()
    subprocess.run(command, env=environment, check=True)

    rows = graded_rows(grades)
    assert sorted(row["file"] for row in rows) == sorted(answers)
    marks_by_answer = {}
    for row in rows:
        marks = {question.name: float(row[question.name]) for question in release.autograded}
        lost = {q.name for q in release.autograded if marks[q.name] < q.points}
        assert (row["grading_status"], lost) == ("Completed", set(answers[row["file"]])), row
        assert marks_by_answer.setdefault(str(answers[row["file"]]), marks) == marks
    assert processes_using(scratch) == []
    assert list(scratch.iterdir()) == []
    assert handed_in == {path: path.stat().st_mtime_ns for path in (tmp_path / "class").iterdir()}
