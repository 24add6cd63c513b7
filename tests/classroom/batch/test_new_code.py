import os
import shutil
import subprocess
import sys
from pathlib import Path

import pengrade
from tests.helpers.downloads import notebook, written

ROOT = Path(__file__).parents[3]
GRADE = """
import pathlib, sys
from tests.helpers.batches import grade
print(grade(*map(pathlib.Path, sys.argv[1:])).stored)
"""


def test_a_change_to_pengrades_code_regrades_everyone(tmp_path):
    package = shutil.copytree(Path(pengrade.__file__).parent, tmp_path / "code" / "pengrade")
    submissions = written(tmp_path / "class", {"a.ipynb": notebook("2"), "b.ipynb": notebook("1")})

    def graded():
        command = [sys.executable, "-c", GRADE, submissions, tmp_path / "grades"]
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        return int(subprocess.check_output(command, cwd=ROOT, env=environment))

    assert [graded(), graded()] == [2, 0]
    with (package / "grading" / "homework.py").open("a") as source:
        source.write("MENDED = True\n")
    assert graded() == 2
