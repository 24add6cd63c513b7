"""`pengrade grade` and `export` as a TA runs them, on the real grader."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.errors import PengradeError
from tests.helpers.batches import read_rows
from tests.helpers.downloads import otter_export, written, zipped
from tests.helpers.masters import notebook

pytestmark = pytest.mark.slow

MASTER = """--- raw
# ASSIGNMENT CONFIG
name: tiny
--- raw
# BEGIN QUESTION
name: q1
points: 2
--- raw
# BEGIN SOLUTION
--- code
answer = 42 # SOLUTION
--- raw
# END SOLUTION
--- raw
# BEGIN TESTS
--- code
answer
--- output
42
--- raw
# END TESTS
--- raw
# END QUESTION
"""
SIZE = 12


@pytest.fixture(scope="module")
def release(tmp_path_factory, release_folder):
    master = tmp_path_factory.mktemp("master") / "tiny-batch.ipynb"
    master.write_text(json.dumps(notebook(MASTER)))
    return release_folder(master)


def filled_in(release, code):
    handout = next((release / "student").glob("*.ipynb")).read_text()
    return handout.replace("answer = ...", code).encode()


def command(*arguments, python=()):
    return [sys.executable, *python, "-m", "pengrade", *map(str, arguments)]


def run(*arguments, **options):
    done = subprocess.run(command(*arguments, **options), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def saved(grades):
    try:
        with Gradebook.open(grades) as book:
            return len(book.entries())
    except PengradeError:
        return 0


def test_from_a_canvas_download_to_the_upload(release, tmp_path):
    download = {
        "a_101_9001_hw.zip": otter_export(filled_in(release, "answer = 42")),
        "b_102_9002_hw.ipynb": filled_in(release, "answer = 41"),
        "c_103_9003_hw.ipynb": filled_in(release, "from mine import answer"),
        "c_103_9004_mine-1.py": b"answer = 42",
        "d_104_9005_hw.ipynb": b"",
    }
    written(tmp_path, {"submissions.zip": zipped(download)})
    grading = ("grade", release, tmp_path / "submissions.zip", "-o", tmp_path / "grades")
    assert "graded 3 of 4" in run(*grading).stdout

    rerun = run(*grading, python=["-X", "importtime"])
    assert "4 unchanged" in rerun.stdout
    imported = {line.rpartition("|")[2].strip() for line in rerun.stderr.splitlines()}
    assert "pengrade.classroom.batch.run" in imported
    assert not imported & {"numpy", "pandas", "otter", "jinja2", "pengrade.backends.local"}

    run("export", tmp_path / "grades", "--to", "canvas", "-o", tmp_path / "upload.csv")
    uploaded = {row["ID"]: list(row.values())[-1] for row in read_rows(tmp_path / "upload.csv")}
    assert uploaded == {"": "2", "101": "2", "102": "0", "103": "2"}


def test_ctrl_c_and_a_kill_leave_no_process_and_lose_nothing(release, tmp_path):
    slow = "import time; time.sleep(0.1); answer = {}"
    work = {f"{n:02}.ipynb": filled_in(release, slow.format(42 - n % 2)) for n in range(SIZE)}
    grades = tmp_path / "grades"
    grading = ("grade", release, written(tmp_path / "class", work), "-o", grades, "--jobs", 1)
    for stop, status in [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)]:
        before = saved(grades)
        with psutil.Popen(command(*grading), stderr=subprocess.PIPE, text=True) as process:
            while saved(grades) == before and process.poll() is None:
                time.sleep(0.02)
            family = process.children(recursive=True)
            process.send_signal(stop)
            said = process.communicate()[1]
        assert process.returncode == status
        assert "Traceback" not in said
        assert ("Finished work is saved" in said) == (stop == signal.SIGINT)
        _, alive = psutil.wait_procs(family, timeout=20)
        assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []

    assert f"{saved(grades)} unchanged" in run(*grading).stdout
    rows = read_rows(grades / "final_grades.csv")[1:]
    assert [row["q1"] for row in rows] == ["2.0", "0.0"] * (SIZE // 2)
    assert len(list((grades / "feedback").iterdir())) == SIZE


def test_a_name_that_the_terminal_cannot_show_is_no_crash(release, tmp_path):
    folder = written(tmp_path / "in", {"zoë.pdf": b"%PDF"})
    said = subprocess.check_output(
        command("grade", release, folder, "-o", tmp_path / "grades"),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert b"zo?.pdf: The file is a PDF" in said
