"""The solutions' marks do not depend on seeds, threads, pandas's version or the grader."""

import json
import os
import subprocess
import sys

import pytest
from msgspec.structs import replace

from pengrade.backends.local import LocalGrader
from pengrade.grading.master_notebooks import solved_submission
from pengrade.grading.processes.client import WarmProcess
from pengrade.records import Job
from tests.helpers.classes import HOMEWORKS, notebook_with
from tests.helpers.commands import BIN, graded_rows

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("homework", HOMEWORKS)]

# Every cell and every test in one process, as in a student's kernel. Any failure is an error.
IN_ONE_PROCESS = """
import inspect, pathlib, sys
import pandas, plotly.basedatatypes, threadpoolctl
from pengrade.release_files import load_release

plotly.basedatatypes.BaseFigure.show = lambda figure: None
release, names = load_release(pathlib.Path()), {"display": print}
for cell in release.cells:
    if cell.handout.kind == "code" and cell.role != "otter" and "otter" not in cell.handout.source:
        exec(cell.solution or cell.handout.source, names)
for question in release.questions:
    for case in question.cases:
        defined = {}
        exec(case.source, defined)
        test = list(defined.values())[-1]
        test(*map(names.get, inspect.signature(test).parameters))
print(pandas.__version__, max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))
"""


def in_one_process(folder, **environment):
    command = [sys.executable, "-B", "-c", IN_ONE_PROCESS]
    done = subprocess.run(
        command,
        cwd=folder / "autograder",
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "needs a working answer" not in done.stdout
    return done.stdout.splitlines()[-1].split()


@pytest.fixture(scope="module")
def old_pandas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pandas2") / "site-packages"
    install = [BIN / "uv", "pip", "install", "--quiet", "--no-deps", "--python", sys.executable]
    subprocess.run([*install, "--target", folder, "pandas==2.2.*", "pytz"], check=True)
    return str(folder)


def test_twenty_seeds(released, homework):
    release = released(homework)
    with WarmProcess(release.preload) as warm:
        for seed in range(20):
            with LocalGrader(replace(release, seed=seed), warm=warm) as grader:
                ((_, result),) = grader.grade([Job("", solved_submission(release))])
            assert [q.score for q in result.full.questions] == [
                q.points for q in release.autograded
            ]


@pytest.mark.parametrize("threads", ["1", "2"])
def test_threads(release_folder, homework, threads):
    settings = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED"), threads)
    _, used = in_one_process(release_folder(homework), **settings)
    assert used == threads


def test_pandas_2(release_folder, released, homework, old_pandas, tmp_path):
    folder = release_folder(homework)
    version, _ = in_one_process(folder, PYTHONPATH=old_pandas)
    assert version.startswith("2.2.")
    notebook = tmp_path / "solved.ipynb"
    notebook.write_text(json.dumps(notebook_with(folder, released(homework), {}, "Solved")))
    command = [BIN / "pengrade", "grade", folder, notebook, "-o", tmp_path / "grades"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": old_pandas}, check=True)
    assert float(graded_rows(tmp_path / "grades")[0]["percent_correct"]) == 1
