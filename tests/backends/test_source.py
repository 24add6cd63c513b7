import shutil
import subprocess
import sys

from tests.helpers.classes import ROOT


def test_an_installed_copy_carries_neither_its_course_nor_its_caches(tmp_path):
    package = shutil.copytree(ROOT / "autograder" / "pengrade", tmp_path / "pengrade")
    planted = ["bundled/solutions/hw/hw.ipynb", "wire/__pycache__/x.pyc", "recipe/Dockerfile"]
    for name in planted:
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text("planted")
    code = (
        "from pengrade.backends.source import *; "
        "print(recipe_file('Dockerfile').decode(), *source_files())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    dockerfile, *names = printed.split()
    assert dockerfile == "planted"
    assert {
        "pengrade/sandbox/wire/codec.py",
        "pengrade/classroom/feedback/templates/page.html",
    } <= set(names)
    assert not [name for name in names if "bundled" in name or "pycache" in name]
