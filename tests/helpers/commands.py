"""The real commands, each in a process of its own."""

import csv
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

PENGRADE = [sys.executable, "-m", "pengrade"]
BIN = Path(sys.executable).parent
JOBS = 2
ENVIRONMENT = os.environ | {
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def grade_command(release_folder, submissions, grades):
    return [BIN / "pengrade", "grade", release_folder, submissions, "-o", grades, f"--jobs={JOBS}"]


def graded_rows(grades):
    with open(grades / "final_grades.csv", encoding="utf-8-sig") as sheet:
        return list(csv.DictReader(sheet))[1:]


@contextmanager
def served(grades):
    """Give the address that `pengrade review` prints."""
    command = [*PENGRADE, "review", grades, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if "http://" in line)
        finally:
            server.terminate()
