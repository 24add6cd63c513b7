"""git and ruff read the masters as code."""

import re
import shutil
import subprocess

import pytest

from pengrade.course.folders import add_homework
from tests.helpers.classes import ROOT
from tests.helpers.commands import BIN

pytestmark = pytest.mark.slow

STARTER = "autograder/pengrade/bundled/starter/master.ipynb"


@pytest.mark.parametrize(
    ("instructions", "attributes"),
    [
        ("Makefile", ".gitattributes"),
        (
            "autograder/pengrade/bundled/course/README.md",
            "autograder/pengrade/bundled/course/gitattributes",
        ),
    ],
)
def test_git_shows_a_changed_line_as_python(tmp_path, instructions, attributes):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=tmp_path, text=True)

    master = add_homework(tmp_path / "my course", "hw05")
    (tmp_path / "my course/.gitattributes").unlink()
    shutil.copy(ROOT / attributes, tmp_path / ".gitattributes")
    key, options = re.search(
        r"git config (\S+) '\S*jupytext (.*)'", (ROOT / instructions).read_text()
    ).groups()
    git("init", "--quiet")
    git("config", key, f"'{BIN}/jupytext' {options}")
    git("add", ".")
    master.write_text(master.read_text().replace("import numpy as np", "import numpy as xp", 1))
    changed = re.findall(r"(?m)^[-+](?![-+]).*", git("diff", "--no-color"))
    assert changed == ["-import numpy as np", "+import numpy as xp"]


@pytest.mark.parametrize("name", [STARTER, "solutions/hw02-knn/hw02-knn.ipynb"])
def test_ruff_finds_a_misspelt_name_in_a_master(name):
    slipped = (ROOT / name).read_text(encoding="utf-8").replace("checks.compare", "cheks.compare")
    command = [BIN / "ruff", "check", "--force-exclude", "--stdin-filename", name]
    done = subprocess.run(command, cwd=ROOT, input=slipped, capture_output=True, text=True)
    assert "Undefined name `cheks`" in done.stdout
